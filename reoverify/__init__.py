"""A model checker for Reo connectors with data, product families and team automata.

>>> import reoverify
>>> reoverify.builtin("FIFO1").check(ltl="G (A -> F B)").verdict
'holds'
"""

from .api.loading import builtin, load, loads
from .api.model import Model
from .api.reports import Info, Result, Run
from .checking.products import Products
from .errors import InputError, LimitError, ReoverifyError
from .model.evaluation import Fault

__all__ = [
    "Fault",
    "Info",
    "InputError",
    "LimitError",
    "Model",
    "Products",
    "ReoverifyError",
    "Result",
    "Run",
    "builtin",
    "load",
    "loads",
]
