"""Real CUDA programs, from nvcc to rows. It is skipped without the toolkit; .ci/run installs that, and requires it."""

import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path
from unittest import mock

from harness import ROOT, SANITIZED, WARPFARM, Case

CUDA = ROOT / "tests/e2e/cuda"
HAS_TOOLKIT = all(map(shutil.which, ["nvcc", "cuobjdump", "nvdisasm"])) or os.environ.get("TEST_NEEDS_CUDA")
TALK = "[-3  1.50 text c 10000000000 7  |   2 %]\n"


def exports(library):
    lines = subprocess.run(["nm", "-D", "--defined-only", library], capture_output=True, text=True, check=True).stdout
    return {line.split()[-1] for line in lines.splitlines()}


@unittest.skipUnless(HAS_TOOLKIT, "there is no nvcc, cuobjdump or nvdisasm")
class Toolkit(Case):
    def setUp(self):
        super().setUp()
        variables = {"WARPFARM_CACHE": str(self.folder / "cache"), "ASAN_OPTIONS": "verify_asan_link_order=0"}
        self.enterContext(mock.patch.dict(os.environ, variables))

    def nvcc(self, *words):
        subprocess.run(["nvcc", *map(str, words), "-o", "app"], cwd=self.folder, check=True)

    def capture(self, *words, arch="h100", status=0):
        return self.warpfarm("capture", "-o", "app.wfp", "--arch", arch, "--", "./app", *words, status=status)

    def test_the_calls_of_ordinary_programs(self):
        self.nvcc(CUDA / "calls.cu", "-arch=sm_90", "-cudart=shared", "-lineinfo")
        out, err = self.capture()
        gpu = "1 x H100 SXM (Hopper, GH100): sm_90, 132 SMs, 2048 threads, 32 blocks, 232448 + 1024 shared"
        self.assertEqual(out, f"{gpu}, 52428800 L2, 1980000 kHz\n{TALK}")
        self.assertRegex(err, "a launch of .*reverse.* was refused.* 64200 bytes")
        self.assertIn("app.wfp: 87 launches", err)
        for how, text in [
            ("assert", r"'n != 13' of .*calls.cu:\d+ failed"),
            ("cluster", "block clusters"),
            ("graph", "cudaStreamBeginCapture"),
            ("null", r"LDG.*calls.cu:24|calls.cu:24.*LDG"),
        ]:
            self.assertRegex(self.capture(how, status=1)[1], text)

    def test_ptx_alone_with_per_thread_streams(self):
        self.nvcc(CUDA / "calls.cu", "-arch=compute_75", "-cudart=shared", "--default-stream=per-thread")
        self.assertRegex(self.capture(arch="t4")[0], r"sm_75, 40 SMs.*\n\[-3  1.50 text")

    def test_the_default_runtime_is_told_its_flag(self):
        self.nvcc(self.write("empty.cu", "__global__ void idle() {}\nint main() { idle<<<1, 1>>>(); }"))
        self.assertIn("-cudart shared", self.capture(status=2)[1])
        self.assertIn("made no CUDA call", self.warpfarm("capture", "-o", "app.wfp", "true", status=1)[1])
        self.assertIn("-cudart shared", self.warpfarm("capture", "-o", "app.wfp", "env", "./app", status=1)[1])

    def test_a_source_with_the_driver_api_and_a_kernel_that_is_named_after_its_path(self):
        main = "int main(int count, char **) { idle<<<1, 1>>>(); if (count > 1) cuCtxSynchronize(); }"
        self.write("app.cu", "#include <cuda.h>\nnamespace { __global__ void idle() {} }\n" + main)
        kernel = json.loads(self.warpfarm("sim", "app.cu", "--json")[0])["parts"][0]["kernel"]
        self.assertIn("_GLOBAL__N__00000000_", kernel)
        self.assertIn("the driver API (cuCtxSynchronize)", self.warpfarm("sim", "app.cu", "--", "1", status=2)[1])

    def test_every_function_of_the_real_runtime_is_exported(self):
        home = Path(shutil.which("nvcc")).resolve().parents[1]
        real = next(home.glob("lib*/libcudart.so.13"))
        self.assertEqual(exports(real) - exports(Path(WARPFARM).with_name("cuda_stand_in.so")), set())

    def test_a_finding_names_the_line_of_the_source_where_it_is_now(self):
        text = (ROOT / "jobs/kernels/cuda_transpose.cu").read_text().replace("n = 896", "n = 256")
        for name in ("first.cu", "moved/second.cu"):  # the second comes from the cache
            self.write(name, text)
            point = json.loads(self.warpfarm("sim", name, "-DTILED=1", "--set=sms=2", "--json", "--profile")[0])
            self.assertEqual(point["findings"][0]["kind"], "bank_conflicts")
            place = point["findings"][0]["instructions"][0]
            self.assertEqual(place["file"], name)
            self.assertIn("= tile[x][y]", text.splitlines()[place["line"] - 1])

    def test_headers_of_one_name_are_told_apart(self):
        headers = {"top": "k.cuh", "left": "left/k.cuh", "right": "right/k.cuh"}
        main = "".join(f'#include "{path}"\n' for path in reversed(headers.values()))
        main += "int main() { top<<<1, 1>>>(); left<<<1, 1>>>(); right<<<1, 1>>>(); }"
        for folder in "first", "moved":  # the second comes from the cache
            for kernel, path in headers.items():
                self.write(f"{folder}/{path}", f"__global__ void {kernel}() {{}}\n")
            self.write(f"{folder}/app.cu", main)
            point = json.loads(self.warpfarm("sim", f"{folder}/app.cu", "--json", "--profile")[0])
            files = {place["launch"]: place["file"] for place in point["instructions"]}
            self.assertEqual(list(files.values()), [f"{folder}/{path}" for path in headers.values()])

    def test_the_built_in_programs_pass_their_checks(self):
        self.warpfarm("run", "cuda-ilp", "--set=ILP=1,4", "--set=BLOCK=64", "--set=sms=128", "-o", "out.h5")
        rows = self.export("out.h5")
        self.assertEqual({row["status"] for row in rows}, {"ok"})
        self.assertLess(int(rows[1]["warp_instructions"]), int(rows[0]["warp_instructions"]))
        out, err = self.warpfarm("sim", "cuda_sgemm", "--arch=a100", "--json", "-DTILE=32", "--", "64", "16")
        self.assertIn("the product is right", err)
        self.assertEqual(json.loads(out)["parts"][0]["kernel"], "sgemm")


if __name__ == "__main__":
    # Compiling takes most of the time, and the sanitizers learn little from the other tests.
    unittest.main(defaultTest="Toolkit.test_the_calls_of_ordinary_programs" if SANITIZED else None)
