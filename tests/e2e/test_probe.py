"""`probe` with a mock nvcc, whose programs print what a GPU's would. The real sources are compiled if there is nvcc."""

import csv
import os
import shutil
import signal
import subprocess
import time
import unittest
from unittest import mock

from harness import ROOT, WARPFARM, Case

NVCC = """#!/bin/sh
echo "$*" >>"$MOCK/compiled"
for program; do :; done
[ -f "$program.cu" ] || exit 9
cp "$MOCK/${program##*/}" "$program"
"""
# Case n takes 1,000,000 + n cycles.
MAIN = """cp "$1" "$MOCK/cases"
echo "first_mhz: 1500"
awk 'BEGIN { print "cycles:" } { n = 1000000 + NR; printf "- [%d, %d, %d]\\n", n - 9, n, n + 9 }' "$1"
echo "last_mhz: 1502"
"""
SMALL_GPU = {
    "name": "|-\n  Bob's GPU: #1",
    "sm": 75,
    "sms": 4,
    "threads_per_sm": 1024,
    "blocks_per_sm": 16,
    "registers_per_sm": 65536,
    "shared_bytes_per_sm": 65536,
    "shared_bytes_per_block": 65536,
    "shared_reserved_bytes": 0,
    "l2_bytes": 1 << 20,
    "memory_khz": 5001000,
    "memory_pins": 64,
    "free_mib": 1800,
}


class Probe(Case):
    def setUp(self):
        super().setUp()
        self.tools = self.folder / "tools"
        (self.folder / "tmp").mkdir()
        self.program("nvcc", NVCC)
        self.program("main", MAIN)
        self.gpu()
        self.set_variables(PATH=f"{self.tools}:/usr/bin:/bin", MOCK=str(self.tools), TMPDIR=str(self.folder / "tmp"))

    def set_variables(self, **values):
        patch = mock.patch.dict(os.environ, values)
        patch.start()
        self.addCleanup(patch.stop)

    def program(self, name, text):
        self.write(f"tools/{name}", f"#!/bin/sh\n{text}\n").chmod(0o755)

    def gpu(self, **changes):
        lines = "".join(f"{key}: {value}\n" for key, value in (SMALL_GPU | changes).items())
        self.program("device", f"cat <<'END'\n{lines}END")

    def arch(self, folder="mine"):
        """Each key's value and comment."""
        lines = (line.split(": ", 1) for line in self.read(f"{folder}/arch.yaml").decode().splitlines()[1:] if line)
        return {key: " ".join(rest.split()) for key, rest in lines}

    def rows(self):
        return list(csv.DictReader(self.read("mine/measured.csv").decode().splitlines()))

    def assert_nothing_is_left(self):
        self.assertFalse((self.folder / "mine").exists())
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])

    def refused(self, words, status=2):
        self.assertIn(words, self.warpfarm("probe", "-o", "mine", status=status)[1])
        self.assert_nothing_is_left()

    def test_the_rows_are_the_cases_that_ran_and_can_be_simulated(self):
        self.assertNotIn("warning", self.warpfarm("probe", "-o", "mine")[1])
        self.assertIn("-arch=sm_75 -DARRAY_MIB=32 ", self.read("tools/compiled").decode())
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])
        rows, ran = self.rows(), [line.split() for line in self.read("tools/cases").decode().splitlines()]
        for number, (row, (kernel, *settings)) in enumerate(zip(rows, ran, strict=True), 1):
            self.assertEqual((row["workload"], int(row["cycles"])), (f"{kernel}.wfk", 1000000 + number))
            self.assertCountEqual([f"{name}={value}" for name, value in list(row.items())[4:] if value], settings)
        self.assertEqual({row["op"] for row in rows if row["workload"] == "mma.wfk"}, {"f16_k8"})  # all that Turing has
        names = {"arch.yaml", "measured.csv"} | {row["workload"] for row in rows}
        self.assertEqual({path.name for path in (self.folder / "mine").iterdir()}, names)
        self.warpfarm("run", "--points", "mine/measured.csv", "--arch", "mine/arch.yaml", "-o", "out.h5")
        results = {(r["family"], r["case"]): result for r, result in zip(rows, self.export("out.h5"), strict=True)}
        self.assertEqual({result["status"] for result in results.values()}, {"ok"})
        # The cases load the level that they are named for, and the stream is as long as the arch's check assumes.
        self.assertEqual(int(results["l2", "read"]["dram_read_bytes"]), 0)
        self.assertEqual(int(results["dram", "read_wide"]["dram_read_bytes"]), 4 * 10 * 65536)
        self.assertGreater(int(results["dram", "copy"]["dram_write_bytes"]), 1 << 19)

    def test_the_arch_has_the_properties_and_their_origins(self):
        self.warpfarm("probe", "-o", "mine")
        expected = {
            "base": "t4",
            "title": "'Bob''s GPU: #1'",
            "aliases": "[sm_75]",
            "sms": "4 # device",
            "clock_mhz": "1501 # device: cycles counted against its timer",
            "reference_clock_mhz": "1501 # device: the clock of the measurements",
            "launch_latency": "0 # device: the measurements leave it out",
            "threads_per_sm": "1024 # device",
            "blocks_per_sm": "16 # device",
            "registers_per_sm": "65536 # device",
            "shared_kib": "64 # device",
            "shared_reserved_bytes": "0 # device",
            "clusters": "1 # estimate: of the size that they have in t4",
            "l2_kib": "1024 # device",
            "l2_slices": "8 # estimate: of the size that they have in t4",
            "dram_gbps": "80 # device: 5001 MHz on 64 pins",
            "dram_channels": "4 # estimate: one for each 16 pins",
        }
        self.assertEqual(self.arch(), expected)

    def test_each_generation_starts_from_its_own(self):
        for sm, sms, base in [(80, 108, "a100"), (89, 128, "rtx4090"), (100, 148, "b200"), (121, 48, "rtx5090")]:
            self.gpu(sm=sm, sms=sms, l2_bytes=40 << 20, free_mib=9000)
            self.warpfarm("probe", "-o", base)
            self.assertEqual((self.arch(base)["base"], self.arch(base)["aliases"]), (base, f"[sm_{sm}]"))
            self.warpfarm("sim", "chain", "--arch", f"{base}/arch.yaml")

    def test_the_name_decides_within_a_generation(self):
        for base in ("h100", "h200"):
            self.gpu(name=f"NVIDIA {base.upper()} NVL", sm=90, sms=132, l2_bytes=60 << 20, free_mib=9000)
            self.warpfarm("probe", "-o", base)
            self.assertEqual(self.arch(base)["base"], base)

    def test_a_peak_below_the_measured_rate_is_not_believed(self):
        self.gpu(memory_khz=0, memory_pins=0)
        self.warpfarm("probe", "-o", "mine")
        # 2.6 MB in a million cycles at 1501 MHz, over the T4's efficiency of 0.85.
        self.assertRegex(self.arch()["dram_gbps"], "^5 # estimate: a stream read 4 GB/s")
        self.assertNotIn("dram_channels", self.arch())

    def test_unsteady_figures_get_a_warning(self):
        self.program("main", MAIN.replace("1502", "1200").replace("n - 9", "n - (NR <= 2) * 2 * n"))
        said = self.warpfarm("probe", "-o", "mine")[1]
        self.assertIn("the SM clock went from 1500 to 1200 MHz", said)
        self.assertIn("varied by over 10% from run to run: units/fp32_latency units/fp32_rate\n", said)

    def test_what_is_missing_is_named(self):
        self.gpu(sm=70)
        self.refused("is sm_70, and the microbenchmarks need sm_75 or later")
        self.gpu(free_mib=100)
        self.refused("need 160 MiB, and the Bob's GPU: #1 has 100 MiB free")
        self.gpu(sms=0)
        self.refused("cannot probe the GPU: it tells no usable sms")
        self.program("device", "echo no CUDA-capable device is detected >&2; exit 1")
        self.refused("found no GPU to probe: no CUDA-capable device is detected")
        self.set_variables(TMPDIR=str(self.folder / "$(x)"))
        self.refused("nvcc cannot take a path with $")
        self.set_variables(PATH=str(self.folder))
        self.refused("CUDA's nvcc is not on PATH")

    def test_a_failure_on_the_way_leaves_nothing(self):
        self.program("main", MAIN.replace('}\' "$1"', '}\' "$1" | head -3'))
        self.refused("the microbenchmarks failed: they found no time for units/int_latency", 1)
        self.program("main", "echo out of memory >&2; exit 1")
        self.refused("the microbenchmarks failed: out of memory", 1)
        self.program("main", "kill -KILL $$")
        self.refused("the microbenchmarks failed: it was ended by a signal", 1)
        self.program("nvcc", f'case "$*" in *-arch*) echo "nvcc fatal: Unsupported gpu" >&2; exit 1;; esac\n{NVCC}')
        self.refused("nvcc cannot build the microbenchmarks: nvcc fatal: Unsupported gpu", 1)

    def test_a_failed_write_leaves_nothing(self):
        # The limit on a file's size comes once the sources are written.
        self.program("main", f'{MAIN}prlimit --pid "$PPID" --fsize=2000')
        words = ["sh", "-c", 'trap "" XFSZ; exec "$0" probe -o mine', WARPFARM]
        done = subprocess.run(words, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, r"mine/\w+\.wfk: cannot write")
        self.assert_nothing_is_left()

    def test_a_stop_leaves_nothing(self):
        self.program("main", 'touch "$MOCK/started"; sleep 100')
        process = self.start("probe", "-o", "mine")
        while not (self.tools / "started").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGTERM)
        self.assertIn("stopped; nothing was written", self.finish(process, 75)[1])
        self.assert_nothing_is_left()

    def test_only_an_empty_folder_is_filled(self):
        self.write("full/notes", "mine")
        for path, words in [("full", "is not empty"), ("full/notes", "cannot use it as"), ("no/such", "cannot make")]:
            self.assertIn(f"{path}: {words}", self.warpfarm("probe", "-o", path, status=2)[1])
        self.assertIn("as in -o mine", self.warpfarm("probe", status=2)[1])
        self.assertFalse((self.tools / "compiled").exists())
        (self.folder / "mine").mkdir()
        self.warpfarm("probe", "-o", ".", cwd="mine")
        self.assertEqual(self.arch()["base"], "t4")


@unittest.skipUnless(shutil.which("nvcc"), "needs nvcc")
@unittest.skipIf(os.environ.get("WARPFARM_SANITIZED") == "1", "starts no warpfarm")
class Sources(Case):
    def test_they_compile_for_the_oldest_generation(self):
        flags = ["-std=c++17", "--expt-relaxed-constexpr", "-arch=sm_75", "-Werror=all-warnings", "-Ofc=max", "-cubin"]
        subprocess.run(["nvcc", *flags, ROOT / "driver/probe/cuda/main.cu"], cwd=self.folder, check=True)


if __name__ == "__main__":
    unittest.main()
