"""`warpfarm compare` on real result files."""

import csv
import unittest

from harness import FIXTURES, ONE_WARP, ROOT, Case, sets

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

    def run_launches(self, workload):
        """The application has a launch of 2, 3 and 4 instructions. It runs at two clocks, one in each of two shards."""
        for number, name in enumerate(["_Z4fillPf", "_Z3sumIfEvPT_", "_Z4fillPf"], 1):
            code = "0000 ffffffff 1 R1 FADD 1 R1 0 0\n" * number + "0010 ffffffff 0 EXIT 0 0 0"
            text = f"-kernel name = {name}\n{ONE_WARP}\ninsts = {number + 1}\n{code}\n#END_TB\n"
            self.write(f"app/{number}.traceg", text)
        self.write("app/kernelslist.g", "1.traceg\n2.traceg\n3.traceg\n")
        job = self.write("job.yaml", f"workloads: [{workload}]\nparts: true\nsweep: {{clock_mhz: [1000, 2000]}}")
        self.warpfarm("run", job, "-o", "out.h5")
        return job

    def test_launches_pair_with_parts_and_never_with_the_total(self):
        job = self.run_launches("app")
        table = self.write("launches.csv", "launch,warp_instructions\n1,2\n3,5\n")
        self.assertIn("differ in clock_mhz", self.warpfarm("compare", "out.h5", table, status=2)[1])
        self.warpfarm("run", job, "--shard=1/2", "-o", "shard.h5")
        for words in ["out.h5", table, "--set=clock_mhz=2000"], ["shard.h5", table]:
            self.assertEqual({row["launch"]: row["error"] for row in self.paired(*words)}, {"1": "0", "3": "-0.2"})
        self.warpfarm("run", "--workload=app", "-o", "total.h5")
        self.assertIn("run it again with --parts", self.warpfarm("compare", "total.h5", table)[0])
        self.warpfarm("run", "--workload=app", "--parts", "-o", "parts.h5")
        self.assertEqual([row["value"] for row in self.paired("parts.h5", table)], ["2", "4"])

    def test_launch_counts_repetitions_if_the_workloads_have_only_one(self):
        self.warpfarm("run", "--workload=chain", "--parts", "-o", "lone.h5")
        table = self.write("repeated.csv", "launch,cycles\n0,800\n1,810\n2,820\n")
        self.assertEqual([row["reference"] for row in self.paired("lone.h5", table)], ["800", "810", "820"])
        table = self.write("launches.csv", "launch,cycles\n1,810\n2,820\n")
        self.run_launches("{path: app, launches: 1}")
        for words in ["lone.h5", table, "--column=launch=launch"], ["out.h5", table, "--set=clock_mhz=1000"]:
            self.assertIn("Paired: 1 of the 2 rows", self.warpfarm("compare", *words)[0])

    def test_a_profile_of_all_launches_pairs_with_the_chosen_ones(self):
        self.run_launches("{path: app, launches: 2..3}")
        header = '==PROF== Disconnected\n"ID","Kernel Name","gpu__time_duration.sum"\n"","","nsecond"\n'
        rows = '"0","fill(float *)","1,000"\n"1","void sum<float>(T1 *)","2,000"\n"2","fill(float *)","3,000"\n'
        pairs = self.paired("out.h5", self.write("ncu.csv", header + rows), "--set=clock_mhz=2000")
        cycles = [int(part["cycles"]) for part in self.export("out.h5", "--table=parts")[2:]]
        self.assertEqual(
            [(row["launch"], row["kernel"], float(row["value"]), row["reference"]) for row in pairs],
            [("2", "sum", cycles[0] / 2000, "2"), ("3", "fill", cycles[1] / 2000, "3")],
        )

    def test_the_parts_of_release_0_2_equal_their_export(self):
        result = f"{FIXTURES}/release-0.2/result.h5"
        rows = self.paired(result, f"{FIXTURES}/release-0.2/parts.csv", "--column=point=point")
        self.assertEqual(len(rows), 3 * len(self.export(result, "--table=parts")))
        self.assertEqual({row["error"] for row in rows}, {"0"})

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
