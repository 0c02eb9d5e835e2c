"""`query`, `best` and the end of `run`, against answers worked out here from the exported rows."""

import csv
import re
import shlex
import statistics
import unittest

import h5py
from harness import FIXTURES, ROOT, Case, sets

# Only chain has `op`. In 128 threads its block of 4 warps fits, and that of stream does not.
JOB = """
workloads: [chain, {path: stream, name: "=it's"}]
arch: v100
set: {length: 16, blocks: 8}
sweep: {sms: [1, 2, 4], threads_per_sm: [128, 256, 2048], op: [fp32, sfu]}
derive: {fp32_lanes: 16 * sms, int_lanes: 16 * sms, imul_lanes: 16 * sms}
parts: true
"""


class Choosing(Case):
    def setUp(self):
        super().setUp()
        self.warpfarm("run", self.write("job.yaml", JOB), "-o", "out.h5")

    def rows(self, *words):
        out, self.notes = self.warpfarm(*words, "--csv")
        return list(csv.DictReader(out.splitlines()))

    def test_designs_are_ranked_by_their_geometric_mean(self):
        points = self.export("out.h5")
        designs = {}
        for chain in (row for row in points if row["workload"] == "chain"):
            key = chain["sms"], chain["threads_per_sm"]
            (other,) = [row for row in points if (row["sms"], row["threads_per_sm"], row["op"]) == (*key, "")]
            if chain["status"] == other["status"] == "ok":
                time = statistics.geometric_mean(float(row["time_us"]) for row in (chain, other))
                designs[*key, chain["op"]] = time, float(chain["area_mm2"])

        def keys(rows):
            return [(row["sms"], row["threads_per_sm"], row["op"]) for row in rows]

        rows = self.rows("best", "out.h5", "--top=100")
        self.assertEqual(keys(rows), sorted(designs, key=designs.get))
        self.assertAlmostEqual(float(rows[0]["time_us"]), min(designs.values())[0])
        self.assertIn("Left out: 6 designs that are not ok on every workload", self.notes)
        self.assertEqual(rows[0]["fp32_lanes"], "64")

        front = [
            key
            for key, own in designs.items()
            if not any(other != own and other[0] <= own[0] and other[1] <= own[1] for other in designs.values())
        ]
        self.assertCountEqual(keys(self.rows("best", "out.h5", "--min=time_us", "--min=area_mm2")), front)

        limit = statistics.median(area for _, area in designs.values())
        lines = self.warpfarm("best", "out.h5", "--top=1", f"--where=area_mm2 <= {limit}")[0].splitlines()
        self.assertEqual(lines[0].split(), ["sms", "threads_per_sm", "op", "time_us", "area_mm2"])
        small = [key for key in designs if designs[key][1] <= limit]
        self.assertEqual(tuple(lines[1].split()[:3]), min(small, key=designs.get))

    def test_an_axis_is_named_even_if_one_value_of_it_is_left(self):
        where = "--where=fp32_lanes < 32 AND op = 'sfu' AND threads_per_sm = 256"
        (row,) = self.rows("best", "out.h5", where)
        self.assertEqual((row["sms"], row["op"]), ("1", "sfu"))
        self.warpfarm("report", "out.h5", where, "-o", "out.html")
        self.assertIn(b"one design to rank, <b>sms=1, threads_per_sm=256, op=sfu</b>", self.read("out.html"))

    def test_one_workload_gives_points_and_speedups(self):
        points = self.export("out.h5")
        words = "--max=speedup", "--baseline=sms=1", "--where=workload = '=it''s'"
        for row in self.rows("best", "out.h5", *words):
            point = points[int(row["point"])]
            self.assertEqual(point["workload"], "'=it's")  # a spreadsheet would run it without the apostrophe
            same = "workload", "threads_per_sm"
            (base,) = [one for one in points if one["sms"] == "1" and all(one[name] == point[name] for name in same)]
            self.assertEqual(float(row["speedup"]), float(base["time_us"]) / float(point["time_us"]))
        self.assertIn("The best 6 of 6 points, by most speedup", self.notes)

    def test_a_query_sees_defaults_and_parts_and_changes_nothing(self):
        before = self.read("out.h5")
        sql = """SELECT workload, schedulers, count(*) AS n, sum(points.cycles = parts.cycles) AS same
                 FROM points JOIN parts USING (point) GROUP BY 1 ORDER BY n"""
        self.assertEqual(
            self.warpfarm("query", "out.h5", sql)[0],
            "workload  schedulers   n  same\n=it's              4   6     6\nchain              4  18    18\n",
        )
        self.assertIn("can only be read", self.warpfarm("query", "out.h5", "DELETE FROM points", status=2)[1])
        self.assertEqual(self.read("out.h5"), before)

    def test_bad_input_gets_a_clear_message(self):
        with h5py.File(self.folder / "foreign.h5", "w") as file:
            file["points/cycles"] = [1, 2]
        commands = {
            "query": ["SELECT cycle FROM points"],
            "best": ["--min=cycle"],
            "plot": ["-x", "cycle"],
            "report": ["--min=cycle", "-o", "out.html"],
        }
        for command, words in commands.items():
            message = self.warpfarm(command, "out.h5", *words, status=2)[1]
            self.assertIn("unknown column 'cycle'; did you mean 'cycles'?", message)
            message = self.warpfarm(command, "foreign.h5", *words, status=2)[1]
            self.assertIn("foreign.h5: is an HDF5 file, but not a warpfarm result", message)
        self.assertIn("the rows have 1, 2 and 4", self.warpfarm("best", "out.h5", "--baseline=sms=3", status=2)[1])
        self.assertIn("is no web page", self.warpfarm("report", "out.h5", "-o", "job.yaml", status=2)[1])
        self.assertEqual(self.read("job.yaml").decode(), JOB)

    def test_an_output_is_checked_first_and_never_replaces_a_result(self):
        for words in ("report", "out.h5", "-o", "no/a.html"), ("plot", "out.h5", "-x", "sms", "-o", "no/a.svg"):
            self.assertIn("cannot write: No such file", self.warpfarm(*words, status=2)[1])
        self.assertIn("is an HDF5 file", self.warpfarm("sim", "chain", "--finish-log=out.h5", status=2)[1])


class Labels(Case):
    def test_a_design_with_empty_cells_is_one_design_on_every_arch_and_kernel(self):
        self.write("designs.csv", "design,sms,warps\nas built,,\nsmall,1,\nnarrow,80,1\n")
        words = "--workload=chain", "--workload=stream", "--arch=v100,t4", "--points=designs.csv"
        self.warpfarm("run", *words, *sets(length=16, blocks=8), "-o", "out.h5")
        rows = self.export("out.h5", "--baseline=arch=v100")
        times = {(row["workload"], row["design"]): float(row["time_us"]) for row in rows if row["arch"] == "v100"}
        for row in rows:
            self.assertEqual(float(row["speedup"]), times[row["workload"], row["design"]] / float(row["time_us"]))
        self.assertIn("6 of 6 designs", self.warpfarm("best", "out.h5")[1])
        self.warpfarm("report", "out.h5", "-o", "out.html")
        self.assertIn(b"<b>design</b> is best as ", self.read("out.html"))


class Study(Case):
    def test_the_page_has_the_figures_of_the_job(self):
        """After a change to the model, scripts/study remakes the page."""
        guide = ROOT / "docs/guide"
        page = (guide / "tutorial.md").read_text(encoding="utf-8")
        names, values = re.search(r"\$ warpfarm best study.h5.*\n(.*)\n(.*)", page).groups()
        winner = dict(zip(names.split(), values.split(), strict=True))
        figures = [float(winner.pop(name)) for name in ("time_us", "area_mm2")]
        del winner["round"]
        traces = re.findall(r"(?m)^  - (.*)", (guide / "study.yaml").read_text(encoding="utf-8"))
        self.warpfarm("run", *(f"--workload={guide / trace}" for trace in traces), *sets(**winner), "-o", "out.h5")
        means = self.warpfarm("query", "out.h5", "SELECT geomean(time_us), max(area_mm2) FROM points", "--csv")[0]
        for figure, mean in zip(figures, means.splitlines()[1].split(","), strict=True):
            self.assertAlmostEqual(figure / float(mean), 1, delta=0.001)


class Summary(Case):
    def summary(self, workload, output="out.h5", status=0, **values):
        return self.warpfarm("run", f"--workload={workload}", *sets(**values), "-o", output, status=status)[1]

    def test_it_names_idle_axes_and_commands_that_work(self):
        axes = {"threads_per_sm": "1024,2048", "ilp": "1,2", "fp64_lanes": "8,16", "sms": "1,2"}
        text = self.summary("chain", "it's mine.h5", registers=128, warps=4, blocks=32, length=64, **axes)
        self.assertRegex(text, r"Fastest on chain: [\d.]+ µs with threads_per_sm=1024, ilp=2, fp64_lanes=8, sms=2,")
        self.assertIn("threads_per_sm had no effect on speed: registers decide how many blocks fit", text)
        self.assertIn("fp64_lanes had no effect on speed: no point uses the FP64 lanes", text)
        self.assertEqual(text.count(" effect"), 2)
        commands = [shlex.split(line)[1:] for line in text.split("Next:\n")[1].splitlines()]
        self.assertEqual([words[0] for words in commands], ["best", "plot", "report"])
        self.assertEqual(commands[1][2:], ["-x", "ilp", "-y", "time_us", "--by", "sms"])
        for words in commands:
            self.warpfarm(*words)
        self.assertIn(b"registers decide", self.read("it's mine.html"))

    def test_a_printed_table_has_the_hint_too(self):
        text = self.warpfarm("run", "--workload=chain", *sets(sms="2,4", blocks=2, length=64))[1]
        self.assertIn("sms had no effect on speed: no launch has blocks for more than 2 SMs.", text)

    def test_throughput_is_not_called_time(self):
        text = self.summary("saxpy", elements=8192, sms=1, vector="1,4")
        self.assertRegex(text, r"(?s)Highest throughput on saxpy: .* with vector=1,.*--min time_us")
        self.assertIn("--min time_us", self.warpfarm("best", "out.h5")[1])
        self.warpfarm("report", "out.h5", "-o", "out.html")
        self.assertIn(b"--min time_us. Then <b>vector=4</b> wins", self.read("out.html"))
        self.warpfarm("report", "out.h5", "--min=time_us", "-o", "out.html")
        self.assertIn(b"The fastest of 2 points is <b>vector=4</b>", self.read("out.html"))

    def test_a_sweep_without_a_result_says_why(self):
        self.assertIn("SELECT status, reason", self.summary("chain", threads_per_sm="32,64"))
        self.assertIn("Left out: 2 points that are not ok", self.warpfarm("best", "out.h5")[1])
        self.assertIn("nothing to plot", self.warpfarm("plot", "out.h5", "-x", "threads_per_sm", status=2)[1])
        self.warpfarm("report", "out.h5", "-o", "out.html")
        self.assertIn(b"a block has more threads than an SM holds", self.read("out.html"))

    def test_a_report_of_a_part_says_so(self):
        self.warpfarm("run", "--workload=chain", *sets(length=8, ilp="1..4"), "--shard=0/2", "-o", "part.h5")
        self.warpfarm("report", "part.h5", "-o", "part.html")
        self.assertIn(b"only one shard", self.read("part.html"))

    def test_a_result_of_format_1_gets_a_report(self):
        self.warpfarm("report", str(FIXTURES / "format-1.h5"), "-o", "old.html")
        self.assertIn(b"<svg", self.read("old.html"))


if __name__ == "__main__":
    unittest.main()
