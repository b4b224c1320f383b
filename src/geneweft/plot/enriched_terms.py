"""Terms by cluster, and GSEA's running sum."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.ticker import NullFormatter, ScalarFormatter

from ..enrichment.cluster_terms import Enrichment
from ..enrichment.ranked_sets import Gsea, higher_in
from ..model.gene_sets import readable_name
from ..runtime.errors import GeneweftError, check_count
from ..view.colours import cluster_colour
from .canvas import ACCENT, FAINT, INK, RULE, Figure, Size, new_figure, styled
from .sheet import fitted, on_two_lines, text_width

_MOST_CLUSTERS = 24
_INCHES_PER_ROW = 0.22
_LARGEST_DOT = 170
_UP, _DOWN = ACCENT, "#2a6db0"


@styled()
def enrichment_dots(
    enrichment: Enrichment | pd.DataFrame, *, n_terms: int = 3, size: Size | None = None
) -> Figure:
    """Each cluster's best telling terms, with a dot in every cluster where the term is significant.

    A dot's area is the number of genes, and its colour the p-value. Of many clusters, the 24 with the
    smallest p-values are drawn.

    Parameters
    ----------
    enrichment
        The result of `enrich`, or its table.
    n_terms
        The most terms to show for a cluster.
    size
        The width and height in inches. By default they follow the numbers of terms and clusters.
    """
    check_count("n_terms", n_terms)
    table = enrichment.table if isinstance(enrichment, Enrichment) else enrichment
    telling = table[table["telling"]].sort_values("p", kind="stable")
    if telling.empty:
        figure = new_figure(size or (5, 1.5))
        figure.text(0.5, 0.5, "No term is enriched beyond chance.", ha="center", va="center", color=FAINT)
        return figure
    clusters = np.sort(telling["cluster"].unique()[:_MOST_CLUSTERS])
    chosen = telling[telling["cluster"].isin(clusters)].groupby("cluster").head(n_terms)
    terms = chosen.sort_values("cluster", kind="stable").drop_duplicates("term")
    significant = table["telling"] | (table["folded_into"].fillna("") != "")
    dots = table[significant & table["cluster"].isin(clusters) & table["term"].isin(terms["term"])]
    names = [fitted(readable_name(name), 4.2, 8.5) for name in terms["name"]]
    width = 2.3 + max(text_width(name, 8.5) for name in names) + max(1.0, 0.3 * len(clusters))
    figure = new_figure(size or (width, max(3.0, 1.0 + _INCHES_PER_ROW * len(terms))))
    shrink = min(
        1.0, figure.get_figheight() / (1.0 + _INCHES_PER_ROW * len(terms)), figure.get_figwidth() / width
    )

    axes, key = figure.subplots(1, 2, width_ratios=(max(1.0, 0.3 * len(clusters)), 1.1))
    strength = np.maximum(-np.log10(dots["p"].to_numpy()), 1.0)
    area = _LARGEST_DOT * shrink**2 / dots["overlap"].max()
    drawn = axes.scatter(
        np.searchsorted(clusters, dots["cluster"]),
        pd.Index(terms["term"]).get_indexer(dots["term"]),
        s=np.maximum(area * dots["overlap"], 10 * shrink**2),
        c=strength,
        cmap=ListedColormap(colormaps["magma_r"](np.linspace(0.12, 0.85, 128))),
        norm=LogNorm(min(strength.min(), 4), max(strength.max(), 24)),
        edgecolors=INK,
        linewidths=0.4,
        zorder=2,
    )
    axes.set(xlim=(-0.7, len(clusters) - 0.3), ylim=(len(terms) - 0.3, -0.7), xlabel="Cluster")
    axes.set_yticks(range(len(terms)), names, fontsize=8.5 * shrink)
    by_cluster = dots.drop_duplicates("cluster").set_index("cluster").loc[clusters]
    labels = [fitted(str(name), 1.1, 8.5, "bold") for name in by_cluster.get("cluster_name", clusters)]
    upright = max(map(len, labels)) > 3
    axes.set_xticks(range(len(clusters)), labels, rotation=90 * upright, fontsize=8.5 * shrink, weight="bold")
    for label, cluster in zip(axes.get_xticklabels(), clusters, strict=True):
        label.set_color(cluster_colour(int(cluster)))
    axes.grid(color="#e6e8eb", linewidth=0.6)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    _draw_key(key, drawn, area, int(dots["overlap"].max()))
    return figure


def _draw_key(key: Any, drawn: Any, area: float, most: int) -> None:
    key.set_axis_off()
    share = min(0.35, 1.1 / key.figure.get_figheight())
    bar = key.figure.colorbar(drawn, cax=key.inset_axes((0.2, 0.92 - share, 0.12, share)))
    bar.set_ticks([tick for tick in (2, 5, 10, 20, 50, 100, 200) if bar.vmin <= tick <= bar.vmax])
    bar.ax.yaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
    bar.ax.minorticks_off()
    bar.ax.set_title("−log10 p", fontsize=9, loc="left")
    bar.outline.set_visible(False)
    counts = sorted({max(1, int(float(f"{most * part:.1g}"))) for part in (0.1, 0.4, 0.9)})
    handles = [
        key.scatter([], [], s=area * count, color=RULE, edgecolors=INK, linewidths=0.4) for count in counts
    ]
    key.legend(
        handles, counts, title="Genes", loc="upper left", bbox_to_anchor=(0, 0.9 - share), labelspacing=0.9
    )


@styled()
def running_sum(result: Gsea, term: Any = None, *, size: Size = (6, 4.2)) -> Figure:
    """One gene set's running sum, above its genes' places in the ranking and the ranked scores.

    The leading edge is in colour.

    Parameters
    ----------
    result
        The result of `gsea` or `gsea_preranked`.
    term
        The set's term or name. By default, the first of the table.
    size
        The width and height in inches.
    """
    if result.table.empty:
        raise GeneweftError("No gene set could be tested, so there is nothing to draw.")
    row = result.table.iloc[0 if term is None else result.row_of(term)]
    walk = result.running_sum(row["term"])
    sums, hits, scores = walk["running_sum"].to_numpy(), walk["hit"].to_numpy(), walk["score"].to_numpy()
    ranks, rises = np.arange(1, len(walk) + 1), row["es"] >= 0
    turn, colour = (int(sums.argmax()), _UP) if rises else (int(sums.argmin()), _DOWN)
    leading = ranks <= ranks[turn] if rises else ranks > ranks[turn]

    figure = new_figure(size)
    curve, ticks, profile = figure.subplots(3, 1, sharex=True, height_ratios=(5, 0.8, 2))
    title = on_two_lines(readable_name(row["name"]), size[0] - 0.3, 11, "bold")
    figure.suptitle("\n".join(title), fontsize=11, weight="bold")
    facts = f"ES {row['es']:.2f}   NES {row['nes']:.2f}   p {row['p']:.2g}   FDR {row['fdr']:.2g}"
    facts = facts.replace(" -", " −")
    curve.set_title(
        f"{facts}   leading edge {(hits & leading).sum()} of {hits.sum()}", loc="center", color=FAINT
    )
    curve.axhline(0, color=RULE, linewidth=0.8)
    curve.plot(np.append(0, ranks), np.append(0, sums), color=colour, linewidth=1.5)
    curve.vlines(ranks[turn], 0, sums[turn], color=colour, linewidth=0.7, linestyles=":")
    curve.set_ylabel("Running sum")
    for chosen, shade in ((hits & ~leading, FAINT), (hits & leading, colour)):
        ticks.vlines(ranks[chosen], 0, 1, color=shade, linewidth=0.7)
    ticks.set_axis_off()
    shown = np.unique(np.linspace(0, len(ranks) - 1, 2000).astype(int))
    profile.fill_between(ranks[shown], scores[shown], color=RULE, linewidth=0)
    profile.set(xlabel="Rank", ylabel="Score", xlim=(-0.005 * len(ranks), 1.005 * len(ranks)))
    if result.classes:
        top, bottom = (higher_in(fitted(str(name), 1.6, 9)) for name in result.classes)
        profile.text(0.01, 0.03, top, color=_UP, va="bottom", transform=profile.transAxes)
        profile.text(1, 1, bottom, color=_DOWN, va="top", ha="right", transform=profile.transAxes)
    figure.align_ylabels()
    return figure


def figures(result: Gsea) -> dict[str, Figure]:
    return {stem: running_sum(result, term) for stem, term in result.plotted.items()}
