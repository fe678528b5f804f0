"""20 Newsgroups and IMDb, each as a training corpus and a test corpus."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import cfl_opt as cfl
from experiments.common import NeedsData

TITLES = {"20news": "20 Newsgroups", "imdb": "IMDb"}
ARCHIVES = {"20news": ("20news-bydate-{}", "latin-1"), "imdb": ("aclImdb/{}", "utf-8")}


class Split(NamedTuple):
    """Two labelled corpora that share one vocabulary, so that their codes can be compared."""

    name: str
    train: cfl.Corpus
    test: cfl.Corpus

    @property
    def whole(self):
        """The training documents and then the test documents."""
        train, test = self.train, self.test
        return replace(
            train,
            codes=np.append(train.codes, test.codes),
            offsets=np.append(train.offsets, train.token_count + test.offsets[1:]),
            ids=train.ids + test.ids,
            labels=train.labels + test.labels,
        )

    def validation(self):
        """A split of the training documents alone."""
        held = held_out(self.train.labels)
        return Split(self.name, select(self.train, ~held), select(self.train, held))

    def only(self, name, labels):
        train, test = (select(part, np.isin(part.labels, labels)) for part in self[1:])
        return Split(name, train, test)


def held_out(labels):
    """The last fifth of each class. A random fifth would share threads and films with the rest."""
    groups = pd.Series(labels).groupby(list(labels))
    return (groups.cumcount(ascending=False) < groups.transform("size") / 5).to_numpy()


def select(corpus, documents):
    """The documents that a mask or a list of indices names."""
    documents = np.arange(len(corpus))[documents]
    lengths = corpus.lengths[documents]
    offsets = np.append(0, np.cumsum(lengths))
    positions = np.repeat(corpus.offsets[documents] - offsets[:-1], lengths)
    return replace(
        corpus,
        codes=corpus.codes[positions + np.arange(len(positions))],
        offsets=offsets,
        ids=tuple(corpus.ids[document] for document in documents),
        labels=tuple(corpus.labels[document] for document in documents),
    )


def sample(corpus, size, seed):
    """About `size` documents, equally many of each class, in their own order."""
    labels = pd.Series(corpus.labels)
    each = min(size // labels.nunique(), labels.value_counts().min())
    return select(corpus, np.sort(labels.groupby(labels).sample(each, random_state=seed).index))


def make_split(name, train, test):
    """From two tables with the columns `id`, `label` and `text`."""
    table = pd.concat([train, test])
    corpus = cfl.Corpus.from_texts(table.text, ids=table.id, labels=table.label)
    is_test = np.arange(len(table)) >= len(train)
    return Split(name, select(corpus, ~is_test), select(corpus, is_test))


@cache
def load_dataset(folder, name):
    """`20news` or `imdb`, from `NAME-train.jsonl` and `NAME-test.jsonl` or an unpacked archive."""
    if folder is None:
        raise NeedsData("a full run needs --data, the folder with 20 Newsgroups and IMDb")
    parts = []
    for part in ("train", "test"):
        table = _read_table(Path(folder), name, part)
        table["text"] = table.text.map(body_of if name == "20news" else _without_breaks)
        # Articles and reviews are numbered by date and by film, which `held_out` relies on.
        table["number"] = table.id.astype(str).str.extract(r"(\d+)[^/]*$")[0].astype(float)
        parts.append(table.sort_values(["label", "number"]))
    return make_split(TITLES[name], *parts)


def body_of(post):
    """A post without its header. Some copies of the corpus have a tab for every line break."""
    if "\n" in post.rstrip():
        return re.split(r"\n\r?\n|\Z", post, maxsplit=1)[1]
    return post.partition("\t\t")[2]


def _without_breaks(review):
    return review.replace("<br />", " ")


def _read_table(folder, name, part):
    for path in sorted(folder.glob(f"{name}-{part}.jsonl*")):
        return pd.read_json(path, lines=True, dtype=False)
    pattern, encoding = ARCHIVES[name]
    root = folder / pattern.format(part)
    records = [
        (f"{path.parent.name}/{path.stem}", path.parent.name, path.read_text(encoding))
        for path in sorted(root.glob("*/[0-9]*"))
        if path.parent.name != "unsup"
    ]
    if not records:
        raise NeedsData(f"found neither {folder / name}-{part}.jsonl nor the folder {root}")
    return pd.DataFrame(records, columns=["id", "label", "text"])
