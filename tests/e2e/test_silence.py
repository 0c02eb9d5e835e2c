"""Ranks that are frozen, cut off, slow or of another version, workers that hang, and hosts whose clocks differ."""

import contextlib
import os
import re
import signal
import subprocess
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hang_worker import hang_worker
from harness import MPI_ENVIRONMENT, WARPFARM, Case
from hosts import Hosts

LIMIT = 2  # seconds of silence
PATIENCE = 25
JOB = ["run", "--workload=chain", "--set=warps=24", "--set=length=4000..4079", "--threads=1"]  # about a second
ENDLESS = ["run", "--workload=chain", "--set=warps=32", "--set=length=8,1000000000", "--threads=1"]  # its second point
NOTE_PROCESS = ["sh", "-c", 'echo $$ >"rank-${OMPI_COMM_WORLD_RANK:-0}"; exec "$@"', "sh"]


class Silence(Case):
    def launch(self, launcher, *words, program=(WARPFARM,)):
        """Standard error goes to a file, so that it can be read while the job runs."""
        with open(self.folder / "said", "w") as said:
            process = subprocess.Popen(
                [*launcher, *NOTE_PROCESS, *program, *words, "-o", "out.h5"],
                cwd=self.folder,
                env=os.environ | MPI_ENVIRONMENT | {"WARPFARM_SILENCE_SECONDS": str(LIMIT)},
                stdin=subprocess.DEVNULL,
                stderr=said,
                start_new_session=True,
            )
        self.addCleanup(self.clear_away, process)
        self.job = process

    def clear_away(self, process):
        """A test that fails must leave no frozen rank behind."""
        for note in self.folder.glob("rank-*"):
            with contextlib.suppress(OSError):
                rank = int(note.read_text())
                if Path(f"/proc/{rank}/cwd").resolve() == self.folder.resolve():
                    os.kill(rank, signal.SIGKILL)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def mpirun(self, ranks, *words, **options):
        self.launch(["mpirun", "-np", str(ranks)], *words, **options)

    def said(self):
        return self.read("said").decode()

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (value := condition()):
            self.assertTrue(self.job.poll() is None and time.monotonic() < deadline, self.said())
            time.sleep(0.005)
        return value

    def until_rows(self):
        header_bytes = 250
        self.until(lambda: any(path.stat().st_size > header_bytes for path in self.folder.glob("*.journal/*.rows")))

    def process(self, rank):
        note = self.folder / f"rank-{rank}"
        self.until(lambda: note.exists() and note.read_text())
        return int(note.read_text())

    def signal(self, number, *ranks):
        for rank in ranks:
            os.kill(self.process(rank), number)

    def ends(self, status):
        self.assertEqual(self.job.wait(PATIENCE), status, self.said())
        return self.said()

    def status(self):
        return " ".join(self.warpfarm("status", "out.h5")[0].split())

    def has_the_usual_bytes(self, *job, status=0):
        self.warpfarm(*job, "-o", "usual.h5", status=status)
        self.assertTrue(self.read("out.h5") == self.read("usual.h5"))

    def hold_up_loading(self, rank, *job):
        """Runs three ranks. One of them waits in reading its arch, until the file that this gives is closed."""
        for each in range(3):
            self.write(f"{each}/own.yaml", "base: v100")
        fifo = self.folder / f"{rank}/own.yaml"
        fifo.unlink()
        os.mkfifo(fifo)
        self.mpirun(3, *job, program=["sh", "-c", 'exec "$@" --arch "$OMPI_COMM_WORLD_RANK/own.yaml"', "sh", WARPFARM])

        def open_if_read():
            with contextlib.suppress(OSError):
                return os.fdopen(os.open(fifo, os.O_WRONLY | os.O_NONBLOCK), "w")

        pipe = self.until(open_if_read)
        self.addCleanup(pipe.close)
        return pipe


class Frozen(Silence):
    def test_others_take_the_points_of_a_frozen_rank(self):
        self.mpirun(3, *JOB)
        self.until_rows()
        self.signal(signal.SIGSTOP, 2)
        self.assertIn(f"rank 2 on {os.uname().nodename} has been silent for 2 s", self.ends(0))
        self.assertRegex(self.read("out.h5.log").decode(), r"rank 2 on .* is silent; points that go to other ranks: \d")
        self.has_the_usual_bytes(*JOB)

    def test_a_search_goes_on_without_a_frozen_rank(self):
        self.write("job.yaml", "sweep: {schedulers: 1..4}\nsearch: {min: [time_us, area_mm2], budget: 48}")
        self.mpirun(3, *JOB, "job.yaml")
        self.until_rows()
        self.signal(signal.SIGSTOP, 2)
        self.ends(0)
        self.assertEqual(self.read("out.h5.log").count(b"is silent; points that go to other ranks"), 1)
        self.has_the_usual_bytes(*JOB, "job.yaml")

    def test_a_rank_that_wakes_up_ends_with_the_others(self):
        self.mpirun(2, *JOB)
        self.until_rows()
        self.signal(signal.SIGSTOP, 1)
        self.until(lambda: "has been silent" in self.said())
        self.signal(signal.SIGCONT, 1)
        self.ends(0)
        self.has_the_usual_bytes(*JOB)

    def test_the_others_end_the_job_of_a_frozen_rank_0_and_it_resumes(self):
        self.mpirun(3, *JOB)
        self.until_rows()
        self.signal(signal.SIGSTOP, 0)
        self.assertRegex(self.ends(75), r"rank 0 has been silent for \d s, so rank \d ends the job")
        self.assertIn("resuming", self.warpfarm(*JOB, "-o", "out.h5")[1])
        self.has_the_usual_bytes(*JOB)

    def test_a_rank_that_freezes_while_it_loads_is_left_out_and_failed_rows_keep_their_status(self):
        job = ["run", "--workload=chain", "--set=max_cycles=10,1000000"]
        self.hold_up_loading(1, *job)
        self.signal(signal.SIGSTOP, 1)
        self.assertIn("rank 1 on", self.ends(3))
        self.has_the_usual_bytes(*job, "--arch=0/own.yaml", status=3)

    def test_a_rank_that_never_starts_mpi_ends_the_job(self):
        freeze = '[ $OMPI_COMM_WORLD_RANK = 0 ] || kill -STOP $$; exec "$@"'
        self.mpirun(2, *JOB, program=["sh", "-c", freeze, "sh", WARPFARM])
        self.assertIn("for a rank that is silent, so the job ends", self.ends(75))


class Slow(Silence):
    def test_a_long_loading_and_a_suspended_job_are_not_silence(self):
        with self.hold_up_loading(0, "run", "--workload=chain") as pipe:
            time.sleep(1.5 * LIMIT)
            self.signal(signal.SIGSTOP, 0, 1, 2)
            time.sleep(1.5 * LIMIT)
            self.signal(signal.SIGCONT, 0, 1, 2)
            pipe.write("base: v100")
        self.assertNotIn("silent", self.ends(0))

    def test_a_long_point_is_not_silence_and_a_stop_does_not_wait_for_a_frozen_rank(self):
        self.mpirun(3, *ENDLESS)
        self.until_rows()
        time.sleep(1.5 * LIMIT)
        self.assertRegex(self.status(), r"state running .* 3 ranks, for \d+ s, no point has finished for \d+ s job")
        self.assertNotIn("silent", self.said())
        self.signal(signal.SIGSTOP, 1)
        self.signal(signal.SIGUSR1, 2)
        self.assertIn("stopped with 1 of 2 points done", self.ends(75))

    def test_the_time_limit_ends_a_job_with_a_rank_that_hangs_while_it_loads(self):
        self.hold_up_loading(1, "run", "--workload=chain", "--stop-after=3")
        self.assertEqual(self.ends(75).count("stopped; run the same command again"), 1)

    def test_a_stop_ends_a_run_whose_worker_hangs(self):
        self.launch([], *ENDLESS)
        self.until_rows()
        if not hang_worker(self.job.pid):
            self.skipTest("cannot stop a single thread, as ptrace is not allowed")
        self.signal(signal.SIGTERM, 0)
        self.assertIn("stopped; run the same command again", self.ends(75))
        self.assertIn("points 1 of 2 done", self.status())


class CutOff(Silence):
    def cut(self, job, host, *networks):
        hosts = Hosts(self, self.folder, 3)
        self.launch(hosts.mpirun(), *job)
        self.until_rows()
        hosts.cut(host, *networks)
        return hosts

    def test_others_take_the_points_of_a_host_that_is_cut_off(self):
        hosts = self.cut(JOB, 2, "mpi", "launch")
        self.until(lambda: "the run is over" in self.said())
        self.assertTrue((self.folder / "out.h5").exists())
        hosts.mend(2)  # mpirun does not end before it reaches all hosts
        self.assertIn("rank 2 on host2 has been silent", self.ends(0))
        self.has_the_usual_bytes(*JOB)

    def test_a_rank_that_reaches_only_the_launcher_does_not_end_the_job(self):
        self.cut(ENDLESS, 1, "mpi")
        self.until(lambda: "rank 1 on host1 has been silent" in self.said())
        time.sleep(LIMIT)
        self.signal(signal.SIGUSR1, 0)
        said = self.ends(75)
        self.assertIn("stopped with 1 of 2 points done", said)
        self.assertNotIn("ends the job", said)

    def test_the_job_ends_if_rank_0_is_cut_off(self):
        hosts = self.cut(ENDLESS, 0, "mpi", "launch")
        self.until(lambda: "ends the job" in self.said())
        hosts.mend(0)
        self.assertIn("rank 0 has been silent", self.ends(75))
        self.assertIn("its own link seems to be cut", self.read("out.h5.log").decode())


class Versions(Silence):
    def test_ranks_of_two_versions_are_refused_whichever_is_rank_0(self):
        version, model = re.findall(r"warpfarm (\S+) \(model (\w+)", self.warpfarm("--version")[0])[0]
        other = self.folder / "other"
        other.write_bytes(Path(WARPFARM).read_bytes().replace(model.encode(), b"0" * len(model)))
        other.chmod(0o755)
        models = {WARPFARM: model, str(other): "0" * len(model)}
        for first, second in list(models), reversed(models):
            self.launch(["mpirun", "-np", "1", first, *JOB, "-o", "out.h5", ":", "-np", "1"], *JOB, program=[second])
            expected = f"rank 0 is warpfarm {version} .model {models[first]}.* rank 1 is .*model {models[second]}"
            self.assertRegex(self.ends(2), expected)
        self.assertEqual(list(self.folder.glob("out.h5*")), [])

    def test_a_bad_limit_is_refused(self):
        self.launch(["env", "WARPFARM_SILENCE_SECONDS=1m"], *JOB)
        self.assertIn("WARPFARM_SILENCE_SECONDS must be a number from 2 to 86400, not '1m'", self.ends(2))


class Clocks(Silence):
    def run_elsewhere(self):
        """Leaves the files of a run on another host, and gives its heartbeat."""
        self.launch([], *ENDLESS)
        self.until_rows()
        self.job.kill()
        self.ends(-signal.SIGKILL)
        (alive,) = self.folder.glob("out.h5.journal/*.alive")
        alive.write_text(alive.read_text().replace(os.uname().nodename, "elsewhere"))
        return alive

    def test_a_run_whose_clock_is_behind_is_alive_and_keeps_its_files(self):
        alive = self.run_elsewhere()
        partial = alive.with_suffix(".partial")
        partial.touch()
        ending = threading.Event()

        def beat():
            while not ending.wait(0.1):
                os.utime(alive, (time.time() - 3600,) * 2)

        beater = threading.Thread(target=beat)
        beater.start()
        self.addCleanup(lambda: (ending.set(), beater.join()))
        self.assertRegex(self.status(), r"state running .* on elsewhere")
        self.assertIn("on elsewhere seems", self.warpfarm(*ENDLESS, "-o", "out.h5", "--stop-after=0", status=75)[1])
        self.assertTrue(alive.exists() and partial.exists())

    def test_a_run_whose_clock_was_ahead_is_dead(self):
        alive = self.run_elsewhere()
        os.utime(alive, (time.time() + 3600,) * 2)
        self.assertRegex(self.status(), r"state stopped .* on elsewhere, 1 rank, gives no sign of life")


class SideBySide(unittest.TestSuite):
    """These tests spend most of their time waiting for silence."""

    def run(self, result):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda test: test.run(result), self))
        return result


def load_tests(_loader, classes, _pattern):
    return SideBySide(test for tests in classes for test in tests)


if __name__ == "__main__":
    unittest.main()
