"""`import` turns a gpgpusim.config and its trace.config into an arch. The values here are worked out by hand."""

import json
import re
import unittest

from harness import ROOT, Case

MODERN = (ROOT / "tests/fuzz/seeds/gpgpusim/modern").read_text()
VERSION_3 = (ROOT / "tests/fuzz/seeds/gpgpusim/version3").read_text()
TRACE = "-trace_opcode_latency_initiation_sp 2,1\n-trace_opcode_latency_initiation_dp 70,16\n-gpgpu_shader_cta 9\n"


class Import(Case):
    def imported(self, config, *words):
        self.write("gpgpusim.config", config)
        self.text, self.messages = self.warpfarm("import", "gpgpusim.config", *words)
        self.write("gpu.yaml", self.text)
        return dict(re.findall(r"^(\w+): (\S+)", self.text, re.MULTILINE))

    def assert_has(self, arch, **expected):
        self.assertEqual({name: arch.get(name) for name in expected}, {k: str(v) for k, v in expected.items()})

    def assert_refused(self, message, *words):
        out, err = self.warpfarm(*words, status=2)
        self.assertIn(message, err)
        self.assertEqual(out, "")

    def test_each_value_is_in_its_own_clock(self):
        arch = self.imported(MODERN)
        self.assert_has(arch, clock_mhz=1000, reference_clock_mhz=1000, l2_clock_mhz=500)
        self.assert_has(arch, l1_latency=30, l2_latency=180, dram_latency=380 + (30 + 10) // 2, launch_latency=700)
        self.assert_has(arch, dram_gbps=4 * 2 * 2 * 4 * 2)
        # A sector takes two flits, so a port moves 16 bytes at 1500 MHz. Two SMs share one.
        self.assert_has(arch, l2_bytes_per_clock=48, crossbar_bytes_per_clock=12)
        out, err = self.warpfarm("sim", "chase", "--arch=gpu.yaml", "--set=footprint_kib=1048576", "--json")
        self.assertAlmostEqual(json.loads(out)["load_latency"], 400, delta=12)
        self.assertEqual(err, "")

    def test_sizes_and_units(self):
        arch = self.imported(MODERN)
        self.assert_has(arch, base="rtx3070", sms=6, threads_per_sm=1024)
        self.assert_has(arch, shared_kib=64, l1_kib=96, l2_kib=8 * 32, l2_slices=8, l2_ways=8, l2_replacement="fifo")
        self.assert_has(arch, policy="two_level", active_warps=6, register_banks=4, sectors_in_flight=300)
        self.assert_has(arch, fp32_lanes=32, fp32_latency=8, blocks_per_sm=12)
        self.assertNotIn("fp64_lanes", arch)

    def test_a_unified_l1_keeps_its_sets(self):
        self.assert_has(self.imported(MODERN), l1_ways=96 * 1024 // (16 * 128))
        self.assert_has(self.imported(MODERN + "-gpgpu_adaptive_cache_config 0\n"), l1_kib=32, l1_ways=16)

    def test_a_trace_config_wins_also_at_the_end_of_the_same_file(self):
        self.write("trace.config", TRACE)
        arch = self.imported(MODERN, "trace.config")
        self.assert_has(arch, fp32_lanes=64, fp32_latency=4, fp64_lanes=4, fp64_latency=70, blocks_per_sm=9)
        self.assertEqual(self.imported(MODERN + TRACE), arch)

    def test_each_option_is_beside_a_value_or_listed_as_lost(self):
        self.imported(MODERN + TRACE + "-own_option 3\n")
        values, lost = self.text.split("Not carried over")
        names = set(re.findall(r"^-\S+", MODERN + TRACE, re.MULTILINE))
        self.assertEqual({name for name in names if name not in self.text}, set())
        for name in ("-own_option", "-gpgpu_operand_collector_num_units_gen", "-ptx_opcode_latency_fp"):
            self.assertIn(name, lost)
            self.assertNotIn(name, values)
        self.assertNotIn("-gpgpu_l1_latency", lost)

    def test_fermi_counts_in_its_shader_clock(self):
        arch = self.imported(VERSION_3)
        self.assert_has(arch, base="gtx480", clock_mhz=1200, l2_clock_mhz=600, fp32_lanes=32, fp32_latency=20)
        self.assert_has(arch, l1_kib=8, l1_caches_global=0, loads_in_flight=24, warp_limit=6, dram_gbps=14.4)
        self.assertEqual(int(arch["dram_latency"]) - int(arch["l2_latency"]), 2 * 50 + (12 + 6) * 1200 // 900)

    def test_a_file_that_is_cut_off_gets_a_warning(self):
        self.imported(MODERN[: MODERN.index("-dram_latency")])
        self.assertIn("warning: gpgpusim.config lacks -gpgpu_dram_buswidth", self.messages)

    def test_each_mistake_names_its_line(self):
        for old, new, message in (
            ("clusters 3", "clusters three", ":4: -gpgpu_n_clusters must be a whole number"),
            ("clusters 3", "clusters=3", ":4: expected an option and one value"),
            ("clusters 3", "clusters 3 4", ":4: expected an option and one value"),
            ("clusters 3", "clusters 3000", ":5: sms must be a whole number from 1 to 4096, not 6000"),
            ("1000:1500:500:2000", "1000:1500:500", ":6: -gpgpu_clock_domains must be"),
            ("1000:1500:500:2000", "1000,5:1500:500:2000", ":6: -gpgpu_clock_domains must be"),
            ("1024:32", "1024:64", ":7: -gpgpu_shader_core_pipeline must be THREADS:32"),
            ("S:32:128:8,F", "S:32:128,F", ":24: -gpgpu_cache:dl2 must be 'none' or a cache"),
            ('WR=12"', "WR=12", ":31: the quote after -gpgpu_dram_timing_opt is not closed"),
            ("-gpgpu_n_clusters 3", "", ": has no -gpgpu_n_clusters"),
        ):
            self.write("gpgpusim.config", MODERN.replace(old, new))
            self.assert_refused("gpgpusim.config" + message, "import", "gpgpusim.config")

    def test_a_configuration_is_no_arch_and_a_clock_needs_its_reference(self):
        self.write("gpgpusim.config", MODERN)
        self.assert_refused("`warpfarm import gpgpusim.config", "sim", "chain", "--arch=gpgpusim.config")
        self.write("mine.yaml", "base: a40\nclock_mhz: 1000\nl2_latency: 180\n")
        for words in (("sim", "chain"), ("run", "--workload=chain", "-o", "o.h5")):
            self.assertIn("warning: mine.yaml:3: l2_latency counts", self.warpfarm(*words, "--arch=mine.yaml")[1])


if __name__ == "__main__":
    unittest.main()
