"""The learning experiments' own routes to features and classifiers, against the usual ones."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

import cfl_opt as cfl
from experiments.learning.learning_order import ORDERS, arrange, error_under
from experiments.learning.learning_similarity import mean_average_precision
from experiments.learning.parts import data, feature_sets, study
from experiments.learning.parts.classifiers import best_level, merge_equal_columns, scaler
from experiments.learning.parts.elastic_net import fit_elastic_net
from experiments.learning.parts.generated import generated_dataset
from experiments.learning.parts.kgrams import kgram_counts, lz77_counts

SPLIT = generated_dataset("imdb")


def columns_of(train, test):
    return sorted(map(tuple, np.vstack([train.toarray(), test.toarray()]).T.tolist()))


def test_kgrams_are_count_vectorizers():
    train, test = ([" ".join(words) for words in part.documents] for part in SPLIT[1:])
    usual = CountVectorizer(ngram_range=(1, 5)).fit(train)
    expected = columns_of(usual.transform(train), usual.transform(test))
    assert columns_of(*kgram_counts(SPLIT, 5)) == expected


def test_lz77_takes_the_longest_earlier_match():
    corpus = cfl.Corpus.from_texts(["ababa", "babc"], unit="char")
    # a, b, aba (which overlaps its source); then bab and c
    assert lz77_counts(corpus, 3).toarray().tolist() == [[1, 1, 1, 0, 0], [0, 0, 0, 1, 1]]


def test_merging_equal_columns_keeps_inner_products_with_training_rows():
    train, test = (matrix.astype(float) for matrix in kgram_counts(SPLIT, 5))
    small_train, small_test, _ = merge_equal_columns(train, test)
    assert small_train.shape[1] == np.unique(train.toarray(), axis=1).shape[1]
    assert np.allclose((small_test @ small_train.T).toarray(), (test @ train.T).toarray())


def test_the_elastic_net_on_merged_columns_is_scikit_learns_on_all():
    train = scaler("paper").fit_transform(kgram_counts(SPLIT, 2)[0].astype(float))
    y, alpha, share = np.array(SPLIT.train.labels) == "a", 0.2, 0.1
    options = {"solver": "saga", "tol": 1e-7, "max_iter": 10**5, "random_state": 0}
    usual = LogisticRegression(C=1 / (alpha * len(y)), l1_ratio=share, **options)
    if usual.get_params().get("penalty") == "l2":  # before scikit-learn 1.8
        usual.set_params(penalty="elasticnet")
    expected = usual.fit(train.toarray(), y).decision_function(train)
    merged, sizes = merge_equal_columns(train)
    l1, l2 = alpha * share * np.sqrt(sizes), alpha * (1 - share)
    weights, bias = fit_elastic_net(merged, y[:, None].astype(float), l1, l2, tolerance=1e-10)
    assert np.allclose((merged @ weights + bias).ravel(), expected, atol=1e-3)


@pytest.mark.parametrize("peak", [-4, -2, 0, 1, 3])
def test_the_level_walks_to_the_peak(peak):
    assert best_level(lambda level: -abs(level - peak)) == (peak, 0)


@pytest.mark.parametrize("changes", [{}, {"min_uses": 3}, {"max_features": 20, "lam": 1}])
def test_cached_features_are_the_vectorizers(changes, tmp_path):
    strings = changes | ({"max_features": 19} if "max_features" in changes else {})
    expected = (
        cfl.CFLVectorizer(uncovered="count", **strings).fit(SPLIT.train).transform(SPLIT.test)
    )
    for _ in ("solved", "loaded"):
        _, test = feature_sets.counts_of(SPLIT, feature_sets.cfl_features(**changes), tmp_path)
        assert test.toarray().tolist() == expected.toarray().tolist()


def test_a_run_resumes_and_keeps_settings_apart(tmp_path, monkeypatch):
    def row(features):
        return study.Study("", [f"--cache={tmp_path}", f"--out={tmp_path}"]).tested(SPLIT, features)

    first = row(feature_sets.WORDS)
    monkeypatch.setattr(study, "counts_of", None)
    assert row(feature_sets.WORDS) == first
    with pytest.raises(TypeError, match="not callable"):
        row(feature_sets.ALL_KGRAMS)


def test_validation_holds_out_the_last_fifth_of_each_class_of_the_training_documents():
    split = SPLIT.validation()
    assert split.test.ids == tuple(f"train/{label}/{i}" for label in "ab" for i in range(24, 30))
    assert sorted(split.whole.documents) == sorted(SPLIT.train.documents)


def test_order_changes_lz77_and_not_cfl():
    assert arrange(["a", "a", "b", "b"], "alternating").tolist() == [0, 2, 1, 3]
    for method, is_steady in (("CFL", True), ("LZ77", False)):
        rows = [error_under(SPLIT, method, order, None) for order in ORDERS]
        assert all(row == rows[0] for row in rows) == is_steady


def test_average_precision_leaves_the_query_out():
    cosines = np.array([[9, 2, 3, 1], [2, 9, 0, 1], [3, 0, 9, 4], [1, 1, 4, 9]])
    assert mean_average_precision(cosines, np.array(list("aabb"))) == (1 / 2 + 1 + 1 + 1) / 4


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\t"])
def test_headers_are_removed_however_lines_end(line_break):
    post = line_break.join(["From: me", "Lines: 3", "", "one", "", "two"]) + "\n"
    assert data.body_of(post).split() == ["one", "two"]


@pytest.mark.parametrize(
    ("name", "folder", "text"),
    [("20news", "20news-bydate-{}", "To: x\n\ncafé {}"), ("imdb", "aclImdb/{}", "café<br />{}")],
)
def test_an_unpacked_archive_equals_json_lines(name, folder, text, tmp_path):
    archive, lines = tmp_path / "archive", tmp_path / "lines"
    lines.mkdir()
    for part in ("train", "test"):
        records = [
            {"id": f"{label}/{number}", "label": label, "text": text.format(number)}
            for label in ("neg", "pos", "unsup")
            for number in (10, 9)
        ]
        for record in records:
            path = archive / folder.format(part) / record["id"]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(record["text"], encoding="utf-8" if name == "imdb" else "latin-1")
        pd.DataFrame(records[:4]).to_json(
            lines / f"{name}-{part}.jsonl.xz", orient="records", lines=True
        )
    for split in (data.load_dataset(archive, name), data.load_dataset(lines, name)):
        assert split.test.documents == (("café", "9"), ("café", "10")) * 2
        assert split.train.ids == ("neg/9", "neg/10", "pos/9", "pos/10")
