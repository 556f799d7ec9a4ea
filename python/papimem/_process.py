"""A process's figures and its limit. The fields are those of papimem.h, in its order."""

import ctypes
import operator
from typing import NamedTuple, Optional

from ._library import fail, library, quick_library

UNLIMITED = 2**63 - 1

_FAULTS, _RESIDENT, _SIZES, _PSS = 1, 2, 4, 8
_ProcessRecord = ctypes.c_longlong * 24
_LimitRecord = ctypes.c_longlong * 8


class Process(NamedTuple):
    size: Optional[int]
    peak: Optional[int]
    resident: Optional[int]
    high_water_mark: Optional[int]
    anonymous: Optional[int]
    shared: Optional[int]
    text: Optional[int]
    library: Optional[int]
    heap: Optional[int]
    stack: Optional[int]
    locked: Optional[int]
    pinned: Optional[int]
    pte: Optional[int]
    swap: Optional[int]
    hugetlb: Optional[int]
    pss: Optional[int]
    page_size: Optional[int]
    minor_faults: Optional[int]
    major_faults: Optional[int]


class Limit(NamedTuple):
    limit: Optional[int]
    usage: Optional[int]
    headroom: Optional[int]
    node_total: Optional[int]
    node_available: Optional[int]
    throttle_limit: Optional[int]
    size_limit: Optional[int]
    heap_limit: Optional[int]


_RESIDENT_AT = Process._fields.index("resident")


def _checked(pid: int) -> int:
    # ctypes would drop the high bits, and pass text as a pointer.
    pid = operator.index(pid)
    if not 0 <= pid < 2**31:
        raise ValueError(f"{pid} is not a pid")
    return pid


def process(pid: int = 0, *, pss: bool = False) -> Process:
    """All figures of a process. `pss` takes milliseconds for each GiB, so it is None unless asked for."""
    record = _ProcessRecord()
    result = library.papimem_get_process(_checked(pid), _FAULTS | _SIZES | (_PSS if pss else 0), record)
    if result:
        fail(result)
    return Process._make([figure if figure >= 0 else None for figure in record[:len(Process._fields)]])


def resident(pid: int = 0) -> int:
    """The resident size alone, at a fraction of the cost."""
    record = _ProcessRecord()
    result = (library if pid else quick_library).papimem_get_process(_checked(pid), _RESIDENT, record)
    if result:
        fail(result)
    size: int = record[_RESIDENT_AT]
    return size


def limit(pid: int = 0) -> Limit:
    """How much more a process may allocate, and what limits it. A limit that is not set is UNLIMITED."""
    record = _LimitRecord()
    result = library.papimem_get_limit(_checked(pid), record)
    if result:
        fail(result)
    return Limit._make([figure if figure >= 0 else None for figure in record[:len(Limit._fields)]])
