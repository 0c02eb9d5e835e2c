#!/usr/bin/env python3
"""Holds extrapolate=1 against the whole simulation, in CPU time and in its results, and prints Markdown.

Grids are scaled to at least 30 waves, and an application is repeated 40 times. It exits with 1 if it misses a target.
"""

import argparse
import json
import math
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, mean
from typing import Any

from launch import ROOT, WARPFARM, Command, measure

TRACES = sorted(path.parent for path in (ROOT / "tests/validation/h100").glob("**/kernels/*/kernelslist.g"))
WAVES = 30
REPEATS = 40

GAIN_TARGET = 8
MEAN_ERROR_TARGET = 0.03
WORST_ERROR_TARGET = 0.08

Metrics = dict[str, Any]  # those of `sim --json`, and `cpu_seconds`


@dataclass
class Bench:
    folder: Path
    arch: str
    settings: list[str]

    def pack(self, workload: Path) -> Path:
        packed = workload if workload.suffix == ".wfp" else self.folder / f"{workload.name}.wfp"
        if not packed.exists():
            measure(self.folder, [WARPFARM, "pack", workload, "-o", packed])
        return packed

    def flags(self, *settings: str) -> Command:
        return [f"--arch={self.arch}", *(f"--set={setting}" for setting in (*self.settings, *settings))]

    def simulate(self, packed: Path, *settings: str) -> Metrics:
        run = measure(self.folder, [WARPFARM, "sim", "--json", packed, *self.flags(*settings)])
        metrics: Metrics = json.JSONDecoder().raw_decode(run.output, run.output.index("{"))[0]
        return metrics | {"cpu_seconds": run.cpu_seconds}

    def simulate_once(self, packed: Path, *settings: str) -> Metrics:
        kept = self.folder / f"{','.join((packed.stem, self.arch, *self.settings, *settings))}.json"
        if not kept.exists():
            kept.write_text(json.dumps(self.simulate(packed, *settings)))
        metrics: Metrics = json.loads(kept.read_text())
        return metrics


@dataclass
class Comparison:
    whole: Metrics
    estimate: Metrics

    def gain(self) -> float:
        return float(self.whole["cpu_seconds"] / self.estimate["cpu_seconds"])

    def error(self, *names: str) -> float:
        """Of the sum of these metrics."""
        whole, estimate = (sum(side[name] for name in names) for side in (self.whole, self.estimate))
        return float(estimate / whole - 1) if whole else 0


def compare(bench: Bench, packed: Path, *settings: str) -> Comparison:
    found = Comparison(bench.simulate_once(packed, *settings), bench.simulate(packed, *settings, "extrapolate=1"))
    assert found.estimate["warp_instructions"] == found.whole["warp_instructions"]
    metrics = [["cycles"], ["energy_uj"], ["l2_read_sectors"], ["dram_read_bytes", "dram_write_bytes"]]
    errors = " | ".join(f"{found.error(*names):+.1%}" for names in metrics)
    print(f"| {packed.stem} | {found.gain():.1f} | {found.estimate['simulated_share']:.1%} | {errors} |", flush=True)
    return found


def compare_grids(bench: Bench, workloads: list[Path], most_instructions: float) -> list[Comparison]:
    comparisons = []
    for packed in map(bench.pack, workloads):
        plain = bench.simulate_once(packed)
        scale = math.ceil(WAVES / plain["grid_waves"])
        if scale * plain["warp_instructions"] <= most_instructions:
            comparisons.append(compare(bench, packed, f"grid_scale={scale}"))
    return comparisons


def repeat(bench: Bench, application: Path) -> Path:
    """A trace whose list names the application's launches over and over."""
    folder = bench.folder / f"{application.name}-{REPEATS}"
    if not folder.exists():
        folder.mkdir()
        for launch in application.glob("kernel-*"):
            (folder / launch.name).symlink_to(launch)
        (folder / "kernelslist.g").write_text((application / "kernelslist.g").read_text() * REPEATS)
    return folder


def meets_targets(what: str, comparisons: list[Comparison]) -> bool:
    gain = geometric_mean(each.gain() for each in comparisons)
    errors = [abs(each.error("cycles")) for each in comparisons]
    meets = gain >= GAIN_TARGET and mean(errors) <= MEAN_ERROR_TARGET and max(errors) <= WORST_ERROR_TARGET
    print(f"- {what}: {gain:.1f} times as fast; mean error {mean(errors):.1%}, worst {max(errors):.1%}", end="")
    print("" if meets else "; MISSED")
    return meets


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", nargs="*", type=Path, default=TRACES, help="of one launch; by default the H100's")
    parser.add_argument("--application", type=Path, help="the folder of a trace of several launches")
    parser.add_argument("--arch", default="h100")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--millions", type=float, default=40, help="leave out grids of more warp instructions")
    parser.add_argument("--keep", type=Path, help="a folder for the packed traces and the whole runs, to use again")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="warpfarm-bench-") as scratch:
        bench = Bench((arguments.keep or Path(scratch)).resolve(), arguments.arch, arguments.set)
        bench.folder.mkdir(exist_ok=True)
        print("| Workload | Times as fast | Simulated | Error of cycles | Energy | L2 reads | DRAM bytes |")
        print("|---|--:|--:|--:|--:|--:|--:|")
        groups = {
            "grids": compare_grids(bench, [path.resolve() for path in arguments.traces], 1e6 * arguments.millions)
        }
        if arguments.application:
            groups["the application"] = [compare(bench, bench.pack(repeat(bench, arguments.application.resolve())))]
    print()
    verdicts = [meets_targets(what, comparisons) for what, comparisons in groups.items() if comparisons]
    return 0 if verdicts and all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
