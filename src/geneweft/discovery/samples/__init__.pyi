from .batches import Batches as Batches
from .checks import SampleChecks as SampleChecks
from .intake import qc as qc
from .intake import study_of as study_of
