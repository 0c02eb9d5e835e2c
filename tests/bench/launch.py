"""What the benchmarks share: starting a program alone or under mpirun, on this host only, and measuring it."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WARPFARM = Path(os.environ.get("WARPFARM", ROOT / "build/warpfarm")).resolve()

# Killed ranks leave their files behind, so those go to the scratch folder too.
MCA = {
    "rmaps_base_oversubscribe": "1",
    "hwloc_base_binding_policy": "none",
    "pml": "ob1",
    "btl_tcp_if_include": "lo",
    "oob_tcp_if_include": "lo",
    "odls_base_sigkill_timeout": "0",
    "btl_vader_backing_directory": "{folder}",
    "orte_tmpdir_base": "{folder}",
}

Command = list[str | Path]


def distinct_copies(count: int) -> str:
    """Values of max_cycles. No point reaches them, but points that differ in them share no simulation."""
    return f"{10**10}..{10**10 + count - 1}"


@dataclass
class Measured:
    seconds: float
    cpu_seconds: float
    peak_mib: float  # of the largest process
    output: str


def start(folder: Path, command: Command, ranks: int = 0, btl: str = "vader") -> "subprocess.Popen[bytes]":
    """Zero ranks means no launcher. All that it prints goes to output.txt in the folder."""
    environment = dict(os.environ)
    if ranks:
        environment |= {f"OMPI_MCA_{key}": value.format(folder=folder) for key, value in MCA.items()}
        environment |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        environment |= {"OMPI_MCA_btl": f"self,{btl}", "ASAN_OPTIONS": "detect_leaks=0"}
        command = ["mpirun", "-np", str(ranks), *command]
    with (folder / "output.txt").open("w") as output:
        return subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )


def measure(folder: Path, command: Command, ranks: int = 0, btl: str = "vader") -> Measured:
    """Ends the benchmark if the command does not get done. Failed rows count as done."""
    began = time.monotonic()
    process = start(folder, command, ranks, btl)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.monotonic() - began
    process.returncode = os.waitstatus_to_exitcode(status)
    output = (folder / "output.txt").read_text()
    if process.returncode not in (0, 3):
        sys.exit(f"{' '.join(map(str, command))} ended with status {process.returncode}:\n{output}")
    return Measured(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)
