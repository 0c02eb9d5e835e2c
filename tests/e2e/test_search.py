"""A search finds good designs, and its file is as repeatable as that of any sweep."""

import math
import os
import re
import signal
import time
import unittest
from unittest import mock

from harness import Case, sets

SPACE = """
workloads: [chain, saxpy]
arch: v100
set: {warps: 4, blocks: 4, length: 32, elements: 1024, l2_kib: 256}
sweep:
  sms: 1..4
  ilp: 1..4x2
  schedulers: 1..4x2
  fp32_lanes: 8..128x2
  threads_per_sm: 64..512x2
  dram_gbps: 20..320x2
  policy: [lrr, gto]
"""
AXES = ["sms", "ilp", "schedulers", "fp32_lanes", "threads_per_sm", "dram_gbps", "policy"]
FRONT = "min: [time_us, area_mm2]"
TINY = "workloads: chain\nset: {length: 16}\n"


class Search(Case):
    def search(self, goals, budget, *words, space=SPACE, name="out.h5", **options):
        self.write("job.yaml", f"{space}search: {{{goals}, budget: {budget}}}\n")
        return self.warpfarm("run", "job.yaml", "-o", name, *words, **options)[1]

    def test_rows_are_distinct_designs_that_fit_in_rounds(self):
        err = self.search(FRONT, 40)
        rows = self.export("out.h5")
        self.assertEqual(list(rows[0])[-1], "round")
        self.assertEqual([row["workload"] for row in rows], ["chain", "saxpy"] * 40)
        self.assertEqual([int(row["round"]) for row in rows[::2]], [1] * 16 + [2] * 8 + [3] * 8 + [4] * 8)
        self.assertEqual(len({tuple(row[name] for name in AXES) for row in rows[::2]}), 40)
        self.assertEqual({row["status"] for row in rows}, {"ok"})  # a quarter of the space has too few threads
        self.assertRegex(err, r"The front has \d+ designs\.\nLeast time_us: time_us .*, with sms=")
        self.assertIn("round 4 ends with 40 designs: best time_us", self.read("out.h5.log").decode())
        self.assertIn("80 of 80 rows were run again, and none differs", self.warpfarm("verify", "out.h5")[0])

    def test_the_bytes_depend_on_the_job_alone(self):
        goals = "min: energy_uj * time_us, max: ipc, subject_to: power_w <= 12"
        self.search(goals, 50, "--threads=1")
        self.search(goals, 50, "--threads=2", name="ranks.h5", ranks=3)
        with mock.patch.dict(os.environ, GLIBC_TUNABLES="glibc.cpu.hwcaps=-AVX2,-FMA,-AVX"):
            self.search(goals, 50, name="host.h5")
        self.assertTrue(self.read("out.h5") == self.read("ranks.h5") == self.read("host.h5"))

    def test_it_resumes_after_stops_and_kills(self):
        words = ["run", "job.yaml", *sets(length=3000), "--threads=1", "-o", "cut.h5"]
        self.search(FRONT, 44, *sets(length=3000))
        self.assertIn("stopped with 0 of 88 points done", self.stop_after_loading(*words))
        for round_number, how in (1, signal.SIGKILL), (2, signal.SIGUSR1):
            process = self.start(*words)
            while process.poll() is None and f"round {round_number} ends".encode() not in self.read("cut.h5.log"):
                time.sleep(0.002)
            process.send_signal(how)
            process.communicate()
        self.warpfarm(*words, ranks=2)
        self.assertTrue(self.read("cut.h5") == self.read("out.h5"))

    def test_a_larger_budget_repeats_no_point(self):
        space = SPACE.replace("  ilp: 1..4x2\n", "") + "parts: true\n"  # or two designs could share a point of saxpy
        self.search(FRONT, 27, space=space, name="old.h5")
        self.search(FRONT, 45, space=space, name="fresh.h5")
        self.assertIn("reused     54 from old.h5", self.warpfarm("run", "job.yaml", "--dry-run", "--reuse=old.h5")[0])
        self.assertIn("reused 54 of 90 points", self.search(FRONT, 45, "--reuse=old.h5", space=space))
        self.assertTrue(self.read("out.h5") == self.read("fresh.h5"))
        self.write("again.csv", self.warpfarm("export", "old.h5")[0])
        self.write("plain.yaml", SPACE.partition("sweep")[0])
        err = self.warpfarm("run", "plain.yaml", "--points=again.csv", "--reuse=out.h5", "-o", "again.h5")[1]
        self.assertIn("reused 54 of 54 points", err)
        self.assertNotIn("round", err)

    def test_it_finds_the_optimum_under_a_constraint(self):
        """The space has 1,920 designs, and the constraint must hold on each workload."""
        space = SPACE.replace("  ilp: 1..4x2\n", "").replace("64..512x2", "128..1024x2").replace("1..4x2", "1..8x2")
        space = space.replace("20..320x2", "20..80x2")
        self.write("all.yaml", space)
        self.warpfarm("run", "all.yaml", "-o", "all.h5")
        rows = self.export("all.h5")
        pairs = list(zip(rows[: len(rows) // 2], rows[len(rows) // 2 :], strict=True))
        limit = sorted(max(float(row["power_w"]) for row in pair) for pair in pairs)[len(pairs) // 3]
        costs = sorted(
            math.sqrt(math.prod(float(row["time_us"]) * float(row["area_mm2"]) for row in pair))
            for pair in pairs
            if all(float(row["power_w"]) <= limit for row in pair)
        )
        goals = f"min: time_us * area_mm2, subject_to: power_w <= {limit!r}"
        err = self.search(goals, 64, "--reuse=all.h5", space=space)
        found = float(re.search(r"Best: time_us \* area_mm2 ([\d.]+)", err)[1])
        self.assertTrue(0.995 * costs[0] <= found <= 1.005 * costs[3], (found, costs[:5]))

    def test_what_is_known_beforehand_is_never_broken(self):
        space = SPACE + "where: sms * schedulers <= 8\n"
        self.search("max: gops, subject_to: [area_mm2 <= 64, policy != 'lrr']", 32, space=space)
        for row in self.export("out.h5"):
            self.assertLessEqual(int(row["sms"]) * int(row["schedulers"]), 8)
            self.assertLessEqual(float(row["area_mm2"]), 64)
            self.assertEqual(row["policy"], "gto")

    def test_it_learns_to_avoid_points_that_fail(self):
        space = TINY + "sweep: {max_cycles: 10..200, sms: 1..50, fp32_latency: 1..30}\n"
        self.search("min: max_cycles, max: fp32_latency", 64, space=space, status=3)
        failed = [row["status"] == "failed" for row in self.export("out.h5")]
        self.assertLess(sum(failed[32:]) / 32, sum(failed[:16]) / 16)

    def test_archs_rows_and_derived_columns(self):
        space = TINY + (
            "arch: [v100, h100]\npoints: [{design: a, warps: 1}, {design: b, warps: 2}]\nsweep: {n: [3, 1, 2, 1]}\n"
            "derive: {half: 'n == 3 ? -0.5 : n', op: \"half > 1 ? 'sfu' : 'int'\"}\nprint: [round, op]\n"
        )
        err = self.search("min: cycles / sms", 100, space=space)
        self.assertIn("job.yaml:8: the budget is 100 designs, so all 12 of the sweep run", err)
        rows = self.export("out.h5")
        self.assertEqual(len({(row["arch"], row["design"], row["n"]) for row in rows}), 12)
        self.assertEqual({(float(row["half"]), row["op"]) for row in rows}, {(-0.5, "int"), (1, "int"), (2, "sfu")})
        self.assertIn("none differs", self.warpfarm("verify", "out.h5")[0])
        out, err = self.warpfarm("run", "job.yaml")
        self.assertEqual(out.split()[:3], ["round", "op", "1"])
        self.assertIn("with arch=h100, design=", err)

    def test_a_space_beyond_counting_and_a_constraint_that_none_meets(self):
        space = TINY + "sweep: {" + ", ".join(f"{unit}_latency: 1..10000" for unit in "fp32 int imul fp16 fp64".split())
        err = self.search("min: time_us, subject_to: [ipc > 9, ipc < 1 or ipc > 2]", 24, space=space + "}\n")
        self.assertIn("No design that was tried meets subject_to. The nearest: time_us", err)
        err = self.warpfarm("plot", "out.h5", status=2)[1]
        self.assertRegex(err, r"--unconstrained may have .* the search's \(ipc > 9\) and \(ipc < 1 or ipc > 2\)")

    def test_a_search_for_a_parameter_has_a_report(self):
        self.search("min: sms, subject_to: time_us < 99", 24, space=TINY + "sweep: {sms: 1..16, ilp: 1..4}\n")
        self.warpfarm("report", "out.h5", "-o", "out.html")
        self.assertRegex(self.read("out.html").decode(), "(?s)The fastest .*For least sms, it came within")
        self.warpfarm("report", "out.h5", "--min=sms", "--min=area_mm2", "-o", "out.html")
        self.assertIn("For least sms and least area_mm2, it came within", self.read("out.html").decode())

    def test_two_searches_pair_their_designs_in_whatever_round(self):
        for seed in 1, 2:
            self.search(f"{FRONT}, seed: {seed}", 24, space=TINY + "sweep: {sms: 1..6, ilp: 1..4}\n", name=f"{seed}.h5")
        self.assertIn("Paired: 24 of the 24 rows", self.warpfarm("compare", "1.h5", "2.h5")[0])

    def test_a_dry_run_tells_the_rounds(self):
        self.write("job.yaml", f"{SPACE}search: {{{FRONT}, budget: 100, batch: 40}}")
        out = self.warpfarm("run", "job.yaml", "--dry-run")[0]
        self.assertIn("search     100 of 7200 designs, in 3 rounds of up to 80 points (seed 1)\n", out)
        self.assertTrue(out.endswith("\n200 points\n"))

    def test_shards_are_refused(self):
        self.assertIn("job.yaml:13: shards cannot search", self.search(FRONT, 9, "--shard=0/2", status=2))
        self.assertEqual(os.listdir(self.folder), ["job.yaml"])


if __name__ == "__main__":
    unittest.main()
