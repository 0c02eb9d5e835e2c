"""One point at a time, in this process, through libwarpfarm. ctypes releases the interpreter's lock for each call."""

import contextlib
import ctypes
import itertools
import math
import os
import weakref
from collections.abc import Sequence
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from ._errors import Error

Name = str | os.PathLike[str]

# The enums of warpfarm.h.
NO_MEMORY = 3
INTEGER, REAL, WORD = 1, 2, 3


class Fault(ctypes.Structure):
    """A wf_error."""

    _fields_ = [("code", c_int), ("message", ctypes.c_char * 1024)]


library = ctypes.CDLL(str(Path(__file__).with_name("libwarpfarm.so.0")))


def declare(name: str, result: Any, *arguments: Any) -> Any:
    function = library[name]
    function.restype, function.argtypes = result, arguments
    return function


wf_version = declare("wf_version", c_char_p)
wf_arch_open = declare("wf_arch_open", c_void_p, c_char_p, POINTER(Fault))
wf_arch_free = declare("wf_arch_free", None, c_void_p)
wf_workload_open = declare("wf_workload_open", c_void_p, c_char_p, POINTER(Fault))
wf_workload_free = declare("wf_workload_free", None, c_void_p)
wf_point_new_shared = declare("wf_point_new_shared", c_void_p, c_void_p, POINTER(c_void_p), c_size_t, POINTER(Fault))
wf_point_free = declare("wf_point_free", None, c_void_p)
wf_point_set = declare("wf_point_set", c_bool, c_void_p, c_char_p, c_double, POINTER(Fault))
wf_point_set_word = declare("wf_point_set_word", c_bool, c_void_p, c_char_p, c_char_p, POINTER(Fault))
wf_simulate = declare("wf_simulate", c_void_p, c_void_p, POINTER(Fault))
wf_result_free = declare("wf_result_free", None, c_void_p)
wf_result_why = declare("wf_result_why", c_char_p, c_void_p)
wf_result_number = declare("wf_result_number", c_double, c_void_p, c_char_p, POINTER(Fault))
wf_result_word = declare("wf_result_word", c_char_p, c_void_p, c_char_p, POINTER(Fault))
wf_metric_name = declare("wf_metric_name", c_char_p, c_size_t)
wf_metric_kind = declare("wf_metric_kind", c_int, c_char_p)

METRIC_KINDS = {
    name: wf_metric_kind(name) for name in itertools.takewhile(bool, map(wf_metric_name, itertools.count()))
}


def encode(text: Name) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise Error(f"{text!r} has a zero byte")
    return encoded


def decode(text: bytes) -> str:
    return text.decode(errors="backslashreplace")


def call(function: Any, *arguments: Any) -> Any:
    """Calls a function that takes a wf_error last, and raises that."""
    fault = Fault()
    result = function(*arguments, fault)
    if fault.code:
        raise (MemoryError if fault.code == NO_MEMORY else Error)(decode(fault.message))
    return result


def library_version() -> str:
    return decode(wf_version())


class Workload:
    """A built-in kernel, a kernel file or a trace. A trace is decoded here, so open it once for all its points.

    Threads may share it. Another process gets its name, and opens it again.
    """

    def __init__(self, name: Name) -> None:
        self.name = os.fspath(name)
        self._handle = call(wf_workload_open, encode(name))
        weakref.finalize(self, wf_workload_free, self._handle).atexit = False  # a thread may still be running it

    def __repr__(self) -> str:
        return f"Workload({self.name!r})"

    def __reduce__(self) -> tuple[type["Workload"], tuple[str]]:
        return Workload, (self.name,)


def set_parameter(point: int, name: str, value: float | str) -> None:
    if isinstance(value, str):
        call(wf_point_set_word, point, encode(name), encode(value))
    elif hasattr(value, "__float__") and not getattr(value, "ndim", 0):
        call(wf_point_set, point, encode(name), float(value))
    else:
        raise Error(f"{name} takes one number or word, not {value!r}; warpfarm.run sweeps several")


def read_metric(result: int, name: bytes, kind: int) -> float | str | None:
    if kind == WORD:
        word = wf_result_word(result, name, None)
        return decode(word) if word else None
    number: float = wf_result_number(result, name, None)
    if math.isnan(number):
        return None
    return int(number) if kind == INTEGER else number


def simulate(
    workload: Name | Workload | Sequence[Name | Workload], arch: Name = "h100", **parameters: float | str
) -> dict[str, Any]:
    """Runs one point, and gives every metric by its name. A list of workloads shares the GPU.

    A point that cannot run is no error: its "status" is not "ok", "why" has a sentence, and what it lacks is None.
    Other threads go on meanwhile, and may simulate too.
    """
    named = [workload] if isinstance(workload, str | os.PathLike | Workload) else workload
    opened = [one if isinstance(one, Workload) else Workload(one) for one in named]
    handles = (c_void_p * len(opened))(*(one._handle for one in opened))
    with contextlib.ExitStack() as cleanup:
        gpu = call(wf_arch_open, encode(arch))
        cleanup.callback(wf_arch_free, gpu)
        point = call(wf_point_new_shared, gpu, handles, len(opened))
        cleanup.callback(wf_point_free, point)
        for name, value in parameters.items():
            set_parameter(point, name, value)
        result = call(wf_simulate, point)
        cleanup.callback(wf_result_free, result)
        metrics = {decode(name): read_metric(result, name, kind) for name, kind in METRIC_KINDS.items()}
        metrics["why"] = decode(wf_result_why(result)) or None
    return metrics
