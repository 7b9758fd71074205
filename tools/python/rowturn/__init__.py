"""Streaming dataflow: pivot, unpivot and denormalize, on anything that has `__arrow_c_stream__`."""

from ._errors import Error, PackageError, Problem, RunError, RunWarning
from ._native import version as __version__
from ._package import Package, Result, Settings, run
from ._reshapes import Reshaped, denormalize, pivot, unpivot
from ._tables import ArrowStream, Stream, Table

__all__ = [
    "ArrowStream",
    "Error",
    "Package",
    "PackageError",
    "Problem",
    "Reshaped",
    "Result",
    "RunError",
    "RunWarning",
    "Settings",
    "Stream",
    "Table",
    "__version__",
    "denormalize",
    "pivot",
    "run",
    "unpivot",
]
