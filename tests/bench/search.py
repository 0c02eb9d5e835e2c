#!/usr/bin/env python3
"""Measures the search, on the jobs in spaces/. It exits with 1 if a target is missed.

`quality` needs Optuna: conda create -n optuna -c conda-forge optuna, and run this with that Python.
"""

import argparse
import csv
import io
import json
import math
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from farm import report
from launch import WARPFARM, measure

SPACES = Path(__file__).resolve().parent / "spaces"
LARGE_SPACES = ["chip", "memory", "tiles"]
SEEDS = range(1, 6)
BUDGET = 150
FRONT = "min: [time_us, area_mm2]"

Design = tuple[float, float]  # area and time


def designs_of(rows: list[dict[str, str]]) -> list[Design]:
    """The mean over the workloads, of each design that is ok on all."""
    workloads = list(dict.fromkeys(row["workload"] for row in rows))
    by_workload = [[row for row in rows if row["workload"] == name] for name in workloads]
    return [
        (float(points[0]["area_mm2"]), statistics.geometric_mean(float(row["time_us"]) for row in points))
        for points in zip(*by_workload, strict=True)
        if all(row["status"] == "ok" for row in points)
    ]


def write_job(folder: Path, space: str, line: str) -> None:
    (folder / "job.yaml").write_text(f"{(SPACES / space).with_suffix('.yaml').read_text()}{line}\n")


def run(folder: Path, space: str, line: str) -> list[Design]:
    write_job(folder, space, line)
    measure(folder, [WARPFARM, "run", "job.yaml", "-o", "out.h5", "--force"])
    query = "SELECT workload, status, area_mm2, time_us FROM points ORDER BY point"
    text = subprocess.check_output([WARPFARM, "query", "out.h5", query, "--csv"], cwd=folder, text=True)
    return designs_of(list(csv.DictReader(io.StringIO(text))))


def search(folder: Path, space: str, budget: int, seed: int) -> list[Design]:
    return run(folder, space, f"search: {{{FRONT}, budget: {budget}, seed: {seed}}}")


def kept(folder: Path, name: str, make: Callable[[], list[Design]]) -> list[Design]:
    path = folder / f"{name}.json"
    if not path.exists():
        path.write_text(json.dumps(make()))
    return [(area, time) for area, time in json.loads(path.read_text())]


def axes_of(space: str) -> dict[str, list[str]]:
    """The spaces have lists of words, and ranges of whole numbers."""
    axes = {}
    for name, text in re.findall(r"(?m)^  (\w+): (.*)$", (SPACES / space).with_suffix(".yaml").read_text()):
        if bounds := re.fullmatch(r"(\d+)\.\.(\d+)(x2|\+\d+)?", text):
            first, last, step = int(bounds[1]), int(bounds[2]), bounds[3] or "+1"
            doubled = [first << shift for shift in range((last // first).bit_length())]
            axes[name] = [str(value) for value in (doubled if step == "x2" else range(first, last + 1, int(step)))]
        else:
            axes[name] = re.findall(r"\w+", text)
    return axes


def optuna_search(folder: Path, space: str, seed: int) -> list[Design]:
    """With TPE. At this budget, Optuna's default for two goals, NSGA-II, would have only three generations."""
    import optuna

    axes = axes_of(space)
    write_job(folder, space, "print: [workload, status, area_mm2, time_us]")

    def objective(trial: "optuna.Trial") -> Design:
        flags = [
            f"--set={name}={values[trial.suggest_int(name, 0, len(values) - 1)]}"
            if values[0].isdigit()
            else f"--set={name}={trial.suggest_categorical(name, values)}"
            for name, values in axes.items()
        ]
        command = [str(WARPFARM), "run", "job.yaml", "--threads=1", *flags]
        lines = subprocess.run(command, cwd=folder, text=True, capture_output=True, check=True).stdout.splitlines()
        designs = designs_of([dict(zip(lines[0].split(), line.split(), strict=True)) for line in lines[1:]])
        if not designs:
            raise optuna.TrialPruned
        return designs[0]

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(directions=["minimize"] * 2, sampler=optuna.samplers.TPESampler(seed=seed))
    while len(study.get_trials(states=[optuna.trial.TrialState.COMPLETE], deepcopy=False)) < BUDGET:
        study.optimize(objective, n_trials=1)  # a design that cannot run costs our search nothing either
    return [(trial.values[0], trial.values[1]) for trial in study.trials if trial.values]


def area_limits(designs: list[Design]) -> list[Design]:
    """Six, in equal ratios from the smallest 1% of the designs to the median. Each comes with the median time of the
    designs within it, which stands in for a method that has found none."""
    areas = sorted(area for area, _ in designs)
    least, most = areas[len(areas) // 100], areas[len(areas) // 2]
    limits = [least * (most / least) ** (step / 5) for step in range(6)]
    return [(limit, statistics.median(time for area, time in designs if area <= limit)) for limit in limits]


def mean_time(runs: list[list[Design]], limits: list[Design]) -> float:
    return statistics.geometric_mean(
        min((time for area, time in designs if area <= limit), default=typical)
        for designs in runs
        for limit, typical in limits
    )


def compare_on(folder: Path, space: str) -> tuple[float, float]:
    """The search's time, over that of lhs and over that of Optuna."""
    samples, rivals = [], []
    for seed in SEEDS:
        sample = f"sample: {{count: {20 * BUDGET}, seed: {seed}}}"
        samples.append(kept(folder, f"{space}-lhs-{seed}", partial(run, folder, space, sample)))
        rivals.append(kept(folder, f"{space}-optuna-{seed}", partial(optuna_search, folder, space, seed)))
    limits = area_limits([design for designs in samples for design in designs])
    own = mean_time([search(folder, space, BUDGET, seed) for seed in SEEDS], limits)
    return own / mean_time(samples, limits), own / mean_time(rivals, limits)


def quality(folder: Path) -> bool:
    met = True
    over_lhs = []
    for space in LARGE_SPACES:
        lhs, rival = compare_on(folder, space)
        over_lhs.append(lhs)
        size = math.prod(len(values) for values in axes_of(space).values())
        line = f"{space}: of {size:.1e} designs, {BUDGET} take {1 - lhs:.1%} less time than lhs with {20 * BUDGET}"
        met &= report(f"{line}, and {1 - rival:.1%} less than Optuna with {BUDGET}", rival <= 1, "0% against Optuna")
    gain = 1 - statistics.geometric_mean(over_lhs)
    return report(f"all three: {gain:.1%} less time than lhs", gain >= 0.22, "22%") and met


def hypervolume(designs: list[Design], corner: Design) -> float:
    volume, best = 0.0, corner[1]
    for area, time in sorted(designs):
        if area < corner[0] and time < best:
            volume += (corner[0] - area) * (best - time)
            best = time
    return volume


def front(folder: Path) -> bool:
    """On log scales, up to a corner a tenth of the true front's extent beyond its two ends."""

    def logs(designs: list[Design]) -> list[Design]:
        return [(math.log(area), math.log(time)) for area, time in designs]

    whole = logs(kept(folder, "small-whole", lambda: run(folder, "small", "")))
    smallest, fastest = min(whole), min(whole, key=lambda design: design[::-1])
    corner = (1.1 * fastest[0] - 0.1 * smallest[0], 1.1 * smallest[1] - 0.1 * fastest[1])
    budget = len(whole) // 50
    shares = [hypervolume(logs(search(folder, "small", budget, seed)), corner) for seed in SEEDS]
    least, most = min(shares) / hypervolume(whole, corner), max(shares) / hypervolume(whole, corner)
    line = f"front: {budget} of {len(whole)} designs reach {least:.2%} to {most:.2%} of the true front's hypervolume"
    return report(line, least >= 0.99, "99%")


def overhead(folder: Path) -> bool:
    """The search's own time does not depend on the points', so cheap ones are run, and 100 ms each is reckoned."""
    met = True
    for budget in BUDGET, 2000, 100000:
        write_job(folder, "memory", f"search: {{{FRONT}, budget: {budget}}}")
        cheap = ["--set=blocks=1", "--set=length=8"]
        measured = measure(folder, [WARPFARM, "run", "job.yaml", *cheap, "-o", "out.h5", "--force"])
        log = (folder / "out.h5.log").read_text()
        own = float(re.findall(r"the search itself took .* (\S+) s of CPU time", log)[-1])
        share = own / (own + 0.1 * budget / 2)
        line = f"overhead: {budget} designs take {own:.2f} s of CPU to choose, in {measured.peak_mib:.0f} MiB"
        met &= report(f"{line}: {share:.1%} of the time, on two cores with points of 100 ms", share < 0.1, "10%")
    return met


def main() -> None:
    benchmarks = {"quality": quality, "front": front, "overhead": overhead}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="|".join(benchmarks), help="the default is all")
    parser.add_argument("--keep", type=Path, help="a folder that keeps what the search is held against, for next time")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(benchmarks):
        parser.error(f"unknown benchmark {unknown.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(exist_ok=True)
        results = [benchmarks[name](folder) for name in arguments.names or benchmarks]
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
