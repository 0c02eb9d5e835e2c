"""The Python package of build/python, against what the program prints for the same input."""

import contextlib
import copy
import importlib.util
import json
import math
import subprocess
import sys
import threading
import unittest
import unittest.mock
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import warpfarm
from harness import FIXTURES, ROOT, TRACE, Case, sets


class Simulate(Case):
    def assert_like_sim(self, point, *words, status=0):
        printed = json.loads(self.warpfarm("sim", *words, "--json", "--no-reruns", status=status)[0])
        metrics = {name: value for name, value in point.items() if name != "why"}
        self.assertGreater(len(metrics), 50)
        self.assertEqual(metrics, {name: printed[name] for name in metrics})

    def test_a_point_has_the_programs_metrics(self):
        point = warpfarm.simulate("chain", arch="v100", ilp=numpy.int64(4), op="sfu", policy="lrr", length=64)
        self.assert_like_sim(point, "chain", "--arch=v100", *sets(ilp=4, op="sfu", policy="lrr", length=64))
        self.assertEqual([type(point[name]) for name in ("cycles", "time_us", "bottleneck")], [int, float, str])
        self.assertIsNone(point["why"])

    def test_a_list_shares_the_gpu(self):
        point = warpfarm.simulate(["chain", warpfarm.Workload("stream")], length=16, blocks=4)
        self.assert_like_sim(point, "chain", "--with=stream", *sets(length=16, blocks=4))

    def test_a_point_that_cannot_run_is_a_result(self):
        point = warpfarm.simulate("chain", threads_per_sm=32, warps=4)
        self.assert_like_sim(point, "chain", *sets(threads_per_sm=32, warps=4), status=2)
        self.assertEqual((point["status"], point["cycles"]), ("infeasible", None))
        self.assertIn("threads", point["why"])

    def test_mistakes_raise_our_message(self):
        for arguments, message in [
            ({"workload": "chian"}, "did you mean 'chain'"),
            ({"workload": "chain\0x"}, "zero byte"),
            ({"workload": []}, "1 to 64 applications"),
            ({"arch": "v10"}, "did you mean 'v100'"),
            ({"smz": 4}, "did you mean 'sms'"),
            ({"sms": 0}, "sms"),
            ({"sms": 1.5}, "sms"),
            ({"sms": math.nan}, "sms"),
            ({"sms": [4, 8]}, "warpfarm.run sweeps"),
            ({"sms": numpy.array([4, 8])}, "warpfarm.run sweeps"),
            ({"policy": "best"}, "gto"),
        ]:
            with self.subTest(arguments), self.assertRaisesRegex(warpfarm.Error, message):
                warpfarm.simulate(**{"workload": "chain"} | arguments)

    def test_threads_share_a_trace(self):
        trace = warpfarm.Workload(Path(TRACE))
        with ThreadPoolExecutor(3) as pool:
            together = list(pool.map(lambda sms: warpfarm.simulate(trace, sms=sms), (8, 16, 32)))
        self.assertEqual(together[1], warpfarm.simulate(copy.copy(trace), sms=16))
        self.assertEqual(len({point["cycles"] for point in together}), 3)

    def test_the_lock_is_free_while_a_point_runs(self):
        """With so long an interval, this thread only runs again once the other has let go of the lock by itself."""
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        events = []
        simulate = warpfarm._library.wf_simulate
        is_near = threading.Event()

        def watched(*arguments):
            is_near.set()
            result = simulate(*arguments)
            events.append("ended")
            return result

        with unittest.mock.patch.object(warpfarm._library, "wf_simulate", watched), ThreadPoolExecutor(1) as pool:
            pool.submit(warpfarm.simulate, "chain", length=100_000, blocks=8, warps=32)
            is_near.wait(60)
            events.append("ran meanwhile")
        self.assertEqual(events, ["ran meanwhile", "ended"])


class Sweeps(Case):
    def setUp(self):
        super().setUp()
        self.enterContext(contextlib.chdir(self.folder))
        self.enterContext(warnings.catch_warnings(action="ignore"))

    def assert_like_export(self, frame, path, *words):
        rows = self.export(path, *words)
        self.assertEqual((list(frame), len(frame)), (list(rows[0]), len(rows)))
        for name, column in frame.items():
            for value, missing, row in zip(column, column.isna(), rows, strict=True):
                expected = row[name] if isinstance(value, str) or not row[name] else float(row[name])
                self.assertEqual("" if missing else value, expected, name)

    def test_a_mapping_runs_as_its_file_does(self):
        self.write("kernels/mine.wfk", (ROOT / "jobs/kernels/chain.wfk").read_text())
        job = {
            "workloads": [Path("kernels/mine.wfk"), {"path": "stream", "name": "é" * 300}],
            "set": {"length": 8},
            "points": [{"design": "1", "threads_per_sm": 64}, {"design": "NA", "threads_per_sm": 2048}],
            "sweep": {"sms": range(1, 3), "op": ["fp32", "sfu"], "blocks": numpy.array([4])},
            "parts": True,
        }
        frame = warpfarm.run(job, output="out.h5", threads=1)
        self.assert_like_export(frame, "out.h5")
        self.assert_like_export(warpfarm.read("out.h5", "parts"), "out.h5", "--table=parts")
        self.assertEqual((set(frame.design), set(frame.status)), ({"1", "NA"}, {"ok", "infeasible"}))
        self.assertEqual((frame.sms.dtype, frame.attrs["units"]["time_us"]), ("int64", "us"))
        path = self.write("job.json", json.dumps(job, ensure_ascii=False, default=warpfarm._sweeps.as_json))
        self.assertTrue(warpfarm.run(path, reuse="out.h5").equals(frame))

    def test_each_way_to_store_words(self):
        labels = [f"{index:01000}x" for index in range(70)]
        for lengths in [1], [1, 2]:  # as text, and as codes
            job = {
                "workloads": "chain",
                "points": [{"design": label} for label in labels],
                "sweep": {"length": lengths},
            }
            frame = warpfarm.run(job | {"set": {"blocks": 1, "sms": 1}}, "out.h5", force=True)
            self.assertEqual(list(frame.design), [label for label in labels for _ in lengths])

    def test_a_file_of_format_1(self):
        self.assert_like_export(warpfarm.read(FIXTURES / "format-1.h5"), FIXTURES / "format-1.h5")

    def test_failed_points_are_rows_and_warnings_are_pythons(self):
        frame = warpfarm.run({"workloads": "chain", "sweep": {"max_cycles": [10, 10**9]}})
        self.assertEqual(list(frame.status), ["failed", "ok"])
        with self.assertWarnsRegex(UserWarning, "^The grid is too small"):
            warpfarm.run({"workloads": "chain", "set": {"length": 8, "blocks": 4}, "sweep": {"sms": [1, 8]}})
        tiny = {"workloads": "chain", "set": {"length": 8}}
        with self.assertWarnsRegex(UserWarning, "^job: the budget is 9 designs"):
            warpfarm.run(tiny | {"sweep": {"ilp": [1, 2]}, "search": {"min": "time_us", "budget": 9}})
        with self.assertWarnsRegex(UserWarning, "^no point is ok; point 0 .* threads_per_sm is 32"):
            warpfarm.run(tiny | {"sweep": {"threads_per_sm": [32]}})

    def test_mistakes_raise_our_message(self):
        warpfarm.run({"workloads": "chain", "set": {"length": 8}}, "out.h5")
        self.stop_after_loading("run", "--workload=chain", *sets(sms="1..100"), "-o", "unfinished.h5")
        self.write("notes.h5", "text")
        for function, arguments, message in [
            (warpfarm.run, [{"workloads": "chain", "sweep": {"smz": [1]}}], "^job: unknown parameter 'smz'; did you"),
            (warpfarm.run, [{"workloads": {1, 2}}], "cannot hold"),
            (warpfarm.run, ["nowhere.yaml"], "unknown job"),
            (warpfarm.run, [{"workloads": "chase"}, "out.h5"], "^out.h5: .*--force"),
            (warpfarm.read, ["nowhere.h5"], "nowhere.h5"),
            (warpfarm.read, ["notes.h5"], "notes.h5"),
            (warpfarm.read, ["chain"], "(?i)chain: .*no such"),
            (warpfarm.read, ["unfinished.h5"], "finished"),
            (warpfarm.read, ["out.h5", "parts"], "parts: true"),
        ]:
            with self.subTest(arguments), self.assertRaisesRegex(warpfarm.Error, message):
                function(*arguments)


@unittest.skipUnless(importlib.util.find_spec("optuna"), "needs Optuna")
class Example(unittest.TestCase):
    def test_its_best_design_is_within_the_budget(self):
        command = [
            sys.executable,
            ROOT / "analysis/python/examples/optuna_example.py",
            "chain",
            "--area=500",
            "--trials=20",
        ]
        figures, settings = subprocess.check_output(command, text=True).split(":")
        values = dict(setting.split("=") for setting in settings.split())
        point = warpfarm.simulate("chain", "v100", **{k: int(v) if v.isdigit() else v for k, v in values.items()})
        self.assertEqual(figures, f"{point['time_us']:.6g} us on {point['area_mm2']:.0f} mm2")
        self.assertLessEqual(point["area_mm2"], 500)


if __name__ == "__main__":
    unittest.main()
