"""The memory hierarchy, copied out of the records of papimem_hierarchy.h."""

import ctypes
import os
from ctypes import POINTER, Structure, c_char_p, c_int, c_longlong, c_size_t, c_ulonglong, c_void_p
from typing import Any, List, Literal, NamedTuple, Optional, Tuple, Union

from ._library import Error, fail, known, library

_TYPES = {1: "instruction", 2: "data", 3: "unified"}
_SOURCES = {1: "cpuid", 2: "sysfs", 3: "firmware", 4: "system", 5: "table"}
_FULLY_ASSOCIATIVE = 2**15 - 1

Ways = Union[int, Literal["full"], None]


class Cache(NamedTuple):
    level: int
    type: str
    size: Optional[int]
    line_size: Optional[int]
    ways: Ways
    cpus: Tuple[int, ...]
    source: Optional[str]


class Tlb(NamedTuple):
    level: int
    type: str
    page_sizes: Tuple[int, ...]
    entries: Optional[int]
    ways: Ways
    source: Optional[str]


class CoreKind(NamedTuple):
    name: str
    cpus: Tuple[int, ...]
    caches: Tuple[Cache, ...]
    tlbs: Tuple[Tlb, ...]


class NumaNode(NamedTuple):
    number: int
    memory_size: Optional[int]
    cpus: Tuple[int, ...]


class Hierarchy(NamedTuple):
    architecture: str
    cpus: Tuple[int, ...]
    caches: Tuple[Cache, ...]
    tlbs: Tuple[Tlb, ...]
    kinds: Tuple[CoreKind, ...]
    nodes: Tuple[NumaNode, ...]
    memory_size: Optional[int]
    page_size: Optional[int]


def _ints(names: str) -> List[Tuple[str, Any]]:
    return [(name, c_int) for name in names.split()]


class _Cpus(Structure):
    _fields_ = [("numbers", POINTER(c_int)), ("count", c_size_t)]


class _Cache(Structure):
    _fields_ = [
        *_ints("level type"), ("size", c_longlong),
        *_ints("line_size ways write_policy replacement allocation"),
        *_ints("source size_source line_size_source ways_source policy_source"),
        ("cpus", _Cpus), ("reserved", c_int * 4),
    ]


class _Tlb(Structure):
    _fields_ = [
        *_ints("level type"), ("page_sizes", c_ulonglong),
        *_ints("entries ways replacement accesses source entries_source ways_source"), ("reserved", c_int * 5),
    ]


class _CoreKind(Structure):
    _fields_ = [
        ("name", c_char_p), ("cpus", _Cpus), ("caches", POINTER(_Cache)), ("cache_count", c_size_t),
        ("tlbs", POINTER(_Tlb)), ("tlb_count", c_size_t), ("trace_micro_ops", c_int), ("reserved", c_int * 8),
    ]


class _NumaNode(Structure):
    _fields_ = [
        ("cpus", _Cpus), ("memory_size", c_longlong), ("side_cache_size", c_longlong), ("number", c_int),
        ("reserved", c_int * 7),
    ]


class _Hierarchy(Structure):
    """As far as it is used."""

    _fields_ = [
        ("summary", c_void_p), ("architecture", c_char_p), ("cpus", _Cpus), ("reference_cpu", c_int),
        ("kinds", POINTER(_CoreKind)), ("kind_count", c_size_t), ("instances", c_void_p), ("instance_count", c_size_t),
        ("sockets", c_void_p), ("socket_count", c_size_t), ("nodes", POINTER(_NumaNode)), ("node_count", c_size_t),
        ("memory_size", c_longlong), ("page_size", c_longlong),
    ]


def _cpus(cpus: _Cpus) -> Tuple[int, ...]:
    return tuple(cpus.numbers[:cpus.count])


def _ways(ways: int) -> Ways:
    return "full" if ways == _FULLY_ASSOCIATIVE else known(ways)


def _cache(cache: _Cache) -> Cache:
    return Cache(cache.level, _TYPES[cache.type], known(cache.size), known(cache.line_size), _ways(cache.ways),
                 _cpus(cache.cpus), _SOURCES.get(cache.source))


def _tlb(tlb: _Tlb) -> Tlb:
    page_sizes = tuple(1 << bit for bit in range(64) if tlb.page_sizes >> bit & 1)
    return Tlb(tlb.level, _TYPES[tlb.type], page_sizes, known(tlb.entries), _ways(tlb.ways), _SOURCES.get(tlb.source))


def _kind(kind: _CoreKind) -> CoreKind:
    return CoreKind(kind.name.decode(errors="replace"), _cpus(kind.cpus),
                    tuple(map(_cache, kind.caches[:kind.cache_count])), tuple(map(_tlb, kind.tlbs[:kind.tlb_count])))


def _node(node: _NumaNode) -> NumaNode:
    return NumaNode(node.number, known(node.memory_size), _cpus(node.cpus))


def _copy(found: _Hierarchy) -> Hierarchy:
    kinds = tuple(map(_kind, found.kinds[:found.kind_count]))
    return Hierarchy(found.architecture.decode(errors="replace"), _cpus(found.cpus), kinds[0].caches, kinds[0].tlbs,
                     kinds, tuple(map(_node, found.nodes[:found.node_count])), known(found.memory_size),
                     known(found.page_size))


def hierarchy(capture: Union[str, "os.PathLike[str]", None] = None) -> Hierarchy:
    """Of this machine, or of one that `papi_mem_info --capture` recorded. `caches` and `tlbs` are those of the first
    CPU that the caller may run on."""
    found = POINTER(_Hierarchy)()
    cause = ctypes.create_string_buffer(512)
    if capture is None:
        result = library.papimem_get_hierarchy(ctypes.byref(found))
    else:
        result = library.papimem_replay_hierarchy(os.fsencode(capture), ctypes.byref(found), cause)
    if result and cause.value:
        raise Error(os.fsdecode(cause.value))
    if result:
        fail(result)
    try:
        return _copy(found.contents)
    finally:
        library.papimem_free_hierarchy(found)
