#!/usr/bin/env python3
"""Captures the 30 kernels of h100/ from their sources, and compares them with the profiler and with their real traces.

It needs the CUDA toolkit, and fails if a target is missed. With --write it first remakes docs/model/captures.md.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from checks import DATA, Pair, Row, mean_error, read, simulate, worst
from pages import ROOT, rewrite, table

SETS = {"kernels.cu": DATA / "h100", "second.cu": DATA / "h100/second"}
INSTRUCTIONS_TARGET = 0.1  # percent, against the profiler
CYCLES_TARGET = 5  # percent, against the trace
MEAN_TARGET = 0.5  # points of the mean error


@dataclass
class Kernel:
    measured: Row
    traced: Row
    captured: Row

    def pair(self, metric: str, row: Row, against: Row) -> Pair:
        return Pair(self.measured["kernel"], "", float(row[metric]), float(against[metric]))


def capture(program: Path, workloads: list[dict[str, object]], **more_keys: object) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        job, result = Path(folder, "job.yaml"), Path(folder, "result.h5")
        job.write_text(json.dumps({"workloads": workloads, "arch": "h100"} | more_keys), encoding="utf-8")
        variables = {"WARPFARM_CACHE": f"{folder}/cache"} | dict(os.environ)
        subprocess.run([program, "run", job, "-o", result], env=variables, check=True)
        text = subprocess.run([program, "export", result], stdout=subprocess.PIPE, text=True, check=True).stdout
        rows = list(csv.DictReader(text.splitlines()))
        if any(row["status"] != "ok" for row in rows):
            sys.exit(Path(f"{result}.log").read_text(encoding="utf-8"))
    return rows


def run_all(program: Path) -> list[Kernel]:
    cases = [(source, folder, row) for source, folder in SETS.items() for row in read(folder / "kernels.csv")]
    captured = capture(
        program,
        [
            {"path": str(DATA / "h100/src" / source), "name": row["kernel"], "args": [row["kernel"]]}
            for source, _, row in cases
        ],
    )
    traced = simulate(program, [{"workload": str(folder / "kernels" / row["kernel"])} for _, folder, row in cases])
    return [Kernel(row, *results) for (_, _, row), *results in zip(cases, traced, captured, strict=True)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    kernels = run_all(arguments.program.resolve())
    counts = [each.pair("warp_instructions", each.captured, each.measured) for each in kernels]
    cycles = [each.pair("active_cycles", each.captured, each.traced) for each in kernels]
    of_traces = [each.pair("active_cycles", each.traced, each.measured) for each in kernels]
    of_captures = [each.pair("active_cycles", each.captured, each.measured) for each in kernels]
    means = mean_error(of_captures), mean_error(of_traces)
    summary = table(
        "Figure, Value, Target",
        [
            [title, f"{worst(pairs).error:+z.{digits}f}% ({worst(pairs).group})", f"within {target}%"]
            for title, pairs, digits, target in [
                ("Warp instructions against the profiler's, at worst", counts, 3, INSTRUCTIONS_TARGET),
                ("Cycles against the trace's, at worst", cycles, 1, CYCLES_TARGET),
            ]
        ]
        + [
            [
                "Mean error in cycles: captures; traces",
                "{:.2f}%; {:.2f}%".format(*means),
                f"within {MEAN_TARGET} points",
            ]
        ],
    )
    details = table(
        "Kernel, Warp instructions, Against the profiler, Cycles, Against the trace, Against the card",
        [
            [count.group, f"{count.simulated:,.0f}", f"{count.error:+z.3f}%"]
            + [f"{own.simulated:,.0f}", f"{own.error:+z.1f}%", f"{card.error:+z.1f}%"]
            for count, own, card in zip(counts, cycles, of_captures, strict=True)
        ],
    )
    print(details, summary, sep="\n")
    if arguments.write:
        rewrite(ROOT / "docs/model/captures.md", __file__, f"{summary}\n{details}")
    return int(
        abs(worst(counts).error) > INSTRUCTIONS_TARGET
        or abs(worst(cycles).error) > CYCLES_TARGET
        or abs(means[0] - means[1]) > MEAN_TARGET
    )


if __name__ == "__main__":
    sys.exit(main())
