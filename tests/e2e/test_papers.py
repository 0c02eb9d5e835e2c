#!/usr/bin/env python3
"""The tables and the claims of docs/guide/papers.md, from the built-in jobs.

A figure may be 5% off, so that a small change to the model fails nothing. `test_papers.py --record` writes them afresh.
"""

import re
import sys
import unittest

from harness import ROOT, SANITIZED, Case

PAGE = ROOT / "docs/guide/papers.md"
RECORDING = "--record" in sys.argv
NUMBER = re.compile(r"\d+(?:\.\d+)?")


def line(*cells):
    return f"| {' | '.join(map(str, cells))} |\n"


def heading(*cells):
    return line(*cells) + "|---" * len(cells) + "|\n"


class Papers(Case):
    def run_job(self, job):
        self.job = job
        self.warpfarm("run", job, "-o", "out.h5")
        self.rows = self.export("out.h5")
        self.assertEqual({row["status"] for row in self.rows}, {"ok"})

    def row(self, **point):
        (row,) = [row for row in self.rows if all(row[name] == str(value) for name, value in point.items())]
        return row

    def ratio(self, metric, point, **change):
        """The metric at a point, over its value after the change."""
        return float(self.row(**point)[metric]) / float(self.row(**point | change)[metric])

    def assert_on_page(self, table):
        page = PAGE.read_text(encoding="utf-8")
        block = re.search(rf"(?s)--record: {self.job} -->\n(.*?)<!-- End", page)
        if RECORDING:
            PAGE.write_text(page[: block.start(1)] + table + page[block.end(1) :], encoding="utf-8")
            return
        advice = f"docs/guide/papers.md is out of date; run {sys.argv[0]} --record, which writes\n{table}"
        self.assertEqual(NUMBER.sub("#", block[1]), NUMBER.sub("#", table), advice)
        for quoted, found in zip(NUMBER.findall(block[1]), NUMBER.findall(table), strict=True):
            self.assertAlmostEqual(float(quoted), float(found), delta=0.05 * float(found), msg=advice)

    def test_sub_cores(self):
        self.run_job("sub-cores")
        table = heading("Workload", "`shuffled`", "`none`")
        gains = {}
        for busy, name in [
            ("every_fourth", "`imbalance`, every fourth warp"),
            ("first", "`imbalance`, the first 8 warps"),
            ("", "`matmul`"),
        ]:
            point = {"busy": busy, "warp_binding": "round_robin"}
            gains[busy] = [self.ratio("cycles", point, warp_binding=binding) for binding in ("shuffled", "none")]
            table += line(name, *(f"{gain:.2f}" for gain in gains[busy]))
        areas = [1 / self.ratio("area_mm2", point, warp_binding=binding) - 1 for binding in ("shuffled", "none")]
        self.assert_on_page(table + line("more die area", *(f"{area:.1%}" for area in areas)))

        self.assertTrue(2 < gains["every_fourth"][0] < gains["every_fourth"][1] <= 4)
        for gain in gains["first"] + gains[""]:
            self.assertAlmostEqual(gain, 1, delta=0.03)

    def test_warp_limiting(self):
        self.run_job("warp-limiting")
        limits = [1, 2, 4, 8, 16, 32, 64]
        everyone = {"policy": "gto", "warp_limit": 64}
        gains = [self.ratio("cycles", everyone, warp_limit=limit) for limit in limits]
        misses = [1 / self.ratio("l1_miss_sectors", everyone, warp_limit=limit) for limit in limits]
        self.assert_on_page(
            heading("`warp_limit`", *limits)
            + line("Speed-up", *(f"{gain:.2f}" for gain in gains))
            + line("L1 misses", *(f"{share:.1%}" for share in misses))
        )

        self.assertGreater(max(gains), 2 * max(gains[0], gains[-1]), "neither few warps nor all are best")
        self.assertTrue(2 * misses[-3] < misses[-2] < 0.5, "32 warps overflow L1, and keep most of their hits")
        self.assertGreater(self.ratio("l1_miss_sectors", everyone | {"policy": "lrr"}, policy="gto"), 1)

    @unittest.skipIf(SANITIZED, "its grids are large")
    def test_scaling(self):
        self.run_job("scaling")
        table = heading("Workload", "`grid_scale`", "256 SMs", "1,024 SMs")
        gains = {}
        for workload, scale in ("matmul", 1), ("matmul", 32), ("saxpy", 1), ("saxpy", 32):
            point = {"workload": workload, "grid_scale": scale, "sms": 32}
            own = gains[workload, scale] = {sms: self.ratio("cycles", point, sms=sms) for sms in (256, 1024)}
            table += line(f"`{workload}`", scale, *(f"{own[sms]:.1f} ({own[sms] * 32 / sms:.0%})" for sms in own))
        self.assert_on_page(table)

        for workload in "matmul", "saxpy":
            self.assertLess(gains[workload, 1][1024], 1.2 * gains[workload, 1][256], "small grids level off")
        self.assertGreater(float(self.row(**point | {"sms": 256})["unwritten_us"]), 0)
        largest = self.row(**point | {"sms": 1024})
        interval = re.search(r"block_interval: +([\d.]+)", self.warpfarm("show", "v100")[0])[1]
        dispatch_cycles = 32 * 1024 * float(interval)
        self.assertTrue(1 <= int(largest["cycles"]) / dispatch_cycles < 1.1, "blocks start one at a time")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] if RECORDING else None)
