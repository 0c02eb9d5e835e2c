"""A full disk is an error while running, with status 1, and costs no file that was there."""

import os
import resource
import signal
import subprocess
import time
import unittest

from harness import MPI_ENVIRONMENT, WARPFARM, Case

JOB = ["run", "--workload", "chain", "--set", "length=1..6"]


class FullDisk(Case):
    def setUp(self):
        super().setUp()
        self.warpfarm(*JOB, "-o", "out.h5")
        for index in range(2):
            self.warpfarm(*JOB, f"--shard={index}/2", "-o", f"{index}.h5")

    def assert_fails(self, room, *words, out=subprocess.DEVNULL):
        """No file may grow past `room` bytes."""

        def limit():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

        environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}  # a file that cannot be written stays open
        options = {"cwd": self.folder, "env": environment, "stdout": out, "stderr": subprocess.PIPE, "text": True}
        done = subprocess.run([WARPFARM, *words], preexec_fn=limit, timeout=120, check=False, **options)
        self.assertEqual(done.returncode, 1, (room, words, done.stderr))
        self.assertRegex(done.stderr, "File too large|No space left")

    def test_a_merge_keeps_the_old_file_and_can_be_repeated(self):
        self.warpfarm("run", "--workload", "chase", "--set", "length=4", "-o", "other.h5")
        whole = self.read("out.h5")
        for name in "other.h5", "out.h5":
            before = self.read(name)
            for room in 0, 1000, 50_000, len(whole) - 1:
                self.assert_fails(room, "merge", "--force", "-o", name, "0.h5", "1.h5")
                self.assertTrue(self.read(name) == before)
            self.warpfarm("merge", "--force", "-o", name, "0.h5", "1.h5")
            self.assertTrue(self.read(name) == whole)
        self.assert_fails(50_000, "merge", "-o", "new.h5", "0.h5", "1.h5")
        self.assertFalse((self.folder / "new.h5").exists())
        self.warpfarm("merge", "-o", "new.h5", "0.h5", "1.h5")
        self.assertTrue(self.read("new.h5") == whole)

    def test_the_rows_so_far_need_a_temporary_file(self):
        self.stop_after_loading(*JOB, "--reuse", "0.h5", "-o", "stopped.h5")
        for room in 0, 50_000, len(self.read("0.h5")) * 9 // 10:
            self.assert_fails(room, "export", "stopped.h5")
        for words in ["best"], ["query", "SELECT 1"], ["report", "-o", "report.html"]:
            self.assert_fails(50_000, words[0], "stopped.h5", *words[1:])
        self.assert_fails(50_000, *JOB, "-o", "new.h5", "--reuse", "stopped.h5")

    def test_sim_keeps_its_old_files(self):
        for flag, name in ("--timeline", "t.json"), ("--timeline", "t.txt"), ("--finish-log", "ends.csv"):
            words = ["sim", "saxpy", "--set=elements=20000", "--json", flag, name]
            self.warpfarm(*words)
            whole, files = self.read(name), set(self.folder.iterdir())
            for room in 0, len(whole) - 1:
                self.assert_fails(room, *words)
                self.assertTrue(self.read(name) == whole)
                self.assertEqual(set(self.folder.iterdir()), files)

    def test_an_interrupted_sim_keeps_the_old_finish_log(self):
        self.write("ends.csv", "old")
        self.write("k.wfk", "kernel k\nlaunch blocks = 100000000, warps = 1\nfor i < 1000 {\n  fp32\n}\n")
        files = set(self.folder.iterdir())
        process = self.start("sim", "k.wfk", "--set", "sms=1", "--finish-log", "ends.csv")
        while process.poll() is None and not any(path.stat().st_size for path in self.folder.glob("warpfarm-*")):
            self.assertEqual(self.read("ends.csv"), b"old")
            time.sleep(0.01)
        process.terminate()
        self.finish(process, -signal.SIGTERM)
        self.assertEqual((self.read("ends.csv"), set(self.folder.iterdir())), (b"old", files))

    def test_standard_output(self):
        with open("/dev/full", "w") as full:
            for command in "export", "verify", "show", "status":
                self.assert_fails(resource.RLIM_INFINITY, command, "out.h5", out=full)

    def test_under_mpi(self):
        """A parallel HDF5 would close the unwritten file in MPI_Finalize. The limit must spare MPI's own files."""
        limited = 'trap "" XFSZ; ulimit -f 100; exec "$@"'
        words = ["mpirun", "-np", "2", "bash", "-c", limited, "bash", WARPFARM, *JOB, "-o", "new.h5"]
        environment = os.environ | MPI_ENVIRONMENT | {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}
        options = {"cwd": self.folder, "env": environment, "stdin": subprocess.DEVNULL, "capture_output": True}
        done = subprocess.run(words, text=True, timeout=120, check=False, **options)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn("new.h5: cannot write the result: File too large", done.stderr)


if __name__ == "__main__":
    unittest.main()
