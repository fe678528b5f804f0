"""Find a tokeniser in a file, in a folder or on the Hugging Face Hub, and load it by its kind."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

from .._support.files import PathName, at_home, file_name, read_bytes
from .._support.json_files import parse_json, read_json
from ..errors import InputError
from .splitting import NAMED, NAMES, plain_name, to_pattern
from .subject import SentencePieceModel, Subject, TiktokenRanks, library_named
from .tokenizer_file import ADDED_TOKEN, SIDE_FILES, JsonTokenizer

FILE_NAMES = ("tokenizer.json", "tokenizer.model", "spiece.model")  # the first that is there counts
_ANY_FILE = f"{', '.join(FILE_NAMES[:-1])} or {FILE_NAMES[-1]}"
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_SUFFIXES = (".json", ".model", ".tiktoken", ".gz", ".bz2", ".xz")


def load_subject(name: PathName, pattern: str | None = None) -> Subject:
    """A file as its library loads it; a model with the tokens that `transformers` adds."""
    path = _find(name)
    subject = _load(path, pattern)
    if path is name:
        return subject
    folder = Path(path).parent
    if isinstance(subject, JsonTokenizer):
        declared = _declared_tokens(folder, subject.added_tokens)
        return subject.with_added(declared) if declared else subject
    if any(not subject.has(token["content"]) for token in _declared_tokens(folder, ())):
        raise InputError(
            f"{name} adds tokens that its {Path(path).name} lacks: save it as a tokenizer.json "
            "with transformers, or name that file to audit it without them"
        )
    return subject


def _declared_tokens(folder: Path, known: Collection[str]) -> list[dict[str, Any]]:
    """The added tokens of the `SIDE_FILES`. Only `added_tokens_decoder` overrules the `known`."""
    paths = [folder / name for name in SIDE_FILES]
    contents: list[Any] = [read_json(path) if path.exists() else {} for path in paths]
    config, roles, numbered = contents
    try:
        if "added_tokens_decoder" in config:  # the older files then do not count
            roles, numbered = {}, {}
        tokens = [_added_token(token) for token in config.get("added_tokens_decoder", {}).values()]
        special: list[Any] = []
        for key, value in (config | roles).items():
            if key in ("additional_special_tokens", "extra_special_tokens") and value:
                special += value.values() if isinstance(value, dict) else value
            elif key.endswith("_token") and isinstance(value, str | dict):
                special.append(value)
        others = [*(_added_token(t, special=True) for t in special), *map(_added_token, numbered)]
    except (AttributeError, KeyError, TypeError):
        raise InputError(
            f"the added tokens in {folder} are not as transformers saves them"
        ) from None
    taken = {"", *known, *(token["content"] for token in tokens)}
    return tokens + [token for token in reversed(others) if token["content"] not in taken]


def _added_token(given: str | dict[str, Any], special: bool = False) -> dict[str, Any]:
    stated = {"content": given} if isinstance(given, str) else given
    special = special or bool(stated.get("special"))
    usual = {**ADDED_TOKEN, "content": stated["content"], "normalized": not special}
    return {key: stated.get(key, value) for key, value in usual.items()} | {"special": special}


def _load(
    path: PathName, pattern: str | None
) -> JsonTokenizer | SentencePieceModel | TiktokenRanks:
    """A file's content decides its kind, since Llama 3's `tokenizer.model` is one of tiktoken."""
    content, shown = read_bytes(path).removeprefix(BOM_UTF8), file_name(path)
    if re.match(rb"\s*[A-Za-z0-9+/=]+\s+\d+\s", content):
        stem = Path(path).name.partition(".")[0]
        if pattern is None and not NAMED.get(plain_name(stem)):
            # A guess could make the count and the bound those of another tokeniser.
            raise InputError(
                f"{shown} does not say how it splits text: give --pattern, as a regular "
                f"expression or one of {NAMES}"
            )
        return TiktokenRanks(content, shown, to_pattern(stem if pattern is None else pattern))
    if content.startswith(b"version https://git-lfs"):
        raise InputError(f"{shown} is only a pointer of Git LFS: fetch it with `git lfs pull`")
    # A SentencePiece model begins with the tags of its first entry, and of that entry's text.
    is_model = re.match(rb"(?s)\n..?\n", content) and not re.match(rb"\s*\{\s*\"", content)
    if not is_model and b"{" not in content[:100]:
        raise InputError(f"{shown} is no tokenizer.json, SentencePiece model or .tiktoken file")
    if pattern is not None:
        raise InputError(f"a pattern is only for a .tiktoken file: {shown} says how it splits text")
    if is_model:
        return SentencePieceModel(content, shown)
    return JsonTokenizer(parse_json(content, shown))


def _find(name: PathName) -> PathName:
    if os.path.isdir(folder := at_home(name)):  # noqa: PTH112
        for file in FILE_NAMES:
            if (folder / file).exists():
                return folder / file
        raise InputError(f"the folder {name} has no {_ANY_FILE}: name the tokeniser's file")
    if not isinstance(name, str) or os.path.exists(folder) or name.lower().endswith(_SUFFIXES):  # noqa: PTH110
        return name
    return _download(name) if _HUB_NAME.fullmatch(name) else name


def _download(name: str) -> str:
    hub, errors = library_named("huggingface_hub"), library_named("huggingface_hub.errors")
    log_in = "log in with `hf auth login` or set HF_TOKEN"
    unknown = f"it has no such model. Check the spelling; if the model is private, {log_in}"
    for file in FILE_NAMES:
        try:
            path = str(hub.hf_hub_download(name, file))
            for other in SIDE_FILES:  # which arrive in the same folder
                with suppress(errors.EntryNotFoundError):
                    hub.hf_hub_download(name, other)
            return path
        except errors.GatedRepoError:
            cause = f"it is gated. Accept its terms on its page, and {log_in}"
        except errors.RepositoryNotFoundError:
            cause = unknown
        except errors.LocalEntryNotFoundError as error:
            cause = f"it is out of reach or refuses ({_first_line(error.__cause__ or error)})"
        except errors.EntryNotFoundError:
            continue
        except Exception as error:  # which others depends on the version, and on its HTTP client
            status = getattr(getattr(error, "response", None), "status_code", None)
            cause = unknown if status in (401, 404) else _first_line(error)  # as a mirror answers
        raise InputError(f"{name} is no file, and the Hub gave no tokeniser for it: {cause}")
    raise InputError(f"{name} on the Hub has no {_ANY_FILE}")


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0][:200]
