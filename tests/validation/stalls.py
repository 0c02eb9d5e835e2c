#!/usr/bin/env python3
"""Compares the warp stalls of `sim --profile` with Nsight Compute's, and fails if the first set misses its target.

With --write it first remakes its table in docs/model/accuracy.md. Without --libraries, that table has only our own
kernels of the library set.
"""

import argparse
import json
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from checks import DATA, Row, read
from pages import ACCURACY_PAGE, rewrite, table

TARGET = 0.85


@dataclass
class Shares:
    kernel: str
    simulated: dict[str, float]
    measured: dict[str, float]

    @property
    def overlap(self) -> float:
        return sum(min(share, self.simulated[reason]) for reason, share in self.measured.items())

    def largest(self) -> str:
        reason = max(self.measured, key=self.measured.__getitem__)
        return f"`{reason}`: {self.measured[reason]:.0%} and {self.simulated[reason]:.0%}"


def as_shares(stalls: dict[str, float]) -> dict[str, float]:
    return {reason: warps / sum(stalls.values()) for reason, warps in stalls.items()}


def compare(program: Path, folder: Path, row: Row) -> Shares:
    command = [str(program), "sim", str(folder / "kernels" / row["kernel"]), "--json", "--profile", "--no-reruns"]
    simulated = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)["warp_stalls"]
    measured = {name.removeprefix("stall_"): float(value) for name, value in row.items() if name.startswith("stall_")}
    return Shares(row["kernel"], as_shares(simulated), as_shares(measured))


def mean_overlap(kernels: list[Shares]) -> float:
    return statistics.mean(kernel.overlap for kernel in kernels)


def summary(sets: dict[str, list[Shares]]) -> str:
    rows = []
    for name, kernels in sets.items():
        least = min(kernels, key=lambda kernel: kernel.overlap)
        rows.append([name, str(len(kernels)), f"{mean_overlap(kernels):.1%}", f"{least.overlap:.0%} ({least.kernel})"])
    return table("Set, Kernels, Mean overlap, Least", rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--libraries", type=Path, metavar="FOLDER", help="the library set")
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    folders = {"First set": DATA / "h100", "Second set": DATA / "h100/second"}
    folders |= {"Library set": arguments.libraries} if arguments.libraries else {"Our own": DATA / "hopper_kernels"}
    sets = {
        name: [compare(arguments.program.resolve(), folder, row) for row in read(folder / "kernels.csv")]
        for name, folder in folders.items()
    }
    rows = [[kernel.kernel, f"{kernel.overlap:.0%}", kernel.largest()] for kernel in sets["First set"]]
    text = f"{summary(sets)}\n{table('Kernel, Overlap, Largest reason: measured and simulated', rows)}"
    print(text, end="")
    if arguments.write:
        rewrite(ACCURACY_PAGE, __file__, text)
    return int(mean_overlap(sets["First set"]) < TARGET)


if __name__ == "__main__":
    sys.exit(main())
