#!/usr/bin/env python3
"""Measures the engine on the H100 traces, in CPU time, and prints Markdown. It exits with 1 if a target is missed.

A shared host's speed drifts, so the two sides of each ratio are timed in turn, and the best of several runs counts."""

import argparse
import itertools
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import farm
from launch import ROOT, WARPFARM, Command, distinct_copies, measure

TRACES = ROOT / "tests/validation/h100/kernels"
AXES = {"schedulers": "1,2,4,8", "policy": "oldest,gto,lrr", "dispatch_width": "1,2"}

HOPPER_TRACES = ROOT / "tests/validation/hopper_kernels/kernels"
GRID = ("threads_per_sm=512..4096+512", "schedulers=2,8", "fp16_lanes=64,128", "policy=gto", "sms=64")
GRID_POINTS = 32

# The least speed against the other binary's, which is release 0.2.
SWEEP_TARGET = 1.3
DEFAULT_TARGET = 0.9
GRID_TARGET = 3.5

LOADING_TARGET = 5  # the most time that loading may take, against xz
MEMORY_TARGET_MIB = 64

LEAST_SECONDS = 0.1  # a quicker point is repeated in each run, so that the noise of starting up stays small
NO_POINT = "max_registers_per_thread=1"  # no block fits, so a run only starts up and opens its workload

Machine = tuple[str, ...]  # settings of the default arch, like "policy=gto"
DEFAULT: Machine = ()


@dataclass
class Bench:
    folder: Path
    traces: list[Path]
    machines: list[Machine]
    runs: int
    other: Path | None
    peer: str | None

    def best_seconds(self, commands: list[Command], runs: int = 0) -> list[float]:
        """Runs the commands in turn, several times over."""
        rounds = [[measure(self.folder, each).cpu_seconds for each in commands] for _ in range(runs or self.runs)]
        return [min(seconds) for seconds in zip(*rounds, strict=True)]

    def pack(self, program: Path, trace: Path, name: str) -> Path:
        packed = self.folder / f"{trace.name}-{name}.wfp"
        if not packed.exists():
            measure(self.folder, [program, "pack", trace, "-o", packed])
        return packed


@dataclass
class Timing:
    """One point, on both binaries."""

    trace: str
    machine: Machine
    warp_instructions: int
    seconds: float
    other_seconds: float


def meets(what: str, figure: float, most: float) -> bool:
    print(f"- {what}: {figure:.3f} (target: at most {most}{'' if figure <= most else '; MISSED'})", flush=True)
    return figure <= most


def reaches(what: str, figure: float, least: float) -> bool:
    print(f"- {what}: {figure:.2f} (target: at least {least}{'' if figure >= least else '; MISSED'})", flush=True)
    return figure >= least


def print_head(*titles: str) -> None:
    print(f"\n| {' | '.join(titles)} |\n|---|{'--:|' * (len(titles) - 1)}")


def print_row(name: str, figures: Iterable[float]) -> None:
    print(f"| {name} | {' | '.join(f'{figure:.2f}' for figure in figures)} |", flush=True)


def run_command(program: Path, workload: Path, *settings: str) -> Command:
    return [program, "run", "--threads=1", "--workload", workload, *(f"--set={setting}" for setting in settings)]


def count_instructions(bench: Bench, packed: Path) -> int:
    output = measure(bench.folder, [WARPFARM, "sim", "--json", packed]).output
    return int(json.JSONDecoder().raw_decode(output, output.index("{"))[0]["warp_instructions"])


def prepare_sides(bench: Bench, other: Path, trace: Path) -> tuple[list[tuple[Path, Path]], list[float]]:
    """Each binary runs a trace that it packed itself. Also gives the times that they take to start up, to take off."""
    sides = [(WARPFARM, bench.pack(WARPFARM, trace, "own")), (other, bench.pack(other, trace, "other"))]
    return sides, bench.best_seconds([run_command(*side, NO_POINT) for side in sides], runs=2 * bench.runs)


def time_trace(bench: Bench, other: Path, trace: Path) -> list[Timing]:
    sides, start_up = prepare_sides(bench, other, trace)
    instructions = count_instructions(bench, sides[0][1])

    def time_point(machine: Machine, copies: int, runs: int = 0) -> list[float]:
        repeat = f"max_cycles={distinct_copies(copies)}"
        commands = [run_command(*side, *machine, repeat) for side in sides]
        whole = bench.best_seconds(commands, runs)
        return [(seconds - idle) / copies for seconds, idle in zip(whole, start_up, strict=True)]

    copies = 1
    while copies * min(time_point(DEFAULT, copies, runs=1)) < LEAST_SECONDS:
        copies *= 2
    machines = [DEFAULT, *bench.machines]
    return [Timing(trace.name, machine, instructions, *time_point(machine, copies)) for machine in machines]


def speedup(timings: list[Timing]) -> float:
    return geometric_mean(timing.other_seconds / timing.seconds for timing in timings)


def print_timings(name: str, timings: list[Timing]) -> None:
    millions = geometric_mean(timing.warp_instructions / timing.seconds / 1e6 for timing in timings)
    print_row(name, [speedup(timings), millions, millions / speedup(timings)])


def sweep(bench: Bench) -> bool:
    """Each row is a geometric mean. The rows of the traces leave the default machine out."""
    assert bench.other
    timings: list[Timing] = []
    for trace in bench.traces:
        print(f"timing {trace.name}", file=sys.stderr)
        timings += time_trace(bench, bench.other, trace)
    swept = [timing for timing in timings if timing.machine != DEFAULT]
    default = [timing for timing in timings if timing.machine == DEFAULT]
    titles = "Times as fast", "Million warp instructions per second", "The other's"
    print_head("Trace", *titles)
    for trace in bench.traces:
        print_timings(trace.name, [timing for timing in swept if timing.trace == trace.name])
    print_head("Machine", *titles)
    for machine in bench.machines:
        print_timings(f"`{' '.join(machine)}`", [timing for timing in swept if timing.machine == machine])
    print_timings("the whole sweep", swept)
    print_timings("the default machine", default)
    print()
    met = reaches("The sweep, times as fast", speedup(swept), SWEEP_TARGET)
    return reaches("The default machine, times as fast", speedup(default), DEFAULT_TARGET) and met


def measure_grid(bench: Bench, other: Path, trace: Path) -> list[float]:
    sides, start_up = prepare_sides(bench, other, trace)
    rounds = [[measure(bench.folder, run_command(*side, *GRID)) for side in sides] for _ in range(bench.runs)]
    own, others = (
        min(run.cpu_seconds for run in runs) - idle
        for runs, idle in zip(zip(*rounds, strict=True), start_up, strict=True)
    )
    shared = re.search(r"(\d+) distinct simulation", rounds[0][0].output)
    return [int(shared[1]) if shared else GRID_POINTS, own, others, others / own]


def grid(bench: Bench) -> bool:
    """A sweep as users write it, in which many points share a simulation."""
    assert bench.other
    print_head("Trace", f"Simulations of {GRID_POINTS} points", "Seconds", "The other's", "Times as fast")
    rows = []
    for trace in bench.traces:
        rows.append(measure_grid(bench, bench.other, trace))
        print_row(trace.name, rows[-1])
    means = [geometric_mean(column) for column in zip(*rows, strict=True)]
    print_row("geometric mean", means)
    print()
    return reaches("The grid, times as fast", means[-1], GRID_TARGET)


def measure_loading(bench: Bench, trace: Path) -> list[float]:
    """`xz -dc` of the same files is a yardstick for the host."""
    commands: list[Command] = [
        run_command(WARPFARM, bench.pack(WARPFARM, trace, "own"), NO_POINT),
        run_command(WARPFARM, trace, NO_POINT),
        ["sh", "-c", 'exec xz -dc -- "$1"/*.xz >/dev/null', "sh", trace],
    ]
    start_up, loaded, xz = bench.best_seconds(commands)
    whole = measure(bench.folder, [WARPFARM, "sim", "--json", trace])
    figures = [loaded - start_up, (loaded - start_up) / xz, whole.peak_mib]
    if bench.peer:
        peer = measure(bench.folder, ["sh", "-c", bench.peer, "sh", trace]).cpu_seconds
        figures += [peer, peer / whole.cpu_seconds]
    return figures


def print_loading(bench: Bench, traces: list[Path]) -> tuple[float, float]:
    """Gives the mean time against xz, and the highest peak. That is the peak of `warpfarm sim`, loading included."""
    peer_titles = ["Peer, s", "Peer / `warpfarm sim`"] if bench.peer else []
    print_head("Trace", "Loading, s", "Loading / `xz -dc`", "Peak MiB", *peer_titles)
    rows = []
    for trace in traces:
        rows.append(measure_loading(bench, trace))
        print_row(trace.name, rows[-1])
    columns = list(zip(*rows, strict=True))
    print_row("geometric mean", map(geometric_mean, columns))
    print()
    return geometric_mean(columns[1]), max(columns[2])


def loading(bench: Bench) -> bool:
    against_xz, peak_mib = print_loading(bench, bench.traces)
    met = meets("Loading against xz", against_xz, LOADING_TARGET)
    job: Command = [WARPFARM, "run", "--threads=1", *(f"--workload={trace}" for trace in bench.traces)]
    print(f"- The peak in MiB of one job that keeps all these traces: {measure(bench.folder, job).peak_mib:.0f}")
    return meets("The highest peak of one trace in MiB", peak_mib, MEMORY_TARGET_MIB) and met


def hopper_loading(bench: Bench) -> bool:
    """A line of a TMA copy lists all its addresses."""
    against_xz, _ = print_loading(bench, sorted(HOPPER_TRACES.iterdir()))
    return meets("Loading Hopper's kernels against xz", against_xz, LOADING_TARGET)


def growth(bench: Bench) -> bool:
    """tests/bench/growth.c says what is measured."""
    program = WARPFARM.with_name("bench_growth")
    if not program.exists():
        sys.exit(f"there is no {program}; build the target bench_growth")
    print(flush=True)
    return subprocess.run([program, *bench.traces]).returncode == 0


PARTS: dict[str, Callable[[Bench], bool]] = {
    "sweep": sweep,
    "grid": grid,
    "loading": loading,
    "hopper-loading": hopper_loading,
    "tiny": lambda bench: farm.tiny(bench.folder),
    "growth": growth,
}


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; the default is all")
    parser.add_argument("--against", type=Path, metavar="WARPFARM", help="the other binary, for sweep and grid")
    parser.add_argument("--traces", metavar="A,B", help=f"folders in {TRACES.relative_to(ROOT)}; the default is all")
    for name, values in AXES.items():
        parser.add_argument(f"--{name}", default=values, metavar="A,B", help=f"the default is {values}")
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="the best of N counts; the default is 3")
    parser.add_argument("--peer", metavar="COMMAND", help="a simulator for `loading` to time, with the trace as $1")
    options = parser.parse_args()
    options.parts = options.parts or list(PARTS)
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"unknown part '{unknown.pop()}'")
    if {"sweep", "grid"} & set(options.parts) and not (options.against and options.against.is_file()):
        parser.error("sweep and grid need --against, with the path of another warpfarm binary")
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    return options


def main() -> int:
    options = read_options()
    traces = [TRACES / name for name in options.traces.split(",")] if options.traces else sorted(TRACES.iterdir())
    axes = [[f"{name}={value}" for value in getattr(options, name).split(",")] for name in AXES]
    other = options.against and options.against.resolve()
    with tempfile.TemporaryDirectory(prefix="warpfarm-bench-") as folder:
        bench = Bench(Path(folder), traces, list(itertools.product(*axes)), options.runs, other, options.peer)
        met = [PARTS[name](bench) for name in options.parts]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
