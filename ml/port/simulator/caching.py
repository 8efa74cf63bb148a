"""Keeping compiled code between processes, without ever running a stale copy."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

# The files whose functions or constants end up in the compiled loop.
SOURCES = ("crews", "hours", "links", "routes", "rules", "state", "urgency", "../physics/fire")


def compiled_once(function: Function) -> Function:
    """For what Python calls. numba's cache notices changes only to a function's own file, and files it by name, so the
    name is made to depend on all of them."""
    sources = b"".join((Path(__file__).parent / f"{name}.py").read_bytes() for name in SOURCES)
    function.__qualname__ += f"_{sha256(sources).hexdigest()[:8]}"
    return cast(Function, njit(cache=True, nogil=True)(function))
