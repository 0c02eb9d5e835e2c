"""Formulas in place of a column, in `best`, `plot` and `report`, against answers worked out from the exported rows."""

import csv
import re
import statistics
import unittest

from harness import Case, sets


class Formulas(Case):
    def setUp(self):
        super().setUp()
        axes = sets(length=16, blocks=8, sms="1,3,7", schedulers="1,2")
        self.warpfarm("run", "--workload=chain", "--workload=stream", *axes, "-o", "out.h5")
        self.points = self.export("out.h5")

    def best(self, *words):
        out, self.notes = self.warpfarm("best", "out.h5", "--csv", *words)
        return list(csv.DictReader(out.splitlines()))

    def assert_ranks(self, formula, of_point):
        rows = self.best("--min", formula)
        self.assertEqual(len(rows), 6)
        values = [float(row[formula]) for row in rows]
        self.assertEqual(values, sorted(values))
        for row, value in zip(rows, values, strict=True):
            own = [p for p in self.points if (p["sms"], p["schedulers"]) == (row["sms"], row["schedulers"])]
            self.assertAlmostEqual(value / statistics.geometric_mean(map(of_point, own)), 1)

    def test_it_is_worked_out_per_point_and_in_reals(self):
        self.assert_ranks("energy_uj * time_us", lambda p: float(p["energy_uj"]) * float(p["time_us"]))
        self.assert_ranks("cycles / sms + 1 / 2", lambda p: int(p["cycles"]) / int(p["sms"]) + 0.5)

    def test_a_point_where_it_is_undefined_is_left_out(self):
        self.assertEqual({row["sms"] for row in self.best("--min", "time_us / (sms - 1)")}, {"3", "7"})
        self.assertIn("Left out: 2 designs without a value", self.notes)

    def test_it_may_be_negative_on_one_workload(self):
        rows = self.best("--min=0 - cycles", "--where=workload = 'chain'")
        most = max(int(p["cycles"]) for p in self.points if p["workload"] == "chain")
        self.assertEqual(float(rows[0]["0 - cycles"]), -most)

    def test_mistakes(self):
        for formula, message in {
            "energy_uj * time_uz": "--min: unknown column 'time_uz'; did you mean 'time_us'?",
            "time_us *": "--min: expected a number or a name, but the expression ends",
            "time_us sms": "unexpected 'sms'",
            "time_us ^ 2": "write a power as pow(x, 2)",
            "time_us / 0": "has no value at any point: division by zero",
            "arch * 2": "cannot take the word 'h100'",
            "speedup / 2": "'speedup' needs --baseline",
            "-cycles": "has no geometric mean over the workloads",
        }.items():
            for command in ["best"], ["report", "-o", "out.html"]:
                self.assertIn(message, self.warpfarm(*command, "out.h5", f"--min={formula}", status=2)[1])

    def test_plots_and_reports(self):
        def plot(*words):
            return " ".join(self.warpfarm("plot", "out.h5", *words)[0].split())

        self.assertIn("least area_mm2 and most gops / power_w", plot("-x", "area_mm2", "-y", "gops / power_w"))
        self.assertIn("least area_mm2 / gops and most 1/time_us", plot("-x", "area_mm2 / gops", "-y", "1/time_us"))
        self.assertIn("time_us by sms * schedulers", plot("-x", "sms * schedulers"))  # lines, as of a parameter
        winner = self.best("--min", "energy_uj * time_us")[0]
        self.warpfarm("report", "out.h5", "--min", "energy_uj * time_us", "-o", "out.html")
        named = re.search(r"The best of 6 designs is <b>(.*?)</b>", self.read("out.html").decode())[1]
        self.assertEqual(named, f"sms={winner['sms']}, schedulers={winner['schedulers']}")


if __name__ == "__main__":
    unittest.main()
