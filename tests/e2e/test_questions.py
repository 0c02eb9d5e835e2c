"""The claims of docs/guide/questions.md, read from the built-in jobs, and tried again on other points."""

import itertools
import re
import unittest

from harness import ROOT, Case, sets

DENSE_MIX = "fp32+fp32+sfu+fp32+fp32+shared"


def parse(text):
    try:
        return float(text)
    except ValueError:
        return text


class Questions(Case):
    def rows(self, *words):
        self.warpfarm("run", *words, "-o", "out.h5", "--force")
        rows = [{name: parse(text) for name, text in row.items()} for row in self.export("out.h5")]
        self.assertEqual({row["status"] for row in rows}, {"ok"})
        return rows

    def chains(self, arch, **values):
        return self.rows("--workload", "chain", "--arch", arch, *sets(**values))

    def assert_one_screen(self, job, *flags):
        """A job prints a question, a table and an answer."""
        screen = self.warpfarm("run", job, *flags)[0]
        lines = screen.splitlines()
        self.assertTrue(lines[0].endswith("?") and lines[-1].endswith("."))
        self.assertLessEqual(len(lines), 32)
        self.assertLessEqual(max(map(len, lines)), 100)
        return screen

    def one(self, rows, **values):
        (row,) = [row for row in rows if values.items() <= row.items()]
        return row

    def assert_near(self, value, expected, share=0.01):
        self.assertAlmostEqual(value, expected, delta=share * expected)

    def assert_reaches(self, value, peak):
        self.assertTrue(0.99 * peak <= value <= peak, f"{value} is not just under {peak}")

    def test_max_ipc(self):
        self.assertRegex(self.assert_one_screen("max-ipc"), r"(?s)not published.*We assume.*issue_limit")
        rows = self.rows("max-ipc")
        for op, ipc in ("fp32", 4), ("fp32+int", 4), ("fp32+fp32+sfu", 3), (DENSE_MIX, 6):
            row = self.one(rows, design="TX1", op=op)
            self.assert_reaches(row["ipc"], ipc)
            self.assertEqual(row["max_ipc"], 6)
        for design, ipc in ("no issue limit", 6), ("4 x the SFU lanes", 6), ("both", 8):
            self.assert_reaches(self.one(rows, design=design)["ipc"], ipc)

        mixes = ["+".join(ops) for ops in itertools.combinations(["fp32", "sfu", "int", "shared", "shuffle"], 3)]
        others = self.chains("tx1", op=",".join(mixes), ilp="2,8", warps=32, length=512, sfu_lanes="32,128")
        self.assertTrue(4 < max(row["ipc"] for row in others) <= 6)

    def test_maxwell_ilp(self):
        self.assert_one_screen("maxwell-ilp")
        rows = self.rows("maxwell-ilp")
        self.assert_reaches(self.one(rows, design="no other limit")["ipc"], 2)
        self.assertGreater(self.one(rows, design="one warp", op=DENSE_MIX)["ipc"], 1)
        for row in rows:
            if row["design"] in ("enough", "integer adds"):
                self.assert_reaches(row["ops_per_clock"], 128)
            else:
                self.assertLessEqual(row["ipc"], 2 if row["warps"] == 1 else 3.5)

        alone = self.chains("gtx980", op=f"fp32,int,fp32+sfu,{DENSE_MIX}", ilp="1..64x2", warps=1, sfu_lanes="32,128")
        self.assertLessEqual(max(row["ipc"] for row in alone), 2)
        grid = self.chains("gtx980", op="fp32,int", ilp="1..6", warps="4..32+4", length=1024)
        for op, (ilp, needed) in itertools.product(("fp32", "int"), enumerate((24, 12, 8, 8, 8, 4), 1)):
            full = [row["warps"] for row in grid if (row["op"], row["ilp"]) == (op, ilp) and row["ipc"] > 3.96]
            self.assertEqual(full, list(range(needed, 33, 4)))

    def test_kepler_add(self):
        self.assert_one_screen("kepler-add", *sets(blocks=1))
        gops = {(row["design"], row["ilp"]): row["gops"] for row in self.rows("kepler-add")}
        self.assert_near(gops["ideal code", 4], 136.32)
        inverted = {design for design, _ in gops if gops[design, 2] < 0.95 * gops[design, 1]}
        self.assertEqual(inverted, {"addend in the second's bank", "96 adds a thread"})
        near = {key for key, value in gops.items() if abs(value / (92.2 if key[1] == 1 else 80.7) - 1) < 0.06}
        self.assertEqual({key[0] for key in near}, {"half the resident warps", "48 adds a value", "96 adds a thread"})
        self.assertFalse([design for design, _ in near if all((design, ilp) in near for ilp in (1, 2, 4))])
        page = (ROOT / "docs/guide/questions.md").read_text()
        for (design, ilp), value in gops.items():
            quoted = re.search(rf"^\| {design} \| (\d+) \| (\d+) \| (\d+) \|", page, re.MULTILINE).groups()
            self.assert_near(value, int(quoted[(1, 2, 4).index(ilp)]), 0.03)

        grid = self.chains("tk1", op="int", ilp="1,2,4", warps=32, blocks=16, length=1024)
        self.assert_reaches(self.one(grid, ilp=1)["ipc"], 4)
        self.assert_reaches(self.one(grid, ilp=2)["ipc"], 5)
        self.assert_reaches(max(row["gops"] for row in grid), 136.32)
        self.assert_near(self.chains("gt730", op="int", warps=32)[0]["ipc"], 3.53)

    def test_volta_dispatch(self):
        self.assert_one_screen("volta-dispatch")
        rows = self.rows("volta-dispatch")
        for arch, latency in ("v100", 4), ("gtx1080", 6):
            self.assert_near(self.one(rows, design="latency", arch=arch)["cycles"], 10000 * latency)
        self.assert_reaches(self.one(rows, op="fp32", warps=4, ilp=1)["ops_per_clock"], 32)
        self.assert_reaches(self.one(rows, op="fp32", warps=4, ilp=4)["ops_per_clock"], 64)
        self.assert_reaches(self.one(rows, op="fp32", warps=32)["ops_per_clock"], 64)
        self.assert_reaches(self.one(rows, op="fp32+int")["ipc"], 4)
        self.assert_reaches(self.one(rows, op="fp64", arch="v100")["ops_per_clock"], 32)
        self.assert_reaches(self.one(rows, op="fp64", arch="t4")["ops_per_clock"], 2)
        self.assert_near(self.one(rows, op="shared64")["cycles"], 2 * self.one(rows, op="shared")["cycles"])

    def test_the_sweeps_to_copy_run(self):
        shapes = self.rows("sm-shape", *sets(size=64))
        self.assertEqual(len(shapes), 18)
        self.assertEqual({row["fp32_lanes"] / row["schedulers"] for row in shapes}, {16})
        self.assertEqual(len(self.rows("policies", *sets(size=32, elements=4096, blocks=8))), 15)
        caches = self.rows("cache-sizes", *sets(length=16))
        self.assertTrue(7 < len(caches) < 15, "the area limit must drop some designs, and not most")


if __name__ == "__main__":
    unittest.main()
