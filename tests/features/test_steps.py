"""The steps from a text to its strings, with `CountVectorizer` as the oracle."""

import json
import pickle

import pytest
import sklearn
from sklearn.feature_extraction.text import CountVectorizer

import cfl_opt as cfl

TEXTS = ["Café au lait, CAFE au lait™", "naïve Straße the naive ﬁn ½ Ångström", "Ἀθῆναι 東京 café"]
PATTERN = r"\b\w\w+\b"


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"strip_accents": "ascii"},
        {"strip_accents": "unicode", "stop_words": "english"},
        {"strip_accents": "unicode", "lowercase": False},
        {"strip_accents": str.casefold},
        {"strip_accents": "ascii", "preprocessor": str.upper},
    ],
)
def test_each_step_is_count_vectorizers(settings):
    ours = cfl.CFLVectorizer(k=3, token_pattern=PATTERN, **settings)
    theirs = CountVectorizer(ngram_range=(1, 3), **settings)
    for step in ("build_preprocessor", "build_tokenizer", "build_analyzer"):
        function = pickle.loads(pickle.dumps(getattr(ours, step)()))
        assert list(map(function, TEXTS)) == list(map(getattr(theirs, step)(), TEXTS))
    assert ours.get_stop_words() == theirs.get_stop_words()
    matrix = ours.fit_transform(TEXTS)
    assert (matrix != theirs.set_params(vocabulary=ours.vocabulary_).transform(TEXTS)).nnz == 0


@pytest.mark.parametrize("unit", ["word", "char", "byte"])
def test_the_analyzer_names_strings_as_the_columns_are_named(unit):
    ours = cfl.CFLVectorizer(k=3, lam=1, unit=unit, strip_accents="unicode").fit(TEXTS)
    theirs = CountVectorizer(analyzer=ours.build_analyzer(), vocabulary=ours.vocabulary_)
    assert (ours.transform(TEXTS) != theirs.transform(TEXTS)).nnz == 0
    assert ours.build_analyzer()("café".encode()) == ours.build_analyzer()("cafe")


def test_stripped_accents_are_saved_in_a_version_that_older_releases_refuse(tmp_path):
    file = tmp_path / "dictionary.json"
    cfl.CFLVectorizer(k=1, strip_accents="ascii").fit(["café"]).save(file)
    assert json.loads(file.read_text())["version"] == 3
    assert cfl.CFLVectorizer.load(file).transform(["Café cafe"]).toarray().tolist() == [[2]]
    with pytest.raises(cfl.InputError, match="cannot be saved"):
        cfl.CFLVectorizer(k=1, strip_accents=str.casefold).fit(["café"]).save(file)
    with pytest.raises(cfl.InputError, match="strip_accents must be"):
        cfl.CFLVectorizer(strip_accents=True).fit(["café"])


@pytest.mark.skipif("sparse_interface" not in sklearn.get_config(), reason="needs scikit-learn 1.9")
@pytest.mark.parametrize("interface", ["sparray", "spmatrix"])
def test_the_matrix_has_the_interface_that_scikit_learn_is_set_to(interface):
    ours = cfl.CFLVectorizer(k=1)
    with sklearn.config_context(sparse_interface=interface):
        wanted = type(CountVectorizer().fit_transform(TEXTS))
        assert type(ours.fit_transform(TEXTS)) is type(ours.transform(TEXTS)) is wanted
    assert ours.inverse_transform(wanted(ours.transform(["lait"])))[0].tolist() == ["lait"]
