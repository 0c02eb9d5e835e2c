#!/usr/bin/env python3
"""Gives every trace in this folder more of a resource, step by step, and counts the steps that make it slower.

Fails if 1% of the steps are over 5% slower, or if one is over 10% slower, leaving out those that slow the card too.
With --write it first remakes the table in docs/model/accuracy.md.
"""

import argparse
import sys
from itertools import pairwise
from pathlib import Path

from checks import DATA, Pair, read, simulate, worst
from pages import ACCURACY_PAGE, rewrite, table

STEPS = {
    "sms": range(16, 161, 8),
    "l1_kib": (32, 64, 96, 128, 192, 256, 384, 512),
    "l2_kib": (2048, 4096, 8192, 16384, 24576, 32768, 51200, 65536, 131072),
    "dram_gbps": (500, 1000, 1500, 2000, 2500, 3352, 4000, 5000, 8000),
}
SLOWER_PERCENT, MOST_PERCENT, MOST_SHARE = 5, 10, 0.01


def steps_of(program: Path, traces: list[Path], parameter: str) -> list[Pair]:
    """Each step's cycles against those of the step before it. A machine on which a block does not fit has no step."""
    points = [{"workload": str(trace), parameter: str(value)} for trace in traces for value in STEPS[parameter]]
    rows = zip(points, simulate(program, points), strict=True)
    ran = [(Path(point["workload"]).stem, point[parameter], row) for point, row in rows if row["status"] == "ok"]
    return [
        Pair(name, f"{less} to {more}", float(after["cycles"]), float(before["cycles"]))
        for (name, less, before), (other, more, after) in pairwise(ran)
        if name == other
    ]


def slower(steps: list[Pair]) -> list[Pair]:
    return [step for step in steps if step.error > SLOWER_PERCENT]


def slower_on_card() -> set[tuple[str, str]]:
    """Only steps of `sms` can be measured."""
    steps = [
        Pair(
            less["kernel"],
            f"{less['sms']} to {more['sms']}",
            float(more["active_cycles"]),
            float(less["active_cycles"]),
        )
        for less, more in pairwise(read(DATA / "h100/steps-h200.csv"))
        if less["kernel"] == more["kernel"]
    ]
    return {(step.group, step.case) for step in slower(steps)}


def summary(steps: dict[str, list[Pair]]) -> str:
    rows = []
    for parameter, each in steps.items():
        slowest = max(each, key=lambda step: step.error)
        values = f"{STEPS[parameter][0]} to {STEPS[parameter][-1]}"
        most = f"{slowest.error:+.1f}% ({slowest.group}, {slowest.case})"
        rows.append([f"`{parameter}`", values, str(len(each)), str(len(slower(each))), most])
    return table(f"Resource, Values, Steps, Over {SLOWER_PERCENT}% slower, Worst", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the warpfarm to run")
    parser.add_argument("traces", type=Path, nargs="*", help="other traces to take")
    parser.add_argument("--write", action="store_true", help="remake the table")
    arguments = parser.parse_args()
    traces = arguments.traces or sorted(DATA.glob("**/kernels/*/"))
    steps = {parameter: steps_of(arguments.program.resolve(), traces, parameter) for parameter in STEPS}
    real = slower_on_card()
    steps["sms"] = [step for step in steps["sms"] if (step.group, step.case) not in real]
    print(summary(steps), end="")
    if arguments.write:
        rewrite(ACCURACY_PAGE, __file__, summary(steps))
    every = [step for each in steps.values() for step in each]
    slow = slower(every)
    for step in slow:
        print(f"{step.group}, {step.case}: {step.error:+.1f}%")
    if len(slow) >= MOST_SHARE * len(every) or (slow and worst(slow).error > MOST_PERCENT):
        sys.exit("more of a resource is slower too often, or by too much")


if __name__ == "__main__":
    main()
