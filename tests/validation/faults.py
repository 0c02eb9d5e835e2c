#!/usr/bin/env python3
"""Compares the gain that `sim` predicts for each kernel of faults/ with what the mended kernel gains.

It needs the CUDA toolkit. It fails if a fault is not the first finding, if the mended kernel has a finding, or if a
prediction is off by more than a fifth. With --write it first remakes its table in docs/model/accuracy.md.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from checks import DATA, read
from pages import ACCURACY_PAGE, rewrite, table

TOLERANCE = 0.2
MEASURED = DATA / "faults/measured.csv"  # what faults/measure.sh prints on a card


def profile(program: Path, source: Path, mended: int) -> Any:
    command = [program, "sim", source, "-D", f"MENDED={mended}", "--json", "--profile"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    measured = {
        row["fault"]: [f"{float(row['active_cycles']) / float(row['mended_active_cycles']):.2f}"]
        for row in (read(MEASURED) if MEASURED.exists() else [])
    }
    rows, complaints = [], []
    for source in sorted((DATA / "faults").glob("*.cu")):
        slow, fast = (profile(arguments.program.resolve(), source, mended) for mended in (0, 1))
        if [finding["kind"] for finding in slow["findings"][:1]] != [source.stem] or fast["findings"]:
            complaints.append(f"{source.stem}: the findings are {slow['findings']}, and mended {fast['findings']}")
            continue
        predicted, simulated = slow["findings"][0]["gain"], slow["cycles"] / fast["cycles"]
        error = predicted / simulated - 1
        cells = [f"`{source.stem}`", f"{predicted:.2f}", f"{simulated:.2f}", f"{error:+z.0%}"]
        rows.append(cells + measured.get(source.stem, []))
        if abs(error) > TOLERANCE:
            complaints.append(f"{source.stem}: the prediction is off by {error:+.0%}")
    text = table("Fault, Predicted gain, Simulated gain, Error" + (", Gain on an H100" if measured else ""), rows)
    print(text, end="")
    if arguments.write:
        rewrite(ACCURACY_PAGE, __file__, text)
    sys.exit("\n".join(complaints) or None)


if __name__ == "__main__":
    main()
