"""Figures for a paper: their size, axes, caption and colours, read back from the SVG and the PDF."""

import itertools
import json
import re
import shutil
import subprocess
import unittest
from xml.etree import ElementTree

import h5py
from drawing import GNUPLOTS, Drawing, svg_texts
from harness import sets

POLICIES = ["lrr", "gto", "gty", "oldest", "two_level"]
NAMES = [f"workload_{index:02}" for index in range(30)]
JOB = {
    "workloads": [{"path": ("chain", "stream", "chase")[i % 3], "name": name} for i, name in enumerate(NAMES)],
    "set": {"length": 8, "blocks": 2, "sms": 1},
    "sweep": {"policy": POLICIES},
}


class Figures(Drawing):
    def plot(self, *words, status=0):
        return self.warpfarm("plot", "out.h5", *words, status=status)

    def sweep_shapes(self):
        axes = sets(length=32, blocks=16, sms="1,2,4,8", schedulers="1,4", clock_mhz="1000,2000")
        self.warpfarm("run", "--workload=chain", *axes, "-o", "out.h5")

    @unittest.skipUnless(shutil.which("pdftotext"), "needs poppler")
    def test_thirty_workloads_by_five_policies_on_a_page(self):
        self.warpfarm("run", self.write("job.json", json.dumps(JOB)), "-o", "out.h5")
        for gnuplot, value in itertools.product(GNUPLOTS, ("speedup", "stalls")):
            with self.using(gnuplot, value):
                words = ["-x", "workload", "-y", value, "--by=policy", "--baseline=policy=lrr", "--y-label=Level"]
                caption = self.plot(*words, "--size=6x2.5in", "-o", "out.pdf")[0]
                page = subprocess.check_output(["pdftotext", "-bbox", self.folder / "out.pdf", "-"], text=True)
                self.assertIn('<page width="432.000000" height="180.000000">', page)
                boxes = {
                    word: [float(number) for number in re.findall(r"-?[\d.]+", box)]
                    for box, word in re.findall(r"<word (.*?)>(.*?),?</word>", page)
                }
                self.assertLessEqual({*NAMES, *POLICIES, "Level"}, set(boxes))
                for left, top, right, bottom in boxes.values():
                    self.assertTrue(left >= 0 and top >= 0 and right <= 432 and bottom <= 180)
                for name, following in itertools.pairwise(NAMES):  # they stand upright, and do not touch
                    self.assertLess(boxes[name][2], boxes[following][0])
                self.assertAlmostEqual(boxes["gto"][3] - boxes["gto"][1], 8 * 1.2, delta=1.2)  # a line of 8 points
                self.assertIn("The baseline is policy=lrr.", caption)
                self.assertNotIn("baseline", boxes)
        self.assertEqual(self.plot("-y", "stalls", "--size=6x2.5in", "-o", "out.svg")[1], "")
        self.assertLessEqual(set(NAMES), set(svg_texts(self.read("out.svg"))))
        self.assertIn("only some bars have room", self.plot("-y", "stalls", "--size=3x2.5in", "-o", "out.svg")[1])

    def test_axes_and_notes(self):
        self.sweep_shapes()
        for gnuplot in GNUPLOTS:
            with self.using(gnuplot):
                words = ["-x", "sms", "-y", "cycles / 1000", "--x-scale=linear", "--x-label=SMs", "--y-label=none"]
                caption = self.plot(*words, "--y-range=100..500", "--size=9x6cm", "--title=T", "-o", "out.svg")[0]
                root, texts = ElementTree.fromstring(self.read("out.svg")), svg_texts(self.read("out.svg"))
                self.assertEqual((root.get("width"), root.get("height")), ("255.12pt", "170.08pt"))
                self.assertEqual(set(texts) - {"", "1", "2", "4", "8"}, {"T", "SMs", "100", "200", "300", "400", "500"})
                self.assertRegex(caption, r"^Each value is the geometric mean.*\n4 values lie outside the axes' ranges")
                self.assertEqual(self.plot(*words, "--size=18x9cm", "--notes=inside", "-o", "out.svg")[0], "")
                self.assertIn("Each value is the geometric mean", " ".join(svg_texts(self.read("out.svg"))))

    def test_a_bar_that_is_cut_short_has_its_value(self):
        self.sweep_shapes()
        where = "--where=schedulers = 4 AND clock_mhz = 1000"
        rows = [row for row in self.export("out.h5") if (row["schedulers"], row["clock_mhz"]) == ("4", "1000")]
        words = ["-x", "sms", "-y", "cycles", "--kind=bars", where, f"--y-range=..{int(rows[0]['cycles']) - 9}"]
        self.assertIn("One value lies outside", self.plot(*words, "--size=3x2in", "-o", "out.svg")[0])
        self.assertIn(rows[0]["cycles"], svg_texts(self.read("out.svg")))

    def test_a_third_goal_is_a_colour(self):
        self.sweep_shapes()
        front = self.warpfarm("best", "out.h5", "--min=area_mm2", "--min=time_us", "--min=power_w", "--csv")[0]
        count = len(front.splitlines()) - 1
        for gnuplot in GNUPLOTS:
            with self.using(gnuplot):
                words = ["--kind=pareto", "-x", "area_mm2", "-y", "time_us", "-o", "out.svg", "--notes=outside"]
                self.assertNotIn(f"has {count} of", self.plot(*words, "-z", "sms")[0])  # a parameter is no goal
                self.assertIn(f"and least power_w, has {count} of 16 points", self.plot(*words, "-z", "power_w")[0])
                self.assertIn("power_w (W)", svg_texts(self.read("out.svg")))
                self.assertEqual(self.read("out.svg").count(b"#gpPt5' transform"), count)  # the rings

    def test_two_metrics_and_a_colour_are_a_heat_map_unless_a_front_is_asked_for(self):
        self.sweep_shapes()
        words = ["-x", "sms_used", "-y", "max_ipc", "-z", "ipc"]
        out, err = self.plot(*words)
        self.assertTrue(out.startswith("ipc by sms_used and max_ipc"))
        self.assertIn("add --kind pareto", err)
        self.assertEqual(self.plot(*words, "--kind=heat"), (out, ""))

    def test_each_cause_of_stalls_keeps_a_colour_of_its_own(self):
        self.warpfarm("run", "--workload=chain", *sets(length=8), "-o", "out.h5")
        causes = [name.removeprefix("stall_") for name in self.export("out.h5")[0] if name.startswith("stall_")]
        colours = {}
        for shown in causes, causes[::2], causes[:0:-3]:
            with h5py.File(self.folder / "out.h5", "r+") as file:
                for cause in causes:
                    file[f"points/stall_{cause}"][0] = file["points/slots"][0] // 50 * (cause in shown)
            self.plot("-y", "stalls", "-o", "out.svg")
            for series in self.read("out.svg").decode().split('<g id="gnuplot_plot_')[1:]:
                name, colour = re.search(r">(\w+)</t(?:span|ext)>.*?fill = '(.*?)'", series, re.DOTALL).groups()
                self.assertEqual(colours.setdefault(name, colour), colour)
        self.assertEqual(list(colours), ["issued", *causes])
        self.assertEqual(len(set(colours.values())), len(colours))

    def test_mistakes(self):
        self.sweep_shapes()
        for words, message in {
            "-x sms --size=3x2": "as in 3.3x2in",
            "-x sms --size=xin": "as in 3.3x2in",
            "-x sms --size=300x2in": "1 to 50 inches",
            "-x sms --size=1x1in --font-size=30": "leave the plot no width",
            "-x sms --font-size=0": "4 to 48 points",
            "-x sms --key=left": "right|top|none",
            "-x sms --y-range=3": "LOW..HIGH",
            "-x sms --y-range=1e9..": "it must rise",
            "-x sms --y-range=0.. --y-scale=log": "start it above 0",
            "-x sms --z-label=z": "no such axis",
            "-x arch --x-range=1..2": "no such axis of numbers",
            "--kind=pareto -x area_mm2 -y time_us -z ipc --by sms": "would both colour",
            "--kind=pareto -x area_mm2 -y time_us -z arch": "holds words",
        }.items():
            self.assertIn(message, self.plot(*words.split(), "-o", "out.pdf", status=2)[1])
        self.assertIn("is for a picture", self.plot("-x", "sms", "--size=3x2in", status=2)[1])
        self.assertFalse((self.folder / "out.pdf").exists())


if __name__ == "__main__":
    unittest.main()
