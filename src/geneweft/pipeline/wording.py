"""An analysis in words: its findings for a reader, and its methods for a paper."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from .. import __version__
from ..model.expression import Expression
from ..model.partition import Partition
from ..model.tree import Tree
from ..runtime.errors import counted, some_of
from ..view.captions import recipe

if TYPE_CHECKING:
    from .analysis import Analysis

_METHODS = {
    "hierarchical": "cutting the tree",
    "adaptive": "the dynamic hybrid cut of the tree (Langfelder et al. 2008)",
    "kmeans": "k-means (Hartigan's algorithm)",
    "kmedoids": "k-medoids",
    "som": "a self-organising map (Tamayo et al. 1999)",
    "cast": "CAST (Ben-Dor et al. 1999)",
    "fuzzy": "fuzzy c-means",
    "mixture": "a Gaussian mixture",
    "random": "random assignment, as a control",
}


def title(data: Expression) -> str:
    if not data.sources:
        return "expression data"
    first = data.sources[0]
    is_one_of_many = sum(source.suffix == first.suffix for source in data.sources) > 2
    return first.resolve().parent.name if is_one_of_many else first.name


def summary(analysis: "Analysis", *further: str) -> tuple[str, ...]:
    data = analysis.data
    sentences = [_accounting(data)]
    for noun, clusters in (("genes", analysis.gene_clusters), ("samples", analysis.sample_clusters)):
        if clusters is not None:
            sentences.append(_groups(noun, clusters))
    return (*sentences, *further)


def _accounting(data: Expression) -> str:
    n_genes, n_samples = data.shape
    kept = f"{counted(n_genes, 'gene')} in {counted(n_samples, 'sample')}"
    if data.dropped.empty:
        return f"All {kept} were clustered."
    kinds = data.dropped["reason"].str.partition(":")[0].value_counts()
    reasons = kinds.index[0] if len(kinds) == 1 else "; ".join(f"{why}: {n:,}" for why, n in kinds.items())
    read = counted(n_genes + len(data.dropped), "row")
    return f"Of {read} read, {kept} were clustered, and {len(data.dropped):,} set aside ({reasons})."


def _groups(noun: str, clusters: Partition) -> str:
    sizes, n_loose = clusters.sizes, int((clusters.labels == 0).sum())
    if len(sizes) == 0:
        return f"The {noun} form no clusters that stand out from noise."
    if len(sizes) == 1 and not n_loose:
        return f"The {noun} form one cluster: no groups were found among them."
    kind = "module" if "pattern" in clusters.details else "group" if noun == "samples" else "cluster"
    span = some_of(sizes) if len(sizes) <= 5 else f"{sizes.min():,} to {sizes.max():,}"
    sentence = f"The {noun} form {counted(len(sizes), kind)} (of {span} {noun})"
    if "pattern" in clusters.details:
        patterns = clusters.details["pattern"][clusters.labels.to_numpy() > 0].nunique()
        sentence += f" in {counted(patterns, 'broad pattern')}"
    return sentence + (f"; {n_loose:,} fit none." if n_loose else ".")


def methods(analysis: "Analysis", preparation: Sequence[str] = ()) -> str:
    sentences = [f"Data were analysed with geneweft {__version__} (seed {analysis.options['seed']})."]
    # What speaks to the user of an option has no place in a paper.
    sentences += [re.sub(r" [^.]*`[^.]*\.$", "", step) for step in preparation]
    for noun, tree, clusters in (
        ("genes", analysis.gene_tree, analysis.gene_clusters),
        ("samples", analysis.sample_tree, analysis.sample_clusters),
    ):
        optimal = analysis.options.get("order", "optimal") == "optimal" or analysis.options["axis"] != noun
        sentences += _axis_methods(noun, tree, clusters, optimal)
    return " ".join(sentences)


def _axis_methods(noun: str, tree: Tree | None, clusters: Partition | None, optimal: bool) -> Iterator[str]:
    if tree is not None:
        order = "optimally (Bar-Joseph et al. 2001)" if optimal else "by weight (Eisen et al. 1998)"
        yield f"The {noun} were arranged in a tree ({recipe(tree)}), with leaves ordered {order}."
    if clusters is not None and (text := clusters.methods_text()):
        yield text
    elif clusters is not None:
        settings = [
            f"{name.replace('_', ' ')} {value:.4g}"
            if isinstance(value, float)
            else f"{name.replace('_', ' ')} {value}"
            for name, value in clusters.parameters.items()
            if isinstance(value, str | int | float) and name not in ("n_clusters", "seed") and tree is None
        ]
        how = _METHODS.get(clusters.method, clusters.method) + (
            f" with {', '.join(settings)}" if settings else ""
        )
        yield f"The {noun} were divided into {counted(clusters.n_clusters, 'cluster')} by {how}."
