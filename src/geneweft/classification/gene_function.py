"""Learn functional classes of genes from expression, and propose new members."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from ..distance.neighbours import nearest
from ..distance.spaces import space_of
from ..distance.transforms import unit_rows
from ..distance.usable import require_usable
from ..model.expression import Data, as_expression
from ..model.gene_sets import GeneSets, Sets, as_gene_sets
from ..model.partition import Partition
from ..runtime.errors import GeneweftError, check_choice, check_count, some_of
from ..runtime.messages import note
from ..runtime.parallel import run_tasks, spans
from ..runtime.seeds import random_stream
from ..runtime.signatures import as_list
from ..stats.corrections import bonferroni
from ..stats.hypergeometric import upper_tail
from .folds import performance
from .held_out_genes import Problem, Trial, cross_validate
from .kernels import Kernel, kernel_matrix
from .proposals import GeneFunctions

FunctionMethod = Literal["svm", "neighbours"]
Profile = Literal["pearson", "uncentred"]

_LEVEL = 0.05
_LARGEST_SET = 500
_CLASSES_PER_TASK = 4


def classify_genes(
    data: Data,
    classes: Sets,
    *,
    method: FunctionMethod = "svm",
    kernel: Kernel = "radial",
    metric: Profile = "pearson",
    terms: Sequence[str] = (),
    min_size: int = 5,
    max_size: int | None = None,
    n_folds: int = 3,
    n_neighbours: int = 10,
    n_candidates: int = 30,
    seed: int = 0,
) -> GeneFunctions:
    """Learn each class of genes against all other genes, and rank the non-members that look like it.

    Profiles are scaled to unit length, and a missing value counts as 0 after centring. The machines are
    Brown's, whose soft margin weights errors by the inverse of the class's size. Every score comes from a
    fold that left the gene out, with all its probes, and one rule makes every call: a score above 0.
    A class is learnable if its calls save more than they cost, and hold more members than chance allows
    after Bonferroni's correction. The kernel matrix takes 4 n² bytes, and serves all classes.

    Parameters
    ----------
    data
        Log-scale values, genes as rows.
    classes
        Gene sets, a dict of them, or labels by gene such as clusters.
    method
        Support vector machines, or only their baseline: the share of members among a gene's neighbours.
        Weighted voting is for samples.
    kernel
        With r the correlation, exp(-(1 - r) / mean(1 - r)), or (r + 1) to the power of 1, 2 or 3.
    metric
        Whether profiles are centred first, or left uncentred as in Brown's paper.
    terms
        Learn only these classes, by identifier or name, whatever their size.
    min_size, max_size
        The range of members among the data's genes for a class to be learned. By default gene sets may
        have up to 500, and classes given as labels any number.
    n_folds
        The folds of the cross-validation: by default 3 for genes and 10 for samples.
    n_neighbours
        The neighbours that vote in the baseline, which calls a gene if most are members.
    n_candidates
        The non-members to list for each learnable class, or more if more are called.
    seed
        Decides the folds.

    References
    ----------
    Brown et al. 2000, PNAS 97:262.

    Examples
    --------
    >>> import geneweft as gw
    >>> from geneweft import example
    >>> data = gw.read(example.EXPRESSION)
    >>> gw.classify_genes(data, data.gene_info["phase"]).table["name"][0]
    'G1'
    """
    check_choice("method", method, FunctionMethod)
    check_choice("kernel", kernel, Kernel)
    check_choice("metric", metric, Profile)
    for option, value, least in (
        ("n_folds", n_folds, 2),
        ("min_size", min_size, 2),
        ("n_neighbours", n_neighbours, 1),
        ("n_candidates", n_candidates, 0),
    ):
        check_count(option, value, least)
    expression, sets = as_expression(data), as_gene_sets(classes)
    require_usable(expression, metric)
    ordered = expression.by_id()
    match = sets.match(expression.genes[ordered.rows], expression.gene_info.iloc[ordered.rows])
    note(match.summary)
    n_genes = int(match.genes.max()) + 1
    check_count("n_folds", n_folds, 2, most=n_genes)
    first_probes = np.unique(match.genes, return_index=True)[1]
    membership = match.membership[:, first_probes]
    sizes = np.asarray(membership.sum(axis=1))
    if max_size is None:
        max_size = max(min_size, n_genes if isinstance(classes, Partition | pd.Series) else _LARGEST_SET)
    check_count("max_size", max_size, min_size)
    chosen = _chosen(sets, sizes, terms, min_size, max_size, n_genes)

    rows = unit_rows(ordered.values, centre=metric == "pearson")
    # A third of a gene's neighbours or more are in its own fold, and cannot vote.
    n_listed = min(3 * n_neighbours + 10, len(rows) - 1)
    problem = Problem(
        gram=kernel_matrix(np.nan_to_num(rows), kernel) if method == "svm" else None,
        neighbours=nearest(space_of(np.nan_to_num(rows), "uncentred"), n_listed, groups=match.genes).items,
        genes=match.genes,
        membership=membership[chosen],
        shuffled=random_stream(seed).permutation(n_genes),
        n_folds=n_folds,
        n_neighbours=n_neighbours,
        n_candidates=n_candidates,
    )
    batches = run_tasks(cross_validate, problem, spans(len(chosen), _CLASSES_PER_TASK), "Learning classes")
    trials = [trial for batch in batches for trial in batch]
    table = _table(sets.take(chosen), sizes[chosen], trials, n_genes)
    table = table.sort_values(["savings", "average_precision"], ascending=False, kind="stable")
    candidates = _candidates(table[table["learnable"]], trials, match.ids, match.annotated)
    options = {"method": method, "kernel": kernel, "metric": metric, "n_folds": n_folds, "seed": seed}
    notes = (*expression.notes, *sets.notes, match.summary)
    return GeneFunctions(
        table.reset_index(drop=True), candidates, expression.dropped, notes, options, sets.sources
    )


def _chosen(
    sets: GeneSets, sizes: np.ndarray, terms: Sequence[str], min_size: int, max_size: int, n_genes: int
) -> np.ndarray:
    """The positions of the classes to learn. Each fold's training needs members and non-members."""
    possible = (sizes >= 2) & (sizes <= n_genes - 2)
    terms = as_list(terms)
    if not len(terms):
        chosen = possible & (sizes >= min_size) & (sizes <= max_size)
        if not chosen.any():
            raise GeneweftError(
                f"No class has {min_size:,} to {max_size:,} of the data's {n_genes:,} genes with others left "
                f"over; they have {sizes.min():,} to {sizes.max():,}. Change `min_size` or `max_size`."
            )
        if not chosen.all():
            note(
                f"Learning the {chosen.sum():,} of {len(sets):,} classes with {min_size} to {max_size} genes."
            )
        return np.flatnonzero(chosen)
    spellings = [pd.Index(names).astype(str).str.lower() for names in (sets.terms, sets.info["name"])]
    named = np.array(
        [(spellings[0] == key) | (spellings[1] == key) for key in map(str.lower, map(str, terms))]
    )
    if unknown := [term for term, found in zip(terms, named, strict=True) if not found.any()]:
        raise GeneweftError(f"No class is called {some_of(unknown)}. There are {some_of(sets.terms)}.")
    if (unfit := named.any(axis=0) & ~possible).any():
        raise GeneweftError(
            f"A class needs two members and two non-members among the data; see {some_of(sets.terms[unfit])}."
        )
    return np.flatnonzero(named.any(axis=0))


def _table(sets: GeneSets, sizes: np.ndarray, trials: list[Trial], n_genes: int) -> pd.DataFrame:
    tp, fp = np.array([trial.calls for trial in trials]).T
    p = bonferroni(upper_tail(tp, n_genes, sizes, tp + fp))
    names = pd.DataFrame({"term": sets.terms, "name": sets.info["name"].to_numpy()})
    return pd.concat([names, performance(sizes, tp, fp)], axis=1).assign(
        savings=2 * tp - fp,
        neighbour_savings=[2 * trial.neighbour_calls[0] - trial.neighbour_calls[1] for trial in trials],
        average_precision=[trial.average_precision for trial in trials],
        accuracy=1 - (fp + sizes - tp) / n_genes,
        baseline_accuracy=1 - sizes / n_genes,
        p_corrected=p,
        learnable=(2 * tp > fp) & (p <= _LEVEL),
    )


def _candidates(
    learned: pd.DataFrame, trials: list[Trial], ids: pd.Index, annotated: np.ndarray
) -> pd.DataFrame:
    lists = [trials[position].candidates for position in learned.index]
    lengths = [len(listed) for listed in lists]
    probes, scores, precisions = np.concatenate([np.empty((0, 3)), *lists]).T
    table = learned[["term", "name"]].iloc[np.repeat(np.arange(len(learned)), lengths)].reset_index(drop=True)
    return table.assign(
        rank=table.groupby("term", sort=False).cumcount() + 1,
        id=ids[probes.astype(np.int64)],
        score=scores,
        called=scores > 0,
        precision=precisions,
        annotated=annotated[probes.astype(np.int64)],
    )
