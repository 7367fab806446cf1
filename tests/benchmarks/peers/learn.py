"""python learn.py PEER TRAIN TEST: train a peer, and print its accuracy on the test file.

A table's label is its last column. With `folds` for TEST, the peer cross-validates five times.
"""

import sys

import pandas as pd


def lightgbm(**settings):
    from lightgbm import LGBMClassifier

    return LGBMClassifier(n_jobs=2, random_state=0, verbose=-1, **settings)


def tree(depth):
    from sklearn.tree import DecisionTreeClassifier

    return DecisionTreeClassifier(criterion="entropy", max_depth=depth, random_state=0)


def adaboost():
    from sklearn.ensemble import AdaBoostClassifier

    return AdaBoostClassifier(n_estimators=200, random_state=0)


def svm(analyzer, lengths):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline
    from sklearn.svm import LinearSVC

    return make_pipeline(
        TfidfVectorizer(analyzer=analyzer, ngram_range=lengths, sublinear_tf=True), LinearSVC()
    )


PEERS = {
    "lightgbm": lightgbm,
    "lightgbm-stumps": lambda: lightgbm(n_estimators=200, max_depth=1),
    "sklearn-stumps": adaboost,
    "sklearn-tree": lambda: tree(None),
    "sklearn-tree-10": lambda: tree(10),
    "svm-letters": lambda: svm("char_wb", (1, 5)),
    "svm-words": lambda: svm("word", (1, 2)),
}


def read(peer, paths):
    """All the rows, their labels, and how many are from the first file."""
    if peer.startswith("svm"):
        parts = [
            pd.read_csv(path, sep="\t", header=None, quoting=3, na_filter=False) for path in paths
        ]
        both = pd.concat(parts)
        return both[1], both[0], len(parts[0])
    parts = [pd.read_csv(path, keep_default_na=False, na_values=["", "?"]) for path in paths]
    rows = pd.concat(parts, ignore_index=True)
    labels = pd.factorize(rows.pop(rows.columns[-1]))[0]
    rows = rows.astype(dict.fromkeys(rows.select_dtypes(exclude="number"), "category"))
    return (
        rows if peer.startswith("lightgbm") else pd.get_dummies(rows).to_numpy("float32"),
        labels,
        len(parts[0]),
    )


def main(peer, train, test):
    model = PEERS[peer]()
    rows, labels, count = read(peer, [train] if test == "folds" else [train, test])
    if test == "folds":
        from sklearn.model_selection import cross_val_predict

        print((cross_val_predict(model, rows, labels) == labels).mean())
    else:
        print(
            (model.fit(rows[:count], labels[:count]).predict(rows[count:]) == labels[count:]).mean()
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
