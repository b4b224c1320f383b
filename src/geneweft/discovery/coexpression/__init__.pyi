from .eigengene_fit import Eigengenes as Eigengenes
from .eigengene_fit import eigengenes as eigengenes
from .modules import GeneModules as GeneModules
from .modules import gene_modules as gene_modules
