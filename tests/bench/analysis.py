#!/usr/bin/env python3
"""Times query, best and report on a million rows: of one workload, and of two that are joined into designs.

    tests/bench/analysis.py [--rows N] [--keep FOLDER] [WARPFARM]

The rows come from real sweeps of tiny kernels. Each figure is the best of three runs, and includes gnuplot.
The exit status is 1 if one misses its target on a million rows or fewer.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

JOB = """
workloads: [{workloads}]
arch: v100
set: {{blocks: 2, warps: 2, length: 4}}
sweep:
  clock_mhz: 1000..{last_clock}+10
  sms: 1..25
  threads_per_sm: 32..640+32
  schedulers: 1..4
  ilp: 1..5
"""
ROWS_A_CLOCK = 25 * 20 * 4 * 5
GROUPED = "SELECT sms, schedulers, geomean(time_us), max(ipc), count(*) FROM points GROUP BY sms, schedulers"
REPORT_LIMIT_MB = 5
CASES = [
    ("grouped query", 3, ["query", "{file}", GROUPED]),
    ("three-goal front", 5, ["best", "{file}", "--min=time_us", "--min=area_mm2", "--min=power_w"]),
    ("report", 30, ["report", "{file}", "-o", "{page}"]),
]


def measure(command: list[str]) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak MiB."""
    start = time.monotonic()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def bench(warpfarm: str, folder: Path, workloads: list[str], rows: int) -> bool:
    clocks = max(rows // (ROWS_A_CLOCK * len(workloads)), 1)
    rows = clocks * ROWS_A_CLOCK * len(workloads)
    job, file, page = (folder / f"{'-'.join(workloads)}-{rows}.{suffix}" for suffix in ("yaml", "h5", "html"))
    job.write_text(JOB.format(workloads=", ".join(workloads), last_clock=1000 + 10 * (clocks - 1)))
    if not file.exists():
        measure([warpfarm, "run", str(job), "-o", str(file)])
    print(f"\n{rows:,} rows of {' and '.join(workloads)}\n{'':18}{'wall s':>8}{'CPU s':>8}{'MiB':>8}{'target s':>10}")
    met = True
    for name, target, words in CASES:
        command = [warpfarm, *(word.format(file=file, page=page) for word in words)]
        wall, cpu, memory = min(measure(command) for _ in range(3))
        print(f"{name:18}{wall:8.2f}{cpu:8.2f}{memory:8.0f}{target:10}", flush=True)
        met &= wall <= target
    megabytes = page.stat().st_size / 1e6
    print(f"the report has {page.read_text().count('<svg')} plots in {megabytes:.2f} MB (target {REPORT_LIMIT_MB})")
    return megabytes < REPORT_LIMIT_MB and (met or rows > 1_000_000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("warpfarm", nargs="?", default=str(Path(__file__).resolve().parents[2] / "build/warpfarm"))
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the results there, and use them again")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="warpfarm-bench-") as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        met = [bench(options.warpfarm, folder, names, options.rows) for names in (["chain"], ["chain", "stream"])]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
