"""Where each public file comes from, and how it gets to this machine."""

import os
from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import platformdirs
import pooch
import requests

from .._support.files import at_home
from ..errors import InputError

Folder = str | os.PathLike[str] | None

VARIABLE = "CFL_OPT_DATA"


class Source(NamedTuple):
    file: str
    url: str
    checksum: str  # algorithm:digits


_GITHUB = "https://raw.githubusercontent.com"
_CANTERBURY = f"{_GITHUB}/google/snappy/6281a07b7e08629884ec93a89fea6e05c62e599c/testdata"
_GUTENBERG = f"{_GITHUB}/GITenberg/Pride-and-Prejudice_1342"
_BOWTIE = f"{_GITHUB}/BenLangmead/bowtie2/f99fd24a21afdeced587e036e81ca51ac6d8e7ed"
_GREEDTOK = f"{_GITHUB}/PreferredAI/pcatt/fac45d5d4ca73aca4782b0ccd2a0b40f2a0d12be"
_FSST = f"{_GITHUB}/cwida/fsst/4433be9d5783a15367fc39e68e8b26ee38ace2f6/paper"
CANTERBURY_SHA256 = {
    "alice29": "7467306ee0feed4971260f3c87421154a05be571d944e9cb021a5713700c38f0",
    "asyoulik": "eaa3526fe53859f34ecdf255712f9ecf0b2c903451d4755b2edaa2e2599cb0fc",
    "lcet10": "5314ba1dbb03f471df88bec6cd120a938ef60d0fd3511c5c1dce61bf7463245f",
    "plrabn12": "07e2e0b461af78c7c647cb53dab39de560198e16f799b4516eccf0fbd69f764c",
}
_DBTEXT_SHA256 = {
    "city": "9fe1fd1e095e870c90fe0c4efd57cb5cc87c350b1e175789d295b49d10705949",
    "street": "9a70113061ba5c686c5f42a53b3f0b109c00d77ba946fc9e28bf7d208bbebb4e",
    "japanese": "4f3021bfef0bc68160bda25efddfb5b9a40a0c0f47f65d629d0973215ba7d913",
    "hamlet": "1cd6808e06d8dcfa7e66de30c2335d693c71cf66a4b310831e8086b2d37de68b",
    "faust": "6c13b28af67171fcd1e906b82b6612a5d83635ff7df11855d1ddcffd711a0fba",
    "hex": "3bf50d7e6cf7b3821813a5cb62b5e3294f8aa7a85488dd3fcf5c0edaaf6e2e38",
    "genome": "3f9b4d73d36d198479433f6d4900dad0f3c351239d52f678994ea0fd3dbb53e4",
    "l_comment": "535449726248afb1fa41a6d5ab13da18d57e2f4af54157047e118004cb0edc6f",
}

SOURCES = {
    **{
        name: Source(f"{name}.txt", f"{_CANTERBURY}/{name}.txt", f"sha256:{digits}")
        for name, digits in CANTERBURY_SHA256.items()
    },
    "pride": Source(
        "pride.txt",
        f"{_GUTENBERG}/81db45c9c48c592f0b77f01fc59e677ad0a5634e/1342-0.txt",
        "sha256:48e0522844402a86a3ea98f0947ba85ea54838db3c59022299298ed968a5a163",
    ),
    "lambda_virus": Source(
        "lambda_virus.fa",
        f"{_BOWTIE}/example/reference/lambda_virus.fa",
        "sha256:0a04f81952deb68c204e8ae67e0573cb97d348f18ab1b527630d57c294028cf5",
    ),
    "un-words": Source(
        "un-words.txt",
        f"{_GREEDTOK}/cpp_inputs/words/un.txt",
        "sha256:55e94f2bb9cb03592e5f88649ee419195dda96fa19b238f649f767a9a47dceb5",
    ),
    "un-counts": Source(
        "un-counts.txt",
        f"{_GREEDTOK}/cpp_inputs/counts/un.txt",
        "sha256:59df8e7032b088bfa7d105c85ccb09401c00be3da89969aa5ec1fe588e6b9519",
    ),
    "20news": Source(  # the address and the checksum are scikit-learn's
        "20news-bydate.tar.gz",
        "https://ndownloader.figshare.com/files/5975967",
        "sha256:8f1b2514ca22a5ade8fbb9cfa5727df95fa587f4c87b786e15c759fa66d95610",
    ),
    "imdb": Source(
        "aclImdb_v1.tar.gz",
        "https://ai.stanford.edu/~amaas/data/sentiment/aclImdb_v1.tar.gz",
        "md5:7c2ac02c03563afcf9b574c7e56c153a",
    ),
    **{
        f"dbtext-{name}": Source(f"dbtext/{name}", f"{_FSST}/dbtext/{name}", f"sha256:{digits}")
        for name, digits in _DBTEXT_SHA256.items()
    },
}


def fetch(name: str, folder: Folder = None) -> Path:
    """Find a public file on this machine, or download it, and verify that it is as published.

    Parameters
    ----------
    name : str
        ``alice29``, ``asyoulik``, ``lcet10``, ``plrabn12``, ``pride``, ``lambda_virus``,
        ``un-words``, ``un-counts``, one of the archives ``20news`` and ``imdb``, or a column of
        FSST's benchmark, such as ``dbtext-city``.
    folder : path, optional
        Where to look first, before ``CFL_OPT_DATA`` and the cache. Neither folder is written to.

    Raises
    ------
    InputError
        If the name is unknown, a checksum is wrong or the download fails. The message says which
        file to put where.

    Examples
    --------
    >>> from cfl_opt.datasets import fetch
    >>> fetch("alice29").name  # doctest: +SKIP
    'alice29.txt'
    """
    require_known(name, SOURCES, "file")
    source, folders = SOURCES[name], local_folders(folder)
    for path in (local / source.file for local in folders):
        if path.is_file():
            return _verified(path, source)
    cache = platformdirs.user_cache_path("cfl-opt") / "data"
    has_bar = find_spec("tqdm") is not None  # without one, pooch still says what it downloads
    try:
        place = pooch.retrieve(source.url, source.checksum, source.file, cache, progressbar=has_bar)
        return Path(place)
    except ValueError:
        cause = "what arrived has the wrong checksum"
    except requests.HTTPError as error:
        cause = str(error).partition(" for url")[0]
    except OSError as error:  # those of `requests` too, which have no short text
        cause = error.strerror or "the connection failed"
    place = folders[0] if folders else f"{cache}, or in a folder that {VARIABLE} names"
    advice = f"Save {source.url} as {source.file} in {place}"
    raise InputError(f"cannot download {name}: {cause}. {advice}")


def local_folders(folder: Folder) -> list[Path]:
    """The user's own folders, in the order in which they are searched."""
    return [at_home(given) for given in (folder, os.environ.get(VARIABLE)) if given]


def require_known(name: object, known: Collection[str], kind: str) -> None:
    """Refuse a name that is not one of `known`."""
    if not isinstance(name, str) or name not in known:
        raise InputError(f"there is no {kind} {name!r:.60}: choose from {', '.join(known)}")


def _verified(path: Path, source: Source) -> Path:
    algorithm, digits = source.checksum.split(":")
    try:
        if pooch.file_hash(path, algorithm) == digits:
            return path
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    raise InputError(
        f"{path} has the wrong checksum (an editor may have changed its line ends): "
        f"remove it, or replace it with {source.url}"
    )
