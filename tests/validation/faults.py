#!/usr/bin/env python3
"""Compares the gain that `sim` predicts for each kernel of faults/ with what the mended kernel gains.

It needs the CUDA toolkit. It fails if a fault is not the first finding, if the mended kernel has a finding, or if a
prediction is more than a fifth off the simulation. With --write it remakes its table in docs/model/accuracy.md.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from checks import DATA, Row, read
from pages import ACCURACY_PAGE, rewrite, table

TOLERANCE = 0.2
MEASURED = DATA / "faults/measured-h200.csv"  # what faults/measure.sh printed on an H200


def profile(program: Path, source: Path, mended: int, arch: str) -> Any:
    command = [str(program), "sim", str(source), "--arch", arch, "-D", f"MENDED={mended}", "--json", "--profile"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def against_card(program: Path, source: Path, measured: Row) -> list[str]:
    predicted = next(each for each in profile(program, source, 0, "h200")["findings"] if each["kind"] == source.stem)
    gain = float(measured["active_cycles"]) / float(measured["mended_active_cycles"])
    return [f"{predicted['gain']:.2f}", f"{gain:.2f}", f"{predicted['gain'] / gain - 1:+z.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    program = arguments.program.resolve()
    measured = {row["fault"]: row for row in read(MEASURED)}
    rows, complaints = [], []
    for source in sorted((DATA / "faults").glob("*.cu")):
        slow, fast = (profile(program, source, mended, "h100") for mended in (0, 1))
        if [finding["kind"] for finding in slow["findings"][:1]] != [source.stem] or fast["findings"]:
            complaints.append(f"{source.stem}: the findings are {slow['findings']}, and mended {fast['findings']}")
            continue
        predicted, simulated = slow["findings"][0]["gain"], slow["cycles"] / fast["cycles"]
        error = predicted / simulated - 1
        cells = [f"`{source.stem}`", f"{predicted:.2f}", f"{simulated:.2f}", f"{error:+z.0%}"]
        rows.append(cells + against_card(program, source, measured[source.stem]))
        if abs(error) > TOLERANCE:
            complaints.append(f"{source.stem}: the prediction is off by {error:+.0%}")
    text = table("Fault, Predicted for an H100, Simulated, Error, Predicted for an H200, Measured, Error", rows)
    print(text, end="")
    if arguments.write:
        rewrite(ACCURACY_PAGE, __file__, text)
    sys.exit("\n".join(complaints) or None)


if __name__ == "__main__":
    main()
