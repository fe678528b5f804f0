"""What the `learning_*` scripts share: data, feature sets, classifiers and the cache."""
