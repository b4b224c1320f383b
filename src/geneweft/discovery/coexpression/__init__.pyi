from .modules import GeneModules as GeneModules
from .modules import gene_modules as gene_modules
