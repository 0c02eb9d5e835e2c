"""Points that agree share one simulation, and a rank loads only the traces that it runs. No byte shows either."""

import json
import re
import time
import unittest

import h5py
from harness import ONE_WARP, TRACE, WARPFARM, Case, sets

# `chain` has no FP64 and no memory, and its block fits in any of these: 2 schedulers x 3 lengths are left.
CHAIN = [
    "run",
    "--workload=chain",
    *sets(l2_kib="64,128", schedulers="1,2", threads_per_sm="64,1024,2048", length="300..302", fp64_lanes="1..5"),
]


def simulations(text: str) -> int:
    return int(re.findall(r"(\d+) distinct simulation", text)[-1])


class Sharing(Case):
    def test_any_threads_and_ranks_run_each_simulation_once(self):
        _, err = self.warpfarm(*CHAIN, "--no-sharing", "-o", "alone.h5")
        self.assertNotIn("distinct", err)
        self.assertIn("sharing    6 distinct simulations\n", self.warpfarm(*CHAIN, "--dry-run")[0])
        for ranks, threads in (0, 7), (3, 2):
            _, err = self.warpfarm(*CHAIN, f"--threads={threads}", "-o", "shared.h5", "--force", ranks=ranks)
            self.assertRegex(err, r"180 points in .*60 infeasible.*; 6 distinct simulations\n")
            self.assertEqual(self.read("shared.h5"), self.read("alone.h5"))

    def test_each_point_gets_its_own_metrics_parts_and_warnings(self):
        job = {
            "workloads": [{"path": TRACE, "name": "trace"}, {"path": "chain", "with": ["chase"]}],
            "set": {"length": 16, "sms": 64, "uniform_lanes": 0, "carveout_kib": 100},
            "sweep": {"threads_per_sm": [2048, 4096], "fp64_lanes": [0, 64], "dram_pj_per_byte": [1, 2]},
            "parts": True,
        }
        self.write("job.yaml", json.dumps(job))
        _, alone = self.warpfarm("run", "job.yaml", "--no-sharing", "-o", "alone.h5")
        _, shared = self.warpfarm("run", "job.yaml", "-o", "shared.h5")
        self.assertEqual(self.read("shared.h5"), self.read("alone.h5"))
        self.assertEqual(simulations(shared), 1 + 2)  # applications that run together keep their limits
        self.assertIn("lacks a unit", alone)
        self.assertEqual(re.findall("warning.*", shared), re.findall("warning.*", alone))
        rows = [row for row in self.export("shared.h5") if row["workload"] == "trace"]
        counts = [len({row[name] for row in rows}) for name in ("cycles", "achieved_occupancy", "area_mm2", "power_w")]
        self.assertEqual(counts, [1, 2, 4, 8])

    def test_a_failure_is_shared_and_reused_rows_are_not_counted(self):
        words = ["run", "--workload=chain", *sets(max_cycles="10,100000")]
        self.warpfarm(*words, "--set=energy_scale=1,2", "-o", "old.h5", status=3)
        _, err = self.warpfarm(*words, "--set=energy_scale=1..4", "--reuse=old.h5", "-o", "new.h5", status=3)
        self.assertRegex(err, r"4 failed.*; 2 distinct simulations in this run")
        self.assertEqual(self.read("new.h5.log").count(b"had not ended after max_cycles = 10 "), 2)

    def test_a_search_shares_across_its_rounds(self):
        sweep = {"schedulers": [1, 2], "fp64_lanes": "1..64"}
        self.write(
            "job.yaml",
            json.dumps({"workloads": "chain", "sweep": sweep, "search": {"min": "area_mm2 * cycles", "budget": 60}}),
        )
        self.assertEqual(simulations(self.warpfarm("run", "job.yaml", "-o", "out.h5", ranks=2)[1]), 2)


class Loading(Case):
    def write_trace(self, name: str, length: int, opcode: str = "FADD") -> None:
        lines = [f"{16 * i:04x} ffffffff 1 R{i % 8} {opcode} 2 R1 R2 0 0" for i in range(length)]
        lines.append(f"{16 * length:04x} ffffffff 0 EXIT 0 0 0")
        text = f"-kernel name = k\n{ONE_WARP}\ninsts = {len(lines)}\n" + "\n".join(lines) + "\n#END_TB\n"
        self.write(f"{name}/kernel-1.traceg", text)
        self.write(f"{name}/kernelslist.g", "kernel-1.traceg\n")

    def write_traces(self, count: int, length: int = 1) -> list[str]:
        for i in range(count):
            self.write_trace(f"t/{i}", length + i)
        return ["run", "--workload=t/*", "--set=fp32_latency=4,5"]

    def test_a_shard_reads_only_its_traces_and_a_merge_gathers_their_hashes(self):
        words = self.write_traces(6)
        self.warpfarm(*words, "-o", "whole.h5")
        names = [f"{index}.h5" for index in range(4)]
        for index, name in enumerate(names):
            self.warpfarm(*words, f"--shard={index}/4", "-o", name)
            with h5py.File(self.folder / name) as file:
                hashed = {code for code, text in enumerate(file["provenance/workloads/sha256"]) if text}
                self.assertEqual(hashed, set(file["points/workload"]))
        self.assertIn("3 of 3 rows were run again", self.warpfarm("verify", "1.h5", "--all")[0])
        self.assertIn("reused     3 from", self.warpfarm(*words, "--reuse=1.h5", "--dry-run")[0])
        self.warpfarm("merge", "-o", "merged.h5", *reversed(names))
        self.assertEqual(self.read("merged.h5"), self.read("whole.h5"))

        self.write("own/h100.yaml", "{base: h100, sms: 3}")
        self.warpfarm(*words, "--arch=own/h100.yaml", "--shard=3/4", "-o", "arch.h5")
        _, err = self.warpfarm("merge", "-o", "new.h5", *names[:3], "arch.h5", status=2)
        self.assertRegex(err, r"arch.h5: does not belong.*sms was 132 and is now 3")
        for i in range(6):
            self.write_trace(f"t/{i}", 10 + i)
        self.warpfarm(*words, "--shard=3/4", "-o", "changed.h5")
        _, err = self.warpfarm("merge", "-o", "new.h5", *names[:3], "changed.h5", status=2)
        self.assertRegex(err, r"changed.h5: does not belong.*workload '\d' has changed")

    def test_a_trace_without_points_still_has_its_hash_after_a_merge(self):
        self.write_trace("t", 1)
        self.write("job.yaml", "{points: [{workload: chain, sms: 2}, {workload: t, sms: 1}], where: 'sms > 1'}")
        self.assertIn("1 point in", self.warpfarm("run", "job.yaml", "-o", "whole.h5")[1])
        for index in range(2):
            self.warpfarm("run", "job.yaml", f"--shard={index}/2", "-o", f"{index}.h5")
        self.warpfarm("merge", "-o", "merged.h5", "1.h5", "0.h5")
        self.assertEqual(self.read("merged.h5"), self.read("whole.h5"))

    def test_the_ranks_divide_the_checking_and_find_all_before_the_first_point(self):
        words = self.write_traces(5)
        self.write_trace("t/2", 3, "FROB")
        _, alone = self.warpfarm(*words, "-o", "alone.h5")
        _, err = self.warpfarm(*words, "-o", "ranks.h5", ranks=3)
        self.assertEqual(self.read("ranks.h5"), self.read("alone.h5"))
        self.assertEqual((alone.count("FROB"), err.count("FROB")), (1, 1))
        self.write("t/4/kernel-1.traceg", self.read("t/4/kernel-1.traceg").decode().replace("ffffffff", "?"))
        _, err = self.warpfarm(*words, "-o", "bad.h5", ranks=3, status=2)
        self.assertRegex(err, r"t/4/kernel-1.traceg:\d+: .*\(on rank 1\)")
        self.assertFalse((self.folder / "bad.h5.journal").exists())

    def test_a_trace_that_another_rank_sees_otherwise_ends_the_run(self):
        self.write_trace("first/t", 2000)
        self.write_trace("other/t", 2001)
        words = ["run", "--workload=t", "--set=fp32_latency=1..10000", "--set=grid_scale=100", "-o", "out.h5"]
        last = [":", "-np", "1", "-wdir", str(self.folder / "other"), WARPFARM, *words]
        _, err = self.warpfarm(*words, *last, ranks=1, cwd="first", status=1)
        self.assertRegex(err, r"t: is not the trace that rank 0 found there.*\(on rank 1\)")

    def test_a_pack_that_is_overwritten_during_a_run_gives_no_row(self):
        self.write_trace("t", 2000)
        self.warpfarm("pack", "t", "-o", "t.wfp")
        self.write("t/kernel-1.traceg", self.read("t/kernel-1.traceg").decode().replace("ffffffff", "0000ffff"))
        self.warpfarm("pack", "t", "-o", "other.wfp")
        run = self.start("run", "--workload=t.wfp", *sets(fp32_latency="1..10000", grid_scale=100), "-o", "out.h5")
        while run.poll() is None and not (self.folder / "out.h5.journal").exists():
            time.sleep(0.01)
        with (self.folder / "t.wfp").open("r+b") as pack:
            pack.write(self.read("other.wfp"))
        self.assertIn("t.wfp: was overwritten while it ran", self.finish(run, status=1)[1])

    def test_traces_that_do_not_fit_are_dropped_and_loaded_again(self):
        self.write_traces(5, length=8000)  # each takes about a MiB
        self.write("points.csv", "workload,sms\n" + "".join(f"t/{i % 5},{1 + i}\n" for i in range(15)))
        words = ["run", "--points=points.csv", "--threads=3"]
        self.assertEqual(self.warpfarm(*words, "--trace-memory=1")[0], self.warpfarm(*words)[0])
        self.assertIn("whole number of MiB", self.warpfarm(*words, "--trace-memory=1G", status=2)[1])


if __name__ == "__main__":
    unittest.main()
