"""`warpfarm verify` passes what `run` wrote, with the job's files gone, and catches each kind of change."""

import lzma
import math
import shutil
import unittest

import h5py
from harness import ONE_WARP, ROOT, Case, sets
from result_files import reseal

KERNEL = (ROOT / "jobs/kernels/chain.wfk").read_text()
TRACE = f"""-kernel name = tiny
{ONE_WARP}
insts = 2
0000 ffffffff 1 R0 IMAD 2 R0 R3 0 0
0010 ffffffff 0 EXIT 0 0 0
#END_TB
"""
SWEEP = ["--workload", "chain", *sets(length="1..600", warps=1, sms=1)]  # enough rows to be stored in chunks


class Verifying(Case):
    def run_job(self, text, *words, status=0):
        self.write("job.yaml", text)
        self.warpfarm("run", "job.yaml", "-o", "out.h5", "--force", *words, status=status)

    def write_trace(self, folder):
        self.write(f"{folder}/one.traceg", TRACE)
        self.write(f"{folder}/two.traceg", TRACE.replace("IMAD", "FFMA"))
        return self.write(f"{folder}/kernelslist.g", "one.traceg\ntwo.traceg\n").parent

    def assert_confirmed(self, *words, path="out.h5"):
        rows = len(self.export(path))
        self.assertIn(f"{rows} of {rows} rows were run again", self.warpfarm("verify", path, "--all", *words)[0])

    def fail_verify(self, *words):
        return "".join(self.warpfarm("verify", "out.h5", *words, status=1))

    def edit(self):
        return h5py.File(self.folder / "out.h5", "r+")


class GoodFiles(Verifying):
    def test_the_file_is_enough_even_where_names_are_those_of_builtins(self):
        self.write("in/h100.yaml", "base: v100\nfp32_latency: 11\nclock_mhz: 1234.5678901234567\n")
        self.write("in/a,b [1].yaml", "base: t4\n")
        (self.folder / "in/chase").write_bytes(b"# caf\xe9\n" + KERNEL.encode())
        self.write("in/rows.csv", 'design,arch,sms\n"a ""b""\u0085\x7f",./h100.yaml,3\n,"a,b [1].yaml",\n007,k40,1\n')
        self.run_job(
            "workloads: [in/chase, {path: chase, name: 'c*'}]\npoints: in/rows.csv\nset: {length: 16}\n"
            "sweep: {warps: [1, 100], max_cycles: [5, 100000]}\nparts: true\n",
            status=3,
        )
        shutil.rmtree(self.folder / "in")
        for name in "job.yaml", "out.h5.log":
            (self.folder / name).unlink()
        self.assertEqual({row["status"] for row in self.export("out.h5")}, {"ok", "infeasible", "failed"})
        self.assert_confirmed()

    def test_every_kind_of_space(self):
        self.write("sheet.csv", "Design;Clock MHz;# note;SMs\na;1200,5;fast;3\n")
        huge = "sweep: {sms: 1..1000, l2_kib: 1001..1001000, dram_gbps: 1..100.99999+0.00001}\n"
        for text, words in [
            (huge + "sample: {method: lhs, count: 9, seed: 5}\nwhere: sms % 3 > 0", []),
            (huge + "sample: {method: random, count: 9}", []),
            ("sweep: {n: [1.0, 3.0]}\npoints: [{m: 5.0}]\nderive: {sms: n / 2 * 4, ilp: m / 2 * 2}", []),
            ("sweep: {n: 1..5.5+2}\nderive: {sms: n / 2 * 4, ilp: m / 2 * 2}", sets(m=5.0)),
            ("sweep: {n: -1..2}\nderive: {sms: 4 / n, word: \"''\", warps: 1 + (word == '')}", []),
            ("sweep: {n: 1..2}\nderive: {sms: n}", sets(sms=5)),
            ("points: [{n: 1}]\nderive: {sms: n}", sets(sms=5)),
            ("points: [{sms: 1}, {sms: 2}]", sets(sms=5)),
            ("points: sheet.csv", []),
            ("points: sheet.csv", sets(clock_mhz=900)),
            ("points: sheet.csv", sets(clock_mhz="900,1000")),
            ("points: [{workload: chase, ilp: 2}, {workload: chain, ilp: 2}]\narch: [v100, volta, a100]", []),
            ('meta: {title: "\\x7f\\x85 \\u2028\\uffff", list: [1, {a: }]}', []),
        ]:
            with self.subTest(text[:100]):
                self.run_job("workloads: chain\nset: {length: 8}\n" + text, *words)
                self.assert_confirmed()

    def test_applications_that_run_together(self):
        self.write_trace("tiny")
        self.write("mine.wfk", KERNEL.replace("4096", "99"))
        self.run_job(
            "workloads: [{path: chase, sms: 1, with: [mine.wfk, {path: tiny, launches: 2, sms: 3}]}, mine.wfk]\n"
            "sweep: {length: [4, 8]}\nparts: true"
        )
        (self.folder / "mine.wfk").unlink()
        self.assert_confirmed()

    def test_shards_and_their_merge(self):
        self.write_trace("tiny")
        self.write("job.yaml", "workloads: [chain, tiny]\nset: {length: 8}\nsweep: {sms: 1..3}\nparts: true")
        (self.folder / "shards").mkdir()
        for index in range(2):
            self.warpfarm("run", "job.yaml", f"--shard={index}/2", "-o", f"shards/{index}.h5")
        self.warpfarm("run", "job.yaml", "--shard=50/100", "-o", "empty.h5")
        self.assert_confirmed(path="shards/1.h5")
        self.assertIn("0 of 0 rows", self.warpfarm("verify", "empty.h5")[0])
        self.warpfarm("merge", "-o", "all.h5", "0.h5", "1.h5", cwd="shards")
        self.assertIn("6 of 6 rows", self.warpfarm("verify", "all.h5", cwd="shards")[0])
        (self.folder / "shards/0.h5").rename(self.folder / "out.h5")
        with self.edit() as file:
            file.attrs["shard_count"] = 1
        self.assertIn("has 3 rows, but its job has 6 points", self.fail_verify("--workload", "tiny"))

    def test_the_sample_has_each_workload(self):
        self.warpfarm("run", *SWEEP, "--workload", self.write_trace("tiny"), "-o", "out.h5")
        with self.edit() as file:
            file["points/cycles"][600] += 1
            reseal(file)
        self.assertIn("point 600 (tiny, h100): cycles", self.fail_verify("--sample", "3"))

    def test_bad_usage(self):
        self.run_job("workloads: chain")
        for words in ["gone.h5"], ["job.yaml"], ["out.h5", "--sample=-1"], ["out.h5", "--workload", "gone/"]:
            self.warpfarm("verify", *words, status=2)


class AnotherModel(Verifying):
    def setUp(self):
        super().setUp()
        self.write_trace("tiny")
        self.run_job("workloads: [chain, tiny]\nset: {length: 8}\nsweep: {sms: 1..2}\nparts: true")
        with self.edit() as file:
            file.attrs["model_sha256"] = "0" * 64

    def test_rows_are_run_again_and_may_differ(self):
        self.assertRegex(self.warpfarm("verify", "out.h5")[0], "the model differs.*\n.*4 of 4 rows .* none differs")
        with self.edit() as file:
            file["points/cycles"][1] = 7
            reseal(file)
        out = self.warpfarm("verify", "out.h5")[0]
        self.assertIn("point 1 (chain, h100, sms=2): cycles is 7 and should be", out)
        self.assertIn("1 of the 4 rows that were run again differs", out)

    def test_columns_pair_by_name(self):
        with self.edit() as file:
            del file["points/ipc"]
            file["points"].move("gops", "retired_metric")
            file["points"].move("cycles", "moved")
            file["points"].move("moved", "cycles")
            reseal(file)
        self.assertIn("none differs", self.warpfarm("verify", "out.h5")[0])

    def test_a_missing_trace_leaves_the_checksums(self):
        shutil.rmtree(self.folder / "tiny")
        for words in [], ["--workload", "gone/"]:
            self.assertIn("only the checksums were checked", self.warpfarm("verify", "out.h5", *words)[0])
        self.assertIn("cannot find the trace 'tiny'", self.warpfarm("verify", "out.h5")[1])

    def test_a_wrong_checksum_still_fails(self):
        with self.edit() as file:
            file["parts/cycles"][0] += 1
        self.assertIn("rows_sha256", self.fail_verify())


class BadFiles(Verifying):
    def test_a_changed_value_is_named(self):
        self.warpfarm("run", *SWEEP, "-o", "out.h5")
        self.assertRegex(self.warpfarm("verify", "out.h5")[0], "10[01] of 600 rows")
        with self.edit() as file:
            cycles = file["points/cycles"][411]
            file["points/cycles"][411] = 7
        self.assertIn("rows_sha256", self.fail_verify("--sample", "0"))
        self.assertIn(
            f"point 411 (chain, h100, length=412): cycles is 7 and should be {cycles}\n", self.fail_verify("--all")
        )

    def test_a_matching_checksum_hides_no_column(self):
        self.run_job("workloads: chain\nsweep: {length: 1..3}\nparts: true")
        good = self.read("out.h5")
        for name, change in [
            ("points/length", lambda old: old + 1),
            ("points/ipc", lambda old: math.nextafter(old, 0)),
            ("points/bottleneck", lambda old: int(not old)),
            ("points/area_mm2", lambda old: math.nan),
            ("parts/thread_instructions", lambda old: old + 1),
            ("parts/point", lambda old: old + 1),
        ]:
            with self.subTest(name):
                (self.folder / "out.h5").write_bytes(good)
                with self.edit() as file:
                    file[name][1] = change(file[name][1])
                    reseal(file)
                said = self.fail_verify()
                self.assertIn("the checksums are right", said)
                self.assertRegex(said, r"\npoint 1 .*" + ("too few" if name == "parts/point" else name.split("/")[1]))

    def test_changed_provenance(self):
        self.run_job("workloads: chain\nset: {length: 8}")
        good = self.read("out.h5")
        for name, index, value, complaint in [
            ("archs/sms", 0, 7, "job_sha256"),
            ("job", (), '{"workloads": "chain"}', "'provenance/job' cannot be read"),
            ("workloads/text", 0, KERNEL + "\n", "'text' cannot be read"),
        ]:
            (self.folder / "out.h5").write_bytes(good)
            with self.edit() as file:
                file["provenance"][name][index] = value
            self.assertIn(complaint, self.fail_verify())

    def test_changed_texts_without_their_own_checksums(self):
        self.run_job("workloads: chain\nset: {length: 8}")
        good = self.read("out.h5")
        for name, index, complaint in ("job", (), "job_sha256"), ("workloads/text", 0, "text of the kernel 'chain'"):
            (self.folder / "out.h5").write_bytes(good)
            with self.edit() as file:
                file["provenance"][name][index] += b"\n"
                del file["provenance"][name].attrs["value_crc32"]
            self.assertIn(complaint, self.fail_verify())

    def test_a_damaged_chunk_and_a_cut_file(self):
        self.warpfarm("run", *SWEEP, "-o", "out.h5")
        with self.edit() as file:
            offset = file["points/ipc"].id.get_chunk_info(0).byte_offset
        data = bytearray(self.read("out.h5"))
        data[offset + 20] ^= 1
        (self.folder / "out.h5").write_bytes(data)
        self.assertEqual(self.fail_verify().count("'ipc' cannot be read in rows 0 to 599"), 1)
        (self.folder / "out.h5").write_bytes(data[:-100])
        self.assertIn("cut off", self.fail_verify())


class Traces(Verifying):
    def setUp(self):
        super().setUp()
        self.trace = self.write_trace("my: project/it is here")
        self.write("my: project/job.yaml", "workloads: {path: it is here, launches: 2}\nparts: true")
        self.warpfarm("run", "job.yaml", "-o", "../out.h5", cwd="my: project")

    def test_by_the_log_from_any_folder_and_after_a_move(self):
        self.assert_confirmed()
        for name in "out.h5", "out.h5.log":
            (self.folder / name).rename(self.trace.parent / name)
        self.trace.parent.rename(self.folder / "moved")
        self.assert_confirmed(path="moved/out.h5")

    def test_by_the_records_of_the_log_and_not_its_sentences(self):
        lines = self.read("out.h5.log").decode().splitlines(keepends=True)
        self.write("out.h5.log", "".join(line for line in lines if line.split()[1].startswith("@")))
        self.assert_confirmed()

    def test_by_the_hash_under_any_name(self):
        moved = self.trace.rename(self.folder / "other") / "two.traceg"
        self.assertIn("no longer at it is here; give its path with --workload", self.fail_verify())
        moved.write_bytes(lzma.compress(moved.read_bytes()))
        self.assert_confirmed("--workload", "other")
        self.warpfarm("pack", "other", "-o", "packed")
        shutil.rmtree(moved.parent)
        self.assert_confirmed("--workload", "packed")

    def test_one_trace_under_two_names_gives_each_its_launches(self):
        self.warpfarm("pack", self.trace, "-o", "packed")
        self.run_job("workloads: [{path: packed, launches: 1}, {path: 'my: project/it is here', launches: 2}]")
        shutil.rmtree(self.trace)
        self.assert_confirmed()

    def test_launches_behind_the_chosen_ones_may_be_gone(self):
        self.run_job("workloads: {path: 'my: project/it is here', launches: 1}")
        (self.trace.rename(self.folder / "other") / "two.traceg").unlink()
        self.assert_confirmed("--workload", "other")

    def test_a_changed_trace_is_not_taken(self):
        (self.trace / "two.traceg").write_text(TRACE)
        self.assertIn("it is here has changed", self.fail_verify())
        self.assertIn("no workload of out.h5 has this content", self.fail_verify("--workload", str(self.trace)))


if __name__ == "__main__":
    unittest.main()
