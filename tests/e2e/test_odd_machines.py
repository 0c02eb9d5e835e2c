"""Set-ups on which other simulators are reported to hang, abort or mislead."""

import json
import unittest

from harness import TRACE, Case, sets

BARRIERS = """kernel barriers
param leaver = 4 in 0..4 "the warp that leaves after ten"
launch blocks = 24, warps = 4
for i < (warp == leaver ? 10 : 100) {
  barrier
}
"""


class OddMachines(Case):
    def rows(self, workload, *words):
        self.warpfarm("run", "--workload", workload, *words, "-o", "o.h5")
        rows = self.export("o.h5")
        self.assertEqual({row["status"] for row in rows}, {"ok"})
        return rows

    def test_a_trace_ends_on_any_shape_and_every_slot_is_accounted_for(self):
        rows = self.rows(TRACE, *sets(sms="1,3,7,128", schedulers="1..4"))
        self.assertEqual(
            (len(rows), len({(row["warp_instructions"], row["thread_instructions"]) for row in rows})), (16, 1)
        )
        for row in rows:
            stalls = sum(int(text) for name, text in row.items() if name.startswith("stall_"))
            self.assertEqual(int(row["slots_issued"]) + stalls, int(row["slots"]))
            if row["sms"] == "1":
                self.assertEqual(int(row["slots"]), int(row["active_cycles"]) * int(row["schedulers"]))

    def test_an_instruction_without_lanes_is_an_issue_and_no_stall(self):
        self.write("k.wfk", "kernel k\nlaunch warps = 1\nreg float a\nunroll i < 10 {\na = fp32 a when lane > 40\n}\n")
        (row,) = self.rows("k.wfk")
        self.assertEqual((row["slots_issued"], row["thread_instructions"]), ("10", "0"))

    def test_a_block_that_cannot_fit_is_refused_with_the_limit(self):
        error = self.warpfarm("sim", "chain", *sets(warps=32, threads_per_sm=512), status=2)[1]
        self.assertIn("a block has 1024 threads, but threads_per_sm is 512", error)

    def test_barriers_in_a_row_end_also_when_a_warp_leaves_early(self):
        self.write("k.wfk", BARRIERS)
        for row in self.rows("k.wfk", *sets(sms=2, policy="lrr,gto,two_level", active_warps=1, leaver="0,3,4")):
            self.assertEqual(int(row["warp_instructions"]), 24 * (400 if row["leaver"] == "4" else 310))

    def test_ipc_follows_the_schedulers_or_the_limit_is_named(self):
        words = sets(warps=32, ilp=8, length=1024)
        for row in self.rows("chain", *words, *sets(schedulers="1,2,4")):
            self.assertAlmostEqual(float(row["ipc"]) / int(row["schedulers"]), 1, delta=0.03)
        volta = json.loads(self.warpfarm("sim", "chain", "--arch", "v100", *words, "--json")[0])
        self.assertEqual((round(volta["ipc"], 1), volta["bottleneck"]), (2, "fp32"))


if __name__ == "__main__":
    unittest.main()
