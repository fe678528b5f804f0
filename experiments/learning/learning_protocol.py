"""Test accuracy under the protocol of Paskov et al. (NIPS 2013), for each choice that is ours.

The paper compresses training and test documents together, without labels, and counts pointers.
Rows sum to 1, except on IMDb; columns have deviation 1; the classifier is an elastic net. Each
feature set has its own penalty and λ, chosen on validation documents.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from experiments import common
from experiments.learning.parts.classifiers import elastic_nets
from experiments.learning.parts.data import TITLES
from experiments.learning.parts.drawing import legend_below, look_of, name_of
from experiments.learning.parts.feature_sets import ALL_KGRAMS, WORDS, Features, paper_features
from experiments.learning.parts.study import Study

PAGE = "docs/learning.md"
MINUTES = 15


def main(argv: common.Argv = None) -> None:
    study = Study(__doc__, argv)
    families = [[ALL_KGRAMS], [WORDS], [paper_features(lam) for lam in study.lams]]
    rows = (row for name in TITLES for family in families for row in compare(study, name, family))
    table = pd.DataFrame(rows)
    common.publish(study.out, "learning_protocol", table, draw(table.dropna(subset="accuracy")))


def compare(study: Study, name: str, family: list[Features]) -> Iterator[common.Row]:
    """A row for each member and classifier. Only the member that validation chose is tested."""
    split, nets = study.dataset(name), elastic_nets(rows_sum_to_1=name != "imdb")
    for net in common.progress(nets, f"{split.name}, {family[0].kind}"):
        chosen = study.tested(split, family, [net])
        for features in family:
            row = study.validated(split.validation(), features, net)
            yield chosen if features.lam == chosen["lam"] else row


@common.styled
def draw(table: pd.DataFrame) -> Figure:
    figure, axes = common.subplots(1, len(TITLES), size=(10, 3.4), sharey=True)
    shares = table.l1_share.map("ℓ1 share {:g}".format)
    table = table.assign(name=name_of(table), choice=table.deviation_from + ", " + shares)
    for ax, (data, rows) in zip(axes, table.groupby("data", sort=False), strict=True):
        for shift, (name, points) in enumerate(rows.groupby("name", sort=False), start=-1):
            places = np.arange(len(points)) + 0.22 * shift
            ax.plot(100 * points.accuracy, places, linestyle="", **look_of(name))
        choices = rows.choice.unique()
        ax.set_yticks(range(len(choices)), choices)
        ax.set(title=data, xlabel="test accuracy (%)", ylim=(len(choices) - 0.5, -0.5))
    axes[0].set(ylabel="deviations from")
    legend_below(figure, axes[0])
    return figure


if __name__ == "__main__":
    main()
