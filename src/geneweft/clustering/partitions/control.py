"""Random assignment: the control that every method should beat."""

from ...model.expression import Data, as_expression
from ...model.identifiers import id_order
from ...model.pairwise import Distances
from ...model.partition import Partition
from ...runtime.seeds import random_stream
from ..points import check_cluster_count, labels_by_input
from .hartigan.starts import random_labels


def random_clusters(data: Data | Distances, *, n_clusters: int, seed: int = 0) -> Partition:
    """Deal the rows at random into clusters of equal size, give or take one. The values play no part.

    Parameters
    ----------
    n_clusters
        The number of clusters.
    seed
        Fixes the random choices.
    """
    data = data if isinstance(data, Distances) else as_expression(data)
    ids = data.ids if isinstance(data, Distances) else data.genes
    check_cluster_count(n_clusters, len(ids))
    groups = random_labels(len(ids), n_clusters, random_stream(seed))
    labels = labels_by_input(groups, id_order(ids, data.values), ids)
    return Partition(labels, "random", parameters={"n_clusters": n_clusters, "seed": seed})
