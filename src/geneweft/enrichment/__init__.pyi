from .cluster_terms import Enrichment as Enrichment
from .overrepresentation import enrich as enrich
from .phenotype_gsea import gsea as gsea
from .preranked import gsea_preranked as gsea_preranked
from .ranked_sets import Gsea as Gsea
