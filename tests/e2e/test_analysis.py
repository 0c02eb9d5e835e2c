"""`warpfarm compare` on real result files."""

import csv
import unittest

from harness import ROOT, Case, sets

H100 = f"{ROOT}/tests/validation/h100"
NBODY = f"{H100}/kernels/nbody"


class Compare(Case):
    def paired(self, *words):
        rows = csv.DictReader(self.warpfarm("compare", *words, "--csv")[0].splitlines())
        return [row for row in rows if row["match"] == "paired"]

    def test_the_kernel_tables_work_as_they_are(self):
        self.warpfarm("run", "--workload", NBODY, "-o", "full.h5")
        rows = {row["metric"]: row for row in self.paired("full.h5", f"{H100}/kernels.csv")}
        self.assertEqual(rows["warp_instructions"]["error"], "0")
        self.assertNotIn("stall_barrier", rows)
        cycles = rows["active_cycles"]
        self.assertAlmostEqual(float(cycles["error"]), int(cycles["value"]) / int(cycles["reference"]) - 1)

        (row,) = self.paired("full.h5", f"{H100}/scaling.csv")
        self.assertEqual((row["workload"], row["sms"], row["blocks_per_sm"]), ("nbody", "132", "32"))
        report = self.warpfarm("compare", "full.h5", f"{H100}/scaling.csv")[0]
        self.assertIn("Paired: 1 of the 256 rows", report)
        self.assertIn("without a partner: 255", report)

    def test_the_chains_table_needs_its_own_length(self):
        self.warpfarm("run", "--workload=chain", *sets(ilp="1,2", length=30720), "-o", "long.h5")
        self.assertEqual([row["metric"] for row in self.paired("long.h5", f"{H100}/chains.csv")], ["cycles", "ipc"] * 2)
        self.warpfarm("run", "--workload=chain", "-o", "short.h5")
        self.assertIn("no row of", self.warpfarm("compare", "short.h5", f"{H100}/chains.csv", status=2)[1])

    def test_the_latency_table_needs_a_mapped_column(self):
        self.warpfarm("run", "--workload=chase", *sets(footprint_kib="16,64", warmup=1), "-o", "out.h5")
        self.assertIn("--column", self.warpfarm("compare", "out.h5", f"{H100}/latency.csv", status=2)[1])
        rows = self.paired("out.h5", f"{H100}/latency.csv", "--column", "cycles_per_load=load_latency")
        self.assertEqual([(row["metric"], row["reference"]) for row in rows], [("load_latency", "32")] * 2)

    def test_a_result_equals_its_own_export(self):
        job = ["--workload=chain", "--workload=chase", "--arch=v100,h100", *sets(length=64, ilp="1,2", warps="1,128")]
        self.warpfarm("run", *job, "-o", "out.h5")
        rows = self.paired("out.h5", self.write("out.csv", self.warpfarm("export", "out.h5")[0]))
        self.assertEqual(sum(row["metric"] == "status" for row in rows), 12)
        self.assertEqual([row for row in rows if row["value"] != row["reference"]], [])
        self.assertIn("No metric differs", self.warpfarm("compare", "out.h5", "out.h5")[0])

    def test_two_results_show_what_changed(self):
        self.warpfarm("run", "--workload=chain", *sets(warps="1,2"), "-o", "old.h5")
        self.warpfarm("run", "--workload=chain", *sets(warps="2,3", fp32_latency=8), "-o", "new.h5")
        report = self.warpfarm("compare", "new.h5", "old.h5")[0]
        self.assertIn("Model: the same", report)
        self.assertRegex(report, r"(?m)^fp32_latency +1 +8 +4$")
        self.assertIn("point 0 (warps=1) is unmatched", report)
        self.assertIn("point 1 (warps=3)", report)
        (row,) = self.paired("new.h5", "old.h5", "--metric=cycles")
        self.assertAlmostEqual(float(row["error"]), 1, delta=0.05)
        self.assertIn(
            "did you mean 'cycles'", self.warpfarm("compare", "new.h5", "old.h5", "--metric=cycle", status=2)[1]
        )


if __name__ == "__main__":
    unittest.main()
