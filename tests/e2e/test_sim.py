"""`warpfarm sim` and `warpfarm list`, as a user runs them. No test depends on a calibrated cycle count."""

import collections
import json
import re
import unittest

from harness import ONE_WARP, ROOT, Case, sets

H100 = f"{ROOT}/tests/validation/h100"
TRACE = f"""-kernel name = %s
{ONE_WARP}
insts = 3
0000 000000ff 1 R1 %s 0 0 0
0010 000000ff 1 R2 %s 0 0 0
0020 000000ff 0 EXIT 0 0 0
#END_TB
""".encode()


class SimTest(Case):
    def metrics(self, *words):
        return json.loads(self.warpfarm("sim", *words, "--json")[0])

    def trace(self, name=b"k", opcode=b"FADD"):
        (self.folder / "kernel-1.traceg").write_bytes(TRACE % (name, opcode, opcode))
        return "kernel-1.traceg"

    def reruns(self, *words):
        """Gives {title: (gain in percent, flags)}."""
        lines = self.warpfarm("sim", *words)[0].split("\nReruns:")[1]
        found = re.findall(r"^  (\w.*?) +([+-]\d+)%  (.*(?:\n {20,}--set.*)*)", lines, re.MULTILINE)
        return {title: (int(gain), flags.split()) for title, gain, flags in found}


class Screen(SimTest):
    def test_it_fits_and_its_slots_add_up(self):
        for words in (["chain"], ["chase", *sets(length=64)], [f"{H100}/kernels/nbody"], ["matmul", *sets(size=64)]):
            screen = self.warpfarm("sim", *words)[0]
            lines = screen.splitlines()
            self.assertLessEqual(len(lines), 45)
            self.assertLessEqual(max(map(len, lines)), 100)
            slots = screen.split("Issue slots")[1].split("Units")[0]
            self.assertAlmostEqual(sum(map(float, re.findall(r"([\d.]+)%", slots))), 100, delta=0.5)
            self.assertEqual(len(re.findall("(?:warp|thread) IPC per (?:SM|GPU)", screen)), screen.count(" IPC"))

    def test_it_names_what_limits_occupancy_and_the_idle_sms(self):
        screen = self.warpfarm("sim", "chain", *sets(registers=128, blocks=3, sms=8), "--no-reruns")[0]
        self.assertIn("25% possible, limited by registers", screen)
        self.assertIn("3 of 8 SMs had work", screen)
        self.assertNotIn("Reruns", screen)

    def test_a_lone_chain_wants_parallel_work_and_no_lanes(self):
        reruns = self.reruns("chain")
        for title in ("twice the warps", "twice the ILP", "half the arithmetic latency"):
            self.assertGreater(reruns[title][0], 90)
        self.assertEqual(reruns["twice the FP32 lanes"][0], 0)

    def test_a_full_unit_wants_lanes(self):
        reruns = self.reruns("chain", *sets(op="sfu", warps=16, ilp=4, length=512))
        self.assertGreater(reruns["twice the SFU lanes"][0], 80)
        self.assertLess(reruns["twice the warps"][0], 5)

    def test_a_unit_without_a_remedy_of_its_own_is_tried_with_more_lanes(self):
        reruns = self.reruns(self.trace(opcode=b"HMMA.16816.F32"), *sets(tensor_lanes=4, cold_start_latency=0))
        gain, flags = reruns["twice the tensor lanes"]
        self.assertGreater(gain, 80)
        self.assertIn("tensor_lanes=8", flags)

    def test_two_limits_at_once_are_found_together(self):
        reruns = self.reruns("chain", *sets(warps=16, ilp=4))
        self.assertGreater(reruns.pop("all of these together")[0], 80)
        self.assertLess(max(gain for gain, _ in reruns.values()), 5)

    def test_shared_lanes_grow_with_their_host(self):
        flags = self.reruns("chain", "--arch=gtx980", *sets(op="int", warps=16, ilp=2))["twice the integer lanes"][1]
        self.assertEqual(flags, ["--set", "int_lanes=256", "--set", "fp32_lanes=256"])

    def test_blocks_that_wait_want_room(self):
        words = ["chain", *sets(sms=1, warps=4, blocks=8, shared_bytes=200000, length=1024)]
        self.assertGreater(self.reruns(*words)["room for twice the warps"][0], 80)

    def test_each_rerun_can_be_repeated(self):
        for words in (["stream", *sets(blocks=64, sms=4, dram_gbps=100)], ["matmul", *sets(size=64, sms=1)]):
            before = self.metrics(*words)["gpu_ipc"]
            reruns = self.reruns(*words)
            reruns.pop("all of these together", None)
            self.assertGreaterEqual(len(reruns), 3)
            for gain, flags in reruns.values():
                self.assertAlmostEqual(100 * (self.metrics(*words, *flags)["gpu_ipc"] / before - 1), gain, delta=0.51)


class Json(SimTest):
    def test_it_has_every_metric_and_a_part_for_each_launch(self):
        self.write("kernelslist.g", f"{self.trace()}\n" * 2)
        point = self.metrics(".")
        listed = [line.split()[0] for line in self.warpfarm("list", "metrics")[0].splitlines()[1:]]
        self.assertEqual(list(point), ["workload", "arch", *listed, "parts"])
        self.assertEqual([(part["launch"], part["thread_instructions"]) for part in point["parts"]], [(1, 24), (2, 24)])
        self.assertEqual(point["warp_instructions"], 6)
        self.assertIsNone(point["load_latency"])

    def test_a_later_setting_wins_and_may_have_an_exponent(self):
        self.assertEqual(self.metrics("chain", *sets(length=5), *sets(length="1e2"))["warp_instructions"], 400)

    def test_any_name_stays_text(self):
        name = b'f<"a\\b">\t\x01 \xc3\xa9\xf0\x9f\x98\x80 \xff\xc0\xaf\xed\xa0\x80\xe2\x82'
        point = self.metrics(self.trace(name), "--timeline=t.json")
        self.assertEqual(point["parts"][0]["kernel"], 'f<"a\\b">\t\x01 é😀 ' + r"\xFF\xC0\xAF\xED\xA0\x80\xE2\x82")
        self.assertIn(
            point["parts"][0]["kernel"],
            [event["name"] for event in json.loads(self.read("t.json").decode())["traceEvents"]],
        )


class Timelines(SimTest):
    def slices(self, *words):
        self.warpfarm("sim", *words, "--json", "--timeline=t.json")
        return [event for event in json.loads(self.read("t.json").decode())["traceEvents"] if event["ph"] == "X"]

    def test_a_trace_has_every_block_and_issue_and_no_overlap(self):
        slices = self.slices(
            "chain", "--arch=gtx980", *sets(sms=1, blocks=9, blocks_per_sm=2, length=30, ilp=2, op="fp32+sfu")
        )
        kinds = collections.Counter(event["cat"] for event in slices)
        self.assertEqual((kinds["block"], kinds["issue"]), (9, 9 * 4 * 30))
        # Instructions that issue together share one span; no other two spans of a track may touch.
        spans = sorted({((event["pid"], event["tid"]), event["ts"], event["dur"]) for event in slices})
        for (track, start, length), (next_track, next_start, _) in zip(spans, spans[1:], strict=False):
            self.assertTrue(length > 0 and (track != next_track or start + length <= next_start))

    def test_launches_count_from_1(self):
        self.write("kernelslist.g", f"{self.trace()}\n" * 2)
        self.assertEqual([event["args"]["launch"] for event in self.slices(".") if event["cat"] == "block"], [1, 2])

    def test_a_trace_is_cut_and_says_so(self):
        slices = self.slices("chain", *sets(warps=1, ilp=8, length=60000))
        self.assertEqual(sum(event["cat"] == "issue" for event in slices), 50000)
        self.assertIn("only the first 50000 of 60000 instructions", self.read("t.json").decode()[:200])

    def test_a_picture_shows_issues_and_waits(self):
        self.warpfarm("sim", "chain", *sets(warps=1, length=3, fp32_latency=5), "--timeline=t.txt")
        self.assertRegex(self.read("t.txt").decode(), r"(?m)^    0     0     0  *F----F----F$")
        self.assertIn("  -  an arithmetic result\n", self.read("t.txt").decode())

    def test_a_picture_is_cut_and_jumps_over_long_waits(self):
        _, err = self.warpfarm(
            "sim", "chase", *sets(warps=32, length=200, footprint_kib=4096), "--timeline=t.txt", "--json"
        )
        self.assertIn("the first 16 warps of SM 0, cut after cycle", err)
        self.assertIn("none of these warps issues in cycles", self.read("t.txt").decode())
        self.assertLess(len(self.read("t.txt").decode()), 50000)


class Messages(SimTest):
    def test_each_warning_comes_once(self):
        self.write(
            "own.wfk",
            'kernel own "x"\nparam sms = 2 in 1..9 "blocks"\nlaunch blocks = sms, warps = 1\nreg float x\nx = fp32 x\n',
        )
        cases = {
            "hides the machine's": ["own.wfk", *sets(sms=3)],
            "unknown opcode": [self.trace(opcode=b"NOVEL")],
            "fp64": ["chain", *sets(op="fp64", fp64_lanes=0, length=16)],
        }
        for text, words in cases.items():
            (warning,) = self.warpfarm("sim", *words)[1].splitlines()
            self.assertIn(text, warning.lower())
        self.assertEqual(self.metrics("own.wfk", *sets(sms=3))["warp_instructions"], 3)

    def test_bad_input_prints_nothing_but_the_reason(self):
        cases = {
            "did you mean 'threads_per_sm'": ["chain", *sets(threads_per_core=64)],
            "'sim' takes one value": ["chain", *sets(ilp="1,2")],
            "expected NAME=VALUE": ["chain", "--set=ilp"],
            "did you mean 'h100'": ["chain", "--arch=h1000"],
            "absent/t.json: cannot write": ["chain", "--timeline=absent/t.json"],
            "is part of a trace": [self.trace(), "--timeline=kernel-1.traceg"],
            "is an input of this run": ["chain", "--arch", self.write("a.yaml", "base: t4"), "--timeline=a.yaml"],
            "threads_per_sm is 64": ["chain", *sets(threads_per_sm=64), "--timeline", self.write("old.txt", "kept")],
        }
        for text, words in cases.items():
            out, err = self.warpfarm("sim", *words, status=2)
            self.assertIn(text, err)
            self.assertEqual(out, "")
        self.assertEqual(self.read("old.txt").decode(), "kept")

    def test_a_point_without_a_result_is_still_json(self):
        for status, reason, words in (
            (2, "threads", ["chain", *sets(threads_per_sm=64)]),
            (2, "kernel", ["saxpy", *sets(vector=3)]),
            (3, "max_cycles", ["chain", *sets(max_cycles=100)]),
        ):
            point = json.loads(self.warpfarm("sim", *words, "--json", status=status)[0])
            self.assertEqual((point["reason"], point["cycles"], point["parts"]), (reason, None, []))


class Lists(Case):
    def test_each_topic(self):
        for topic, pattern in (
            ("archs", r"^v100 .* 80 .*volta"),
            ("kernels", r"^ +footprint_kib=16 "),
            ("jobs", r"^name "),
            ("params", r"^schedulers +schedulers +1\.\.16 "),
            ("metrics", r"^status .*ok, infeasible, failed$"),
        ):
            self.assertRegex(self.warpfarm("list", topic)[0], "(?m)" + pattern)
        self.assertIn("did you mean 'params'", self.warpfarm("list", "param", status=2)[1])


if __name__ == "__main__":
    unittest.main()
