"""Pictures are tested with the gnuplot on PATH, and with each that TEST_GNUPLOTS names, separated by colons."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

from harness import Case

GNUPLOTS = [shutil.which("gnuplot"), *filter(None, os.environ.get("TEST_GNUPLOTS", "").split(":"))]


def svg_texts(svg: bytes) -> list[str]:
    """Without the joiner of no width that breaks up what gnuplot would not draw as it is."""
    nodes = ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")
    return ["".join(node.itertext()).strip().replace("\u2060", "") for node in nodes]


class Drawing(Case):
    @contextlib.contextmanager
    def using(self, gnuplot: str | Path, case: str = "") -> Iterator[None]:
        self.assertTrue(os.access(gnuplot, os.X_OK), gnuplot)
        path = f"{Path(gnuplot).absolute().parent}:{os.environ['PATH']}"
        with self.subTest(f"{gnuplot} {case}"), mock.patch.dict(os.environ, PATH=path, COLUMNS="100"):
            yield
