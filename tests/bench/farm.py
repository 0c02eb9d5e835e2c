#!/usr/bin/env python3
"""Measures the farm. Run it on a quiet machine with two free cores. It exits with 1 if a target is missed."""

import argparse
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from launch import WARPFARM, Measured, distinct_copies, measure

SCALING_SECONDS = 30
MEMORY_MIB = 256
TINY_TARGET = 60_000  # points per second


def report(line: str, met: bool, target: str) -> bool:
    print(f"{line} (target: {target}{'' if met else '; MISSED'})", flush=True)
    return met


def run(folder: Path, ranks: int, **values: str | int) -> Measured:
    sets = [f"--set={name}={value}" for name, value in values.items()]
    command: list[str | Path] = [WARPFARM, "run", "--workload=chain", *sets, "--threads=1", "-o", "out.h5", "--force"]
    return measure(folder, command, ranks)


def scaling(folder: Path) -> bool:
    """The costliest point has 4,096 times the instructions of the cheapest. An axis without cost sets the size."""

    def uneven(ranks: int, copies: int) -> Measured:
        return run(folder, ranks, length="512..262144x2", warps="4..32x2", max_cycles=distinct_copies(copies))

    copies = max(1, round(SCALING_SECONDS * 2 / uneven(0, 2).cpu_seconds))
    one, two = uneven(1, copies), uneven(2, copies)
    ratio = one.seconds / two.seconds
    line = f"scaling: {40 * copies} uneven points take {one.seconds:.1f} s on one rank and {two.seconds:.1f} s on two"
    line += f" ({one.cpu_seconds:.1f} and {two.cpu_seconds:.1f} s of CPU)"
    return report(f"{line}: {ratio:.2f} times as fast", ratio >= 1.9, "1.9")


def tiny_points(folder: Path, ranks: int, count: int) -> Measured:
    measured = run(folder, ranks, length=16, sms="1..100", max_cycles=distinct_copies(count // 100))
    if f"; {count} distinct simulations" not in measured.output:
        sys.exit(f"the tiny points must all be simulated:\n{measured.output}")
    return measured


def tiny(folder: Path) -> bool:
    """From the program's start to its end, on one thread. The best of three runs counts."""
    count = 100_000
    best = min((tiny_points(folder, 0, count) for _ in range(3)), key=lambda measured: measured.seconds)
    rate = count / best.seconds
    line = f"tiny: {rate:,.0f} points a second into HDF5, or {count / best.cpu_seconds:,.0f} a second of CPU time"
    return report(line, rate >= TINY_TARGET, f"{TINY_TARGET:,}")


def many(folder: Path, name: str, count: int) -> tuple[Measured, bool]:
    measured = tiny_points(folder, 2, count)
    size = (folder / "out.h5").stat().st_size / 1e6
    line = (
        f"{name}: {measured.seconds:.1f} s on two ranks ({measured.cpu_seconds:.1f} s of CPU), a file of {size:.0f} MB"
    )
    line += f", at most {measured.peak_mib:.0f} MiB on any rank"
    return measured, report(line, measured.peak_mib <= MEMORY_MIB, f"{MEMORY_MIB} MiB")


def million(folder: Path) -> bool:
    return many(folder, "million", 10**6)[1]


def ten_million(folder: Path) -> bool:
    """It needs 2.5 GB in TMPDIR for the journal."""
    (one, one_met), (ten, ten_met) = many(folder, "million", 10**6), many(folder, "ten-million", 10**7)
    time, memory = ten.seconds / one.seconds, ten.peak_mib / one.peak_mib
    line = f"ten-million: {time:.1f} times the time of a million ({ten.cpu_seconds / one.cpu_seconds:.1f} in CPU time)"
    line += f", and {memory:.2f} times the memory"
    return report(line, time <= 12 and memory <= 1.25, "about 10 and 1") and one_met and ten_met


def capacity(folder: Path) -> bool:
    """tests/bench/capacity.c says what is measured. The estimate leaves rank 0 half idle, over TCP."""
    program, ranks = WARPFARM.with_name("bench_capacity"), 10_000
    if not program.exists():
        sys.exit(f"there is no {program}; build the target bench_capacity")

    def figures(btl: str, *words: str) -> list[float]:
        return [float(word) for word in re.findall(r"[\d.]+", measure(folder, [program, *words], 2, btl).output)]

    rows, point_seconds, busy = figures("tcp", "pace", str(ranks))
    print(
        f"capacity: as one of {ranks:,}, a rank with points of {1000 * point_seconds:.0f} ms"
        f" sends {rows:.1f} rows a report, and computes {busy:.0%} of the time"
    )
    paced, rates = max(1, int(rows)), {}
    for btl, name in ("vader", "shared memory"), ("tcp", "TCP on loopback"):
        for size in sorted({1, paced, 1000}):
            reports, rates[btl, size] = figures(btl, "flood", str(size))
            line = f"{reports:,.0f} reports and {rates[btl, size]:,.0f} rows a second"
            print(f"capacity: over {name}, with {size} a report, rank 0 takes {line}", flush=True)
    estimate = rates["tcp", paced] * 0.1 / 2
    line = f"capacity: an estimate: one job feeds {round(estimate, -3):,.0f} ranks of one thread with 100 ms points"
    return report(line, estimate >= ranks, f"{ranks:,}")


PARTS: dict[str, Callable[[Path], bool]] = {
    "scaling": scaling,
    "tiny": tiny,
    "million": million,
    "ten-million": ten_million,
    "capacity": capacity,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; the default is all")
    parts = parser.parse_args().parts or [name for name in PARTS if name != "million"]  # which ten-million includes
    if unknown := set(parts) - set(PARTS):
        parser.error(f"unknown part '{unknown.pop()}'")
    with tempfile.TemporaryDirectory(prefix="warpfarm-bench-") as folder:
        met = [PARTS[name](Path(folder)) for name in parts]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
