"""What the end-to-end tests share: a scratch folder for each, and ways to start warpfarm, alone or under mpirun."""

import csv
import io
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WARPFARM = os.environ.get("WARPFARM", str(ROOT / "build/warpfarm"))
SANITIZED = os.environ.get("WARPFARM_SANITIZED") == "1"
TRACE = str(ROOT / "tests/validation/h100/kernels/histogram")  # the quickest to load
FIXTURES = ROOT / "tests/e2e/fixtures"

MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    # Open MPI leaks. Runs without it are checked. A captured program is built without the sanitizer.
    "ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0",
}
# What stands between a trace's name and its instructions, if it has one block of one warp.
ONE_WARP = """-grid dim = (1,1,1)
-block dim = (32,1,1)
-shmem = 0
-nregs = 16
-binary version = 90
-accelsim tracer version = 5
#BEGIN_TB
thread block = 0,0,0
warp = 0"""


def sets(**values: object) -> list[str]:
    return [f"--set={name}={value}" for name, value in values.items()]


class Case(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory(prefix="warpfarm-test-")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def start(self, *words: str, ranks: int = 0, cwd: str = ".") -> "subprocess.Popen[str]":
        """Zero ranks means no launcher."""
        process = subprocess.Popen(
            (["mpirun", "-np", str(ranks)] if ranks else []) + [WARPFARM, *words],
            cwd=self.folder / cwd,
            env=os.environ | (MPI_ENVIRONMENT if ranks else {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(process.terminate)
        return process

    def finish(self, process: "subprocess.Popen[str]", status: int = 0) -> tuple[str, str]:
        out, err = process.communicate(timeout=120)
        self.assertEqual(process.returncode, status, err)
        return out, err

    def warpfarm(self, *words: str, status: int = 0, ranks: int = 0, cwd: str = ".") -> tuple[str, str]:
        """Gives standard output and standard error."""
        return self.finish(self.start(*words, ranks=ranks, cwd=cwd), status)

    def stop_after_loading(self, *words: str, status: int = 75) -> str:
        """Runs with `--stop-after 0`, and gives standard error. That leaves the loading only 2 s, so a run that a busy
        machine held up for longer is repeated."""
        journal = self.folder / f"{words[words.index('-o') + 1]}.journal"
        was_begun = journal.exists()
        for _ in range(10):
            process = self.start(*words, "--stop-after=0")
            err = process.communicate(timeout=120)[1]
            if "stopped; run the same command again to go on" not in err:
                self.assertEqual(process.returncode, status, err)
                return err
            if journal.exists() and not was_begun:
                shutil.rmtree(journal)
        self.fail(f"it never got past the loading: {err}")

    def export(self, *words: str) -> list[dict[str, str]]:
        return list(csv.DictReader(io.StringIO(self.warpfarm("export", *words)[0])))
