import pytest

import cfl_opt as cfl


@pytest.mark.parametrize("name", sorted(set(cfl.plots.__all__) - {"save"}))
def test_a_picture_of_the_wrong_thing_says_what_it_shows(name):
    with pytest.raises(cfl.InputError, match=r"shows a .*, not a Corpus"):
        getattr(cfl.plots, name)(cfl.Corpus.from_texts(["a"]))
