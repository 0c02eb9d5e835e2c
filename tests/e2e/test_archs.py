"""Each built-in arch gives back its own latencies, and runs code that was compiled for another generation."""

import json
import re
import unittest

from harness import ROOT, Case, sets

ARCHS = sorted(path.stem for path in (ROOT / "archs").glob("*.yaml"))


class Archs(Case):
    def chase(self, **values):
        self.warpfarm("run", "--workload=chase", f"--arch={','.join(ARCHS)}", *sets(**values), "-o", "o.h5", "--force")
        return {row["arch"]: float(row["load_latency"]) for row in self.export("o.h5")}

    def test_a_chase_sees_each_latency(self):
        # 48 KiB overflow no hashed set of the smallest L2, and fit in no L1 that is cut to 32 KiB.
        levels = {
            "l1_latency": self.chase(footprint_kib=4, length=4096, warmup=1),
            "l2_latency": self.chase(footprint_kib=48, length=384, warmup=1, l1_kib=32, l1_protection=0),
            "dram_latency": self.chase(footprint_kib=1 << 20),
        }
        for arch in ARCHS:
            machine = dict(re.findall(r"^(\w+): (\S+)", self.warpfarm("show", arch)[0], re.MULTILINE))
            for name, found in levels.items():
                past_l1 = name == "l1_latency" and machine["l1_caches_global"] == "0"
                expected = float(machine["l2_latency" if past_l1 else name])
                self.assertAlmostEqual(found[arch], expected, delta=0.03 * expected, msg=f"{name} of {arch}")

    def test_a_missing_unit_takes_a_substitute_with_one_warning(self):
        trace = str(ROOT / "tests/validation/h100/kernels/hgemm_wmma")
        out, err = self.warpfarm("sim", trace, "--arch=gtx1080", "--json")
        self.assertGreater(json.loads(out)["substituted_instructions"], 0)
        self.assertEqual(len(err.splitlines()), 1, err)
        self.assertIn("tensor", err)


if __name__ == "__main__":
    unittest.main()
