from .assessment import Assessment as Assessment
from .assessment import validate as validate
from .comparison import Comparison as Comparison
from .comparison import compare as compare
