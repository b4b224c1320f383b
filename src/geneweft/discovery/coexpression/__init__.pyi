from .eigengene_fit import Eigengenes as Eigengenes
from .eigengene_fit import eigengenes as eigengenes
from .module_preservation import Preservation as Preservation
from .module_preservation import preservation as preservation
from .module_search import gene_modules as gene_modules
from .modules import GeneModules as GeneModules
from .traits import ModuleTraits as ModuleTraits
from .traits import module_traits as module_traits
