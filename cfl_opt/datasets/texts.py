"""Books, a genome and counted words, decoded from their files."""

from collections import Counter

import regex

from ..core.tokenizer import GPT2_PATTERN
from .sources import Folder, fetch, require_known

CANTERBURY = ("alice29", "asyoulik", "lcet10", "plrabn12")


def text(name: str, folder: Folder = None) -> str:
    """Read a book, or the letters of a genome.

    Parameters
    ----------
    name : str
        ``alice29``, ``asyoulik``, ``lcet10``, ``plrabn12``, ``pride`` or ``lambda_virus``.
    folder : path, optional
        Where to look first, as in `fetch`.

    Returns
    -------
    str
        A book has LF line ends and no byte-order mark. The genome has no header and no line ends.

    Raises
    ------
    InputError
        If the name is unknown, or `fetch` fails.

    Examples
    --------
    >>> text("lambda_virus")[:10]  # doctest: +SKIP
    'GGGCGGCGAC'
    """
    require_known(name, (*CANTERBURY, "pride", "lambda_virus"), "text")
    content = fetch(name, folder).read_text("utf-8-sig" if name == "pride" else "latin-1")
    return "".join(content.splitlines()[1:]) if name == "lambda_virus" else content


def word_counts(name: str, folder: Folder = None) -> dict[bytes, int]:
    """Count the words from which a tokeniser's vocabulary is learnt.

    Parameters
    ----------
    name : str
        ``pride``, split by GPT-2's pattern, or ``un``, the UN General Debates as the authors of
        GreedTok counted them. They write a leading space as ``Ġ``, which is two bytes.
    folder : path, optional
        Where to look first, as in `fetch`.

    Returns
    -------
    dict of bytes to int
        How often each distinct word, in UTF-8, occurs.

    Raises
    ------
    InputError
        If the name is unknown, or `fetch` fails.

    Examples
    --------
    >>> len(word_counts("pride"))  # doctest: +SKIP
    9430
    """
    require_known(name, ("pride", "un"), "list of words")
    if name == "pride":
        return Counter(map(str.encode, regex.findall(GPT2_PATTERN, text(name, folder))))
    words = fetch("un-words", folder).read_bytes().split(b" ")  # a word may hold a line end
    counts = fetch("un-counts", folder).read_bytes().split()
    return dict(zip(words, map(int, counts), strict=True))
