"""`plot` in each kind and format, and `report` in a real browser. Every name here is one that needs quoting."""

import itertools
import json
import os
import re
import statistics
import string
import struct
import unittest
from unittest import mock

from browser import browse, needs_chromium
from drawing import GNUPLOTS, Drawing, svg_texts
from harness import sets

SCRIPT = "</svg><script>ran=1</script>"
WORKLOADS = ['it\'s `touch ran` "x"', SCRIPT]
DESIGNS = ["=1+1 ]]>", "'; a_b^2 {x} @m", "100%s \\n $x", "R&D &lt; é '"]
JOB = {
    "meta": {"title": f"</title>{SCRIPT} & co"},
    "workloads": [{"path": "chain", "name": WORKLOADS[0]}, {"path": "stream", "name": WORKLOADS[1]}],
    "arch": "v100",
    "set": {"length": 16, "blocks": 16},
    "points": [{"design": name, "sms": 2 << place} for place, name in enumerate(DESIGNS)],
    "sweep": {"threads_per_sm": [64, 256, 2048], "ilp": [1, 4]},
}
KINDS = {  # the options, and what the picture must say
    "lines": ("-x ilp -y time_us --by design", [*DESIGNS, "time_us (µs)", "geometric mean of 4 points"]),
    "bars": ("-x design --by workload --baseline ilp=1", [*DESIGNS, *WORKLOADS, "speedup", "geomean"]),
    "heat": ("-x ilp -y design -z ipc --combine max", [*DESIGNS, "ipc (instructions/cycle)", "greatest of 4"]),
    "pareto": ("-x area_mm2 -y time_us --by design", [*DESIGNS, "area_mm2 (mm²)", "of 16 designs"]),
    "stalls": ("-y stalls", [*WORKLOADS, "issued", "memory", "Left out: 16 points that are not ok"]),
}

# It clicks as a reader would.
READER = """
const all = query => [...document.querySelectorAll(query)];
const sorted = name => {
  const head = all('#designs th').find(head => head.textContent == name), place = head.cellIndex;
  head.querySelector('button').click();
  return all('#designs tbody tr').map(row => row.cells[place].textContent);
};
return {
  title: document.title, ran: typeof ran, text: document.body.innerText, scripts: all('script').length,
  rising: sorted('sms'), falling: sorted('sms'), front: sorted('front'), ids: all('[id]').map(node => node.id),
  links: all('*').flatMap(node => [...node.attributes]).filter(at => /href$|^src/.test(at.name)).map(at => at.value),
  sizes: all('figure > svg').map(svg => svg.getBoundingClientRect().height),
  overflow: document.documentElement.scrollWidth - innerWidth};
"""


class Pictures(Drawing):
    def setUp(self):
        super().setUp()
        self.warpfarm("run", self.write("job.json", json.dumps(JOB, ensure_ascii=False)), "-o", "out.h5")

    def plot(self, options, *words, status=0):
        return self.warpfarm("plot", "out.h5", *options.split(), *words, status=status)

    def test_each_kind_in_each_format(self):
        for gnuplot, (kind, (options, expected)) in itertools.product(GNUPLOTS, KINDS.items()):
            with self.using(gnuplot, kind):
                self.plot(options, "-o", "it's `plot`.svg")
                in_svg = " ".join(svg_texts(self.read("it's `plot`.svg")))
                lines = self.plot(options)[0].splitlines()
                self.assertLessEqual(max(map(len, lines)), 100)
                for text in expected:
                    self.assertIn(text, in_svg)
                    self.assertIn(text, " ".join(lines))
                self.plot(options, "-o", "plot.png")
                magic, width, height = struct.unpack(">8s8xII", self.read("plot.png")[:24])
                self.assertEqual(magic, b"\x89PNG\r\n\x1a\n")
                self.assertGreater(width, height)
        self.assertFalse((self.folder / "ran").exists())

    def test_a_title_stays_text(self):
        plain = [
            "".join(map(chr, range(33, 127))) + " `touch ran` \\U+0041 \\101 '",
            " ".join(f"{mark}17{mark}08" for mark in string.punctuation),
            "<![CDATA[ ]]> ]]]>> <!-- --> <?x ?> &#65;",
        ]
        titles = {title: title for title in plain}
        titles |= {"a\nb\x1b": r"a b\x1B", os.fsdecode(b"caf\xe9"): r"caf\xE9", "a\ufffe\uffff": "a\ufffd\ufffd"}
        for gnuplot, (title, drawn) in itertools.product(GNUPLOTS, titles.items()):
            with self.using(gnuplot, drawn):
                self.plot("-x sms -o plot.svg", "--title", title)
                self.assertIn(drawn, svg_texts(self.read("plot.svg")))

    def test_ticks_keep_their_digits(self):
        ticks = ["1000.25", "1500.5", "2000.075"]
        self.warpfarm("run", "--workload=chain", *sets(length=8, clock_mhz=",".join(ticks)), "-o", "clocks.h5")
        for gnuplot in GNUPLOTS:
            with self.using(gnuplot):
                self.warpfarm("plot", "clocks.h5", "-x", "clock_mhz", "-o", "plot.svg")
                self.assertLessEqual(set(ticks), set(svg_texts(self.read("plot.svg"))))
                self.assertIn(
                    ticks, map(str.split, self.warpfarm("plot", "clocks.h5", "-x", "clock_mhz")[0].split("\n"))
                )

    def test_a_long_script_and_a_large_picture_pass_each_other(self):
        """Both are larger than what the system buffers between two processes."""
        axes = sets(length=4, warps=1, blocks=1, sms="1..150", clock_mhz="1000..1149")
        self.warpfarm("run", "--workload=chain", *axes, "-o", "large.h5")
        self.warpfarm("plot", "large.h5", "-x", "sms", "-y", "clock_mhz", "-o", "plot.svg")
        self.assertGreater(len(self.read("plot.svg")), 1 << 20)
        self.assertIn("time_us by sms and clock_mhz", svg_texts(self.read("plot.svg")))

    def test_a_failing_gnuplot_is_quoted(self):
        self.write("bin/gnuplot", "#!/bin/sh\necho '<svg'\necho 'no such terminal' >&2\nexit 1\n").chmod(0o755)
        with self.using(self.folder / "bin/gnuplot"):
            self.assertIn("gnuplot failed: no such terminal;", self.plot("-x sms -o plot.svg", status=1)[1])
        self.assertFalse((self.folder / "plot.svg").exists())

    def test_values_and_axes(self):
        rows = [row for row in self.export("out.h5") if row["status"] == "ok" and row["sms"] == "2"]
        bar = re.search(r"(?m)^2 +([\d.]+)  █", self.plot("-x sms -y cycles --kind bars")[0])
        mean = statistics.geometric_mean(int(row["cycles"]) for row in rows)
        self.assertAlmostEqual(float(bar[1]), mean, delta=0.5)  # a bar has four digits

        text = self.plot("-x sms -y cycles")[0]
        self.assertRegex(text, r"sms, log scale\n")
        ticks = [tick.end() for tick in re.finditer(r"\d+", re.search(r"(?m)^ +2 +4 +8 +16$", text)[0])]
        self.assertAlmostEqual(ticks[1] - ticks[0], ticks[3] - ticks[2], delta=2)
        self.assertNotIn("with care", text)
        for options in "-x sms", "-x workload --by sms":
            text = self.plot(options, "--where", "sms * ilp < 64")[0]
            self.assertIn("compare with care", text.replace("\n", " "))

    def test_without_gnuplot(self):
        with mock.patch.dict(os.environ, PATH=str(self.folder)):
            self.assertIn("plots need gnuplot, which is not on PATH", self.plot("-x sms -o plot.svg", status=1)[1])
            self.assertIn("lacks its plots", self.warpfarm("report", "out.h5", "-o", "out.html")[1])
        self.assertFalse((self.folder / "plot.svg").exists())
        self.assertIn(b"The fastest of 16 designs", self.read("out.html"))

    @needs_chromium
    def test_the_report_in_a_browser(self):
        for gnuplot in GNUPLOTS:
            with self.using(gnuplot):
                self.check_the_report()

    def check_the_report(self):
        self.assertNotIn(
            "warning", self.warpfarm("report", "out.h5", "--baseline=design==1+1 ]]>", "-o", "out.html")[1]
        )
        seen = browse(self.folder / "out.html", READER)
        self.assertEqual(
            (seen["title"], seen["ran"], seen["scripts"]), (JOB["meta"]["title"], "undefined", 4)
        )  # two are the test's
        headings = "The best designs.*the baseline.*parameters matter.*stops helping.*What limits.*no result"
        self.assertRegex(seen["text"], f"(?s){headings}.*Explore.*Plots.*Provenance.*rows_sha256")
        for name in DESIGNS + WORKLOADS:
            self.assertIn(name, seen["text"])
        self.assertIn("That is every point with threads_per_sm=64", seen["text"])

        self.assertEqual(seen["rising"], [sms for sms in ("2", "4", "8", "16") for _ in range(4)])
        self.assertEqual(seen["falling"], seen["rising"][::-1])
        self.assertEqual((seen["front"][0], seen["front"][-1]), ("yes", ""))

        self.assertGreaterEqual(len(seen["sizes"]), 4)
        self.assertGreater(min(seen["sizes"]), 150)
        self.assertLessEqual(seen["overflow"], 0)
        self.assertEqual(len(seen["ids"]), len(set(seen["ids"])))
        self.assertLessEqual(set(seen["links"]), {f"#{name}" for name in seen["ids"]})  # so it needs no other file


if __name__ == "__main__":
    unittest.main()
