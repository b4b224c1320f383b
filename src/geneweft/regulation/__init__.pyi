from .cluster_motifs import enrich_motifs as enrich_motifs
from .cluster_motifs import find_motifs as find_motifs
from .found_motifs import ClusterMotifs as ClusterMotifs
from .naming import match_motifs as match_motifs
from .networks import gene_network as gene_network
from .scanning import scan_motifs as scan_motifs
