from .assessment import validate as validate
from .comparison import compare as compare
from .evidence import Assessment as Assessment
from .ranking import Comparison as Comparison
