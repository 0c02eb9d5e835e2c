"""model_sha256 changes with the code that decides a row, and with nothing else."""

import re
import shutil
import subprocess
import unittest

from harness import ROOT, Case

MODEL = ["engine", "kernel", "machine", "metrics", "workload/language", "base/evaluate.c", "api/point.c"]
OTHERS = ["io", "workload/accelsim", "workload/macsim", "workload/packed", "base/error.c", "api/example.c"]


class ModelHash(Case):
    def setUp(self):
        super().setUp()
        self.sim = shutil.copytree(ROOT / "sim", self.folder / "sim")
        shutil.copytree(ROOT / "driver/capture", self.folder / "driver/capture")

    def embed(self):
        options = [f"-DROOT={self.folder}", "-DVERSION=0", f"-DOUTPUT={self.folder}/embedded.c"]
        return subprocess.run(["cmake", *options, "-P", ROOT / "cmake/embed.cmake"], capture_output=True, check=False)

    def model(self, name=b"model"):
        self.assertEqual(self.embed().returncode, 0)
        return re.search(name + rb'_sha256\[\] = "(\w{64})"', self.read("embedded.c"))[1]

    def change(self, name):
        path = self.sim / name
        source = max(path.rglob("*.c")) if path.is_dir() else path
        source.write_text(source.read_text() + "// changed\n")

    def test_each_part_of_the_model_counts(self):
        seen = {self.model()}
        for name in MODEL:
            self.change(name)
            self.assertNotIn(model := self.model(), seen, name)
            seen.add(model)

    def test_readers_and_messages_do_not(self):
        before = self.model()
        for name in OTHERS:
            self.change(name)
        self.write("sim/engine/notes.txt", "no source")
        self.assertEqual(self.model(), before)

    def test_captures_have_a_hash_of_their_own(self):
        seen = {self.model(b"capture")}
        for name in ["workload/decode", "../driver/capture/runtime"]:
            self.change(name)
            self.assertNotIn(capture := self.model(b"capture"), seen, name)
            seen.add(capture)

    def test_a_source_that_moves_is_not_dropped_in_silence(self):
        (self.sim / "base/evaluate.c").rename(self.sim / "base/moved.c")
        self.assertIn(b"no source sim/base/evaluate.c", self.embed().stderr)


if __name__ == "__main__":
    unittest.main()
