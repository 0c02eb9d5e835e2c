#!/usr/bin/python3
"""Reads a warpfarm result into xarray and pandas, and prints each workload's best point and what limits it.

    analysis/example.py OUT.h5

Copy `load` into your own scripts. It needs xarray, h5netcdf and h5py.
"""

import sys

import h5py
import numpy
import xarray


def load(path: str) -> xarray.Dataset:
    """Gives each column along the dimension `point`. Words are text, and a missing number is NaN."""
    points = xarray.load_dataset(path, group="points", engine="h5netcdf", decode_timedelta=False)
    # xarray reads a column of words as their codes. h5py knows which word a code stands for.
    with h5py.File(path) as file:
        for name, column in file["points"].items():
            if codes := h5py.check_enum_dtype(column.dtype):
                words = {code: word for word, code in codes.items()}
                text = numpy.array([words.get(code) for code in column[:]], dtype=object)
                points[name] = ("point", text, points[name].attrs)
    return points


def main(path: str) -> None:
    points = load(path)
    rows = points.to_dataframe()
    print(f"{len(rows)} points:", ", ".join(f"{count} {word}" for word, count in rows.status.value_counts().items()))
    done = rows[rows.status == "ok"]
    if done.empty:
        return
    varied = [name for name in rows if points[name].attrs["role"] != "metric" and rows[name].nunique() > 1]
    shown = ["workload", *(name for name in varied if name != "workload"), "time_us", "gops", "bottleneck"]

    print("\nThe highest throughput (gops) of each workload")
    best = done.loc[done.groupby("workload", sort=False).gops.idxmax(), shown]
    print(best.to_string(index=False, na_rep="-", float_format="{:.6g}".format))

    print("\nHow many points each bottleneck limits")
    print(done.groupby(["workload", "bottleneck"]).size().unstack(fill_value=0).to_string())


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: example.py OUT.h5")
    try:
        main(sys.argv[1])
    except OSError as error:
        sys.exit(f"{sys.argv[1]}: {error}")
