from .assignment import AssignedSubtypes as AssignedSubtypes
from .assignment import assign_subtypes as assign_subtypes
from .outcome import Survival as Survival
from .outcome import survival_of as survival_of
from .result import Subtypes as Subtypes
from .sample_types import subtypes as subtypes
