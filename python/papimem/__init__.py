"""Memory use, limits and hierarchy, and region marks for papi_mem_run.

Sizes are bytes, and a figure that the system lacks is None. A pid of 0 is the caller.
"""

from ._hierarchy import Cache, CoreKind, Hierarchy, NumaNode, Tlb, hierarchy
from ._library import Error
from ._process import UNLIMITED, Limit, Process, limit, process, resident
from ._regions import region

__all__ = [
    "Cache", "CoreKind", "Error", "Hierarchy", "Limit", "NumaNode", "Process", "Tlb", "UNLIMITED",
    "hierarchy", "limit", "process", "region", "resident",
]
