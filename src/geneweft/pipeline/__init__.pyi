from .analysis import Analysis as Analysis
from .compiling import compile as compile
from .default_run import run as run
from .loading import load as load
from .one_method import cluster as cluster
from .projection import Projection as Projection
from .projection import project as project
