#!/usr/bin/env python3
"""Holds the rows of a broad sweep against those in recorded_rows.csv, so that no change to the code moves one unseen.

A change to the model is meant to move rows. Record them again with `tests/e2e/test_recorded_rows.py --record`, and
read the difference of the file as part of the change.
"""

import csv
import hashlib
import json
import sys
import unittest
from pathlib import Path

from harness import ROOT, SANITIZED, Case

RECORDED = Path(__file__).with_name("recorded_rows.csv")
COLUMNS = Path(__file__).with_name("recorded_columns.txt")  # those that the digest covers; a new one changes none
RECORDING = "--record" in sys.argv
# The sanitizers get every third point, which still has each kernel and each trace.
STRIDE = 3 if SANITIZED and not RECORDING else 1

ARCHS = "a100 a40 gt730 gtx1080 gtx480 gtx560ti gtx680 gtx980 h100 k40 l40 p100 t4 tk1 tx1 v100".split()
OTHER_ARCHS = sorted({path.stem for path in (ROOT / "archs").glob("*.yaml")} - set(ARCHS))  # each is based on one
POLICIES = ["lrr", "gto", "gty", "oldest", "two_level"]
TRACES = sorted((ROOT / "tests/validation/h100").glob("**/kernels/*/kernelslist.g"))
KERNELS = {
    "add_xor": {"rounds": 64},
    "chain": {"op": "fp32+int+sfu+shared+fp64", "warps": 20, "blocks": 5, "length": 200, "ilp": 2},
    "chase": {"footprint_kib": 512, "warps": 3, "blocks": 9, "length": 300, "warmup": 1},
    "matmul": {"size": 64},
    "reduction": {"blocks": 100},
    "saxpy": {"elements": 200000, "l2_kib": 256},
    "stream": {"blocks": 70, "ilp": 4},
}
SHAPES = [{}, {"schedulers": 1}, {"schedulers": 8, "dispatch_width": 2}, {"sms": 16, "schedulers": 3}]


def job():
    """Each kernel meets each of ARCHS with every policy, and each other arch once.

    Each trace meets h100 and two more, with policies and shapes in turn.
    """
    points = [
        {"workload": kernel, "arch": arch, "policy": policy, **settings}
        for kernel, settings in KERNELS.items()
        for arch in ARCHS
        for policy in POLICIES
    ]
    for number, trace in enumerate(TRACES):
        points.append({"workload": trace.parent.name, "arch": "h100"})
        for turn in (2 * number, 2 * number + 1):
            machine = {"arch": ARCHS[turn % len(ARCHS)], "policy": POLICIES[turn % len(POLICIES)]}
            points.append({"workload": trace.parent.name, **machine, **SHAPES[turn // 3 % len(SHAPES)]})
    shared = {"path": "reduction", "name": "together", "with": ["stream", "matmul"]}
    for policy in POLICIES:
        points.append({"workload": "together", "arch": "v100", "policy": policy, "sms": 6, "blocks": 40, "size": 64})
    for arch in OTHER_ARCHS:
        points += [{"workload": kernel, "arch": arch, **settings} for kernel, settings in KERNELS.items()]
    return {"workloads": [*KERNELS, *(str(trace.parent) for trace in TRACES), shared], "points": points[::STRIDE]}


def summary(row, columns):
    digest = hashlib.sha256(",".join(row[column] for column in columns).encode()).hexdigest()[:12]
    return [row["workload"], row["arch"], row["policy"], row["cycles"], digest]


class RecordedRows(Case):
    def test_every_row_is_as_recorded(self):
        self.write("job.yaml", json.dumps(job()))
        self.warpfarm("run", "job.yaml", "-o", "rows.h5")
        rows = self.export("rows.h5")
        if RECORDING:
            names = list(rows[0])
            COLUMNS.write_text("\n".join(names[names.index("status") :]) + "\n")
        found = [["workload", "arch", "policy", "cycles", "digest"]]
        found += [summary(row, COLUMNS.read_text().split()) for row in rows]
        if RECORDING:
            with RECORDED.open("w") as file:
                csv.writer(file, lineterminator="\n").writerows(found)
        with RECORDED.open() as file:
            head, *old_rows = csv.reader(file)
        recorded = [head, *old_rows[::STRIDE]]
        self.assertEqual([(old, new) for old, new in zip(recorded, found, strict=True) if old != new], [])
        self.assertGreater(sum(row["status"] == "ok" for row in rows), 0.95 * len(rows))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
