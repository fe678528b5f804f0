"""Every feature set under comparison. Each is named by a dict, under which its rows are cached."""

import time
from functools import lru_cache

import numpy as np
from sklearn.feature_selection import chi2

import cfl_opt as cfl
from cfl_opt._support.files import require_writable
from cfl_opt.analysis.batch import digest
from experiments.learning.parts.data import select
from experiments.learning.parts.kgrams import kgram_counts

K = 5
WORDS = {"kind": "words"}
ALL_KGRAMS = {"kind": "all 5-grams"}

_kgram_counts = lru_cache(maxsize=2)(kgram_counts)


def cut_kgrams(rule, size):
    """The `size` best 5-grams by `df` (document frequency) or by `χ²`."""
    return {"kind": f"5-grams by {rule}", "size": size}


def cfl_features(joint=False, **changes):
    """`CFLVectorizer(uncovered="count", **changes)`; if `joint`, fitted on test documents too."""
    settings = cfl.CFLVectorizer(**changes).get_params()
    names = ("lam", "gap", "counts", "min_uses", "max_features")
    return {"kind": "CFL, joint" if joint else "CFL"} | {name: settings[name] for name in names}


def plain_features(**changes):
    """With no column for uncovered tokens, as the vectorizer has by default."""
    return cfl_features(**changes) | {"uncovered": "ignore"}


def paper_features(lam):
    return cfl_features(joint=True, lam=lam, counts="pointers", min_uses=1)


def counts_of(split, features, cache):
    """The training and the test matrix."""
    kind = features["kind"]
    if kind == "words":
        return kgram_counts(split, 1)
    if kind.startswith("CFL"):
        vectorizer = fitted_vectorizer(split, features, cache)
        train, test = (vectorizer.transform(part) for part in (split.train, split.test))
        return seen_in_training(train, test) if kind == "CFL, joint" else (train, test)
    train, test = _kgram_counts(split, K)
    if kind == "all 5-grams":
        return train, test
    merit = train.getnnz(axis=0).astype(float)
    if kind == "5-grams by χ²":
        shared = merit > 1  # a string of one document says nothing about its class
        merit[shared], merit[~shared] = chi2(train[:, shared], split.train.labels)[0], -1
    kept = np.sort(np.argsort(-merit, kind="stable")[: features["size"]])
    return train[:, kept], test[:, kept]


def seen_in_training(train, test):
    seen = train.getnnz(axis=0) > 0
    return train[:, seen], test[:, seen]


def fitted_vectorizer(split, features, cache):
    """One saved solve serves every `min_uses` and `max_features`: it is pruned here, alike."""
    corpus = split.whole if features["kind"] == "CFL, joint" else split.train
    solved = solved_vectorizer(corpus, features["lam"], features["gap"], cache)
    ranked = np.argsort(-solved.uses_, kind="stable")[: sum(solved.uses_ >= features["min_uses"])]
    if features["max_features"] is not None:
        ranked = ranked[: features["max_features"] - 1]  # the uncovered tokens are a feature too
    if len(ranked) < len(solved.dictionary_):
        solved = cfl.CFLVectorizer(dictionary=[solved.dictionary_[i] for i in np.sort(ranked)])
    uncovered = features.get("uncovered", "count")
    return solved.set_params(counts=features["counts"], uncovered=uncovered, dtype=np.float32)


def solved_vectorizer(corpus, lam, gap, cache):
    """The whole dictionary, from the cache if it is there."""
    corpus = select(corpus, np.argsort(corpus.ids, kind="stable"))
    case = {"corpus": corpus.fingerprint, "lam": lam, "gap": gap}
    path = cache / "dictionaries" / f"{digest(solved_vectorizer, case)}.json"
    if path.exists():
        return cfl.CFLVectorizer.load(path)
    require_writable(path)
    started = time.process_time()
    vectorizer = cfl.CFLVectorizer(K, lam, min_uses=1, gap=gap).fit(corpus)
    vectorizer.save(path)
    if (seconds := time.process_time() - started) > 3:
        print(f"{corpus}, λ = {lam}: gap {vectorizer.gap_:.3%} in {seconds:.0f} CPU s", flush=True)
    return vectorizer
