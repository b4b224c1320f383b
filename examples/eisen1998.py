"""Eisen et al. 1998, PNAS 95:14863: genes of one function gather on one branch of a tree."""

from pathlib import Path

import cyclopts
import numpy as np
import pandas as pd

import geneweft as gw


def best_branches(tree: gw.Tree, classes: gw.Partition) -> tuple[pd.DataFrame, pd.Series]:
    """For each class, the branch of greatest Jaccard overlap; and the genes, labelled by those branches."""
    rows, labels = {}, pd.Series("", index=tree.ids)
    for number, name in classes.names.items():
        is_member = tree.ids.isin(classes.members(number))
        members_before = np.r_[0, is_member[tree.order].cumsum()]
        held = members_before[tree.starts + tree.sizes] - members_before[tree.starts]
        node = np.argmax(held / (tree.sizes + is_member.sum() - held))
        rows[name] = {"genes": is_member.sum(), "on_branch": held[node], "branch_size": tree.sizes[node]}
        labels.iloc[tree.leaves(node)] = name
    return pd.DataFrame.from_dict(rows, orient="index"), labels


def draw_tree(data: gw.Expression, classes: gw.Partition, title: str, figure: Path) -> pd.DataFrame:
    tree = gw.optimal_leaf_order(gw.hierarchical(data, metric="uncentred", linkage="centroid"), data)
    table, branches = best_branches(tree, classes)
    print(title, table, sep="\n")
    gw.plot.heatmap(
        data,
        gene_tree=tree,
        gene_clusters=branches,
        gene_order="tree",
        genes="all",
        palette="green_red",
        title=title,
    ).savefig(figure)
    return table


def main(yeast: Path, functions: Path, serum: Path, serum_clusters: Path, output: Path, /):
    """Cluster the yeast compendium and the serum response of fibroblasts.

    Parameters
    ----------
    yeast
        Log ratios of yeast genes.
    functions
        A table of genes and their functional classes.
    serum
        The ratios of Iyer et al. 1999, whose time course is in the columns E0HR, E15MIN and so on.
    serum_clusters
        A table of those clones and their published clusters.
    output
        The folder for the figures.
    """
    output.mkdir(parents=True, exist_ok=True)
    time_course = gw.log2(gw.read(serum, sample_columns=["E*HR", "E*MIN"]))
    published = gw.read_clusters(serum_clusters, unassigned=["N"])
    return (
        draw_tree(gw.read(yeast), gw.read_clusters(functions), "Yeast", output / "eisen_yeast.png"),
        draw_tree(time_course, published, "Fibroblasts after serum", output / "eisen_serum.png"),
    )


if __name__ == "__main__":
    cyclopts.run(main, result_action="return_none")
