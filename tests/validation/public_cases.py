#!/usr/bin/env python3
"""Simulates the published benchmarks of a folder of cases, which cannot be distributed with this project.

published/README.md describes the folder. Fails if the mean error passes 7%, or any error 40%. With --write it also
remakes the table there.
"""

import argparse
import csv
import re
import statistics
import sys
from pathlib import Path

from pages import ROOT, rewrite, table
from published import DATA, Outcome, Row, simulate

MEAN_LIMIT = 0.07
WORST_LIMIT = 0.40
LAUNCH_CYCLES = 5000  # of each launch, which the cycles of qv100 include

# What gives each series' published unit. `op` stands for the bytes that a thread moves with that setting.
FORMULAS = {
    "strides": "cycles / 256 / trips",
    "cache": "4096 * n * trips * blocks / time_us / 1000",
    "l2-cache": "time_us",
    "stream": "op * 32 * warps * blocks / time_us / 1000",
    "roofline": "4096 * trips * blocks / time_us / 1000",
    "power": "power_w",
    "mixbench": "op * 8192 * blocks / time_us / 1000",
}
OP_BYTES = {"init": 8, "triad": 32, "pt3": 16, "pt5": 16, "sp": 4, "int": 4, "dp": 8}
L2_BLOCK_BYTES = 512 * 1024


def read_csv(path: Path) -> list[Row]:
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def settings_of(row: Row) -> dict[str, str]:
    return dict(word.split("=") for word in row["settings"].split())


def benchmark_row(folder: Path, row: Row) -> Row:
    formula = FORMULAS[row["series"]]
    if formula.startswith("op "):
        formula = formula.replace("op", str(OP_BYTES[settings_of(row)["op"]]), 1)
    return row | {"kernel": str(folder / "kernels" / row["kernel"]), "formula": formula}


def qv100_row(folder: Path, row: Row) -> Row:
    places = [place / row["workload"] for place in (folder / "kernels", DATA, folder.parent / "accelsim")]
    kernel = next((place for place in places if place.exists()), places[0])
    shown = {"series": "qv100", "gpu": "Quadro V100", "arch": "v100", "published": row["hardware_cycles"]}
    return row | shown | {"kernel": str(kernel), "formula": "cycles"}


def read_rows(folder: Path) -> list[Row]:
    benchmarks = read_csv(folder / "gpu-benches/measured.csv") + read_csv(folder / "mixbench/measured.csv")
    programs = read_csv(folder / "qv100/measured.csv")
    return [benchmark_row(folder, row) for row in benchmarks] + [qv100_row(folder, row) for row in programs]


def measure(program: Path, row: Row, changes: str) -> Outcome:
    value = simulate(program, row, changes)
    if row["series"] == "qv100":
        value += LAUNCH_CYCLES * int(row["launches"])
    if row["series"] == "l2-cache":  # the second half of the blocks finds L2 warm
        blocks = int(settings_of(row)["blocks"])
        first_half_us = simulate(program, row, f"{changes} blocks={blocks // 2}")
        value = L2_BLOCK_BYTES * (blocks - blocks // 2) / (value - first_half_us) / 1000
    return Outcome(row, value)


def label(row: Row) -> str:
    return f"{row['series']} {row['arch']} {Path(row['kernel']).name} {row['settings']}"


def summary(outcomes: list[Outcome]) -> str:
    rows = []
    for series in [*dict.fromkeys(outcome.row["series"] for outcome in outcomes), "all"]:
        errors = [outcome.error for outcome in outcomes if series in (outcome.row["series"], "all")]
        mean, worst = statistics.mean(abs(error) for error in errors), max(errors, key=abs)
        rows.append([series, str(len(errors)), f"{mean:.1%}", f"{worst:+.1%}"])
    return table("Series, Values, Mean error, Worst", rows)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder of cases")
    parser.add_argument("program", nargs="?", type=Path, default=ROOT / "build/warpfarm", help="the warpfarm to run")
    parser.add_argument("--only", default="", help="a regular expression for the series, arch, kernel and settings")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="changes every run")
    parser.add_argument("--write", action="store_true", help="remake the table")
    arguments = parser.parse_args()
    if not arguments.program.is_file():
        parser.error(f"{arguments.program} is no file; build warpfarm first, or give its path")
    if not (arguments.folder / "gpu-benches/measured.csv").is_file():
        parser.error(f"{arguments.folder} has no gpu-benches/measured.csv")
    if arguments.write and (arguments.only or arguments.set):
        parser.error("--write records all values on the archs as they are, so it takes neither --only nor --set")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    rows = [row for row in read_rows(arguments.folder.resolve()) if re.search(arguments.only, label(row))]
    if not rows:
        sys.exit(f"no value matches '{arguments.only}'")
    outcomes = []
    for row in rows:
        outcomes.append(measure(arguments.program.resolve(), row, " ".join(arguments.set)))
        print(f"{outcomes[-1].error:+7.1%} {outcomes[-1].simulated:9.5g}  {label(row)}", flush=True)
    print(f"\n{summary(outcomes)}", end="")
    if arguments.write:
        rewrite(DATA / "README.md", __file__, summary(outcomes))
    errors = [abs(outcome.error) for outcome in outcomes]
    if statistics.mean(errors) > MEAN_LIMIT or max(errors) > WORST_LIMIT:
        sys.exit(f"the mean error passes {MEAN_LIMIT:.0%}, or the worst {WORST_LIMIT:.0%}")


if __name__ == "__main__":
    main()
