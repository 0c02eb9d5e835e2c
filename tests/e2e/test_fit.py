"""`warpfarm fit`, on measurements that a hidden machine's simulations give."""

import json
import random
import re
import sys
import unittest

from harness import ROOT, WARPFARM, Case

sys.path.insert(0, str(ROOT / "tests/validation"))
import hidden_machine  # noqa: E402

BASE = "base: h100\nsms: 2 # device: counted\nl2_kib: 256\n"
HIDDEN = {
    "fp32_latency": 6,
    "sfu_lanes": 8,
    "shared_latency": 31,
    "l1_latency": 41,
    "l2_latency": 200,
    "dram_latency": 900,
}
ROWS = [
    "chain op=fp32 length=256",
    "chain op=fp32 length=256 ilp=2",
    "chain op=sfu length=128",
    "chain op=sfu length=32 ilp=4 warps=16",
    "chain op=shared length=128",
    "chain op=shared length=128 ilp=2",
    "chase footprint_kib=1 length=512 warmup=1",
    "chase footprint_kib=2 length=256",
    "chase footprint_kib=8 length=128 warmup=1 l1_caches_global=0",
    "chase footprint_kib=4096 length=64",
]
SMALL_A100 = """base: a100
sms: 4
l2_kib: 1024
branch_latency: 11
barrier_latency: 15
l1_latency: 33
l2_latency: 206
dram_latency: 500
shared_latency: 23
fp32_latency: 4
int_latency: 4
shuffle_latency: 24
block_start_latency: 100
dram_gbps: 200
predicate_latency: 13
"""
# Few of these load one mechanism alone.
SHORT_TABLE = [
    "matmul size=32",
    "matmul size=64 warmup=1",
    "saxpy elements=16384",
    "saxpy elements=16384 warmup=1",
    "reduction blocks=8 length=4",
    "reduction blocks=1 length=1 ilp=1 warps=32 warmup=1",
    "chain length=256 op=shared ilp=4 warps=16",
    "chain length=256",
    "chase length=256 footprint_kib=2 warmup=1",
    "chase length=256 footprint_kib=512 warmup=1",
    "kmeans blocks=2 features=4",
    "add_xor blocks=1 rounds=32",
]
# 16,451 cycles on h100: 4,096 dependent instructions of 4 cycles, and the block's start and end.
SLOW_CHAIN = f"workload,cycles\nchain,{16451 + 2 * 4096}\n"


class Fit(Case):
    def measure(
        self, rows: list[str], column: str = "cycles", base: str = BASE, **hidden: float
    ) -> list[dict[str, str]]:
        """Makes the folder `card`, as a probe of the hidden machine would."""
        self.write("card/arch.yaml", base)
        self.write("base.yaml", base)
        changes = "".join(f"{name}: {value}\n" for name, value in hidden.items())
        truth = self.write("hidden.yaml", "base: base.yaml\n" + changes)
        points = hidden_machine.points_of(rows)
        values = hidden_machine.simulate(WARPFARM, self.folder, str(truth), points, column)
        table = [point | {column: str(value)} for point, value in zip(points, values, strict=True)]
        hidden_machine.write_table(self.folder / "card/measured.csv", table)
        return table

    def fit(self, *words: str, ranks: int = 0) -> str:
        return self.warpfarm("fit", *words, "-o", "fitted.yaml", ranks=ranks)[0]

    def line_of(self, name: str) -> str:
        return " ".join(re.findall(rf"^{name}: (.*)", self.read("fitted.yaml").decode(), re.MULTILINE)[0].split())

    def moved(self) -> dict[str, float]:
        lines = re.findall(r"^(\w+): (\S+) +# fitted", self.read("fitted.yaml").decode(), re.MULTILINE)
        return {name: float(value) for name, value in lines}

    def cycles(self, arch: str, *words: str, cwd: str = ".") -> float:
        return json.loads(self.warpfarm("sim", *words, "--arch", arch, "--json", cwd=cwd)[0])["cycles"]

    def test_six_hidden_parameters_are_found_and_predict_other_kernels(self):
        self.measure(ROWS, **HIDDEN)
        report = self.fit("card")
        self.assertEqual(self.moved().keys(), HIDDEN.keys())
        (self.folder / "card/arch.yaml").unlink()  # the arch stands alone
        for kernel in ("matmul", "--set=size=32"), ("saxpy", "--set=elements=8192"), ("kmeans", "--set=blocks=2"):
            truth = self.cycles("hidden.yaml", *kernel)
            self.assertAlmostEqual(self.cycles("../fitted.yaml", *kernel, cwd="card") / truth, 1, delta=0.02)
        before, after, unseen = (float(mean) for mean in re.findall(r"^  [a-z-]+ +([\d.]+)%", report, re.MULTILINE))
        self.assertGreater(before, 20)
        self.assertLess(after, 0.2)
        self.assertGreater(unseen, 3)  # only one row shows sfu_lanes, so the fold that hides it must miss
        self.assertRegex(self.line_of("fp32_latency"), r"^6 # fitted to measured.csv: \+-0\.0\d+, was 4$")
        self.assertEqual(self.line_of("sms"), "2 # device: counted")
        self.assertEqual(self.line_of("l2_kib"), "256 # base arch.yaml")
        self.assertEqual(self.line_of("fp64_latency"), "8 # base h100; not determined: no effect")
        self.assertRegex(self.line_of("sfu_latency"), "^17 # base h100; confirmed by measured.csv")

    def test_a_short_table_is_matched_exactly_by_the_named_parameters(self):
        hidden = {"predicate_latency": 17, "block_start_latency": 178, "l1_latency": 24}
        hidden |= {"dram_latency": 367, "barrier_latency": 25, "shuffle_latency": 14}
        self.measure(SHORT_TABLE, base=SMALL_A100, **hidden)
        ranges = "5..39", "34..300", "11..99", "167..1500", "5..45", "8..72"
        self.fit("card", *(f"--vary={name}={span}" for name, span in zip(hidden, ranges, strict=True)))
        self.assertEqual(self.moved(), hidden)

    def test_in_a_short_table_lanes_do_not_stand_in_for_latencies(self):
        hidden = {"barrier_latency": 25, "block_start_latency": 74, "shared_latency": 15}
        self.measure(SHORT_TABLE, base=SMALL_A100, **hidden, fp32_latency=7, branch_latency=19, l2_latency=314)
        self.fit("card")
        self.assertEqual(self.moved()["fp32_latency"], 7)
        self.assertNotIn("fp32_lanes", self.moved())

    def test_threads_and_ranks_change_no_byte(self):
        self.measure(ROWS, **HIDDEN)
        words = "card", "--vary=l2_latency=100..400", "--vary=dram_latency=500..1000", "--vary=fp32_latency=2..9"
        alone = self.fit(*words, "--threads=1"), self.read("fitted.yaml")
        self.assertEqual((self.fit(*words, "--threads=2", ranks=3), self.read("fitted.yaml")), alone)

    def test_an_outlier_is_named_and_bends_nothing(self):
        table = self.measure([f"chain op=sfu length={64 * n}" for n in range(1, 7)], sfu_latency=25)
        table[2]["cycles"] = str(float(table[2]["cycles"]) * 2)
        hidden_machine.write_table(self.folder / "card/measured.csv", table)
        report = self.fit("card")
        self.assertEqual(self.moved(), {"sfu_latency": 25})
        self.assertIn("-50.0%  cycles in line 4 (chain, op=sfu, length=192)", report)
        self.assertIn("cross-validation needs 10 rows", report)

    def test_what_the_data_cannot_determine_is_named(self):
        self.write("m.csv", "workload,length,cycles\nchain,64,423\nchain,128,679\n")  # 100 cycles more than h100's
        twins = "--vary=launch_latency=0..500", "--vary=block_start_latency=10..400"
        report = self.fit("m.csv", *twins, "--vary=dram_latency=900..1000")
        self.assertEqual(len(self.moved()), 1)
        self.assertIn("indistinguishable from launch_latency", report)
        self.assertIn("indistinguishable from block_start_latency", report)
        self.assertEqual(self.line_of("dram_latency"), "679 # base h100; not determined: no effect")
        self.write("m.csv", SLOW_CHAIN)
        self.assertIn("at a bound of 2..5", self.fit("m.csv", "--vary=fp32_latency=2..5"))
        self.assertEqual(self.moved(), {"fp32_latency": 5})

    def test_what_only_several_others_could_explain_is_not_confirmed(self):
        # Two rows cannot fix three delays, though they tell any two of them apart.
        rows = ["chain op=fp32+sfu length=256", "chain op=fp32+shared length=256"]
        self.measure(rows)
        report = self.fit("card", *(f"--vary={unit}_latency=1..100" for unit in ("fp32", "sfu", "shared")))
        self.assertNotIn("Confirmed", report)
        self.assertIn("not determined: indistinguishable from several others together", self.line_of("sfu_latency"))

    def test_metrics_that_restate_the_time_add_no_certainty(self):
        table = self.measure([f"chain length={64 * n}" for n in range(1, 9)], fp32_latency=40)
        deviations = []
        for columns in ["cycles"], ["cycles", "active_cycles", "time_us"]:
            rows = []
            for n, row in enumerate(table):
                cycles = round(float(row["cycles"]) * (1.02 if n % 2 else 0.98))
                values = {"cycles": cycles, "active_cycles": cycles, "time_us": cycles / 1980}
                rows.append(row | {column: str(values[column]) for column in columns})
            hidden_machine.write_table(self.folder / "card/measured.csv", rows)
            self.fit("card", "--vary=fp32_latency=10..100")
            deviations.append(float(re.findall(r"\+-([\d.]+)", self.line_of("fp32_latency"))[0]))
        self.assertAlmostEqual(deviations[1] / deviations[0], 1, delta=0.25)

    def test_counts_that_always_match_do_not_hide_a_poor_match(self):
        self.write("m.csv", "workload,time_us,sms_used,max_ipc\nchain,0.008,1,4\n")  # in milliseconds
        self.assertIn("This is a poor match", self.fit("m.csv"))
        self.write("m.csv", "workload,sms_used\nchain,1\n")
        self.assertRegex(self.fit("m.csv"), r"after +0\.00% +0\.00% +0\.00%")

    def test_a_second_fit_keeps_the_title_and_the_origins_but_no_old_doubt(self):
        self.write("card/arch.yaml", "base: h100\ntitle: Bob's GPU\n")
        self.write("card/measured.csv", SLOW_CHAIN)
        self.warpfarm("fit", "card", "-o", "first.yaml")
        self.fit("card", "--arch=first.yaml")
        self.assertIn("Fitted: Bob's GPU", self.warpfarm("show", "fitted.yaml")[0])
        self.assertEqual(self.line_of("title"), "'Fitted: Bob''s GPU'")
        self.assertEqual(self.line_of("fp64_latency"), "8 # base first.yaml: base h100; not determined: no effect")

    def test_a_base_that_is_missing_or_passed_over_is_named(self):
        self.write("card/measured.csv", SLOW_CHAIN)
        self.assertIn("card: has no arch.yaml", self.warpfarm("fit", "card", "-o", "fitted.yaml", status=2)[1])
        self.write("card/arch.yaml", BASE)
        said = self.warpfarm("fit", "card/measured.csv", "-o", "fitted.yaml")[1]
        self.assertIn("the base is h100, not card/arch.yaml", said)

    def test_of_two_explanations_the_smaller_change_wins(self):
        # An l2_latency above dram_latency would explain these misses too.
        rows = [
            f"chase footprint_kib={kib} length={n} warmup={n % 2}" for kib in (2, 4, 65536) for n in range(64, 300, 13)
        ]
        points = hidden_machine.points_of(rows)
        truth = self.write("hidden.yaml", "base: a40\ndram_latency: 700\nl1_latency: 41\n")
        times = hidden_machine.simulate(WARPFARM, self.folder, str(truth), points, "cycles")
        chance = random.Random(1)
        times = [time * chance.gauss(1, 0.01) for time in times]
        hidden_machine.write_table(
            self.folder / "m.csv", [p | {"cycles": str(t)} for p, t in zip(points, times, strict=True)]
        )
        self.fit("m.csv", "--arch=a40")
        self.assertEqual(self.moved().keys(), {"dram_latency", "l1_latency"})

    def test_a_value_of_the_device_moves_only_if_it_is_named(self):
        self.write("card/arch.yaml", "base: h100\nfp32_latency: 4 # device\n")
        self.write("card/measured.csv", SLOW_CHAIN)
        self.fit("card")
        self.assertEqual(self.line_of("fp32_latency"), "4 # device")
        self.fit("card", "--vary=fp32_latency=1..20")
        self.assertEqual(self.moved(), {"fp32_latency": 6})

    def test_a_row_keeps_its_own_setting(self):
        self.measure(["chain length=256", "chain length=256 fp32_latency=9"], fp32_latency=6)
        self.assertRegex(self.fit("card"), r"after +0\.00%")
        self.assertEqual(self.moved(), {"fp32_latency": 6})

    def test_a_size_is_found_by_a_hit_rate(self):
        rows = [f"chase footprint_kib={kib} length={8 * kib} warmup=1 l1_caches_global=0" for kib in (48, 96, 192, 384)]
        self.measure(rows, "l2_hit_rate", l2_kib=1024)
        self.assertRegex(self.fit("card", "--vary=l2_kib=64..4096"), r"after +0\.\d\d%")
        self.assertGreater(self.moved()["l2_kib"], 512)

    def test_a_spreadsheet_is_read_with_paths_from_its_folder(self):
        self.write("data/own.wfk", "kernel own\nlaunch warps = 1\nnop\n")
        self.write("data/m.csv", "Case;Workload;Time us;IPC;#spread\na;chain;12,446;;1\nb;own.wfk;;;2\n;;;;\n")
        out, err = self.warpfarm("fit", "data/m.csv", "-o", "fitted.yaml")
        self.assertIn("1 measurement in 1 row", out)
        self.assertNotIn("warning", err)
        self.assertEqual(self.moved(), {"fp32_latency": 6})

    def test_bad_input_is_refused_and_nothing_is_lost(self):
        old = "# Made by 'warpfarm fit' before"
        self.write("fitted.yaml", old)
        for table, words, message in [
            ("workload,cycels\nchain,5", [], "m.csv:1: no column is a metric .* did you mean 'cycles' by 'cycels'"),
            ("workload,cycles,ipx\nchain,5,1", [], "m.csv:1: unknown metric 'ipx'; did you mean 'ipc'"),
            ("workload,cycles,lenght\nchain,5,1", [], "m.csv:1: unknown parameter 'lenght'; did you mean 'length'"),
            ("kernel,cycles\nchain,5", [], "m.csv:1: there is no column 'workload'"),
            ("workload,cycles\nchain,5\n,5", [], "m.csv:3: the cell 'workload' is empty\n"),
            ("workload,launch,cycles\nchain,1,5", [], "m.csv:1: a row is a whole workload"),
            ("workload,cycles\nchain,5\nchain,0", [], "m.csv:3: cycles must be a number above 0"),
            ("workload;cycles\nchain;16.451", [], "m.csv:2: .*16.451"),
            ("workload,l1_hit_rate\nchase,93", [], "m.csv:2: l1_hit_rate is a share"),
            ("workload,l1_hit_rate\nchain,0.5", [], "m.csv:2: the simulation of this row has no l1_hit_rate"),
            ("workload,warps,cycles\nchain,,5\nchain,128,5", [], "m.csv:3: this row cannot run on the base"),
            ("workload,arch,cycles\nchain,a,5\nchain,b,5", [], "m.csv:3: .* a fit makes one arch"),
            (SLOW_CHAIN, ["--vary=l2_latnecy=1..2"], "did you mean 'l2_latency'"),
            (SLOW_CHAIN, ["--vary=policy=1..2"], "only numbers are fitted"),
            (SLOW_CHAIN, ["--vary=sms=8..4"], "must rise"),
            (SLOW_CHAIN, ["--vary=sms=0..4"], "sms must be a whole number from 1"),
            (SLOW_CHAIN, ["--vary=sms"], r"write NAME=LOW\.\.HIGH"),
        ]:
            self.write("m.csv", table)
            self.assertRegex(self.warpfarm("fit", "m.csv", *words, "-o", "fitted.yaml", status=2)[1], message)
        self.assertEqual(self.read("fitted.yaml").decode(), old)
        self.write("card/arch.yaml", BASE)
        self.write("card/measured.csv", SLOW_CHAIN)
        self.write("by_hand.yaml", BASE)
        for name, text in ("card/arch.yaml", BASE), ("card/measured.csv", SLOW_CHAIN), ("by_hand.yaml", BASE):
            self.warpfarm("fit", "card", "-o", name, status=2)
            self.assertEqual(self.read(name).decode(), text)


if __name__ == "__main__":
    unittest.main()
