"""`sim --profile`, its findings and its page. Each fault is a parameter of one kernel, so that a predicted gain can be
held against the mended kernel."""

import json
import re
import unittest
from html.parser import HTMLParser

from harness import ONE_WARP, ROOT, SANITIZED, Case, sets

KERNEL = """kernel faults "<b>a kernel</b> with a choice of faults"
param pitch = 33 in 32..33 "words per row of the tile"
param by_rows = 0 in 0..1 "1: each thread reads a row"
param stride = 1 in 1..32 "between the words that are used"
param spills = 0 in 0..1 "1: a value goes through local memory"
param lanes = 32 in 1..32 "that compute"
param work = 1 in 1..99 "arithmetic per trip"
param registers = 24 in 24..255 "per thread"
param shared_bytes = 4224 in 4224..200000 "per block"
param blocks = 32 in 1..999 "blocks"
launch blocks = blocks, warps = 8, registers = registers, shared_bytes = shared_bytes
global float x[blocks * 256 * 8 * stride]
shared float tile[32][pitch]
local float stack[8]
reg float a, b
const i = block * 256 + thread
for j < 8 {
  a = load x[(by_rows ? i * 8 + j : j * blocks * 256 + i) * stride]  # </td><script>alert(1)</script>
  b = load tile[lane][j]
  if spills {
    unroll k < 8 {
      store stack[k], a
    }
    a = load stack[0]
  }
  branch
  if lane < lanes {
    unroll k < work {
      b = fp32 a, b
    }
  }
}
"""
STREAM = """kernel stream "two loads, their use and a store"
param threads = 256 in 1..1024 "per block"
param work = 1 in 1..99 "arithmetic"
param stride = 1 in 1..32 "of the first load and the store; the second load has its square"
launch blocks = 64, threads = threads
global float x[65536 * stride * stride], y[65536 * stride]
reg float a, b
const i = block * 1024 + thread
a = load y[i * stride]
b = load x[i * stride * stride]
unroll k < work {
  a = fp32 a, b
}
store y[i * stride], a
branch
"""
FORK = """kernel fork "the same work on fewer lanes"
param lanes = 32 in 1..32 "that compute"
launch blocks = 4, warps = 32
reg float a[4]
a[0] = fp32 a[0]
branch
if lane < lanes {
  unroll k < 3200 / lanes {
    a[k % 4] = fp32 a[k % 4]
  }
}
"""
GLOBAL_LINE, SHARED_LINE = 18, 19
TRACE = f"""-kernel name = %s
{ONE_WARP}
insts = %d
%s0ff0 ffffffff 0 EXIT 0 0 0
#END_TB
"""


class ProfileTest(Case):
    def words(self, **values):
        return [str(self.write("faults.wfk", KERNEL)), *sets(**{"sms": 2} | values)]

    def profile(self, *words):
        return json.loads(self.warpfarm("sim", *words, "--json", "--profile")[0])

    def stream(self, **values):
        return self.profile(str(self.write("stream.wfk", STREAM)), *sets(sms=2, **values))

    def application(self, *launches):
        """Each launch is a name and the opcodes of a chain."""
        for number, (name, opcodes) in enumerate(launches):
            code = "".join(f"{16 * i:04x} ffffffff 1 R1 {opcode} 1 R1 0 0\n" for i, opcode in enumerate(opcodes))
            self.write(f"app/kernel-{number}.traceg", TRACE % (name, len(opcodes) + 1, code))
        self.write("app/kernelslist.g", "".join(f"kernel-{number}.traceg\n" for number in range(len(launches))))
        return "app"


class Stalls(ProfileTest):
    def stalls(self, *words):
        stalls = self.profile(*words, "--no-reruns")["warp_stalls"]
        return {reason: round(warps, 1) for reason, warps in stalls.items() if warps >= 0.05}

    def test_a_chain_waits_for_its_fixed_latency(self):
        self.assertEqual(self.stalls("chain", *sets(fp32_latency=6, length=512)), {"wait": 5})

    def test_warps_that_are_always_ready_are_not_selected(self):
        stalls = self.stalls("chain", *sets(warps=12, ilp=8, length=2048, policy="lrr", register_banks=0))
        self.assertEqual(stalls, {"not_selected": 2})

    def test_a_special_function_is_on_the_short_scoreboard(self):
        self.assertEqual(
            max(stalls := self.stalls("chain", *sets(op="sfu", length=64)), key=stalls.get), "short_scoreboard"
        )

    def test_instructions_add_up_to_the_run_and_watching_changes_nothing(self):
        for machine in ({}, {"warp_binding": "none"}, {"warp_limit": 3}, {"warmup": 1, "grid_scale": 2}):
            words = self.words(pitch=32, by_rows=1, blocks=8, **machine)
            point = self.profile(*words, "--no-reruns")
            instructions, stalls, findings = (point.pop(key) for key in ("instructions", "warp_stalls", "findings"))
            self.assertEqual(point, json.loads(self.warpfarm("sim", *words, "--json")[0]))
            self.assertIsNone(findings)
            issued = sum(each["issued"] for each in instructions)
            self.assertEqual(issued, point["warp_instructions"])
            for reason, warps in stalls.items():
                self.assertAlmostEqual(sum(each["stalls"][reason] for each in instructions) / issued, warps)
            by_line = {each["line"]: each for each in instructions}
            self.assertEqual(by_line[GLOBAL_LINE]["sectors_per_request"], 32)
            self.assertEqual(by_line[SHARED_LINE]["bank_passes"], 32)

    def test_a_wait_for_memory_goes_to_the_user_and_a_drain_to_the_end(self):
        instructions = self.stream(stride=8)["instructions"]
        for reason, line in (("long_scoreboard", 12), ("drain", 15)):
            self.assertEqual([each["line"] for each in instructions if each["stalls"][reason]], [line], reason)

    def test_a_wait_for_the_constant_unit_is_not_arithmetic(self):
        code = "".join(f"{16 * i:04x} ffffffff 1 R{i} S2R 0 0 0\n" for i in range(20))
        self.write("kernel-1.traceg", TRACE % ("k", 21, code))
        point = self.profile("kernel-1.traceg", *sets(constant_lanes=4, cold_start_latency=0), "--no-reruns")
        self.assertEqual((point["stall_unit"], point["warp_stalls"]["math_pipe_throttle"]), (0, 0))
        self.assertGreater(point["stall_memory_queue"], 0.1)
        self.assertGreater(point["warp_stalls"]["mio_throttle"], 10)


class Findings(ProfileTest):
    def check(self, kind, line, **fault):
        mended = self.profile(*self.words())
        self.assertEqual(mended["findings"], [])
        point = self.profile(*self.words(**fault))
        (finding,) = point["findings"]
        self.assertEqual(finding["kind"], kind)
        self.assertAlmostEqual(finding["gain"] * mended["cycles"] / point["cycles"], 1, delta=0.2)
        if line:
            self.assertEqual([each["line"] for each in finding["instructions"]], [line])

    def test_bank_conflicts(self):
        self.check("bank_conflicts", SHARED_LINE, pitch=32)

    def test_a_stride(self):
        self.check("uncoalesced", GLOBAL_LINE, stride=32)

    def test_spills(self):
        self.check("spills", None, spills=1)

    def test_low_occupancy_by_either_cause(self):
        self.check("low_occupancy", None, registers=128)
        self.check("low_occupancy", None, shared_bytes=100000)

    def test_low_occupancy_names_each_cause_that_its_gain_needs(self):
        (finding,) = self.profile(*self.words(registers=128, shared_bytes=100000))["findings"]
        self.assertIn("128 registers per thread and 100,000 bytes of shared memory", finding["evidence"])
        self.assertRegex(finding["remedy"], "fewer registers.*less shared memory")

    def test_the_most_wasteful_access_is_named_first(self):
        (finding,) = self.stream(stride=3)["findings"]
        self.assertEqual(finding["instructions"][0]["line"], 10)

    def test_a_block_that_does_not_fill_its_warps_does_not_diverge(self):
        for threads, lanes in ((16, 16), (40, 20)):
            findings = {each["kind"]: each for each in self.stream(threads=threads, work=99)["findings"]}
            self.assertNotIn("divergence", findings)
            self.assertIn(f"only {lanes} of its", findings["partial_warps"]["evidence"])

    def test_coalescing_does_not_save_bytes_that_were_used(self):
        slow_dram = {"dram_gbps": 10, "blocks": 16}
        self.assertEqual(self.profile(*self.words(by_rows=1, **slow_dram))["findings"], [])
        (finding,) = self.profile(*self.words(stride=16, **slow_dram))["findings"]
        self.assertGreater(finding["gain"], 6)

    def test_divergence_is_estimated(self):
        (finding,) = self.profile(*self.words(lanes=16, work=99, blocks=16))["findings"]
        self.assertEqual((finding["kind"], finding["is_estimate"]), ("divergence", True))
        self.assertTrue(1.3 < finding["gain"] < 2, finding["gain"])

    def test_the_gain_of_full_warps_counts_the_waits_that_divergence_causes_elsewhere(self):
        slow, full = (self.profile(str(self.write("fork.wfk", FORK)), *sets(sms=2, lanes=lanes)) for lanes in (8, 32))
        (finding,) = slow["findings"]
        self.assertAlmostEqual(finding["gain"] * full["cycles"] / slow["cycles"], 1, delta=0.2)

    def test_a_small_grid_and_a_tail(self):
        busy = sets(sms=4, warps=32, ilp=4, length=256)
        for blocks, kind, gain in ((1, "small_grid", 4), (9, "tail", 3 / 2.25)):
            (finding,) = self.profile("chain", *busy, *sets(blocks=blocks))["findings"]
            self.assertEqual(finding["kind"], kind)
            self.assertAlmostEqual(finding["gain"] / gain, 1, delta=0.1)
        self.assertEqual(self.profile("chain", *busy, *sets(blocks=8))["findings"], [])

    def test_a_gain_counts_by_its_kernels_share(self):
        point = self.profile(self.application(("a", ["FADD"] * 200), ("b", ["DADD"] * 200)), *sets(sms=2))
        cycles = {part["kernel"]: part["cycles"] for part in point["parts"]}
        self.assertEqual([finding["kernel"] for finding in point["findings"]], ["b", "a"])
        for finding in point["findings"]:
            saved = cycles[finding["kernel"]] * (1 - 1 / finding["kernel_gain"])
            self.assertAlmostEqual(finding["gain"], point["cycles"] / (point["cycles"] - saved))

    @unittest.skipIf(SANITIZED, "the traces take too long")
    def test_real_kernels(self):
        kinds = {"transpose_conflicts": ["bank_conflicts"], "transpose_naive": ["uncoalesced"]}
        for name, expected in (kinds | {"mandelbrot": ["divergence"], "saxpy": [], "softmax": []}).items():
            findings = self.profile(f"{ROOT}/tests/validation/h100/kernels/{name}")["findings"]
            self.assertEqual([finding["kind"] for finding in findings], expected, name)


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.names, self.attributes, self.text = set(), set(), ""
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.names.add(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data


class Outputs(ProfileTest):
    def test_the_screen_leads_with_the_best_finding(self):
        screen = self.warpfarm("sim", *self.words(pitch=32), "--profile")[0]
        self.assertRegex(screen.splitlines()[2], "^Finding +Shared memory bank conflicts")
        self.assertRegex(screen, rf"faults.wfk:{SHARED_LINE} .* 32\.0 +32\.0 .*\n +b = load tile\[lane\]\[j\]\n")
        self.assertLessEqual(max(map(len, screen.splitlines())), 100)

    def test_further_findings_are_pointed_to_where_they_are(self):
        words = self.words(pitch=32, stride=32, lanes=8)
        self.assertRegex(self.warpfarm("sim", *words)[0], r"\n +--profile has \d more finding")
        self.assertRegex(self.warpfarm("sim", *words, "--profile")[0], r"\n +The profile below has \d more finding")

    def test_kernels_are_listed_by_time_under_readable_names(self):
        short, long = ("_ZN2ns4fillIfLi4EEEvPT_PFvvE", ["FADD"]), ("_Zbroken\x1b", ["DADD"] * 250)
        screen = self.warpfarm("sim", self.application(short, long, short), "--no-reruns")[0]
        rows = re.findall(r"(?m)^ +([\d.]+)% +(\d+) x +#\d+ +(.*)$", screen)
        self.assertEqual([row[1:] for row in rows], [("1", r"_Zbroken\x1B"), ("2", "ns::fill<float, 4>")])
        self.assertAlmostEqual(sum(float(row[0]) for row in rows), 100, delta=0.11)

    def test_the_page_is_whole_and_keeps_text_text(self):
        self.warpfarm("sim", *self.words(pitch=32), "-o", "page.html")
        page = Tags(self.read("page.html").decode())
        for text in ("bank conflicts", "Verdict", "operations per byte", "</td><script>alert(1)</script>"):
            self.assertIn(text, page.text)
        self.assertIn("circle", page.names)
        self.assertFalse({"script", "link", "img"} & page.names or {"src", "href"} & page.attributes)
        self.warpfarm("sim", self.application(*[("<img src=x>", ["NOP"])] * 2), "-o", "page.html", "--json")
        self.assertNotIn("img", Tags(self.read("page.html").decode()).names)

    def test_a_page_replaces_nothing_else(self):
        for words, text in (
            (["-o", "kernel.cu"], "must end in .html"),
            (["-o", "a.html", "--timeline=a.html"], "also"),
        ):
            self.assertIn(text, self.warpfarm("sim", "chain", *words, status=2)[1])

    def test_timelines_have_pc_and_line(self):
        for name in ("t.json", "t.txt"):
            self.warpfarm("sim", *self.words(blocks=1), "--no-reruns", "--timeline", name)
        issue = next(event for event in json.loads(self.read("t.json"))["traceEvents"] if event.get("cat") == "issue")
        self.assertEqual((issue["args"]["pc"], issue["args"]["line"]), (0, GLOBAL_LINE))
        self.assertRegex(self.read("t.txt").decode(), f"pc 0x0010 .*, line {SHARED_LINE}\n")

    def test_reruns_that_cannot_help_are_left_out(self):
        reruns = self.warpfarm("sim", "chain", *sets(length=256))[0].split("\nReruns:")[1]
        self.assertNotIn("schedulers", reruns)  # each has only one warp
        self.assertNotIn("room", self.warpfarm("sim", *self.words(blocks=16))[0].split("\nReruns:")[1])


if __name__ == "__main__":
    unittest.main()
