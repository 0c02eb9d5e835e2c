#!/usr/bin/env python3
"""Checks `warpfarm fit` where the truth is known. It exits with 1 if a fitted arch misses another kernel by over 2%.

Each seed hides a machine: the base with six parameters changed by 20% to a factor of 2. Its simulations of small
kernels are the measurements. The arch that is fitted to them must then predict kernels that the table lacks.
"""

import argparse
import csv
import io
import math
import random
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TARGET = 0.02
CHANGEABLE = [
    *("fp32_latency", "int_latency", "sfu_latency", "fp64_latency", "shared_latency", "shuffle_latency"),
    *("fp32_lanes", "int_lanes", "sfu_lanes", "fp64_lanes", "l1_bytes_per_clock", "barrier_latency"),
    *("l1_latency", "l2_latency", "dram_latency", "dram_gbps", "block_turnover_latency"),
]
OPERATIONS = ["fp32", "int", "sfu", "fp64", "shared", "shuffle"]
# A table of so many rows is the start of this list.
MEASURED = [
    *(f"chain op={op} length=1024" for op in OPERATIONS),
    *(f"chain op={op} length=128 ilp=4 warps=32" for op in OPERATIONS[:5]),
    "chase footprint_kib=4 length=2048 warmup=1",
    "chase footprint_kib=512 length=4096 warmup=1",
    "chase footprint_kib=65536 length=256",
    "stream ilp=8 blocks=256 length=8",
    "reduction blocks=1 length=1 ilp=1 warps=32 warmup=1",
    "chain length=8 warps=32 blocks=64 sms=1",
    "reduction blocks=32 length=4 sms=2",
    "stream blocks=16 length=16",
    "stream ilp=4 blocks=128 length=8 warmup=1",
    *(f"chain op={op} length=256 ilp=2 warps=8" for op in OPERATIONS),
    *(f"chain op={op} length=64 ilp=8 warps=16" for op in OPERATIONS[:5]),
    "chase footprint_kib=8 length=1024 warps=4",
    "chase footprint_kib=1024 length=8192 warmup=1",
    "chase footprint_kib=131072 length=128 warps=8",
    "stream ilp=4 blocks=512 length=4",
    "reduction blocks=16 length=1 ilp=1 warps=4 sms=1 warmup=1",
    "chain length=16 warps=16 blocks=128 sms=2",
    "chain op=imul length=512",
    "chain op=shared64 length=256 ilp=2 warps=4",
    "chain op=fp32+int length=256 ilp=4 warps=16",
]
# No row of these loads one mechanism alone.
MIXED = [
    "matmul size=64",
    "matmul size=32 tile=8 sms=1",
    "matmul size=64 outputs=4 sms=2",
    "kmeans blocks=4 features=8",
    "kmeans blocks=8 features=16 centres=20 warps=1",
    "reduction blocks=64",
    "reduction blocks=64 length=2 ilp=1 warps=2 sms=1 warmup=1",
    "saxpy elements=262144",
    "saxpy elements=16384 sms=1 warmup=1",
    "saxpy elements=524288 vector=4",
    "stream blocks=8 warmup=1",
    "add_xor rounds=64 blocks=2",
    "add_xor rounds=64 blocks=1 ilp=1 warps=2",
    "imbalance blocks=2 length=64",
    "chain op=fp32+sfu+shared length=384 ilp=2",
    "chain op=fp32+sfu+int length=96 ilp=4 warps=32",
]
UNSEEN = [
    "matmul size=128",
    "matmul size=256 tile=32 outputs=4",
    "saxpy elements=1048576",
    "saxpy elements=65536 sms=8",
    "kmeans blocks=64",
    "add_xor rounds=256",
    "imbalance",
    f"{ROOT}/tests/validation/h100/kernels/nbody",
]


def warpfarm(program: str, *words: str) -> str:
    done = subprocess.run([program, *words], capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def points_of(lines: list[str]) -> list[dict[str, str]]:
    return [{"workload": line.split()[0]} | dict(word.split("=") for word in line.split()[1:]) for line in lines]


def write_table(path: Path, rows: list[dict[str, str]]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)


def simulate(program: str, folder: Path, arch: str, points: list[dict[str, str]], column: str) -> list[float]:
    write_table(folder / "points.csv", points)
    result = str(folder / "result.h5")
    warpfarm(program, "run", "--points", str(folder / "points.csv"), "--arch", arch, "-o", result, "--force")
    return [float(row[column]) for row in csv.DictReader(io.StringIO(warpfarm(program, "export", result)))]


def base_values(program: str, base: str) -> dict[str, float]:
    words = [line.replace(":", " ").split() for line in warpfarm(program, "show", base).splitlines()]
    return {line[0]: float(line[1]) for line in words if line and line[0] in CHANGEABLE}


def hide(values: dict[str, float], chance: random.Random) -> dict[str, int]:
    hidden = {}
    for name in chance.sample(CHANGEABLE, 6):
        is_width = name.endswith(("_lanes", "_per_clock"))
        factor = 2 if is_width else chance.uniform(1.2, 1.6)
        hidden[name] = max(1, round(values[name] * factor ** (-1 if is_width else chance.choice([-1, 1]))))
    return hidden


def check(options: argparse.Namespace, base: str, seed: int, folder: Path) -> bool:
    program, chance = options.warpfarm, random.Random(f"{base} {seed}")
    values = base_values(program, base)
    hidden = hide(values, chance)
    truth, fitted, table = folder / "hidden.yaml", folder / "fitted.yaml", folder / "measured.csv"
    truth.write_text(f"base: {base}\n" + "".join(f"{name}: {value}\n" for name, value in hidden.items()))
    points = points_of(MIXED if options.mixed else MEASURED[: options.rows])
    times = [
        cycles * chance.gauss(1, options.noise) for cycles in simulate(program, folder, str(truth), points, "cycles")
    ]
    write_table(table, [point | {"cycles": f"{time:.0f}"} for point, time in zip(points, times, strict=True)])
    ranges = [f"--vary={name}={math.ceil(values[name] / 3)}..{values[name] * 3:.0f}" for name in hidden]
    report = warpfarm(program, "fit", str(table), "--arch", base, "-o", str(fitted), *(ranges if options.vary else []))
    right, before, after = (
        simulate(program, folder, str(a), points_of(UNSEEN), "cycles") for a in (truth, base, fitted)
    )
    worst_before, worst = (max(abs(a / b - 1) for a, b in zip(found, right, strict=True)) for found in (before, after))
    mean = sum(abs(a / b - 1) for a, b in zip(after, right, strict=True)) / len(right)
    print(f"{base} {seed}: largest error {worst_before:.1%} before, {worst:.2%} after; mean {mean:.2%}", flush=True)
    if options.verbose or worst > TARGET:
        print(f"hidden: {hidden}\nerrors: {[f'{a / b - 1:.1%}' for a, b in zip(after, right, strict=True)]}\n{report}")
    return worst <= TARGET


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpfarm", nargs="?", default=str(ROOT / "build/warpfarm"))
    parser.add_argument("--bases", default="h100,a100,v100,t4")
    parser.add_argument("--seeds", default="1,2", help="each hides a machine on each base")
    parser.add_argument("--rows", type=int, default=len(MEASURED), help="of the table; 20 reach every parameter")
    parser.add_argument("--mixed", action="store_true", help="measure 16 whole kernels in place of microbenchmarks")
    parser.add_argument("--noise", type=float, default=0, help="the measurements' standard deviation, such as 0.01")
    parser.add_argument("--vary", action="store_true", help="tell the fit which six parameters have changed")
    parser.add_argument("--verbose", action="store_true", help="print each fit's report")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        cases = [(base, int(seed)) for base in options.bases.split(",") for seed in options.seeds.split(",")]
        passed = [check(options, base, seed, Path(folder)) for base, seed in cases]
    print(f"{sum(passed)} of {len(passed)} within {TARGET:.0%}")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
