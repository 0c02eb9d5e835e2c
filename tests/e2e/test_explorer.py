"""A search's result in `best`, `plot` and a report, which a script explores in a browser as a reader would."""

import csv
import unittest
from pathlib import Path

from browser import browse, needs_chromium
from harness import Case

JOB = """
workloads: [chain, stream]
arch: v100
set: {length: 16, blocks: 16}
sweep: {sms: 1..16, schedulers: 1..4, clock_mhz: 1000..2000+100, policy: [lrr, gto]}
search: {min: [area_mm2, energy_uj * time_us], subject_to: sms_used <= 10, budget: 48, seed: 1}
"""
GOAL = "energy_uj * time_us"
CHOICES = "sms", "schedulers", "clock_mhz", "policy"


def designs(rows):
    return sorted(tuple(row[name] for name in CHOICES) for row in rows)


class Explorer(Case):
    def setUp(self):
        super().setUp()
        self.warpfarm("run", self.write("job.yaml", JOB), "-o", "out.h5")

    def best(self, *words):
        out, self.notes = self.warpfarm("best", "out.h5", "--csv", "--top=1000", *words)
        return list(csv.DictReader(out.splitlines()))

    def test_the_commands_take_the_question_of_the_search(self):
        tried = self.best("--min=time_us", "--unconstrained")
        allowed = [row for row in tried if int(row["sms"]) <= 10]
        self.assertTrue(0 < len(allowed) < len(tried) == 48)
        self.assertEqual(self.best("--min=time_us"), allowed)
        self.assertRegex(self.notes, rf"out: {48 - len(allowed)} designs? that breaks? the search's sms_used <= 10")
        front = self.best()
        self.assertEqual(front, self.best("--min=area_mm2", f"--min={GOAL}"))
        text = " ".join(self.warpfarm("plot", "out.h5")[0].split())
        self.assertIn(f"least {GOAL} and least area_mm2, has {len(front)} of {len(allowed)} designs", text)

    def test_a_plot_of_points_owns_up_to_those_that_break_the_constraint(self):
        broken = sum(int(row["sms_used"]) > 10 for row in self.export("out.h5"))
        for words in ["--by=workload"], ["-x", "sms"]:
            text = " ".join(self.warpfarm("plot", "out.h5", *words)[0].split())
            self.assertIn(f"Included: {broken} points that break the search's sms_used <= 10.", text)
        self.assertNotIn("Included", self.warpfarm("plot", "out.h5", "-x", "sms", "--unconstrained")[0])

    def assert_shows(self, seen, where="1", goals=("--min=area_mm2", f"--min={GOAL}")):
        rows, front = self.best("--min=time_us", "--where", where), self.best(*goals, "--where", where)
        self.assertEqual(designs(seen["rows"]), designs(rows))
        self.assertEqual(designs(row for row in seen["rows"] if row["front"]), designs(front))
        self.assertEqual(seen["front"], len(front))

    @needs_chromium
    def test_a_reader_explores_it(self):
        self.warpfarm("report", "out.h5", "-o", "out.html")
        seen = browse(self.folder / "out.html", Path(__file__).with_name("explorer_reader.js").read_text())
        count = len(seen["start"]["rows"])
        self.assertRegex(seen["text"], r"(?s)its final front in round.*cross-validated error.*the search converged")
        self.assert_shows(seen["start"])
        self.assertEqual(seen["start"]["names"][:3], [GOAL, "area_mm2", "front"])

        winner = self.best(f"--min={GOAL}")[0]  # the last dot of the front
        self.assertEqual(designs([seen["card"]]), designs([winner]))
        self.assertAlmostEqual(float(seen["card"][GOAL]) / float(winner[GOAL]), 1, delta=1e-3)
        self.assertIn(f"{GOAL} on stream", seen["card"])

        self.assert_shows(seen["brushed"], "schedulers <= 2")
        self.assertEqual(seen["brushed"]["faded"], count - len(seen["brushed"]["rows"]))
        self.assert_shows(seen["twice"], "schedulers <= 2 AND policy = 'lrr'")
        self.assertIn(f" of {count} designs, with schedulers 1 or 2, policy lrr;", seen["twice"]["status"])
        self.assertEqual(seen["cleared"], seen["start"])
        self.assert_shows(seen["early"], "round = 1")

        self.assert_shows(seen["other"], goals=("--max=ipc", "--min=power_w"))
        rates = [float(row["ipc"]) for row in seen["other"]["rows"]]
        self.assertEqual(rates, sorted(rates, reverse=True))
        self.assertEqual(seen["colours"], 2)
        self.assertEqual(seen["inView"][:2], ["ipc", "power_w"])
        self.assertNotIn("sms", seen["inView"])


if __name__ == "__main__":
    unittest.main()
