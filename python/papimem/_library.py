"""Loads libpapimem, and turns its results into Python's."""

import ctypes
import os
from typing import NoReturn, Optional

_SONAME = "libpapimem.so.1"
_PAPI_ESYS = -3
_PAPI_EPERM = -15


class Error(OSError):
    """A failure of the library that has no errno."""


def _choose() -> str:
    """Prefers a copy that compiled code has already loaded, so that its regions nest with Python's."""
    try:
        ctypes.CDLL(_SONAME, os.RTLD_NOLOAD).papimem_region_begin
    except (OSError, AttributeError):
        return os.path.join(os.path.dirname(os.path.abspath(__file__)), _SONAME)
    return _SONAME


_path = _choose()
library = ctypes.CDLL(_path, use_errno=True)
library.PAPI_strerror.restype = ctypes.c_char_p
# For calls that never wait: beside a busy thread, getting the GIL back would take milliseconds.
quick_library = ctypes.PyDLL(_path, use_errno=True)


def fail(result: int) -> NoReturn:
    errno = ctypes.get_errno()
    if result in (_PAPI_ESYS, _PAPI_EPERM) and errno:
        raise OSError(errno, os.strerror(errno))
    raise Error(library.PAPI_strerror(result).decode())


def known(figure: int) -> Optional[int]:
    return figure if figure >= 0 else None
