"""What each release stored opens whole, in every command that reads it. fixtures/make-fixtures made the files."""

import csv
import lzma
import shutil
import unittest

import h5py
from harness import FIXTURES, Case


class Release02(Case):
    release = FIXTURES / "release-0.2"

    def setUp(self):
        super().setUp()
        for path in self.release.glob("*.h5"):
            shutil.copy(path, self.folder)
        shutil.copy(self.release / "result.log", self.folder / "result.h5.log")
        shutil.copytree(self.release / "stopped.journal", self.folder / "stopped.h5.journal")
        shutil.copytree(FIXTURES / "inputs/tiny", self.folder / "tiny")

    def stored(self, table):
        return list(csv.DictReader((self.release / f"{table}.csv").read_text().splitlines()))

    def assert_opens(self, name, count):
        """Gives the numbers of the file's points."""
        points = self.export(name, "--all-params")
        numbers = [row["point"] for row in points]
        self.assertEqual(len(numbers), count)
        self.assertEqual(points, [row for row in self.stored("points") if row["point"] in numbers])
        parts = [row for row in self.stored("parts") if row["point"] in numbers]
        self.assertEqual(self.export(name, "--table", "parts"), parts)
        self.assertEqual(self.warpfarm("status", name, "--count")[0], f"{count}\n")
        cycles = sum(int(row["cycles"]) for row in parts)
        self.assertIn(str(cycles), self.warpfarm("query", name, "SELECT sum(cycles) FROM parts")[0].split())
        fastest = min(float(row["time_us"]) for row in points if (row["workload"], row["status"]) == ("sum", "ok"))
        ranking = self.warpfarm("best", name, "--where", "workload = 'sum'", "--csv")[0]
        self.assertEqual(float(next(csv.DictReader(ranking.splitlines()))["time_us"]), fastest)
        self.warpfarm("report", name, "-o", "report.html")
        self.assertIn(b"Fixture", self.read("report.html"))
        return numbers

    def assert_verifies(self, name, count, *words):
        """A later model may give other numbers, but it must run every row."""
        out = self.warpfarm("verify", name, *words)[0]
        self.assertIn("the checksums are right", out)
        self.assertRegex(out, f"{count} of {count} rows were run again|of the {count} rows that were run again")

    def test_a_result(self):
        self.assert_opens("result.h5", 24)
        self.assertIn("24: 12 ok, 4 infeasible, 8 failed", self.warpfarm("show", "result.h5")[0])
        self.assert_verifies("result.h5", 24)  # its log says where the trace is

    def test_a_log_names_the_folder_of_its_run(self):
        log = self.read("result.h5.log").decode()
        self.write("result.h5.log", log.replace("/home/study", str(self.folder / "study")))
        (self.folder / "study").mkdir()
        (self.folder / "tiny").rename(self.folder / "study/tiny")
        self.assert_verifies("result.h5", 24)

    def test_a_result_knows_nothing_of_copies(self):
        self.write("tiny/kernelslist.g", "MemcpyHtoD,0x7f0000000000,256\n" + self.read("tiny/kernelslist.g").decode())
        self.assert_verifies("result.h5", 24)

    def test_shards_and_their_merge(self):
        for name in "shard-0.h5", "shard-1.h5":
            self.assert_opens(name, 12)
            self.assertIn('"title": "Fixture"', self.warpfarm("show", name)[0])
            self.assert_verifies(name, 12, "--workload", "tiny")
        self.warpfarm("merge", "-o", "merged.h5", "shard-1.h5", "shard-0.h5", status=3)
        self.assert_opens("merged.h5", 24)
        merged, whole = (self.warpfarm("show", name)[0] for name in ("merged.h5", "result.h5"))
        self.assertEqual(merged, whole.replace("in format version 1", "in format version 2"))
        self.assert_verifies("merged.h5", 24, "--workload", "tiny")

    def test_a_pack(self):
        self.warpfarm("run", "--workload", str(self.release / "tiny.wfp"), "-o", "packed.h5")
        stored = next(row for row in self.stored("points") if row["workload"] == "tiny")
        for name in "warp_instructions", "thread_instructions", "l1_load_sectors":
            self.assertEqual(self.export("packed.h5")[0][name], stored[name])

    def test_an_unfinished_journal(self):
        self.assertEqual(self.assert_opens("stopped.h5", 12), [row["point"] for row in self.export("shard-0.h5")])
        self.assertIn(b"The sweep has not finished", self.read("report.html"))
        self.assertIn("state   stopped\npoints  12 of 24 done", self.warpfarm("status", "stopped.h5")[0])
        for command in "show", "verify":
            self.assertIn("its run has not finished", self.warpfarm(command, "stopped.h5", status=2)[1])


class Release03(Release02):
    release = FIXTURES / "release-0.3"
    test_a_result_knows_nothing_of_copies = None  # this release does know of them

    def test_a_shard_that_lacks_the_hash_of_a_trace(self):
        names = [f"lone-shard-{index}.h5" for index in range(2)]
        for name in names:
            (self.folder / name).write_bytes(lzma.decompress((self.release / f"{name}.xz").read_bytes()))
        self.assertEqual([self.hashed_workloads(name) for name in names], [[True, False], [True, True]])
        self.assertEqual([row["workload"] for row in self.export(names[0])], ["sum"])
        self.assert_verifies(names[0], 1)
        self.warpfarm("merge", "-o", "merged.h5", *names)
        self.assertEqual(self.hashed_workloads("merged.h5"), [True, True])
        self.assert_verifies("merged.h5", 2, "--workload", "tiny")

    def hashed_workloads(self, name):
        with h5py.File(self.folder / name) as file:
            return [bool(text) for text in file["provenance/workloads/sha256"]]


class EarlierBuilds(Case):
    def test_a_result_of_release_0_2_that_chose_launches(self):
        """Its hash is that of the whole trace, though the job ran only the first launch of two."""
        self.unpack("format-1-launches.h5")
        self.warpfarm("pack", str(FIXTURES / "inputs/tiny"), "-o", "tiny.wfp")
        for trace in FIXTURES / "inputs/tiny", FIXTURES / "release-0.2/tiny.wfp", "tiny.wfp":
            out, err = self.warpfarm("verify", "format-1-launches.h5", "--workload", str(trace))
            self.assertRegex(out, "1 of 1 rows were run again|of the 1 rows that were run again")
            self.assertEqual(err, "")

    def test_shards_of_format_2_with_each_way_to_store_words(self):
        names = [self.unpack(f"format-2-shard-{index}.h5") for index in range(2)]
        self.warpfarm("merge", "-o", "out.h5", *names)
        for name in *names, "out.h5":
            out = self.warpfarm("verify", name, "--all")[0]
            self.assertRegex(out, "(?s)the checksums are right.*rows (that )?were run again")
        self.assertEqual(
            [(row["workload"], row["design"], row["length"]) for row in self.export("out.h5")],
            [("w" * 300, f"{index:01000}", length) for index in range(70) for length in "1234"],
        )

    def unpack(self, name):
        (self.folder / name).write_bytes(lzma.decompress((FIXTURES / f"{name}.xz").read_bytes()))
        return name

    def test_a_journal_of_format_2(self):
        shutil.copytree(FIXTURES / "format-2.journal", self.folder / "out.h5.journal")
        self.assertIn("3 of 4 done (75%): 3 ok", self.warpfarm("status", "out.h5")[0])
        rows = self.export("out.h5")
        self.assertEqual([(r["length"], r["warp_instructions"]) for r in rows], [("1", "32"), ("2", "64"), ("3", "96")])
        self.assertEqual((rows[0]["arch"], rows[0]["bottleneck"], rows[0]["load_latency"]), ("h100", "launch", ""))
        self.assertAlmostEqual(float(rows[2]["area_mm2"]), 737.3, places=1)
        self.assertEqual([r["warp_instructions"] for r in self.export("out.h5", "--table=parts")], ["32", "64", "96"])

    def test_a_journal_of_format_1_is_refused_and_kept(self):
        rows = self.write("out.h5.journal/run-1.rows", f"warpfarm-journal 1 {'a' * 64} {'b' * 64} 4\n")
        for words in ["status"], ["export"], ["run", "--workload", "chain", "-o"]:
            self.assertIn("format version 1, from before warpfarm 0.2", self.warpfarm(*words, "out.h5", status=2)[1])
        self.assertTrue(rows.exists())


if __name__ == "__main__":
    unittest.main()
