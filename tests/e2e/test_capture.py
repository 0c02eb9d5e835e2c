"""`warpfarm capture` around a program: its streams, its status, its children, and the file. It needs no CUDA."""

import json
import signal
import subprocess
import unittest

import h5py
from harness import WARPFARM
from mock_toolkit import ToolkitCase, source_with


class Capture(ToolkitCase):
    def build(self, code="", *flags):
        self.write("app.cu", source_with(code))
        subprocess.run(["nvcc", "app.cu", *flags, "-o", "app"], cwd=self.folder, check=True)

    def capture(self, *words, status=0):
        return self.warpfarm("capture", "-o", "app.wfp", *words, status=status)

    def assert_fails(self, text, *words, status=1):
        self.assertIn(text, self.capture("--", *(words or ["./app"]), status=status)[1])
        self.assertEqual(
            [path.name for path in self.folder.glob("*") if path.name.startswith(("warpfarm-", "app.wfp"))], []
        )
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])

    def test_the_program_keeps_its_streams_and_sees_the_arch(self):
        self.build('scanf("%d", &trips); fflush(stdout); system("echo ${LD_PRELOAD:-nothing}");')
        words = [WARPFARM, "capture", "-o", "app.wfp", "--arch", "t4", "--", "./app"]
        done = subprocess.run(words, cwd=self.folder, input="2", capture_output=True, text=True, check=True)
        self.assertEqual(done.stdout, f"nothing\n40 SMs, and thread 2 has {(2 * 3 + 5) * 3 + 5}\n")
        self.assertIn("has no code for sm_75, so that for sm_90 was captured", done.stderr)

    def test_equal_runs_give_equal_bytes_also_under_a_script(self):
        self.build()
        self.assertIn("app.wfp: 3 launches", self.capture("--", "./app", "3")[1])
        first = self.read("app.wfp")
        self.capture("--", "sh", "-c", "cd tmp && ../app 3 && true")
        self.assertEqual(self.read("app.wfp"), first)

    def test_launches_that_are_not_chosen_still_run(self):
        self.build("cudaLaunchKernel(&stub, (dim3){1, 1, 1}, (dim3){64, 1, 1}, arguments, 0L, 0L);")
        self.assertIn("thread 2 has 11", self.capture("--launches", "1", "--", "./app")[0])
        self.assertRegex(self.warpfarm("show", "app.wfp")[0], r"kernel\n +1 +1 +2 .* fill\n$")
        self.capture("--launches", "2,4", "--", "./app", "3")
        self.assertRegex(self.warpfarm("show", "app.wfp")[0], r"kernel\n +1 +1 +1 .*\n +2 +1 +1 .*\n$")
        self.assertIn("launches 1..2", self.capture("--launches", "3", "--", "./app", status=2)[1])

    def test_streams_and_copies_are_kept(self):
        self.build(
            "long stream; cudaStreamCreate(&stream); trips = 100;"
            "cudaLaunchKernel(&stub, (dim3){1, 1, 1}, (dim3){32, 1, 1}, arguments, 0L, stream);"
        )
        self.capture("--", "./app")
        rows = [json.loads(self.warpfarm("sim", "app.wfp", "--json", f"--set=stream_overlap={n}")[0]) for n in (0, 1)]
        self.assertLess(rows[1]["cycles"], 0.8 * rows[0]["cycles"])
        self.warpfarm("run", "--workload=app.wfp", "-o", "out.h5")
        with h5py.File(self.folder / "out.h5") as file:
            self.assertEqual(len(file["provenance/workloads/copies_sha256"][0]), 64)

    def test_it_fails_with_the_program_and_leaves_nothing(self):
        self.build(
            """char *how = getenv("HOW");
            if (*how == 's') trips = 7;
            if (*how == 'a') abort();
            if (*how == 'e') _exit(0);
            if (*how == 'g') cudaGraphCreate();
            if (*how == 't') cudaCreateTextureObject();
            if (*how == 'd') cuInit();
            if (*how == 'm') cudaLogsCurrent();
            if (*how == 'o') out += 1 << 28;
            if (*how == 'f' && !fork()) cudaFree(out);
            wait(0);"""
        )
        for how, text in [
            ("status", "./app ended with status 3"),
            ("abort", "Aborted"),
            ("exit", "its capture is not whole"),
            ("graph", "calls cudaGraphCreate, but CUDA graphs"),
            ("texture", "calls cudaCreateTextureObject, but textures"),
            ("driver", "calls cuInit, but the driver API"),
            ("missing", "calls cudaLogsCurrent"),
            ("outside", "STG"),
            ("fork", "forked"),
        ]:
            self.set_variables(HOW=how)
            self.assert_fails(text)
        self.set_variables(HOW="none")
        self.assert_fails("launched no kernel", "./app", "0")
        self.assert_fails("a second CUDA program", "sh", "-c", "./app; ./app")
        self.assert_fails("made no CUDA call", "true")

    def test_what_cannot_work_is_not_started(self):
        self.build("cublasSgemm_v2();", "-Wl,--unresolved-symbols=ignore-all,--export-dynamic", "-shared", "-fPIC")
        self.assert_fails("calls cuBLAS (cublasSgemm_v2)", status=2)
        self.write("static.c", '__attribute__((section(".nvFatBinSegment"))) int wrapper = 1;\nint main(void) {}')
        subprocess.run(["cc", "static.c", "-o", "app"], cwd=self.folder, check=True)
        self.assert_fails("build it with -cudart shared", status=2)
        self.assert_fails("write ./app", "app", status=2)
        self.assert_fails("give it to 'warpfarm sim'", "app.cu", status=2)
        self.assertIn("is no packed file", self.warpfarm("capture", "-o", "app.cu", "--", "true", status=2)[1])

    def test_a_long_capture_shows_progress_and_can_be_stopped(self):
        self.build("cudaLaunchKernel(&stub, (dim3){1, 1, 1}, (dim3){32, 1, 1}, arguments, 0L, 0L); pause();")
        self.write("app.wfp", "")
        process = self.start("capture", "-o", "app.wfp", "--", "./app")
        self.assertIn("capturing launch 1, ", process.stderr.readline())
        process.send_signal(signal.SIGINT)
        self.finish(process, status=75)
        self.assertEqual(self.read("app.wfp"), b"")


if __name__ == "__main__":
    unittest.main()
