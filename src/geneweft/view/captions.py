"""The line under the title of a heat map."""

from ..model.tree import Tree
from ..runtime.errors import counted
from .scene import Scene

_PROPER_NAMES = ("pearson", "spearman", "kendall", "euclidean", "manhattan", "ward")


def what_was_clustered(
    scene: Scene, only_clustered: bool = False, with_trees: tuple[bool, ...] = (True, True)
) -> list[str]:
    """The size of the data, and the distance and linkage of each tree where they are known."""
    genes, samples = scene.genes, scene.samples
    rows = counted(len(genes.names), genes.noun)
    if only_clustered:
        rows = f"{(genes.labels > 0).sum():,} of {rows}"
    parts = [f"{rows} × {counted(len(samples.names), samples.noun)}"]
    asked = genes if scene.findings.axis == "genes" else samples
    if asked.cards:
        noun = f"{asked.noun} cluster" if asked.cluster_noun in ("cluster", "group") else asked.cluster_noun
        parts.append(counted(len(asked.cards), noun))
    trees = {genes.noun: recipe(genes.tree) * with_trees[0]}
    trees[samples.noun] = recipe(samples.tree) * with_trees[1] or trees.get(samples.noun, "")
    if len(trees) == 2 and trees[genes.noun] == trees[samples.noun] != "":
        return [*parts, f"trees: {trees[genes.noun]}"]
    return parts + [f"{noun} tree: {how}" for noun, how in trees.items() if how]


def recipe(tree: Tree | None) -> str:
    if tree is None:
        return ""
    steps = ((tree.metric, "distance"), (tree.method, "linkage"))
    return ", ".join(f"{_in_words(name)} {noun}" for name, noun in steps if name != "given")


def _in_words(name: str) -> str:
    name = name.replace("uncentred", "uncentred_correlation")
    return " ".join(word.title() if word in _PROPER_NAMES else word for word in name.split("_"))
