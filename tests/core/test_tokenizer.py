import pytest

from cfl_opt.core.tokenizer import Tokenizer

INVISIBLE = (
    "\u00ad\u061c\u180e\u200b\u200c\u200d\u200e\u200f\u202a\u202c\u2060\u2066\ufeff\U000e0041"
)


@pytest.mark.parametrize("mark", INVISIBLE, ids=ascii)
def test_an_invisible_character_neither_splits_a_word_nor_makes_another(mark):
    text = f"ferryman Ferry{mark}man {mark}ferryman{mark} {mark} cafe{mark}\u0301"
    assert Tokenizer().split(text) == ["ferryman"] * 3 + ["café"]
    assert Tokenizer("char").split(text) == text


def test_a_persian_word_is_one_with_or_without_its_non_joiner():
    assert Tokenizer().split("می\u200cخواهم میخواهم") == ["میخواهم"] * 2


def test_a_zero_width_space_parts_the_words_of_a_script_without_spaces():
    assert Tokenizer().split("ภาษา\u200bไทย\u200bok\u200bไทย") == ["ภาษา", "ไทย", "ok", "ไทย"]
