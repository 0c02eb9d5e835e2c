#!/usr/bin/env python3
"""Simulates every measurement of the H100 on the arch `h100`, and some of the H200 on `h200`, and compares.

Fails if a mean error passes its target or is worse than the one recorded in accuracy.csv, or if a trace has unmodelled
instructions. With --write it first records the new errors, and remakes the figures of docs/model/accuracy.md and
README.md. Without --libraries, those of the library set stay as they are.
"""

import argparse
import re
import sys
from pathlib import Path

from checks import DATA, Check, Row, read, worst, write
from figures import by_family, by_kernel, plot, summary
from hopper_kernels import LIBRARY_FILES, check_library, check_own, write_library_section
from hopper_probes import check_gemm, check_probes
from pages import ACCURACY_PAGE, ROOT, rewrite
from plain_kernels import check_chains, check_latency, check_micro, check_micro_h200, check_power, check_traces

RECORD = DATA / "accuracy.csv"
# A change of one address hash moves a mean by about this many percentage points.
TOLERANCE = 0.2
# The checks whose means are the percentages of README.md's item on accuracy, in its order.
HEADLINES = (
    "First set: cycles",
    "Second set: cycles",
    "Library set: cycles",
    "First set: cycles with fewer SMs and blocks",
    "Second set: cycles with fewer SMs and blocks",
    "Library set: cycles on 32 and 64 SMs",
)


def recorded() -> dict[str, Row]:
    return {row["data"]: row for row in read(RECORD)}


def record(checks: list[Check]) -> None:
    """Rows that were not simulated stay."""
    rows = recorded() | {
        check.name: {
            "data": check.name,
            "mean_error_percent": f"{check.mean:.3f}",
            "sample_error_percent": f"{check.sample_mean:.3f}",
        }
        for check in checks
    }
    write(RECORD, list(rows.values()))


def write_headlines() -> None:
    readme, rows = ROOT / "README.md", recorded()
    before, item, after = re.split(r"(- \*\*Accuracy:\*\*.*\n(?:  .*\n)*)", readme.read_text(encoding="utf-8"))
    start, *pieces = re.split(r"[\d.]+%", item)
    means = [f"{float(rows[name]['mean_error_percent']):.1f}%" for name in HEADLINES]
    item = start + "".join(mean + piece for mean, piece in zip(means, pieces, strict=True))
    readme.write_text(before + item + after, encoding="utf-8")


def write_page(checks: list[Check], sets: dict[str, list[Check]], micro: Check, probes: Check) -> None:
    plot({name: each[0].pairs + each[1].pairs for name, each in sets.items()} | {"microbenchmarks": micro.pairs})
    sections = [
        summary(checks),
        "![Simulated against measured cycles](accuracy.svg)\n",
        *(f"### The {name}\n\n{by_kernel(sets[name])}" for name in ("first set", "second set")),
        f"### Microbenchmarks\n\n{by_family(micro)}",
        f"### {probes.name}\n\n{by_family(probes)}",
    ]
    rewrite(ACCURACY_PAGE, __file__, "\n".join(sections))


def complaints(check: Check, earlier: float) -> list[str]:
    found = list(check.faults)
    if check.mean > earlier + TOLERANCE:
        found.append(f"the mean error rose from {earlier:.2f}% to {check.mean:.2f}%")
    if check.target and check.mean > check.target:
        found.append(f"the mean error of {check.mean:.2f}% passes the target of {check.target}%")
    if check.worst_target and abs(worst(check.pairs).error) > check.worst_target:
        found.append(f"{worst(check.pairs).group} is off by more than {check.worst_target}%")
    return [f"{check.name}: {complaint}" for complaint in found]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the warpfarm to run")
    parser.add_argument("--libraries", type=Path, metavar="FOLDER", help="also simulate the library set in this folder")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--write", action="store_true", help="record the errors, and remake the figures")
    mode.add_argument("--quick", action="store_true", help="simulate only a sample of the larger tables")
    arguments = parser.parse_args()
    for name in LIBRARY_FILES if arguments.libraries else ():
        if not (arguments.libraries / name).exists():
            parser.error(f"{arguments.libraries} is not the library set: it has no {name}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    program = arguments.program.resolve()
    first = check_traces(program, DATA / "h100", "First set", targets=True, quick=arguments.quick)
    second = check_traces(program, DATA / "h100/second", "Second set", targets=False, quick=arguments.quick)
    own = check_own(program)
    micro = check_micro(program, arguments.quick)
    probes = check_probes(program)
    checks = [*first, *second, *own, check_chains(program), check_latency(program)]
    checks += [check_gemm(program), micro, *check_micro_h200(program, arguments.quick), probes]
    checks += [check_power(program, arguments.quick)]
    library = check_library(program, arguments.libraries.resolve()) if arguments.libraries else []
    print(summary(checks + library), end="")
    if arguments.write:
        record(checks + library)
        write_headlines()
        write_page(checks, {"first set": first, "second set": second, "own Hopper kernels": own}, micro, probes)
        if library:
            write_library_section(library)
    rows, column = recorded(), "sample_error_percent" if arguments.quick else "mean_error_percent"
    found = [line for check in checks + library for line in complaints(check, float(rows[check.name][column]))]
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()
