#!/usr/bin/env python3
"""Captures the third set of kernels from its source, and compares it with an H200.

It needs the CUDA toolkit, and fails if a mean error passes the target. With --write it first remakes the tables in
docs/model/accuracy.md.
"""

import argparse
import sys
from pathlib import Path

from captured import capture
from checks import DATA, H200, Check, Pair, mean_error, read
from figures import summary
from pages import ACCURACY_PAGE, rewrite, table
from plain_kernels import FULL_GPU, case_of

TARGET = 6  # percent


def compare(program: Path) -> list[Pair]:
    rows = read(DATA / "h100/third/scaling-h200.csv")
    kernels = list(dict.fromkeys(row["kernel"] for row in rows))
    source = str(DATA / "h100/src/third.cu")
    points = [
        {"workload": row["kernel"], "carveout_kib": int(row["shared_carveout_bytes"]) // 1024}
        | {name: int(value) for name, value in (H200 | row).items() if name in (*H200, "sms", "blocks_per_sm")}
        for row in rows
    ]
    results = capture(program, [{"path": source, "name": name, "args": [name]} for name in kernels], points=points)
    return [
        Pair(row["kernel"], case_of(row), float(result["active_cycles"]), float(row["active_cycles"]))
        for row, result in zip(rows, results, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the warpfarm to run")
    parser.add_argument("--write", action="store_true", help="remake the tables")
    arguments = parser.parse_args()
    scaling = Check("Third set: cycles with fewer SMs and blocks", compare(arguments.program.resolve()), TARGET)
    whole = Check("Third set: cycles", [pair for pair in scaling.pairs if pair.case == FULL_GPU], TARGET)
    rows = [
        [pair.group, f"{pair.error:+.1f}%", f"{mean_error(scaling.in_group(pair.group)):.1f}%"] for pair in whole.pairs
    ]
    text = f"{summary([whole, scaling])}\n{table('Kernel, Error, Mean error with fewer SMs and blocks', rows)}"
    print(text, end="")
    if arguments.write:
        rewrite(ACCURACY_PAGE, __file__, text)
    if max(whole.mean, scaling.mean) > TARGET:
        sys.exit(f"a mean error passes {TARGET}%")


if __name__ == "__main__":
    main()
