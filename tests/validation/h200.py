#!/usr/bin/env python3
"""Compares the arch `h200` with the first set of kernels on an H200, which its fit did not see.

It fails if the mean error passes the target. With --write it remakes its table in docs/model/accuracy.md.
With --fit it only remakes archs/h200.yaml from the probe in h200/; then build again.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from checks import DATA, Check, Pair, read, simulate
from figures import summary
from pages import ACCURACY_PAGE, ROOT, rewrite

TARGET = 5  # percent
PROBE = DATA / "h200"
HEAD = """# Written by tests/validation/h200.py --fit. The keys in brackets are the sources of docs/reference/archs.md.
title: H200 SXM (Hopper, GH100)
base: h100

"""


def as_built_in(line: str) -> str:
    """A built-in's comment starts with the key of its source, unless it is an estimate."""
    setting, origin = line.split("# ", 1)
    return f"{setting.rstrip():29} # {origin if origin.startswith('estimate') else f'[PROBE] {origin}'}\n"


def fit(program: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        fitted = Path(folder, "h200.yaml")
        subprocess.run([program, "fit", PROBE, "-o", fitted], check=True)
        lines = fitted.read_text(encoding="utf-8").replace("# base arch.yaml: ", "# ").splitlines()
    own = [as_built_in(line) for line in lines if " # " in line and " # base h100" not in line]
    (ROOT / "archs/h200.yaml").write_text(HEAD + "".join(own), encoding="utf-8")


def compare(program: Path) -> list[Check]:
    rows = read(DATA / "h100/kernels-h200.csv")
    archs = {"`h100`": "h100", "The probe's arch, before the fit": str(PROBE / "arch.yaml"), "`h200`": "h200"}
    points = [
        {"workload": str(DATA / "h100/kernels" / row["kernel"]), "arch": arch}
        for arch in archs.values()
        for row in rows
    ]
    cycles = (float(result["active_cycles"]) for result in simulate(program, points))
    return [
        Check(name, [Pair(row["kernel"], "", next(cycles), float(row["active_cycles"])) for row in rows])
        for name in archs
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the warpfarm to run")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--write", action="store_true", help="remake the table")
    mode.add_argument("--fit", action="store_true", help="remake the arch")
    arguments = parser.parse_args()
    program = arguments.program.resolve()
    if arguments.fit:
        fit(program)
        return
    *others, h200 = compare(program)
    h200.target = TARGET
    text = summary([*others, h200])
    print(text, *(f"{pair.group}: {pair.error:+.1f}%" for pair in h200.pairs), sep="\n")
    if arguments.write:
        rewrite(ACCURACY_PAGE, __file__, text)
    if h200.mean > TARGET:
        sys.exit(f"the mean error passes {TARGET}%")


if __name__ == "__main__":
    main()
