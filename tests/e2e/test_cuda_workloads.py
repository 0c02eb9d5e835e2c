""".cu workloads in `sim` and in jobs: what is compiled and run, how often, and what is never."""

import csv
import json
import os
import shutil
import signal
import time
import unittest
from unittest import mock

import h5py
from mock_toolkit import SOURCE, ToolkitCase, source_with

JOB = """
workloads:
  - {path: fill.cu, defines: [TRIPS, THREADS], args: [2], flags: [-O1]}
sweep: {TRIPS: [1, 2], THREADS: [32, 64], sms: [1, 2]}
"""


class CudaCase(ToolkitCase):
    def setUp(self):
        super().setUp()
        self.write("fill.cu", SOURCE)
        self.write("job.yaml", JOB)

    def rows(self, *words, **options):
        self.warpfarm("run", *words, "-o", "out.h5", "--force", **options)
        return self.export("out.h5")

    def instructions(self, *words):
        return json.loads(self.warpfarm("sim", "--json", *words)[0])["warp_instructions"]


class Sim(CudaCase):
    def test_it_compiles_runs_and_explains_once(self):
        for work in (1, 1), (0, 0):
            out, err = self.warpfarm("sim", "fill.cu", "-D", "TRIPS=2", "--arch", "a100", "--set", "sms=3")
            self.assertIn("TRIPS=2", out)
            self.assertIn(f"108 SMs, and thread 2 has {(2 * 3 + 5) * 3 + 5}", err)
            self.assertEqual(self.work_done(), work)
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])

    def test_macros_and_arguments_reach_the_program(self):
        one = self.instructions("fill.cu")
        self.assertEqual(self.instructions("fill.cu", "--", "3"), 3 * one)
        self.assertEqual(self.work_done(), (1, 2))
        self.assertEqual(self.instructions("fill.cu", "--launches", "2..3", "--", "3"), 2 * one)
        self.assertGreater(self.instructions("fill.cu", "-DTRIPS=0x10"), one)
        self.assertRegex(self.lines("compiled")[0], "code=sm_90 -cudart shared -lineinfo .*-DTRIPS=0x10")

    def test_each_mistake_is_named(self):
        self.write("k.ptx", ".version 8.0\n.target sm_90\n")
        shutil.copy(os.environ["FATBIN"], self.folder / "k.cubin")
        for words, text in [
            (["fill.cu", "-DTRIPS=13"], "thirteen is unlucky"),
            (["fill.cu", "-Dmain=other"], "needs a main"),
            (["fill.cu", "-DTRIPS=7"], "fill ended with status 3"),
            (["fill.cu", "-DTHREADS=512"], "its block is 512 x 1 x 1 threads, and the most is 256"),
            (["fill.cu", "--launches", "2"], "there is no launch 2: the program makes 1"),
            (["fill.cu", "--set", "TRIPS=2"], "goes after -D"),
            (["fill.cu", "-D", "TRIPS=$HOME"], "cannot have $"),
            (["gone.cu"], "gone.cu: cannot read"),
            (["chain", "-D", "A=1"], "-D is for a .cu file"),
            (["chain", "extra"], "unexpected argument 'extra'"),
            (["k.ptx"], "give the .cu file"),
            (["k.cubin"], "warpfarm capture"),
            (["/bin/sh"], "warpfarm capture"),
        ]:
            self.assertIn(text, self.warpfarm("sim", *words, status=2)[1])

    def test_a_missing_tool_gets_its_command(self):
        self.set_variables(PATH=str(self.toolkit))
        for tool in "cuobjdump", "nvcc":
            (self.toolkit / tool).unlink()
            for words in ["sim", "fill.cu"], ["run", "job.yaml", "-o", "out.h5"]:
                self.assertRegex(self.warpfarm(*words, status=2)[1], f"{tool} is not on PATH.*install .*cuda-{tool}")
        self.assertIn("variants   4", self.warpfarm("run", "job.yaml", "--dry-run")[0])

    def test_the_cache_follows_content(self):
        self.write("fill.cu", '#include "near.h"\n' + SOURCE)
        self.write("near.h", "#include <far.h>\n")
        self.write("job.yaml", "workloads: {path: fill.cu, flags: [-I, include], args: [1, --data=data.txt]}")
        for name, text, work in [
            ("include/far.h", "#define TRIPS 2\n", (1, 1)),
            ("include/far.h", "#define TRIPS 2\n", (0, 0)),
            ("include/far.h", "#define TRIPS 3\n", (1, 1)),
            ("data.txt", "1", (0, 1)),
            ("data.txt", "2", (0, 1)),
            ("include/far.h", "#define TRIPS 2\n", (0, 1)),
        ]:
            self.write(name, text)
            self.warpfarm("run", "../job.yaml", cwd="tmp")
            self.assertEqual(self.work_done(), work, (name, text))
        self.set_variables(RELEASE="13.1")
        self.warpfarm("run", "job.yaml")
        self.assertEqual(self.work_done(), (1, 1))

    def test_a_header_that_a_flag_includes_counts_too(self):
        self.write("job.yaml", "workloads: {path: fill.cu, flags: [-include, first.h, -Iinclude]}")
        for trips in 2, 3:
            self.write("include/first.h", f"#define TRIPS {trips}\n")
            self.warpfarm("run", "job.yaml")
            self.assertEqual(self.work_done(), (1, 1))

    def test_a_source_that_is_edited_during_a_run_leaves_nothing_under_its_old_hash(self):
        self.write("edited.cu", "#error half an edit\n")
        self.write("fill.cu", source_with('rename("edited.cu", "fill.cu");'))
        original = self.read("fill.cu").decode()
        err = self.warpfarm("run", "job.yaml", "--threads=1", status=1)[1]
        self.assertIn("fill.cu: has changed since this run began", err)
        self.write("fill.cu", original)
        self.assertEqual({row["status"] for row in self.rows("job.yaml")}, {"ok"})

    def test_nothing_that_a_shell_would_read_reaches_nvcc(self):
        for name in "$(date).cu", "`date`/fill.cu", 'a"b.cu', "a,b.cu":
            self.write(name, SOURCE)
            self.assertIn(f"{name}: nvcc cannot take", self.warpfarm("sim", name, status=2)[1])
        self.assertIn("`date`/fill.cu: nvcc cannot", self.warpfarm("sim", "fill.cu", cwd="`date`", status=2)[1])
        for flag, text in ("-I$HOME", "cannot have [$]"), ("a,b.cu", "a comma"):
            self.write("job.yaml", f"workloads: {{path: fill.cu, flags: ['{flag}']}}")
            self.assertRegex(self.warpfarm("run", "job.yaml", status=2)[1], f"job.yaml:1: .*{text}")
        for variable in "TMPDIR", "WARPFARM_CACHE":
            with mock.patch.dict(os.environ, {variable: str(self.folder / "`date`")}):
                self.assertIn(f"set {variable} to another", self.warpfarm("sim", "fill.cu", status=2)[1])
        self.assertEqual(self.work_done(), (0, 0))
        self.write("a,b/it's (ü); %s.cu", SOURCE)
        self.assertGreater(self.instructions("a,b/it's (ü); %s.cu"), 0)

    def test_a_file_that_the_program_writes_is_no_input(self):
        self.write("fill.cu", source_with('fputs("more", fopen(argv[2], "a"));'))
        for work in (1, 1), (0, 0):
            self.instructions("fill.cu", "--", "1", "answer.txt")
            self.assertEqual(self.work_done(), work)

    def test_a_damaged_capture_is_made_again(self):
        for words in ["sim", "fill.cu", "--json"], ["run", "--workload", "fill.cu"]:
            before = self.warpfarm(*words)[0]
            self.work_done()
            os.truncate(next((self.folder / "cache").glob("*.wfp")), 300)
            self.assertEqual(self.warpfarm(*words)[0], before)
            self.assertEqual(self.work_done(), (0, 1))


class Jobs(CudaCase):
    def test_each_variant_is_made_once_on_some_rank_with_the_same_bytes(self):
        out = self.warpfarm("run", "job.yaml", "--dry-run")[0]
        self.assertRegex(out, r"(?s)variants   4 .* cache has 0\n.*\n8 points\n$")
        self.assertFalse((self.folder / "cache").exists())
        rows = self.rows("job.yaml", "--threads=2", ranks=2)
        self.assertEqual(len(self.lines("compiled")), 4)
        parents = self.lines("run")
        self.assertEqual((len(parents), len(set(parents))), (4, 2))
        best = self.warpfarm("best", "out.h5", "--csv", "--top=1")[0]
        self.assertEqual(next(csv.DictReader(best.splitlines()))["TRIPS"], "1")  # by time, not by throughput
        for row in rows[::2]:
            macros = [f"-D{name}={row[name]}" for name in ("TRIPS", "THREADS")]
            self.assertEqual(int(row["warp_instructions"]), self.instructions("fill.cu", *macros, "--", "2"))
        self.work_done()
        self.rows("job.yaml", "--set=sms=3..5", "--set=l2_kib=64,128", "--set=TRIPS=2")
        self.assertEqual(self.work_done(), (0, 0))
        self.assertRegex(self.warpfarm("run", "job.yaml", "--dry-run")[0], r"(?s)cache has 4\n.*core-hours")

        self.rows("job.yaml")
        self.empty_cache()
        self.write("other/fill.cu", SOURCE)
        self.write("other/job.yaml", JOB)
        for shard in 0, 1:
            self.warpfarm("run", "other/job.yaml", f"--shard={shard}/2", "-o", f"{shard}.h5")
        self.warpfarm("verify", "1.h5")
        self.warpfarm("merge", "0.h5", "1.h5", "-o", "merged.h5")
        self.assertEqual(self.work_done(), (4, 4))
        self.assertEqual(self.read("merged.h5"), self.read("out.h5"))

    def test_each_arch_has_its_generation_unless_the_job_says(self):
        self.write("twin.yaml", "base: h100\ntitle: H100 SXM (Hopper, GH100)\nl2_latency: 300")
        self.rows("--workload=fill.cu", "--arch=v100,t4,a100,h100,twin.yaml")
        self.assertEqual(sorted(line.split()[0][-5:] for line in self.lines("compiled")), ["sm_75", "sm_80", "sm_90"])
        self.assertEqual(len(self.lines("run")), 4)
        self.write("job.yaml", "workloads: {path: fill.cu, sm: 86}\narch: [t4, h100]")
        self.rows("job.yaml")
        self.assertEqual([line.split()[0][-5:] for line in self.lines("compiled")], ["sm_86"])

    def test_macros_are_parameters_of_any_kind(self):
        self.write("fill.cu", source_with("trips = sizeof(TYPE) * SCALE;"))
        self.write(
            "job.yaml",
            "workloads: [{path: fill.cu, defines: [TYPE, SCALE, THREADS], with: chain}, chain]\n"
            "points: [{TYPE: long int, SCALE: 0.5, n: 1}, {TYPE: short, SCALE: 2, n: 1},"
            " {TYPE: char, SCALE: 2, n: 9}]\n"
            "set: {length: 8}\nderive: {THREADS: 32 * n}\nwhere: n < 9\n",
        )
        rows = self.rows("job.yaml")
        self.assertEqual([row["TYPE"] for row in rows], ["long int", "short", "", ""])
        self.assertEqual(rows[0]["warp_instructions"], rows[1]["warp_instructions"])
        self.assertTrue(any("-DTYPE=short -DSCALE=2.0 -DTHREADS=32" in line for line in self.lines("compiled")))
        self.warpfarm("verify", "out.h5")
        self.assertIn("reused 4 of 4", self.warpfarm("run", "job.yaml", "--reuse=out.h5")[1])

    def test_a_variant_that_fails_is_infeasible_and_the_log_has_its_words(self):
        words = ["--workload=fill.cu", "-D", "TRIPS=1,7,13"]
        rows = self.rows(*words, ranks=2)
        self.assertEqual(
            [(row["status"], row["reason"]) for row in rows], [("ok", "none")] + [("infeasible", "kernel")] * 2
        )
        log = self.read("out.h5.log").decode()
        self.assertRegex(log, r"TRIPS=13\): it does not compile.*\n.*  \| fill.cu:\d+:\d+: error: #error thirteen")
        self.assertRegex(log, r"TRIPS=7\): fill ended with status 3\n.*  \| 132 SMs")
        self.assertEqual(self.work_done(), (3, 2))
        self.warpfarm("verify", "out.h5")
        self.rows(*words)
        self.assertEqual(self.work_done(), (0, 1))  # a program may fail for a reason that passes

    def test_an_empty_launch_gets_a_warning(self):
        empty = "cudaLaunchKernel(&stub, (dim3){1 / TRIPS, 1, 1}, (dim3){32, 1, 1}, arguments, 0L, 0L);"
        self.write("fill.cu", source_with(empty))
        for trips in 1, 2:
            err = self.warpfarm("run", "--workload=fill.cu", f"-DTRIPS={trips}")[1]
            self.assertEqual("warning: fill: a launch of fill has no threads" in err, trips == 2, err)

    def test_the_provenance_has_the_source_and_nothing_runs_it(self):
        self.write("fill.cu", '#include "near.h"\n' + SOURCE)
        self.write("near.h", "// near\n")
        self.rows("job.yaml")
        with h5py.File(self.folder / "out.h5") as file:
            sources = {
                name: list(column.asstr()) for name, column in file["provenance/sources"].items() if name != "code"
            }
        self.assertEqual(sources["file"], ["fill.cu", "near.h"])
        self.assertEqual(sources["text"], ['#include "near.h"\n' + SOURCE, "// near\n"])
        self.assertEqual(
            (sources["flags"][0], sources["compiler"][0]), ("-cudart shared -lineinfo -O1", "nvcc release 13.0")
        )
        self.assertNotIn(str(self.folder).encode(), self.read("out.h5"))
        self.assertIn("8 of 8 rows were run again", self.warpfarm("verify", "out.h5")[0])
        self.work_done()
        self.empty_cache()
        self.assertIn("Only 'run' and 'sim' compile", self.warpfarm("verify", "out.h5", status=1)[1])
        self.assertIn("reused 0 of 1", self.warpfarm("run", "--workload=chain", "--reuse=out.h5")[1])
        self.assertIn("reused 8 of 8", self.warpfarm("run", "job.yaml", "--reuse=out.h5")[1])
        self.assertEqual(self.work_done(), (0, 0))
        self.assertIn("reused 8 of 12", self.warpfarm("run", "job.yaml", "--set=TRIPS=1..3", "--reuse=out.h5")[1])
        self.assertEqual(self.work_done(), (2, 2))
        self.write("small.yaml", "base: h100\nsms: 2")  # the same machine, but not the one that the program saw
        self.assertIn("reused 0 of 8", self.warpfarm("run", "job.yaml", "--arch=small.yaml", "--reuse=out.h5")[1])

    def test_a_stop_ends_the_program_and_the_job_resumes(self):
        self.write("fill.cu", source_with('if (trips == 2 && !unlink("slow")) pause();'))
        self.write("slow", "")
        process = self.start("run", "job.yaml", "-o", "out.h5", "--threads=1")
        while (self.folder / "slow").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
        self.assertIn("run the same command again to resume", self.finish(process, status=75)[1])
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])
        self.assertEqual(self.work_done(), (3, 2))
        self.warpfarm("run", "job.yaml", "-o", "out.h5")
        self.assertEqual(self.work_done(), (1, 2))
        self.assertEqual({row["status"] for row in self.export("out.h5")}, {"ok"})

    def test_a_search_makes_only_the_variants_that_it_tries(self):
        self.write(
            "job.yaml",
            "workloads: {path: fill.cu, defines: TRIPS, launches: 1}\n"
            "sweep: {TRIPS: [1..6, 13, 20..22], sms: 1..8}\nsearch: {min: time_us, budget: 20}",
        )
        rows = self.rows("job.yaml", ranks=2)
        self.assertEqual((len(rows), self.work_done()[0]), (20, len({row["TRIPS"] for row in rows})))
        first = self.read("out.h5")
        self.warpfarm("verify", "out.h5")
        self.rows("job.yaml")
        self.assertEqual(self.read("out.h5"), first)

    def test_mistakes_in_a_job_name_their_line(self):
        for entry, text in [
            ("{path: chain, args: [1]}", "are for a .cu file"),
            ("{path: fill.cu, sm: 70}", "75, 80, 86, 87, 89 or 90"),
            ("{path: fill.cu, defines: [TRIPS=2]}", "no name of a macro"),
            ("{path: fill.cu, flags: -O2 -g}", "not split at blanks"),
            ("{path: fill.cu, defines: TRIPS}\nsweep: {TRIPS: [2, 4u]}", r"all numbers or all words.*write \(2\)"),
            ("fill.cu\nset: {TRIPS: 2}", "named in its 'defines'"),
        ]:
            self.write("job.yaml", f"workloads:\n  - {entry}\n")
            self.assertRegex(self.warpfarm("run", "job.yaml", status=2)[1], f"job.yaml:[23]: .*{text}")


if __name__ == "__main__":
    unittest.main()
