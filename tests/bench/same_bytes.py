#!/usr/bin/env python3
"""Checks that one job gives one SHA-256, however it is run: on ranks, on threads, in shards, with reused rows, by gcc's
and clang's builds, and after kills at random moments. It exits with 1 if any file differs."""

import argparse
import hashlib
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from launch import ROOT, WARPFARM, measure, start

# Kernels and a trace, points of uneven cost, infeasible and failed rows, parts, and more than one block of rows.
JOB = """
workloads: [chain, {{path: chase, with: [stream]}}, {trace}]
arch: [v100, h100]
points: [{{design: plain}}, {{design: crowded, threads_per_sm: 32}}, {{design: hasty, max_cycles: 400}}]
sweep: {{length: 1..{lengths}, warps: 1..16x2, ilp: 1..4}}
set: {{blocks: 2}}
parts: true
"""
TRACE = ROOT / "tests/validation/h100/kernels/histogram"
RUN = ["run", "job.yaml"]


@dataclass
class Trial:
    folder: Path
    kills: int
    chance: random.Random
    seconds: float = 0  # of a plain run

    def sha256(self) -> str:
        """Of the finished output, which this removes."""
        digest = hashlib.sha256((self.folder / "out.h5").read_bytes()).hexdigest()
        (self.folder / "out.h5").unlink()
        return digest

    def run(self, *words: str, ranks: int = 0, program: Path = WARPFARM) -> str:
        self.seconds = measure(self.folder, [program, *RUN, "-o", "out.h5", *words], ranks).seconds
        return self.sha256()


Found = Iterator[tuple[str, str]]  # how a file was made, and its SHA-256


def on_ranks(trial: Trial) -> Found:
    for ranks in 1, 2, 7:
        yield f"mpirun -np {ranks}", trial.run(ranks=ranks)


def on_threads(trial: Trial) -> Found:
    for threads in 2, 5:
        yield f"--threads {threads}", trial.run("--threads", str(threads))


def in_shards(trial: Trial) -> Found:
    names = [f"shard-{index}.h5" for index in range(5)]
    for index, name in enumerate(names):
        measure(trial.folder, [WARPFARM, *RUN, "--shard", f"{index}/{len(names)}", "-o", name])
    measure(trial.folder, [WARPFARM, "merge", "-o", "out.h5", *names])
    yield f"{len(names)} shards, merged", trial.sha256()


def with_reuse(trial: Trial) -> Found:
    measure(trial.folder, [WARPFARM, *RUN, "--set", "ilp=2,3,5", "-o", "old.h5"])
    yield "--reuse of half the rows", trial.run("--reuse", "old.h5")


def by_compilers(trial: Trial) -> Found:
    for compiler in "gcc", "clang":
        if not shutil.which(compiler):
            sys.exit(f"there is no {compiler}; install it, or name the other checks")
        build = ROOT / f"build-{compiler}"
        measure(
            trial.folder, ["cmake", "-S", ROOT, "-B", build, f"-DCMAKE_C_COMPILER={compiler}", "-DBUILD_TESTING=OFF"]
        )
        measure(trial.folder, ["cmake", "--build", build, "--target", "warpfarm", "--parallel", str(os.cpu_count())])
        yield f"built by {compiler}", trial.run(program=build / "warpfarm")


def kill_one(process: "subprocess.Popen[bytes]", ranks: int, chance: random.Random) -> bool:
    """Kills the program, or one of mpirun's ranks. False if there was none."""
    try:
        victims = [process.pid]
        if ranks:
            lists = Path(f"/proc/{process.pid}/task").glob("*/children")
            victims = [int(child) for children in lists for child in children.read_text().split()]
        if victims:
            os.kill(chance.choice(victims), signal.SIGKILL)
        return bool(victims)
    except (FileNotFoundError, ProcessLookupError):
        return False


def tear_last_record(journal: Path, chance: random.Random) -> None:
    """As the death of a host may."""
    newest = max(journal.glob("*.rows"), key=lambda path: path.stat().st_mtime_ns, default=None)
    if newest:
        os.truncate(newest, max(0, newest.stat().st_size - chance.randrange(100)))


def after_kills(trial: Trial) -> Found:
    """A sweep that gets done before the last kill is checked and started again."""
    out, journal, chance = trial.folder / "out.h5", trial.folder / "out.h5.journal", trial.chance
    plain_seconds = trial.seconds
    moments: Counter[str] = Counter()
    while moments.total() < trial.kills:
        ranks = chance.choice([0, 0, 2, 3])
        known = set(journal.glob("*.rows"))
        process = start(trial.folder, [WARPFARM, *RUN, "-o", "out.h5"], ranks)
        # Most kills wait for the journal, as those before it all find the same state.
        while chance.random() > 0.002 and process.poll() is None and set(journal.glob("*.rows")) <= known:
            time.sleep(0.002)
        time.sleep(chance.expovariate(10 / plain_seconds))
        killed = process.poll() is None and kill_one(process, ranks, chance)
        if process.wait() not in (0, 3) and not killed:
            sys.exit(f"a run ended with status {process.returncode}:\n{(trial.folder / 'output.txt').read_text()}")
        if out.exists():
            yield f"done after {moments.total()} kills", trial.run()
        elif set(journal.glob("*.rows")) <= known:
            moments["starting"] += 1
        else:
            moments["writing the file" if any(journal.glob("*.partial")) else "running points"] += 1
            if chance.random() < 0.3:
                tear_last_record(journal, chance)
    yield f"{trial.kills} kills: " + ", ".join(f"{count} {when}" for when, count in moments.items()), trial.run(ranks=2)


CHECKS: dict[str, Callable[[Trial], Found]] = {
    "kills": after_kills,
    "ranks": on_ranks,
    "threads": on_threads,
    "shards": in_shards,
    "reuse": with_reuse,
    "compilers": by_compilers,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=f"any of {', '.join(CHECKS)}; the default is all")
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--small", action="store_true", help="a job of about 2,000 points, without the trace")
    options = parser.parse_args()
    if unknown := set(options.checks) - set(CHECKS):
        parser.error(f"unknown check '{unknown.pop()}'")
    with tempfile.TemporaryDirectory(prefix="warpfarm-bench-") as name:
        trial = Trial(Path(name), options.kills, random.Random(options.seed))
        job = JOB.format(trace="", lengths=8) if options.small else JOB.format(trace=f'"{TRACE}"', lengths=64)
        (trial.folder / "job.yaml").write_text(job)
        expected = trial.run("--threads", "1")
        print(f"{expected}  one thread", flush=True)
        differing = 0
        for check in (CHECKS[name] for name in CHECKS if name in (options.checks or CHECKS)):
            for how, sha256 in check(trial):
                print(f"{sha256}  {how}{'' if sha256 == expected else '  DIFFERS'}", flush=True)
                differing += sha256 != expected
    print(f"{differing} files differ" if differing else "all files are the same")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
