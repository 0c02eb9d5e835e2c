"""The command line of `run`, `show` and `export`: what they print, and how they answer bad input."""

import lzma
import os
import re
import subprocess
import unittest
from pathlib import Path

import h5py
from harness import TRACE, WARPFARM, Case

CHAIN = ["run", "--workload", "chain", "--set", "length=64"]
KERNEL = 'kernel own\nparam n = 1 in 1..9 "a count"\nlaunch blocks = n, warps = 1\nreg float x\nx = fp32 x\n'


def cells(table):
    return [line.split() for line in table.splitlines()]


class Running(Case):
    def test_the_table_has_the_varying_columns_and_the_chief_metrics(self):
        out, err = self.warpfarm(*CHAIN, "--set", "threads_per_sm=64,128", "--set", "sms=2")
        head, infeasible, ok = cells(out)
        self.assertEqual(head, "threads_per_sm status reason cycles time_us ipc occupancy bottleneck".split())
        self.assertEqual(infeasible, "64 infeasible threads - - - - -".split())
        self.assertEqual(ok[:2], ["128", "ok"])
        self.assertIn("point 0 (chain, h100, threads_per_sm=64) is infeasible: ", err)
        self.assertEqual(os.listdir(self.folder), [])

    def test_a_job_chooses_its_columns_and_a_flag_adds_its_own(self):
        self.write(
            "job.yaml",
            "workloads: chain\nset: {length: 64}\nsweep: {warps: [1, 2]}\nprint: [warps, warp_instructions, sms]\n"
            "meta: {title: A question, about: An answer.}",
        )
        out, _ = self.warpfarm("run", "job.yaml", "--arch", "v100,h100", "--set", "warps=3")
        self.assertEqual(
            out,
            "A question\n\n"
            "arch  warps  warp_instructions  sms\n"
            "v100      3                192   80\n"
            "h100      3                192  132\n"
            "\nAn answer.\n",
        )

    def test_a_dry_run_counts_and_touches_nothing(self):
        out, _ = self.warpfarm(*CHAIN, "--set", "sms=1..1000", "--set", "blocks=1..1000000", "--dry-run", "-o", "a.h5")
        self.assertEqual(out.splitlines()[-1], "1000000000 points")
        self.assertEqual(os.listdir(self.folder), [])

    def test_points_that_cannot_run_are_rows(self):
        self.write(
            "odd.wfk",
            'kernel odd\nparam n = 1 in 1..9\nrequire n % 2 == 1 "n must be odd"\n'
            "launch blocks = 1, warps = 1\nreg float x\nx = fp32 x\n",
        )
        self.write("job.yaml", "workloads: odd.wfk\nsweep: {n: 1..3}\nderive: {sms: 3 - n}")
        self.warpfarm("run", "job.yaml", "-o", "out.h5")
        rows = [(r["status"], r["reason"], r["warp_instructions"]) for r in self.export("out.h5")]
        self.assertEqual(rows, [("ok", "none", "1"), ("infeasible", "kernel", ""), ("infeasible", "range", "")])
        self.assertIn("n must be odd", self.read("out.h5.log").decode())

    def test_each_warning_comes_once(self):
        _, err = self.warpfarm(*CHAIN, "--set", "op=fp64", "--set", "fp64_lanes=0", "--set", "ilp=1..8")
        self.assertEqual(err.count("warning"), 1, err)
        self.write("own.wfk", KERNEL.replace(" n", " sms"))
        for flags in [], ["--set", "sms=1,2"]:
            _, err = self.warpfarm("run", "--workload", "own.wfk", *flags)
            self.assertEqual(err.count("'sms', which hides the machine's"), 1, err)
        trace = lzma.decompress(Path(TRACE, "kernel-1.traceg.xz").read_bytes())
        (self.folder / "new.traceg").write_bytes(trace.replace(b" IMAD", b" XYZZY"))
        _, err = self.warpfarm("run", "--workload", "new.traceg", "--set", "schedulers=2,4")
        self.assertEqual(err.count("unknown opcodes"), 1, err)

    def test_a_kernel_may_come_through_a_pipe(self):
        out = subprocess.check_output(
            [WARPFARM, "run", "--workload=/dev/stdin", "--set=n=1,2"], input=KERNEL, text=True
        )
        self.assertEqual([row[0] for row in cells(out)], ["n", "1", "2"])

    def test_an_endless_pipe_is_refused(self):
        with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
            words = [WARPFARM, "sim", "/dev/stdin"]
            result = subprocess.run(
                words, stdin=endless.stdout, capture_output=True, text=True, timeout=60, check=False
            )
        self.assertEqual(result.returncode, 2)
        self.assertRegex(result.stderr, "larger than 16 MiB.*a trace must be a file")

    def test_a_result_holds_only_utf8(self):
        names = [os.fsdecode(name) for name in (b"caf\xe8.wfk", b"caf\xe9.wfk", b"\xb5.yaml")]
        for name in names[:2]:
            (self.folder / name).write_text(KERNEL.replace("a count", "\xb5s"), encoding="latin-1")
        self.write(names[2], "base: v100")
        self.warpfarm("run", "--workload", names[0], "--workload", names[1], "--arch", names[2], "--set=n=2", "-o=a.h5")
        rows = [(row["workload"], row["arch"]) for row in self.export("a.h5")]
        self.assertEqual(rows, [(r"caf\xE8", r"\xB5"), (r"caf\xE9", r"\xB5")])
        with h5py.File(self.folder / "a.h5") as file:
            self.assertIn(r'"\xB5s"', file["provenance/workloads/text"].asstr()[0])
            self.assertEqual(file["points/n"].attrs["description"], r"\xB5s")

    def test_bad_input_gets_one_line_and_leaves_nothing(self):
        self.write("in/broken.yaml", "workloads: [chain\n")
        self.write("in/rows.csv", "sms,ilp\n1,1\n2,x\n")
        self.write("in/empty.csv", "sms\n")
        (self.folder / "in/cut.traceg.xz").write_bytes(Path(TRACE, "kernel-1.traceg.xz").read_bytes()[:-40])
        os.mkfifo(self.folder / "in/pipe")
        out = ["-o", "out.h5"]
        for words, message in [
            (["rn"], "unknown command 'rn'; did you mean 'run'?"),
            (["run", *out], "there is no workload"),
            (["run", "a", "b"], "unexpected argument 'b'"),
            (["run", "absent.yaml", *out], "unknown job 'absent.yaml'"),
            (["run", "in", *out], "in: is a folder, not a job; a workload goes after --workload"),
            (["run", "in/broken.yaml", *out], "in/broken.yaml:2: broken YAML"),
            (["run", "--workload", "chian", *out], "did you mean 'chain'?"),
            (["run", "--workload", "in/absent", *out], "in/absent"),
            (["run", "--workload", "in/cut.traceg.xz", *out], "cut off"),
            ([*CHAIN, "--dryrun"], "did you mean '--dry-run'?"),
            ([*CHAIN, "-o"], "-o needs a value"),
            ([*CHAIN, "-o", "-"], "-o needs a value"),
            ([*CHAIN, *out, *out], "-o is given twice"),
            ([*CHAIN, *out, "--force=no"], "--force takes no value"),
            ([*CHAIN, *out, "--arch", "v10"], "unknown arch 'v10'"),
            ([*CHAIN, *out, "--set", "sms"], "write NAME=VALUES"),
            ([*CHAIN, *out, "--set", "sms=1,0"], "--set sms=1,0: sms must be"),
            ([*CHAIN, *out, "--set", "op=fp32,fp33"], "fp33"),
            ([*CHAIN, *out, "--points", "in/rows.csv"], "in/rows.csv:3: "),
            ([*CHAIN, *out, "--points", "in/empty.csv"], "no row of points"),
            ([*CHAIN, *out, "--threads", "0"], "--threads must be"),
            ([*CHAIN, *out, "--stop-after", "soon"], "--stop-after must be"),
            ([*CHAIN, "--stop-after", "5"], "needs -o"),
            ([*CHAIN, "--set", "blocks=1..100001"], "too many to print"),
            ([*CHAIN, "-o", "in", "--force"], "not a plain file"),
            ([*CHAIN, "-o", "in/rows.csv/out.h5"], "Not a directory"),
            (["export"], "an argument is missing"),
            (["export", "in/rows.csv"], "not a warpfarm result file"),
            (["export", "out.h5", "--table", "part"], "points or parts"),
            (["show", "in/pipe"], "is a pipe"),
            ([*CHAIN, "--set", os.fsdecode(b"op=\xe9")], "is not UTF-8"),
            (["show", "chian"], "did you mean 'chain'?"),
            (["show", "in/broken.yaml"], "broken YAML"),
        ]:
            with self.subTest(words=words):
                printed, err = self.warpfarm(*words, status=2)
                self.assertIn(message, err)
                self.assertEqual((printed, err.count("\n")), ("", 1))
                self.assertEqual(os.listdir(self.folder), ["in"])


class Showing(Case):
    def test_what_show_prints_can_be_used_again(self):
        self.write("mine/v100.yaml", self.warpfarm("show", "volta")[0])
        self.write("mine/chain.wfk", self.warpfarm("show", "chain")[0])
        self.warpfarm(*CHAIN, "--arch", "v100", "-o", "built_in.h5")
        self.warpfarm("run", "--workload", "mine/chain.wfk", *CHAIN[3:], "--arch", "mine/v100.yaml", "-o", "mine.h5")
        self.assertEqual(self.export("mine.h5", "--all-params"), self.export("built_in.h5", "--all-params"))
        self.assertRegex(self.warpfarm("show", "mine/chain.wfk")[0], r"#   ilp = 1 +independent")
        self.assertIn("\nsms: 80 ", self.warpfarm("show", "mine/v100.yaml")[0])

    def test_a_result_shows_the_job_that_makes_it_again(self):
        self.warpfarm(*CHAIN, "--set", "warps=1,100", "-o", "out.h5")
        out, _ = self.warpfarm("show", "out.h5")
        self.assertIn("2: 1 ok, 1 infeasible, 0 failed", out)
        self.write("again.yaml", out[out.index("{") :])
        self.warpfarm("run", "again.yaml", "-o", "again.h5")
        self.assertTrue(self.read("again.h5") == self.read("out.h5"))
        self.assertIn("# 2 points", self.warpfarm("show", "again.yaml")[0])

    def test_a_trace_shows_its_launches(self):
        self.assertEqual(cells(self.warpfarm("show", TRACE)[0])[2][:3], ["launch", "blocks", "warps"])

    def test_every_command_has_help_with_an_example(self):
        names = re.findall(r"^  (\w+) +[A-Z]", self.warpfarm("--help")[0], re.MULTILINE)
        self.assertLessEqual({"run", "show", "export"}, set(names))
        for name in names:
            self.assertIn(f"  warpfarm {name} ", self.warpfarm(name, "--help")[0])
        self.assertRegex(self.warpfarm("--version")[0], r"^warpfarm \d+\.\d+\.\d+")


class Baselines(Case):
    def assert_speedups(self, choice, bases):
        rows = self.export("out.h5", "--baseline", choice)
        times = [float(row["time_us"]) for row in rows]
        self.assertEqual(len(set(times)), len(times))  # or a wrong baseline could pass
        expected = [times[base] / time for base, time in zip(bases, times, strict=True)]
        self.assertEqual([float(row["speedup"]) for row in rows], expected)

    def test_the_baseline_is_otherwise_the_same(self):
        self.write(
            "job.yaml",
            "workloads: chain\npoints: [{design: slow, clock_mhz: 701}, {design: fast, clock_mhz: 1303}]\n"
            "sweep: {n: [1, 3]}\nderive: {length: 100 * n}",
        )
        self.warpfarm("run", "job.yaml", "-o", "out.h5")
        self.assert_speedups("n=3", [1, 1, 3, 3])
        self.assert_speedups("design=fast", [2, 3, 2, 3])
        self.assert_speedups("clock_mhz=701", [0, 1, 0, 1])
        self.assert_speedups("sms=132", [0, 1, 2, 3])
        self.assertIn("no row has", self.warpfarm("export", "out.h5", "--baseline", "n=2", status=2)[1])
        self.assertIn("did you mean 'design'", self.warpfarm("export", "out.h5", "--baseline", "desing=a", status=2)[1])


if __name__ == "__main__":
    unittest.main()
