"""Applications that share a GPU, and the finish log, by which these tests see where each block ran."""

import csv
import itertools
import json
import unittest

import h5py
from harness import TRACE, Case, sets

# MacSim's question: 192 blocks of 8 warps, on 4 SMs that hold 80 warps each.
CROWD = sets(sms=4, threads_per_sm=2560, blocks_per_sm=16, warps=8, blocks=192, length=256, registers=8)
SMALL = sets(sms=4, blocks=80, warps=8, length=8)  # more blocks than fit


class Together(Case):
    def logged(self, *words, status=0):
        """The result, and the log's rows for warps, blocks and SMs."""
        result = json.loads(self.warpfarm("sim", *words, "--json", "--finish-log", "log.csv", status=status)[0])
        levels = {"warp": [], "block": [], "sm": []}
        ends = []
        for row in csv.DictReader(self.read("log.csv").decode().splitlines()):
            level = row.pop("level")
            levels[level].append({name: float(text) for name, text in row.items() if text})
            ends += [int(row["end_cycle"])] * (level != "sm")
        self.assertEqual(ends, sorted(ends))
        return result, *levels.values()

    def most_at_once(self, rows):
        changes = sorted([(row["start_cycle"], 1) for row in rows] + [(row["end_cycle"], -1) for row in rows])
        return max(itertools.accumulate(change for _, change in changes))

    def sms_of(self, blocks, application):
        return {block["sm"] for block in blocks if block["application"] == application}

    def test_1536_warps_take_turns_on_4_sms(self):
        _, warps, blocks, sms = self.logged("chain", "--arch", "gtx480", *CROWD)
        self.assertEqual(sorted((w["block"], w["warp"]) for w in warps), list(itertools.product(range(192), range(8))))
        self.assertEqual({warp["warp_instructions"] for warp in warps}, {256})
        self.assertEqual([sm["sm"] for sm in sms], [0, 1, 2, 3])
        for sm in range(4):
            self.assertEqual(self.most_at_once([warp for warp in warps if warp["sm"] == sm]), 80)
            own = [block for block in blocks if block["sm"] == sm]
            starts, ends = (sorted(block[name] for block in own) for name in ("start_cycle", "end_cycle"))
            self.assertEqual(
                {start - end in (225, 226) for start, end in zip(starts[10:], ends[:-10], strict=True)}, {True}
            )

        _, warps, _, sms = self.logged("chain", "--arch", "gtx480", *CROWD, *sets(sms_per_app=1))
        self.assertEqual((len(warps), self.most_at_once(warps), len(sms)), (1536, 80, 1))

    def test_the_built_in_job_gives_that_answer(self):
        self.warpfarm("run", "macsim-warps", "-o", "o.h5")
        free, one_sm, one_application = rows = self.export("o.h5")
        self.assertEqual([row["sms_used"] for row in rows], ["4", "1", "4"])
        self.assertEqual(
            {(row["warp_instructions"], row["resident_blocks"]) for row in rows}, {(str(1536 * 256), "10")}
        )
        self.assertAlmostEqual(int(one_sm["cycles"]) / int(free["cycles"]), 4, delta=0.1)
        self.assertEqual(one_application["cycles"], free["cycles"])

    def test_the_log_adds_up_to_the_result(self):
        # Two blocks an SM, so that SMs are sometimes empty and sometimes hold blocks that overlap.
        words = TRACE, "--with", "stream", *sets(sms=3, blocks=40, length=4, blocks_per_sm=2, warmup=1)
        result, warps, blocks, sms = self.logged(*words, "--timeline", "t.json")
        self.assertEqual(json.loads(self.warpfarm("sim", *words, "--json")[0]), result)
        for name in "warp_instructions", "thread_instructions":
            for rows in warps, blocks, sms, result["parts"]:
                self.assertEqual(sum(row[name] for row in rows), result[name])
            for part in result["parts"]:
                self.assertEqual(sum(b[name] for b in blocks if b["application"] == part["application"]), part[name])
        self.assertEqual(max(sm["cycles"] for sm in sms), result["active_cycles"])
        self.assertAlmostEqual(result["warp_instructions"] / sum(sm["cycles"] for sm in sms), result["ipc"])
        for row in warps + blocks + sms:
            self.assertAlmostEqual(row["ipc"], row["warp_instructions"] / row["cycles"], 4)
        drawn = [event for event in json.loads(self.read("t.json"))["traceEvents"] if event.get("cat") == "block"]
        self.assertEqual(len(drawn), len(blocks))
        self.assertEqual({event["name"] for event in drawn if event["args"]["application"] == 1}, {"stream"})

    def test_each_limit_holds_for_every_block(self):
        _, _, blocks, _ = self.logged("chain", "--with", "stream", *SMALL)
        self.assertEqual(self.sms_of(blocks, 0) & self.sms_of(blocks, 1), {0, 1, 2, 3})
        _, _, blocks, _ = self.logged("chain", "--with", "stream", *SMALL, *sets(sms_per_app=2))
        self.assertEqual((self.sms_of(blocks, 0), self.sms_of(blocks, 1)), ({0, 1}, {2, 3}))
        _, _, blocks, _ = self.logged("chain", "--with", "stream", *SMALL, *sets(apps_per_sm=1))
        for a, b in itertools.combinations(blocks, 2):
            if a["sm"] == b["sm"] and a["application"] != b["application"]:
                self.assertEqual(self.most_at_once([a, b]), 1)
        self.assertTrue(self.sms_of(blocks, 0) & self.sms_of(blocks, 1), "an SM that falls free goes to the other")

    def test_applications_with_one_and_three_sms_run_as_if_alone(self):
        job = "workloads: [{path: chain, sms: 1, with: [{path: chain, sms: 3}]}]\nset: {block_interval: 0}\nparts: true"
        self.warpfarm("run", str(self.write("job.yaml", job)), *SMALL, "-o", "o.h5")
        (row,), parts = self.export("o.h5"), self.export("o.h5", "--table", "parts")
        self.assertEqual((row["workload"], row["sms_used"]), ("chain+chain", "4"))
        self.assertEqual([part["application"] for part in parts], ["0", "1"])
        self.assertEqual(sum(int(part["warp_instructions"]) for part in parts), int(row["warp_instructions"]))
        for part, sms in zip(parts, (1, 3), strict=True):  # one block on another SM would make it quicker
            alone = json.loads(self.warpfarm("sim", "chain", *SMALL, *sets(sms=sms, block_interval=0), "--json")[0])
            self.assertEqual(int(part["cycles"]), alone["cycles"])

    def test_a_value_goes_to_each_kernel_and_a_default_stays_its_own(self):
        self.write("job.yaml", "workloads: [{path: chain, with: chase}]\nsweep: {footprint_kib: [1, 2]}\nparts: true")
        self.write("points.csv", "length,warps\n8,2\n8,\n")
        self.warpfarm("run", "job.yaml", "--points", "points.csv", "-o", "o.h5")
        self.assertEqual([row["warps"] for row in self.export("o.h5")], ["2", "2", "", ""])
        counts = [int(part["warp_instructions"]) for part in self.export("o.h5", "--table", "parts")]
        self.assertEqual(counts, [16, 16] * 2 + [32, 8] * 2)
        error = self.warpfarm("sim", "chain", "--with", "reduction", *sets(ilp=64), status=2)[1]
        self.assertIn("(in reduction)", error)

    def test_a_result_knows_every_application(self):
        kernel = "kernel k\nlaunch warps = 1\nreg float a\na = fp32 a\n"
        self.write("job.yaml", "workloads: [chain, {path: chain, with: [k.wfk]}]\nset: {length: 8}")
        self.write("k.wfk", kernel)
        self.warpfarm("run", "job.yaml", "-o", "o.h5")
        with h5py.File(self.folder / "o.h5") as file:
            self.assertEqual(list(file["provenance/workloads/workload"].asstr()), ["chain", "chain+k", "k"])
            self.assertEqual(file["provenance/workloads/text"].asstr()[2], kernel)
        self.write("k.wfk", kernel + "a = fp32 a\n")
        self.warpfarm("run", "job.yaml", "-o", "o.h5", status=2)
        self.warpfarm("run", "job.yaml", "-o", "new.h5", "--reuse", "o.h5")
        self.assertEqual([row["warp_instructions"] for row in self.export("new.h5")], ["32", "34"])
        self.assertIn("is an input", self.warpfarm("run", "job.yaml", "-o", "k.wfk", "--force", status=2)[1])

    def test_a_partner_may_be_another_path_to_a_workload_of_the_job(self):
        kernel = "kernel k\nlaunch warps = 1\nreg float a\na = fp32 a\n"
        self.write("k.wfk", kernel)
        self.write("job.yaml", "workloads: [k.wfk, {path: chain, with: [./k.wfk]}]\nset: {length: 8}")
        self.warpfarm("run", "job.yaml", "-o", "o.h5")
        self.assertEqual([row["workload"] for row in self.export("o.h5")], ["k", "chain+k"])
        self.assertIn("2 of 2 rows were run again", self.warpfarm("verify", "o.h5")[0])
        self.write("job.yaml", "workloads: [k.wfk, {path: chain, with: [{path: chase, name: k}]}]")
        self.assertIn("two workloads are called 'k'", self.warpfarm("run", "job.yaml", status=2)[1])

    def test_the_screen_the_reruns_and_the_picture_show_both(self):
        words = "sim", "chain", "--with", "chase", *sets(sms=1, length=8)
        screen = self.warpfarm(*words, "--timeline", "t.txt")[0]
        self.assertRegex(screen, r"(?s)App 0 +chain: .* 32 warp instructions.*App 1 +chase: .* 8 warp instructions")
        self.assertRegex(screen, r"half the memory latency +\+\d{2,}%")
        self.assertNotIn("--set warps", screen)  # they have 4 and 1, and one flag cannot double both
        self.assertRegex(self.read("t.txt").decode(), r"\n 0   0     0    0 +F.*\n 0   1     0    0 +L")
        self.assertIn(
            "sms_per_app leaves 3 SMs", " ".join(self.warpfarm("sim", "chain", *SMALL, *sets(sms_per_app=1))[0].split())
        )

    def test_the_log_is_written_only_for_a_point_that_ran(self):
        self.write("log.csv", "older")
        self.warpfarm("sim", "chain", *sets(threads_per_sm=32), "--finish-log", "log.csv", status=2)
        self.warpfarm("sim", "chain", "--finish-log", "log.csv", "--timeline", "./log.csv", status=2)
        self.assertEqual(self.read("log.csv"), b"older")
        self.assertIn("cannot write", self.warpfarm("sim", "chain", "--finish-log", "no/log.csv", status=2)[1])
        self.assertIn("No space", self.warpfarm("sim", "chain", "--finish-log", "/dev/full", status=1)[1])
        _, _, blocks, _ = self.logged("chain", *SMALL, *sets(sms=1, max_cycles=1000), status=3)
        self.assertTrue(0 < len(blocks) < 80)
        self.assertIn("at most 64", self.warpfarm("sim", "chain", *["--with=chain"] * 64, status=2)[1])


if __name__ == "__main__":
    unittest.main()
