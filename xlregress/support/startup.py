"""A quick start for the processes that are ours alone. Inside a user's program, nothing here is done."""

import atexit
import gc
import os
import sys
from contextlib import suppress
from importlib import import_module
from importlib.util import LazyLoader, find_spec, module_from_spec
from typing import Any

# scipy touches every part of numpy as it loads, and these take longer than all that we use.
_SELDOM_USED = ("f2py", "testing", "ma", "polynomial", "random", "fft", "ctypeslib", "core", "char", "rec")
_is_ours = _has_one_blas_thread = False


def claim_process() -> None:
    global _is_ours, _has_one_blas_thread
    _is_ours, _has_one_blas_thread = True, "numpy" not in sys.modules
    # We share work among the cores ourselves, and starting BLAS's threads only delays numpy's import.
    for library in ("OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    # A run makes many objects and few cycles. Searching them, above all at exit, takes a tenth of a short one.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # The threads that parse and compress need the interpreter's lock often, and only for a moment.
    sys.setswitchinterval(0.0002)
    # Once it has freed a block this large, glibc reuses smaller ones, and does not fetch each from the system anew.
    bytes(30 << 20)


def has_one_blas_thread() -> bool:
    return _has_one_blas_thread


def _defer_parts_of_numpy() -> None:
    import numpy as np

    for part in _SELDOM_USED if _is_ours else ():
        if (name := f"numpy.{part}") not in sys.modules and (spec := find_spec(name)) and spec.loader:
            spec.loader = LazyLoader(spec.loader)
            sys.modules[name] = module = module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(np, part, module)


def special_function(name: str) -> Any:
    """Of scipy.special. Its compiled functions load in a tenth of the time that the package spends on docstrings."""
    _defer_parts_of_numpy()
    if _is_ours and "scipy.special" not in sys.modules and (spec := find_spec("scipy.special")):
        sys.modules[spec.name] = module_from_spec(spec)  # an empty parent, for this import alone
        try:
            with suppress(ImportError, AttributeError):
                return getattr(import_module("scipy.special._ufuncs"), name)
        finally:
            del sys.modules[spec.name]
    return getattr(import_module("scipy.special"), name)
