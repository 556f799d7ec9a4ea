"""Region marks for papi_mem_run."""

import functools
import inspect
import types
from typing import Any, Awaitable, Callable, Generator, TypeVar, cast

from ._library import quick_library

_Function = TypeVar("_Function", bound=Callable[..., Any])
_LONGEST_NAME = 1023
_begin = quick_library.papimem_region_begin
_end = quick_library.papimem_region_end


class region:
    """Names a phase for papi_mem_run, as a context manager or a decorator. Without a recorder it does nothing."""

    __slots__ = ("_name",)

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise TypeError(f'a region needs a name, as in region("load"), not a {type(name).__name__}')
        self._name = name.encode("utf-8", "surrogateescape")
        if "\0" in name or len(self._name) > _LONGEST_NAME:
            raise ValueError(f"a region's name has at most {_LONGEST_NAME} bytes, and no zero byte")

    # A mark that fails is not raised: the job matters more than its recording.
    def __enter__(self) -> None:
        _begin(self._name)

    def __exit__(self, *exception: object) -> None:
        _end(self._name)

    def __call__(self, function: _Function) -> _Function:
        def call(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return function(*arguments, **keywords)

        def generate(*arguments: Any, **keywords: Any) -> Generator[Any, Any, Any]:
            return (yield from _in_steps(self, function(*arguments, **keywords)))

        async def wait(*arguments: Any, **keywords: Any) -> Any:
            return await cast(Awaitable[Any], _in_steps(self, function(*arguments, **keywords)))

        if inspect.isasyncgenfunction(function):
            raise TypeError("a region cannot decorate an asynchronous generator; mark the code between its awaits")
        wrapper: Callable[..., Any] = call
        if inspect.isgeneratorfunction(function):
            wrapper = generate
        elif inspect.iscoroutinefunction(function):
            wrapper = wait
        return cast(_Function, functools.wraps(function)(wrapper))


@types.coroutine
def _in_steps(marked: region, steps: Any) -> Generator[Any, Any, Any]:
    """Drives a generator or coroutine, with the region open only while it runs: other code runs in between."""
    resume, given = steps.send, None
    while True:
        try:
            with marked:
                yielded = resume(given)
        except StopIteration as stop:
            return stop.value
        try:
            resume, given = steps.send, (yield yielded)
        except BaseException as thrown:
            resume, given = steps.throw, thrown
