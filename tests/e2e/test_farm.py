"""The farm: any number of ranks and threads, stopping, killing and resuming, and what it refuses to overwrite."""

import fcntl
import os
import pty
import resource
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from harness import FIXTURES, MPI_ENVIRONMENT, TRACE, WARPFARM, Case

SMALL = ["run", "--workload", "chain", "--set", "length=64", "--set", "ilp=1..3"]
# Far more points than one batch holds, and a run of about a second.
LONG = ["run", "--workload", "chain", "--set", "warps=24", "--set", "length=2000..2399", "--threads", "1"]
# More than one block of rows, in a fraction of a second.
TINY = ["run", "--workload", "chain", "--set", "length=1..3", "--set", "max_cycles=100001..103000"]
# The second point runs for minutes.
ENDLESS = ["run", "--workload", "chain", "--set", "warps=32", "--set", "length=8,1000000000", "-o", "out.h5"]


class Ranks(Case):
    def test_the_bytes_do_not_depend_on_ranks_threads_or_folder(self):
        job = """
            workloads: [chain, trace]
            set: {length: 50}
            sweep: {threads_per_sm: [32, 2048], ilp: 1..8, warps: 1..8}
            parts: true
        """
        for home in "here", "there/deep":
            self.write(f"{home}/job.yaml", job)
            shutil.copytree(TRACE, self.folder / home / "trace")
        self.warpfarm("run", "here/job.yaml", "-o", "alone.h5", "--threads", "3")
        for ranks in 1, 3:
            self.warpfarm("run", "deep/job.yaml", "-o", f"../{ranks}.h5", ranks=ranks, cwd="there")
            self.assertTrue(self.read(f"{ranks}.h5") == self.read("alone.h5"), ranks)
        self.assertEqual(len(self.export("alone.h5")), 2 * 8 * 8 + 2)

    def test_spare_ranks_end_also_when_a_point_fails(self):
        job = ["run", "--workload", "chain", "--set", "max_cycles=10,1000000"]
        self.warpfarm(*job, "-o", "many.h5", ranks=5, status=3)
        self.warpfarm(*job, "-o", "one.h5", status=3)
        self.assertTrue(self.read("many.h5") == self.read("one.h5"))
        rows = self.export("one.h5")
        self.assertEqual([(r["status"], r["reason"]) for r in rows], [("failed", "max_cycles"), ("ok", "none")])
        self.assertIn("point 0 (chain, h100, max_cycles=10) failed: ", self.read("many.h5.log").decode())
        self.warpfarm(*job, "-o", "one.h5", status=3)

    def test_one_sweep_can_follow_another(self):
        command = ["mpirun", "-np", "3", Path(WARPFARM).parent / "tests/test_sweep"]
        done = subprocess.run(command, env=os.environ | MPI_ENVIRONMENT, capture_output=True, timeout=120, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_rank_0_alone_speaks(self):
        for words, message in [
            (["--set", "smss=1"], "did you mean 'sms'?"),
            (["--sett", "sms=1"], "did you mean '--set'?"),
            (["-o", "absent/out.h5"], "cannot write in absent/"),
        ]:
            _, err = self.warpfarm(*SMALL, *words, ranks=3, status=2)
            self.assertEqual(err.count(message), 1, err)
        for words in SMALL, ["--help"]:
            self.assertEqual(self.warpfarm(*words, ranks=3)[0], self.warpfarm(*words)[0])

    def test_a_file_that_one_rank_lacks_or_sees_otherwise_ends_all(self):
        self.write("first/own.yaml", "base: v100")
        self.write("other/own.yaml", "base: t4")
        self.write("bare/nothing", "")
        words = [*SMALL, "--arch", "own.yaml", "-o", "out.h5"]
        for home, message in ("bare", "there is no file 'own.yaml'"), ("other", "differ from those of rank 0"):
            last = [":", "-np", "1", "-wdir", str(self.folder / home), WARPFARM, *words]
            self.assertRegex(self.warpfarm(*words, *last, ranks=2, cwd="first", status=2)[1], f"{message}.*on rank 2")
        self.assertEqual(os.listdir(self.folder / "first"), ["own.yaml"])

    @unittest.skipIf(b"__asan_init" in Path(WARPFARM).read_bytes(), "AddressSanitizer needs all of the address space")
    def test_an_error_on_one_rank_ends_the_others_inside_their_points(self):
        last = [":", "-np", "1", "prlimit", f"--as={2 << 30}", WARPFARM, *ENDLESS, "--threads", "1000"]
        _, err = self.warpfarm(*ENDLESS, *last, ranks=2, status=1)
        self.assertRegex(err, r"cannot start 1000 threads.*\(on rank 2\).*the same command resumes")

    def test_srun_without_mpi_is_refused(self):
        tasks = os.environ | {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"}
        done = subprocess.run([WARPFARM, *SMALL], env=tasks, capture_output=True, text=True)
        self.assertEqual(done.returncode, 2)
        self.assertIn("srun --mpi=pmix", done.stderr)


class Resuming(Case):
    def journal_bytes(self):
        return sum(path.stat().st_size for path in self.folder.glob("out.h5.journal/*.rows"))

    def start_and_await_rows(self, *words, ranks=0):
        header_bytes = 250
        known = self.journal_bytes()
        process = self.start(*words, ranks=ranks)
        while self.journal_bytes() < known + header_bytes:
            self.assertIsNone(process.poll())
            time.sleep(0.002)
        return process

    def test_a_run_that_was_interrupted_in_every_way_gives_the_same_bytes(self):
        whole = self.start(*LONG, "-o", "whole.h5")
        for number in signal.SIGTERM, signal.SIGKILL, signal.SIGINT, signal.SIGUSR1:
            process = self.start_and_await_rows(*LONG, "-o", "out.h5")
            process.send_signal(number)
            self.finish(process, -number if number == signal.SIGKILL else 75)
            self.assertFalse((self.folder / "out.h5").exists())
        self.assertIn("has not finished", self.warpfarm("show", "out.h5", status=2)[1])
        self.assertRegex(self.warpfarm(*LONG, "-o", "out.h5", ranks=2)[1], r"resuming, with [1-9]\d* of 400")
        self.finish(whole)
        self.assertTrue(self.read("out.h5") == self.read("whole.h5"))
        self.assertFalse((self.folder / "out.h5.journal").exists())

    def test_a_signal_to_mpirun_stops_all_ranks_inside_a_point(self):
        process = self.start_and_await_rows(*ENDLESS, ranks=3)
        process.send_signal(signal.SIGUSR1)
        self.assertIn("stopped with 1 of 2 points done", self.finish(process, 75)[1])

    def test_a_time_limit_stops_and_a_terminal_shows_a_bar(self):
        master, terminal = pty.openpty()
        done = subprocess.run([WARPFARM, *ENDLESS, "--stop-after", "1"], cwd=self.folder, stderr=terminal)
        self.assertEqual(done.returncode, 75)
        self.assertRegex(os.read(master, 4096).decode(), r"\r\[#+\.+\] 1/2 points \(50%\), [\d.]+/s, \d+ s left")
        os.close(master)
        os.close(terminal)

    def test_messages_for_a_closed_stream_do_not_reach_the_journal(self):
        words = [WARPFARM, *SMALL, "-o", "out.h5", "--stop-after", "0"]
        self.assertEqual(subprocess.run(words, cwd=self.folder, preexec_fn=lambda: os.close(2)).returncode, 75)
        (rows,) = self.folder.glob("out.h5.journal/*.rows")
        self.assertNotIn(b"stopped", rows.read_bytes())

    def run_with_files_up_to(self, size):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        words = [WARPFARM, *SMALL, "-o", "out.h5"]
        return subprocess.run(words, cwd=self.folder, preexec_fn=limit_files, capture_output=True, text=True)

    def test_a_full_disk_is_an_error_that_loses_nothing(self):
        done = self.run_with_files_up_to(20000)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn("cannot write the result: File too large", done.stderr)
        self.assertIn("with 3 of 3 points done", self.warpfarm(*SMALL, "-o", "out.h5")[1])

    def test_a_disk_that_is_full_from_the_start_is_no_bad_input(self):
        done = self.run_with_files_up_to(10)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn("out.h5.journal: cannot write: File too large", done.stderr)

    def test_a_disk_that_fills_up_under_the_journal_keeps_the_rows_before(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (50001, 50001))

        words = [*TINY, "-o", "out.h5"]
        done = subprocess.run(
            [WARPFARM, *words], cwd=self.folder, preexec_fn=limit_files, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertRegex(done.stderr, "out.h5.journal: cannot write: File too large.*the same command resumes")
        self.assertRegex(self.warpfarm(*words)[1], r"resuming, with [1-9]\d* of 9000")
        self.warpfarm(*TINY, "-o", "whole.h5")
        self.assertTrue(self.read("out.h5") == self.read("whole.h5"))

    def test_a_stop_ends_the_writing_of_the_file_and_the_next_run_only_writes(self):
        self.warpfarm(*TINY, "-o", "whole.h5")
        words = [*TINY, "-o", "out.h5", "--reuse", "whole.h5"]
        self.assertIn("9000 of 9000 points done; run the same command again to write", self.stop_after_loading(*words))
        self.assertEqual(list(self.folder.glob("out.h5.journal/*.partial")), [])
        self.stop_after_loading(*words, status=0)
        self.assertTrue(self.read("out.h5") == self.read("whole.h5"))

    def test_two_runs_of_one_job_share_an_output(self):
        for process in [self.start(*TINY, "-o", name) for name in ("out.h5", "out.h5", "whole.h5")]:
            self.finish(process)
        self.assertTrue(self.read("out.h5") == self.read("whole.h5"))
        self.assertFalse((self.folder / "out.h5.journal").exists())
        with open(self.folder / "out.h5") as file:
            fcntl.flock(file, fcntl.LOCK_EX)  # nothing may ask for a lock, since a file system may have none
            self.assertIn("already done", self.warpfarm(*TINY, "-o", "out.h5")[1])

    def test_a_run_ends_when_another_discards_its_journal(self):
        process = self.start_and_await_rows(*ENDLESS)
        self.assertIn("another job", self.warpfarm(*SMALL, "-o", "out.h5", status=2)[1])
        self.warpfarm(*SMALL, "-o", "out.h5", "--force")
        self.assertIn("was removed during this run", self.finish(process, 1)[1])
        self.assertEqual(len(self.export("out.h5")), 3)

    def test_status_and_export_follow_a_sweep(self):
        def status():
            return " ".join(self.warpfarm("status", "out.h5")[0].split())

        self.assertIn("no journal", self.warpfarm("status", "out.h5", status=2)[1])
        process = self.start_and_await_rows(*ENDLESS)
        self.assertIn("state running points 1 of 2 done (50%): 1 ok", status())
        self.assertIn(f"run process {process.pid} on ", status())
        self.assertIn("the name of its result, out.h5\n", self.warpfarm("status", "out.h5.journal/", status=2)[1])
        so_far = self.export("out.h5", "--all-params")
        process.kill()
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        self.assertIn("state stopped points 1 of 2", status())
        self.finish(process, -signal.SIGKILL)
        self.assertEqual(self.warpfarm("status", "out.h5", "--count")[0], "1\n")
        self.warpfarm(*ENDLESS[:-3], "length=8", "-o", "out.h5", "--force")
        self.assertIn("state finished points 1 of 1 done", status())
        self.assertEqual(self.export("out.h5", "--all-params"), so_far)


class Overwriting(Case):
    def test_a_finished_output_is_left_alone(self):
        self.warpfarm(*SMALL, "-o", "out.h5")
        before = (self.folder / "out.h5").stat()
        self.assertIn("already done", self.warpfarm(*SMALL, "-o", "out.h5")[1])
        after = (self.folder / "out.h5").stat()
        self.assertEqual((before.st_ino, before.st_mtime_ns), (after.st_ino, after.st_mtime_ns))

    def test_only_force_replaces_what_is_not_this_jobs(self):
        self.warpfarm(*SMALL, "--set", "sms=2", "-o", "job.h5")
        self.write("notes.h5", "my notes")
        (self.folder / "cut.h5").write_bytes(self.read("job.h5")[:5000])
        shutil.copy(FIXTURES / "format-1.h5", self.folder / "old.h5")
        for name, message in (
            ("job", "another job"),
            ("notes", "not a warpfarm"),
            ("cut", "cut off"),
            ("old", "another"),
        ):
            before = self.read(f"{name}.h5")
            self.assertRegex(self.warpfarm(*SMALL, "-o", f"{name}.h5", status=2)[1], f"{message}.*--force")
            self.warpfarm(*SMALL, "--set", "sms=0", "-o", f"{name}.h5", "--force", status=2)
            self.warpfarm(*SMALL, "-o", f"{name}.h5", "--force", "--dry-run")
            self.assertTrue(self.read(f"{name}.h5") == before)
            self.warpfarm(*SMALL, "-o", f"{name}.h5", "--force")
            self.assertEqual(len(self.export(f"{name}.h5")), 3)

    def test_a_log_that_cannot_be_written_is_found_before_force_discards_anything(self):
        self.assertIn("will be an HDF5 file", self.warpfarm(*SMALL, "-o", "out.csv", "--stop-after=0", status=75)[1])
        (self.folder / "out.csv.log").unlink()
        (self.folder / "out.csv.log").mkdir()
        before = os.listdir(self.folder / "out.csv.journal")
        self.assertIn("out.csv.log: is a folder", self.warpfarm(*SMALL, "-o", "out.csv", "--force", status=2)[1])
        self.assertEqual(os.listdir(self.folder / "out.csv.journal"), before)

    def test_not_even_force_replaces_an_input(self):
        self.write("job.yaml", "workloads: [own.wfk, trace]\narch: own.yaml\npoints: rows.log")
        self.write("own.wfk", self.warpfarm("show", "chain")[0])
        self.write("own.yaml", "base: deep/base")
        self.write("deep/base", "base: v100")
        self.write("rows.log", "sms\n2\n")
        shutil.copytree(TRACE, self.folder / "trace")
        for name in "./job.yaml", "own.wfk", "own.yaml", "deep/base", "rows.log", "rows", "trace/kernelslist.g":
            _, err = self.warpfarm("run", "job.yaml", "-o", name, "--force", status=2)
            self.assertIn("give the output another name", err)
        _, err = self.warpfarm("sim", "trace", "--timeline", "trace/kernel-1.traceg.xz", status=2)
        self.assertIn("is part of a trace", err)

    def test_a_refusal_names_what_changed(self):
        def write_inputs(**changes):
            files = {
                "job": "workloads: k.wfk\narch: gpu.yaml\npoints: rows.csv\nsweep: {ilp: 1..2, warps: 1..2}",
                "gpu": "base: v100",
                "rows": "length\n8\n9\n",
                "k": kernel,
            }
            for (stem, text), suffix in zip(files.items(), ["yaml", "yaml", "csv", "wfk"], strict=True):
                self.write(f"{stem}.{suffix}", text.replace(*changes.get(stem, ("", ""))))

        kernel = self.warpfarm("show", "chain")[0]
        write_inputs()
        self.warpfarm("run", "job.yaml", "-o", "done.h5")
        self.stop_after_loading("run", "job.yaml", "-o", "stopped.h5")
        for changes, message in [
            ({"job": ("ilp: 1..2", "ilp: 1..3")}, "sweep.ilp was [1..2] and is now [1..3]"),
            ({"job": ("ilp: 1..2, warps", "warps: 1..2, ilp")}, "sweep is in another order"),
            ({"job": ("sweep", "set: {sms: 4}\nsweep")}, "set.sms was not given and is now 4"),
            ({"rows": ("9", "10")}, "points[2].length was 9 and is now 10"),
            ({"gpu": ("v100", "v100\nsms: 7")}, "arch 'gpu' has changed (sms was 80 and is now 7)"),
            ({"k": ("kernel chain", "kernel other")}, "workload 'k' has changed (sha256 was "),
        ]:
            write_inputs(**changes)
            for name in "done.h5", "stopped.h5":
                self.assertIn(f"another job: {message}", self.warpfarm("run", "job.yaml", "-o", name, status=2)[1])

    def test_only_force_discards_a_foreign_journal(self):
        shutil.copytree(FIXTURES / "format-2.journal", self.folder / "out.h5.journal")
        before = self.folder / "out.h5.journal" / os.listdir(FIXTURES / "format-2.journal")[0]
        self.assertIn(
            "rows of another version of warpfarm's model: it was fdbe1c2b",
            self.warpfarm(*SMALL, "-o", "out.h5", status=2)[1],
        )
        self.assertTrue(before.exists())
        self.warpfarm(*SMALL, "-o", "out.h5", "--force")
        self.assertFalse(before.parent.exists())


if __name__ == "__main__":
    unittest.main()
