"""extrapolate=1 as a user meets it: in a sweep, on the screen, and as a suggestion."""

import json
import unittest

from harness import Case, sets

LONG = sets(sms=16, blocks=4000, warps=8, length=64)  # 31 waves


class Extrapolate(Case):
    def test_a_sweep_holds_the_estimate_beside_the_whole_run(self):
        self.warpfarm("run", "--workload=chain", *LONG, *sets(extrapolate="0,1"), "-o", "out.h5")
        whole, estimate = self.export("out.h5")
        self.assertEqual(float(whole["simulated_share"]), 1)
        self.assertLess(float(estimate["simulated_share"]), 0.25)
        self.assertEqual(int(estimate["warp_instructions"]), 4000 * 8 * 64)
        for metric in ("cycles", "energy_uj", "util_fp32"):
            self.assertAlmostEqual(float(estimate[metric]) / float(whole[metric]), 1, delta=0.03)

    def test_the_screen_says_that_it_is_an_estimate(self):
        screen, _ = self.warpfarm("sim", "chain", *LONG, *sets(extrapolate=1), "--no-reruns")
        self.assertRegex(screen, r"an estimate: [\d.]+% of the instructions were simulated")

    def test_what_shows_every_block_gets_the_whole_run(self):
        text, notes = self.warpfarm("sim", "chain", *LONG, *sets(extrapolate=1), "--json", "--finish-log=ends.csv")
        self.assertIn("--finish-log needs the whole run", notes)
        self.assertEqual(json.loads(text)["simulated_share"], 1)

    def test_it_is_suggested_for_a_cap_and_for_a_long_point(self):
        _, notes = self.warpfarm("run", "--workload=matmul", *sets(max_cycles=5000), status=3)
        self.assertIn("extrapolate=1", notes)
        plan, _ = self.warpfarm("run", "--workload=chain", *sets(blocks=100000, length=100000), "--dry-run")
        self.assertRegex(plan, r"hint +some points are long; with extrapolate=1")


if __name__ == "__main__":
    unittest.main()
