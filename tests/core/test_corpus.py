import warnings

import numpy as np
import pandas as pd
import pytest

import cfl_opt as cfl


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("हिन्दी भाषा", ("हिन्दी", "भाषा")),
        ("1 2", ("1", "2")),
        ("a b", ("a", "b")),
        ("\ufeffCAFE\u0301, don't_stop", ("café", "don", "t", "stop")),
        ("ΟΔΟΣ a\ud800b", ("οδος", "a", "b")),
    ],
    ids=ascii,
)
def test_words(text, words):
    assert cfl.Corpus.from_texts([text]).documents == (words,)


def test_case_is_kept_on_request():
    assert cfl.Corpus.from_texts(["To be"], lowercase=False).documents == (("To", "be"),)


@pytest.mark.parametrize("text", ["今天天气很好，我们去公园。", "ภาษาไทยไม่มีช่องว่าง", "acgt" * 50])
def test_text_without_spaces_gets_a_hint(text):
    with pytest.warns(UserWarning, match="--unit char"):
        cfl.Corpus.from_texts([text])


def test_spaced_text_gets_no_hint():
    with warnings.catch_warnings(record=True, action="always") as seen:
        cfl.Corpus.from_texts(["今天 天气 很 好"])
        cfl.Corpus.from_texts(["Donaudampfschifffahrt heißt 船"])
        cfl.Corpus.from_texts(["今天天气很好"], unit="char")
    assert not seen


def test_tokens_that_look_alike_stay_distinct():
    documents = (("a b",), ("a", "b"), (), (1, "1"))
    corpus = cfl.Corpus.from_tokens(documents)
    assert (corpus.documents, len(corpus.vocabulary), corpus.token_count) == (documents, 5, 5)
    assert corpus.document_of(np.arange(5)).tolist() == [0, 1, 1, 3, 3]


def test_equality_is_that_of_the_documents():
    corpus = cfl.Corpus.from_tokens([["a", "b"]], ids=["x"])
    assert corpus == cfl.Corpus.from_texts(["A b"])
    assert corpus != cfl.Corpus.from_tokens([["a"], ["b"]])
    assert corpus != cfl.Corpus.from_tokens([["a", "c"]])


def test_numpy_values_become_plain_and_a_missing_label_none():
    corpus = cfl.Corpus.from_tokens(np.array([[3], [4]]), labels=np.array([1.5, np.nan]))
    assert [type(token) for token in corpus.vocabulary] == [int, int]
    assert corpus.labels == (1.5, None)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: cfl.Corpus.from_texts("abc"), "list of documents"),
        (lambda: cfl.Corpus.from_texts([None]), "must be a str"),
        (lambda: cfl.Corpus.from_texts(["a"], unit="line"), "unit must be"),
        (lambda: cfl.Corpus.from_texts(["a"], labels=[1, 2]), "2 labels for 1"),
        (lambda: cfl.Corpus.from_tokens(["abc"]), "use from_texts"),
        (lambda: cfl.Corpus.from_tokens([[["a"]]]), "not a list of text"),
        (lambda: cfl.Corpus.from_tokens([[1.5]]), "cannot be a token"),
    ],
)
def test_bad_input(build, cause):
    with pytest.raises(cfl.InputError, match=cause):
        build()


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        (pd.DataFrame({"text": ["a b"]}), r'frame\["text"\]'),
        ({"first": "a b"}, "dict.values"),
        (["a b", float("nan")], "document 1 must be a str, not nan"),
        ([["a", "b"]], "use from_tokens"),
    ],
)
def test_what_is_not_a_list_of_texts_is_named(texts, cause):
    with pytest.raises(cfl.InputError, match=cause):
        cfl.Corpus.from_texts(texts)
