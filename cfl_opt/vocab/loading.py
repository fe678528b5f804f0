"""Find a tokeniser in a file, in a folder or on the Hugging Face Hub, and tell its kind."""

import os
import re
from codecs import BOM_UTF8
from pathlib import Path

from .._support.files import at_home, file_name, read_bytes
from .._support.json_files import parse_json
from ..errors import InputError
from .library import JsonTokenizer
from .patterns import NAMED, NAMES, plain_name, to_pattern
from .sentencepiece_file import SentencePieceModel
from .streams import PathName
from .subject import Subject, library_named
from .tiktoken_file import TiktokenRanks

FILE_NAMES = ("tokenizer.json", "tokenizer.model", "spiece.model")  # the first that is there counts
_ANY_FILE = f"{', '.join(FILE_NAMES[:-1])} or {FILE_NAMES[-1]}"
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_SUFFIXES = (".json", ".model", ".tiktoken", ".gz", ".bz2", ".xz")


def load_subject(name: PathName, pattern: str | None = None) -> Subject:
    """A file's content decides its kind, since Llama 3's `tokenizer.model` is one of tiktoken."""
    path = _find(name)
    content, shown = read_bytes(path).removeprefix(BOM_UTF8), file_name(path)
    if re.match(rb"[A-Za-z0-9+/]+=* \d+\s", content):
        return TiktokenRanks(content, shown, _tiktoken_pattern(path, pattern))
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
            return str(hub.hf_hub_download(name, file))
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


def _tiktoken_pattern(path: PathName, given: str | None) -> str | None:
    """A guess could make the count and the bound those of another tokeniser."""
    stem = Path(path).name.partition(".")[0]
    if given is None and not NAMED.get(plain_name(stem)):
        raise InputError(
            f"{file_name(path)} does not say how it splits text: give --pattern, as a regular "
            f"expression or one of {NAMES}"
        )
    return to_pattern(stem if given is None else given)
