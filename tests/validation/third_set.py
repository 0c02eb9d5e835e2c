#!/usr/bin/env python3
"""Captures the third set of kernels from its source, and compares it with an H200.

It needs the CUDA toolkit, and fails if a mean error passes the target. With --write it first remakes the tables in
docs/model/accuracy.md.
"""

import argparse
import sys
from pathlib import Path

from captured import capture
from checks import DATA, Check, Pair, Row, mean_error, read
from figures import summary
from pages import ACCURACY_PAGE, rewrite, table
from plain_kernels import FULL_GPU, case_of

TARGET = 6  # percent
# This set helped to choose constants of h100, so its target holds that arch, with only the H200's memory.
H200_MEMORY = {"dram_gbps": 4814, "l2_kib": 61440, "l2_slices": 96}


def compare(program: Path, rows: list[Row], arch: str, changes: dict[str, int]) -> list[Pair]:
    kernels = list(dict.fromkeys(row["kernel"] for row in rows))
    source = str(DATA / "h100/src/third.cu")
    points = [
        {"workload": row["kernel"], "carveout_kib": int(row["shared_carveout_bytes"]) // 1024}
        | {name: int(row[name]) for name in ("sms", "blocks_per_sm")}
        | changes
        for row in rows
    ]
    workloads: list[dict[str, object]] = [{"path": source, "name": name, "args": [name]} for name in kernels]
    results = capture(program, workloads, points=points, arch=arch)
    return [
        Pair(row["kernel"], case_of(row), float(result["active_cycles"]), float(row["active_cycles"]))
        for row, result in zip(rows, results, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the warpfarm to run")
    parser.add_argument("--write", action="store_true", help="remake the tables")
    arguments = parser.parse_args()
    program, measured = arguments.program.resolve(), read(DATA / "h100/third/scaling-h200.csv")
    full = [row for row in measured if case_of(row) == FULL_GPU]
    fitted = Check("Third set: cycles on `h200`", compare(program, full, "h200", {}))
    pairs = compare(program, measured, "h100", H200_MEMORY)
    scaling = Check("Third set: cycles with fewer SMs and blocks", pairs, TARGET)
    whole = Check("Third set: cycles", [pair for pair in scaling.pairs if pair.case == FULL_GPU], TARGET)
    rows = [
        [pair.group, f"{pair.error:+.1f}%", f"{mean_error(scaling.in_group(pair.group)):.1f}%"] for pair in whole.pairs
    ]
    text = f"{summary([whole, scaling, fitted])}\n{table('Kernel, Error, Mean error with fewer SMs and blocks', rows)}"
    print(text, end="")
    if arguments.write:
        rewrite(ACCURACY_PAGE, __file__, text)
    if max(whole.mean, scaling.mean) > TARGET:
        sys.exit(f"a mean error passes {TARGET}%")


if __name__ == "__main__":
    main()
