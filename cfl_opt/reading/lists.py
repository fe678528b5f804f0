"""A user's list of strings, for a rule or as a solution."""

import os
import re

from .._support.json_files import parse_json
from .content import Content, split_lines
from .finding import File

_LOOKS_LIKE_JSON = re.compile(r'\s*(\{\s*"|\[\s*["\[])')


def read_list(path: str | os.PathLike[str], encoding: str = "utf-8") -> object:
    """The file's JSON value, or else a tuple of its lines that are not empty."""
    file = File(os.fspath(path), "")
    file.require_text()
    # To advise --encoding would change how the input is read too.
    with Content(file, encoding, advice=f"save it as {encoding}, like the input") as content:
        content.require_no_nuls()
        text = "".join(content.blocks())
    if file.suffix == ".json" or _LOOKS_LIKE_JSON.match(text):
        return parse_json(text, file)
    return tuple(filter(None, (line.rstrip("\r\n") for line in split_lines(text))))
