"""Whole jobs through the program, and their result files as pandas' frames.

pandas and h5py are imported when they are needed, since that takes far longer than most points do.
"""

import json
import os
import re
import subprocess
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ._errors import Error
from ._library import Name, decode

if TYPE_CHECKING:
    import pandas

PROGRAM = Path(__file__).with_name("warpfarm")
PREFIX, WARNING = "warpfarm: ", "warpfarm: warning: "
PIPED_JOB = "/dev/stdin"
DONE = 0, 3  # after 3, the rows say which points failed


def run_program(*words: str, text: str = "") -> None:
    """The program's warnings become Python's, and its error an exception."""
    with subprocess.Popen(
        [PROGRAM, *words], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        try:
            said = decode(process.communicate(os.fsencode(text))[1])
        except BaseException:  # such as an interrupt, after which the program saves its finished rows
            process.terminate()
            process.communicate()
            raise
    lines = said.replace(f"{PIPED_JOB}:1: ", "job: ").splitlines()
    for line in lines:
        if line.startswith(WARNING):
            warnings.warn(line.removeprefix(WARNING), stacklevel=3)
    if process.returncode < 0:
        raise Error(f"warpfarm {words[0]} was killed by signal {-process.returncode}")
    if process.returncode not in DONE:
        raise Error(lines[-1].removeprefix(PREFIX) if lines else f"warpfarm ended with status {process.returncode}")


def as_json(value: Any) -> Any:
    """For what a job may hold beside JSON's own types: paths, ranges, and numpy's numbers and arrays."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise Error(f"a job cannot hold {value!r}")


def explain_no_result(log: Path) -> str:
    """Quotes the first point that the log explains, since a run without `output` leaves no log behind."""
    first = re.search(r"^\S+ (point \d+ .*)", decode(log.read_bytes()), re.MULTILINE) if log.exists() else None
    return f"no point is ok; {first[1]}" if first else "no point is ok"


def run(
    job: Name | Mapping[str, Any],
    output: Name | None = None,
    *,
    threads: int | None = None,
    reuse: Name | None = None,
    force: bool = False,
) -> "pandas.DataFrame":
    """Runs a job as `warpfarm run` does, and gives its rows.

    The job is a mapping with a job file's keys, the path of such a file, or a built-in job's name. With `output`, the
    result file stays, and a run that was interrupted resumes.
    """
    if isinstance(job, Mapping):
        path, text = PIPED_JOB, json.dumps(dict(job), ensure_ascii=False, default=as_json)
    else:
        path, text = os.fspath(job), ""
    flags = ["--force"] if force else []
    if threads is not None:
        flags += ["--threads", str(threads)]
    if reuse is not None:
        flags += ["--reuse", os.fspath(reuse)]
    with tempfile.TemporaryDirectory(prefix="warpfarm-") as scratch:
        result = f"{scratch}/out.h5" if output is None else os.fspath(output)
        run_program("run", *flags, "-o", result, "--", path, text=text)
        frame = read_table(result, "points")
        if not (frame["status"] == "ok").any():
            warnings.warn(explain_no_result(Path(f"{result}.log")), stacklevel=2)
        return frame


def read(path: Name, table: Literal["points", "parts"] = "points") -> "pandas.DataFrame":
    """A result file's rows. Words are text, and what is missing is NaN or None. `attrs["units"]` has each unit."""
    run_program("query", "--", os.fspath(path), "SELECT 1")  # it refuses what is no result, or reaches outside its file
    return read_table(os.fspath(path), table)


def read_column(column: Any) -> Any:
    import h5py
    import numpy
    import pandas

    if h5py.check_string_dtype(column.dtype):
        return numpy.array([text or None for text in column.asstr()[()]], dtype=object)
    values = column[()]
    if "words" in column.attrs:
        listed = column.file[column.attrs["words"]]
        codes = dict(zip(listed["word"].asstr()[()], listed["code"][()], strict=True))
    else:
        codes = h5py.check_enum_dtype(column.dtype)
    if codes is not None:
        codes = {word: code for word, code in codes.items() if code >= 0}
        places = pandas.Index(list(codes.values())).get_indexer(values.astype("int64"))  # -1 where it is missing
        return numpy.array([*codes, None], dtype=object)[places]
    is_missing = values == column.attrs.get("_FillValue", numpy.nan)
    return numpy.where(is_missing, numpy.nan, values) if is_missing.any() else values


def read_table(path: str, table: str) -> "pandas.DataFrame":
    import h5py
    import pandas

    try:
        with h5py.File(path, locking=False) as file:
            if table not in ("points", "parts") or table not in file:
                raise Error(f"{path}: has no table '{table}'; a job writes 'points', and 'parts' with 'parts: true'")
            frame = pandas.DataFrame({name: read_column(column) for name, column in file[table].items()})
            frame.attrs["units"] = {name: column.attrs.get("unit", "") for name, column in file[table].items()}
    except FileNotFoundError:
        raise Error(f"{path}: the sweep has not finished; 'warpfarm export' prints the rows that it has") from None
    except OSError as error:
        raise Error(f"{path}: the file is damaged: {error}") from None
    return frame
