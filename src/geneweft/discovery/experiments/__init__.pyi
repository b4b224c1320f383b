from .gene_responses import differential as differential
from .gene_table import Differential as Differential
from .patterns import ResponsePatterns as ResponsePatterns
from .patterns import response_patterns as response_patterns
