from .calls import SampleClasses as SampleClasses
from .gene_function import classify_genes as classify_genes
from .proposals import GeneFunctions as GeneFunctions
from .sample_class import classify_samples as classify_samples
from .similar import similar_genes as similar_genes
