"""Finding installed fonts for characters that matplotlib's own font lacks."""

from functools import cache

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

MAIN_FAMILY = "DejaVu Sans"


def families_for(text: str) -> list[str]:
    """The main family, then one for each script of `text` that it cannot draw."""
    families = (family_with(character) for character in sorted(set(text)) if character > "~")
    return list(dict.fromkeys([MAIN_FAMILY, *filter(None, families)]))


def drawable(text: str) -> str:
    """With an escape such as \\u4e2d, not an empty box, for a character that no font has."""
    return "".join(c if c <= "~" or family_with(c) else ascii(c)[1:-1] for c in text)


@cache
def family_with(character: str) -> str | None:
    """An installed font that has the character, the main one if possible."""
    return next((name for name in _families() if ord(character) in _characters(name)), None)


@cache
def _families() -> list[str]:
    # "Last Resort" has a placeholder for everything, and colour bitmaps cannot be scaled.
    names = {
        font.name
        for font in font_manager.fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400)
        and not any(word in font.name for word in ("Last Resort", "LastResort", "Color Emoji"))
    }
    return sorted(names, key=lambda name: (name != MAIN_FAMILY, "Sans" not in name, name))


@cache
def _characters(family: str) -> frozenset[int]:
    file = font_manager.findfont(font_manager.FontProperties(family=[family]))
    return frozenset(FT2Font(file).get_charmap())
