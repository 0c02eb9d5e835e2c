"""MacSim's traces as workloads, and its set-ups as jobs."""

import gzip
import json
import re
import unittest

import macsim_files as m
from harness import Case
from macsim_files import DATA, newptx, nvbit

SMALL = [nvbit(0, m.IADD3, [1], [2]), nvbit(1, m.EXIT)]


class MacsimCase(Case):
    def trace(self, kind, *launches, name="app", **options):
        return m.write_trace(self.folder / name, kind, *launches, **options)

    def sim(self, *words):
        return json.loads(self.warpfarm("sim", *words, "--json")[0])

    def one_warp(self, kind, *records):
        return self.sim(self.trace(kind, {0: records}))

    def refused(self, *words):
        out, err = self.warpfarm(*words, status=2)
        self.assertEqual(out, "")
        return err


class Traces(MacsimCase):
    def test_each_way_to_name_a_trace_gives_the_same(self):
        first = {65537: SMALL, 0: SMALL, 1: SMALL, 65536: SMALL, 5 * 65536 + 9: SMALL}
        folder = self.trace("nvbit", first, {0: SMALL * 3}, name="né app")
        expected = self.sim(folder)
        parts = [(part["kernel"], part["warp_instructions"]) for part in expected["parts"]]
        self.assertEqual(parts, [("Kernel0", 10), ("Kernel1", 6)])
        self.assertEqual((expected["workload"], expected["sms_used"]), ("né app", 3))
        self.assertEqual(self.sim(folder + "/kernel_config.txt"), expected)
        self.assertEqual(self.sim(folder + "/Kernel0/trace.txt")["parts"], expected["parts"][:1])
        self.write("here/list", "1\r\nné app/kernel_config.txt\r\nnot/counted.txt")
        self.write("here/beside", "\ufeff1 ../né app/kernel_config.txt")
        for name in "list", "beside":
            self.assertEqual(self.sim(f"here/{name}"), expected | {"workload": name})

    def test_the_hash_is_of_the_content(self):
        def stored(name, records, **options):
            self.warpfarm(
                "run", "--workload", self.trace("nvbit", {0: records}, name=name, **options), "-o", "o.h5", "--force"
            )
            return self.read("o.h5")

        packed = stored("a/app", SMALL)
        self.assertEqual(stored("b/app", SMALL, compress=bytes), packed)
        self.assertNotEqual(stored("c/app", [nvbit(0, m.IADD3, [1], [3]), SMALL[1]]), packed)

    def test_an_nvbit_access_is_one_instruction_however_many_records_it_has(self):
        def load(*lines, mask=m.ALL, width=4, flag=1):
            first = nvbit(0, m.LDG, [4], mask=mask, address=DATA + lines[0], width=min(255, width * len(lines)))
            return [first] + [
                nvbit(0, m.LDG, [4], mask=mask, address=DATA + at, width=width, flag=flag) for at in lines[1:]
            ]

        for records, sectors in (
            (load(0), 4),
            (load(0, width=8), 8),
            (load(0, mask=0xFF), 1),
            (load(0, 128, width=8), 8),
            (load(0, 4096, 8192, 12288, width=16, flag=0), 16),
            (load(*range(0, 32 * 256, 256), width=8), 32),
        ):
            result = self.one_warp("nvbit", *records)
            self.assertEqual((result["warp_instructions"], result["l1_load_sectors"]), (1, sectors))
        halves = self.one_warp("nvbit", *load(0, mask=0xFFFF), *load(64, mask=0xFFFF0000))
        self.assertEqual((halves["warp_instructions"], halves["thread_instructions"]), (2, 32))
        # A tracer that lists every line means one line by one record, however wide.
        broadcast = nvbit(1, m.LDG, [8], address=DATA + 1024, width=16)
        self.assertEqual(self.one_warp("nvbit", *load(0, 128, width=8), broadcast)["l1_load_sectors"], 8 + 4)

    def test_a_newptx_access_has_an_address_for_each_lane(self):
        def access(opcode, stride, mask=m.ALL):
            addresses = [(DATA + stride * lane) * (mask >> lane & 1) for lane in range(32)]
            return self.one_warp("newptx", newptx(0, opcode, [], [1], mask, addresses), newptx(1, m.PTX_ADD, [2]))

        self.assertEqual(access(m.PTX_LD_GLOBAL, 4)["l1_load_sectors"], 4)
        self.assertEqual(access(m.PTX_LD_GLOBAL, 128)["l1_load_sectors"], 32)
        self.assertEqual(access(m.PTX_ST_GLOBAL, 128, 0xF0)["l1_store_sectors"], 4)
        self.assertEqual(access(m.PTX_LD_LOCAL, 4096)["l1_load_sectors"], 4)
        self.assertEqual(access(m.PTX_LD_SHARED, 8)["shared_wavefronts"], 2)
        self.assertEqual(access(m.PTX_LD_GLOBAL, 4, 0)["warp_instructions"], 2)

    def test_registers_carry_dependences_and_opcodes_choose_units(self):
        def cycles_each(kind, record):
            short, long = (self.one_warp(kind, *[record] * count)["cycles"] for count in (10, 20))
            return (long - short) / 10

        self.assertEqual(cycles_each("nvbit", nvbit(0, m.FFMA, [4], [4, 255])), 4)
        self.assertEqual(cycles_each("nvbit", nvbit(0, m.FFMA, [255], [255])), 1)
        self.assertEqual(cycles_each("newptx", newptx(0, m.PTX_ADD, [3000], [3000], is_float=1)), 4)
        self.assertGreater(self.one_warp("newptx", newptx(0, m.PTX_ADD64, [1], is_float=1))["util_fp64"], 0)
        self.assertEqual(self.one_warp("newptx", newptx(0, m.PTX_ADD64, [1]))["util_fp64"], 0)
        # P0 and R0 have one number, but a compare into P0 does not wait for a load into R0.
        load, compare = nvbit(0, m.LDG, [0], address=DATA), nvbit(1, m.ISETP, [0], [7, 2, 7])
        self.assertEqual(self.one_warp("nvbit", load, compare)["cycles"], self.one_warp("nvbit", load)["cycles"])

    def test_a_barrier_holds_the_quick_warp(self):
        slow = [nvbit(0, m.LDG, [4], address=DATA), nvbit(1, m.FFMA, [5], [4])]
        work = [nvbit(3, m.FFMA, [6], [6])] * 100
        free = self.sim(self.trace("nvbit", {0: slow, 1: work}))
        held = self.sim(self.trace("nvbit", {0: [*slow, nvbit(2, m.BAR)], 1: [nvbit(2, m.BAR), *work]}))
        self.assertGreater(held["cycles"], free["cycles"] + 300)

    def test_kernel_names_give_names_and_occupancy(self):
        folder = self.trace("nvbit", {0: SMALL}, {0: SMALL * 9})
        resources = "  Grid size: (1, 1, 1), # of regs: 32, static shared mem: 30000, dynamic shared mem: 30000"
        self.write("app/kernel_names.txt", f"Kernel1 name: f(int, float*)\n{resources}\nKernel7 name: g\n")
        result = self.sim(folder)
        self.assertEqual([part["kernel"] for part in result["parts"]], ["Kernel0", "f(int, float*)"])
        self.assertEqual((result["occupancy_limit"], result["resident_blocks"]), ("shared", 3))
        self.write("app/kernel_names.txt", "Kernel7 name: g\n")
        self.assertIn("kernel_names.txt: names none of the launches", self.warpfarm("sim", folder, status=2)[1])

    def test_what_cannot_be_timed_runs_with_one_warning(self):
        folder = self.trace(
            "nvbit", {warp: [nvbit(0, 255), nvbit(1, 255), nvbit(2, m.ATOMG, [7], [1, 2])] for warp in (0, 1)}
        )
        out, err = self.warpfarm("sim", folder, "--json")
        counts = [json.loads(out)[f"{name}_instructions"] for name in ("warp", "unknown", "unmodelled")]
        self.assertEqual(counts, [6, 4, 2])
        self.assertRegex(err, r"\A.*unknown opcodes.*: nvbit_255\n.*approximated.*: ATOMG .*\n\Z")

    def test_a_packed_trace_gives_the_same_file_and_so_do_some_of_its_launches(self):
        lanes = [DATA + 64 * lane for lane in range(32)]
        loads = {"nvbit": nvbit(0, m.LDG, [4], address=DATA), "newptx": newptx(0, m.PTX_LD_GLOBAL, addresses=lanes)}
        for kind, load in loads.items():
            folder = self.trace(kind, {0: [load]}, {0: [load], 1: [load], 65536: [load]}, {0: [load]})
            self.warpfarm("pack", folder, "-o", f"{kind}.wfp")
            for launches, count in ("1..3", "5"), ("2", "3"):
                files = set()
                for path in "app", f"{kind}.wfp":
                    self.write("job.yaml", f"workloads: [{{path: {path}, name: a, launches: {launches}}}]\nparts: true")
                    self.warpfarm("run", "job.yaml", "-o", "o.h5", "--force")
                    files.add(self.read("o.h5"))
                self.assertEqual((len(files), self.export("o.h5")[0]["warp_instructions"]), (1, count))

    def test_headers_of_other_versions_are_refused_by_name(self):
        folder = self.trace("newptx", {0: [newptx(0, m.PTX_ADD)]})
        self.write("params.in", "num_sim_small_cores 2")
        self.write("list", "1 app/kernel_config.txt")
        for header in "-1 newptx", "1024 newptx", "newptx 13", "ptx 14":
            self.write("app/kernel_config.txt", f"{header}\n-1\nKernel0/trace.txt\n")
            for words in ("sim", folder), ("import", "params.in", "list"):
                self.assertRegex(self.refused(*words), f"kernel_config.txt:1: .*'{header}'.*'nvbit 14' and 'newptx 14'")

    def test_records_under_the_wrong_label_are_refused(self):
        self.write("params.in", "num_sim_small_cores 2")
        for kind, records, found in ("nvbit", [newptx(0, m.PTX_ADD)] * 8, 72), ("newptx", SMALL[:1] * 9, 64):
            folder = self.trace(kind, {0: records})  # 576 bytes, which fits both
            for words in ("sim", folder), ("import", "params.in", folder):
                self.assertRegex(self.refused(*words), f"trace_0.raw: .*records of {found} bytes.*says {kind}")

    def test_a_broken_trace_names_its_file_and_cause(self):
        whole = b"".join(SMALL)
        for name, content, message in (
            ("Kernel0/trace_0.raw", whole[:100], "trace_0.raw: is cut off after 100 bytes"),
            ("Kernel0/trace_0.raw", gzip.compress(whole)[:-12], "trace_0.raw: cut off or damaged"),
            ("Kernel0/trace_0.raw", whole + b"\xff" * 64, "trace_0.raw: byte 128 does not start a record"),
            ("Kernel0/trace_0.raw", b"", "app: the trace holds no instructions"),
            ("Kernel0/trace.txt", b"nvbit 14 6 2\n0 0\n1 0\n", "trace_1.raw: No such file"),
            ("Kernel0/trace.txt", b"nvbit 14 6\n2000000000\n0 0\n", "trace.txt:3: the file ends after 1 of its"),
            ("Kernel0/trace.txt", b"nvbit 14 6 1\n0 0\n1 0\n", "trace.txt:3: there are more warps"),
            ("Kernel0/trace.txt", b"nvbit 14 6 2\n0 0\n0 0\n", "warp 0 is listed twice"),
            ("Kernel0/trace.txt", b"nvbit 14 6 1\n\nx 0\n", "trace.txt:3: a warp's id must be"),
            ("Kernel0/trace.txt", b"newptx 14 6 1\n0 0\n", "trace.txt:1: the header says newptx"),
            ("Kernel0/trace.txt", m.launch_text("nvbit", range(257)).encode(), "block 0 has 257 warps"),
            ("kernel_config.txt", b"nvbit\n14\n-1\n", "the list names no kernels"),
            ("kernel_config.txt", b"nvbit\n14\n-1\nKernel1/trace.txt", "kernel_config.txt:4: there is no file"),
            ("kernel_config.txt", b"", "kernel_config.txt:1: the file is empty"),
            ("kernel_config.txt", b"x86\n1.3\n1\n0 0\n", "not of an NVIDIA GPU"),
        ):
            folder = self.trace("nvbit", {0: SMALL})
            (self.folder / "app" / name).write_bytes(content)
            self.assertIn(message, self.refused("sim", folder))
        cut = newptx(0, m.PTX_LD_GLOBAL, addresses=[DATA] * 32)[:144]
        self.assertIn("cut off in the addresses", self.refused("sim", self.trace("newptx", {0: [cut]})))
        self.assertIn("one warp", self.refused("sim", "app/Kernel0/trace_0.raw"))
        self.assertIn("part of a trace", self.refused("sim", "chain", "--finish-log", "app/Kernel0/trace_0.raw"))

    def test_a_list_of_several_runs_them_together(self):
        a, b = self.trace("nvbit", {0: SMALL}, name="a"), self.trace("newptx", {0: [newptx(0, m.PTX_ADD)]}, name="b")
        self.write("list", "2\na/kernel_config.txt b/kernel_config.txt\n")
        self.assertEqual(self.sim("list"), self.sim(a, "--with", b))
        self.write("points.csv", "workload,sms\nlist,1\nlist,2\n")
        self.warpfarm("run", "--points", "points.csv", "-o", "o.h5")
        self.assertEqual(
            [(row["workload"], row["warp_instructions"]) for row in self.export("o.h5")], [("a+b", "3")] * 2
        )
        self.write("list", "2\na/kernel_config.txt\nc/kernel_config.txt\n")
        self.assertIn("list:3: there is no file 'c/kernel_config.txt'", self.refused("sim", "list"))
        self.write("list", "3\na/kernel_config.txt\n")
        self.assertIn("ends after 1 of its 3", self.refused("sim", "list"))

    def test_a_vector_sum_has_its_instruction_counts(self):
        def warp(kind, start):
            if kind == "nvbit":
                loads = [nvbit(pc, m.LDG, [2 + pc], address=start + (pc << 20)) for pc in range(2)]
                return [*loads, nvbit(2, m.FFMA, [4], [2, 3]), nvbit(3, m.STG, [], [4], address=start)]
            lanes = [start + 4 * lane for lane in range(32)]
            loads = [newptx(pc, m.PTX_LD_GLOBAL, [2 + pc], addresses=lanes) for pc in range(2)]
            return [*loads, newptx(2, m.PTX_ADD, [4], [2, 3]), newptx(3, m.PTX_ST_GLOBAL, [], [4], addresses=lanes)]

        for kind in "nvbit", "newptx":
            warps = {(i // 8 << 16) + i % 8: warp(kind, DATA + 128 * i) for i in range(32)}
            out, err = self.warpfarm("sim", self.trace(kind, warps, name=kind), "--json")
            result = json.loads(out)
            counts = [result[name] for name in ("warp_instructions", "thread_instructions", "l1_store_sectors")]
            self.assertEqual((counts, err), ([4 * 32, 4 * 32 * 32, 4 * 32], ""))

    def test_launches_after_the_chosen_ones_may_be_broken(self):
        self.trace("nvbit", *[{0: SMALL}] * 3)
        (self.folder / "app/Kernel1/trace_0.raw").write_bytes(b"cut")
        (self.folder / "app/Kernel2/trace.txt").unlink()
        self.write("job.yaml", "workloads: [{path: app, launches: 1}]")
        self.assertNotIn("warning", self.warpfarm("run", "job.yaml", "-o", "o.h5")[1])
        self.assertEqual(self.export("o.h5")[0]["warp_instructions"], "2")
        self.assertIn("trace_0.raw: is cut off", self.refused("sim", "app"))


PARAMS = """# 20 CPUs and 4 SMs
num_sim_cores 24
num_sim_large_cores 20
num_sim_small_cores 4
core_type ptx
max_threads_per_core 80 # warps
max_num_core_per_appl 1
num_warp_scheduler 2
num_warp_scheduler 3
clock_gpu 1.5
clock_llc 0.75
clock_mc 2
l1_small_num_set 32
l1_small_assoc 4
l1_small_line_size 128
l1_small_latency 20
num_llc 6
llc_num_set 128
llc_latency 50
dram_num_mc 6
dram_num_channel 2
rob_size 1024
"""


class Import(MacsimCase):
    def imported(self, params, *words):
        """The job's text and its settings. It is saved away from where it was made."""
        self.write("params.in", params)
        job = self.warpfarm("import", "params.in", *words)[0]
        self.write("elsewhere/job.yaml", job)
        return job, dict(re.findall(r"^  (\w+): (\S+)", job, re.MULTILINE))

    def rows(self, *words):
        self.warpfarm("run", "job.yaml", "-o", "../o.h5", "--force", cwd="elsewhere")
        self.assertEqual([row["status"] for row in self.export("o.h5")], ["ok"])
        return self.export("o.h5", *words)

    def test_knobs_become_parameters(self):
        job, settings = self.imported(PARAMS)
        expected = {"sms": 4, "threads_per_sm": 2560, "sms_per_app": 1, "schedulers": 2, "blocks_per_sm": 4}
        expected |= {"clock_mhz": 1500, "l1_kib": 16, "l2_kib": 6 * 128 * 16 * 64 // 1024, "dram_gbps": 12 * 8 * 2}
        expected |= {"l2_latency": 20 + 50 * 2, "dram_latency": 120 + 12 * 3 // 4}
        self.assertEqual({name: float(settings[name]) for name in expected}, expected)
        self.assertEqual(self.rows()[0]["sms_used"], "1")
        mapped, ignored = (set(text.split()) for text in job.split("Knobs mapped:")[1].split("Knobs ignored:"))
        knobs = set(re.findall(r"^\w+", PARAMS, re.MULTILINE))
        self.assertEqual(knobs - mapped, {"num_sim_cores", "num_sim_large_cores", "rob_size"})
        self.assertEqual(knobs & ignored, knobs - mapped | {"num_warp_scheduler"})
        self.assertEqual(self.imported(PARAMS.replace("num_sim_small_cores 4", ""))[1], settings)

    def test_any_spelling_gives_the_same_settings(self):
        expected = self.imported(PARAMS)[1]
        spellings = [
            re.sub(r"^(\w+) ", rf"\1{gap}", PARAMS, flags=re.MULTILINE) for gap in ("   =   ", "=", "\t", "\xa0")
        ]
        for text in *spellings, "\ufeff" + PARAMS.replace("\n", "\r\n"), PARAMS.upper():
            self.assertEqual(self.imported(text)[1], expected)

    def test_a_value_past_the_range_is_clamped_and_says_so(self):
        job, settings = self.imported("num_sim_cores 2\nmax_threads_per_core 1024\nnum_warp_scheduler 0\nnum_llc 1K")
        self.assertEqual(
            (settings["threads_per_sm"], settings["schedulers"], settings["l2_slices"]), ("8192", "1", "1")
        )
        self.assertRegex(job, r"threads_per_sm: 8192 +# .*clamped from 32768")
        self.assertIn("params.in:4: num_llc '1K' is read as 1", self.warpfarm("import", "params.in")[1])
        self.rows()
        self.imported("num_sim_cores 2")  # three warps an SM
        self.rows()

    def test_traces_run_together_and_their_paths_stay_text(self):
        odd = 'a "b": #c \\ [é]*\u2028'
        self.trace("newptx", {0: [newptx(0, m.PTX_ADD)]}, name=odd)
        self.trace("newptx", {0: [newptx(0, m.PTX_ADD)] * 2}, name="b")
        self.write("cpu.txt", "x86\n1.3\n1\n0 0\n")
        self.write("list", f"3\ncpu.txt\n{odd}/kernel_config.txt\nb/kernel_config.txt\n")
        job, settings = self.imported(PARAMS + "odd\u2028set:\x01 1\n", "list")
        self.assertIn("cpu.txt is left out", job)
        self.assertEqual(settings["blocks_per_sm"], "6")
        parts = [(row["application"], row["warp_instructions"]) for row in self.rows("--table", "parts")]
        self.assertEqual(parts, [("0", "1"), ("1", "2")])
        self.assertEqual(self.imported(PARAMS + "max_block_per_core_super 2", "list")[1]["blocks_per_sm"], "2")
        self.write("list", "1\n/not/here/kernel_config.txt\n")
        self.assertIn("/not/here/kernel_config.txt is not there", self.warpfarm("import", "params.in", "list")[1])

    def test_what_is_no_gpu_is_refused(self):
        for params, message in (
            ("core_type x86\nnum_sim_cores 4", "params.in:1: core_type is 'x86'"),
            ("\nnum_sim_small_cores 0", "params.in:2: there are no small cores"),
            ("num_sim_cores many", "params.in:1: num_sim_cores must be a number"),
            ("clock_gpu 0", "params.in:1: clock_gpu must be above 0"),
            ("warps 80", "no knob of MacSim's GPU"),
            ("", "no knob of MacSim's GPU"),
            ("a 1\n" * 5000, "params.in:4097: there are more than 4096 knobs"),
        ):
            self.write("params.in", params)
            self.assertIn(message, self.refused("import", "params.in"))

    def test_a_set_up_runs_with_each_kind_of_trace(self):
        for kind, records in ("nvbit", SMALL), ("newptx", [newptx(0, m.PTX_ADD)] * 2):
            self.imported(PARAMS, self.trace(kind, {0: records}, name=kind))
            row = self.rows()[0]
            self.assertEqual((row["sms"], row["warp_instructions"]), ("4", "2"))


if __name__ == "__main__":
    unittest.main()
