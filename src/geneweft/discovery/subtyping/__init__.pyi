from .sample_types import Subtypes as Subtypes
from .sample_types import subtypes as subtypes
