"""Under any launcher a job runs once, or is refused with one message. tests/slurm has the real srun."""

import os
import subprocess
import unittest

from harness import MPI_ENVIRONMENT, WARPFARM, Case

RUN = ["run", "--workload", "chain", "--set", "length=8", "-o", "out.h5"]


def hydra(rank, size):
    """What the launcher of MPICH and Intel MPI gives a process."""
    return {"PMI_RANK": str(rank), "PMI_SIZE": str(size), "MPI_LOCALNRANKS": str(size)}


class Launchers(Case):
    def launch(self, variables, *words):
        return subprocess.run(
            [WARPFARM, *words], cwd=self.folder, env=os.environ | variables, capture_output=True, text=True
        )

    def assert_refused_once(self, variables):
        first, second = (self.launch(variables | hydra(rank, 2), *RUN) for rank in (0, 1))
        self.assertEqual((first.returncode, second.returncode, second.stderr), (2, 0, ""), first.stderr)
        self.assertIn("the launcher of another MPI", first.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_another_mpis_launcher_is_refused(self):
        self.assert_refused_once({})
        self.assert_refused_once({"SLURM_STEP_NUM_TASKS": "1", "SLURM_PROCID": "0"})  # its helper came from srun

    def test_also_if_mpi_starts_each_process_alone(self):
        self.assert_refused_once(
            MPI_ENVIRONMENT | {"OMPI_MCA_pmix": "isolated", "OMPI_MCA_ess_singleton_isolated": "1"}
        )

    def test_one_process_needs_no_mpi_and_keeps_to_slurms_cpus(self):
        done = self.launch(hydra(0, 1) | {"SLURM_CPUS_ON_NODE": "1"}, *RUN)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn(b"1 rank, 1 thread ", self.read("out.h5.log"))

    def test_other_commands_act_once(self):
        self.warpfarm(*RUN)
        out, err = self.warpfarm("export", "out.h5", ranks=3)
        self.assertEqual(out, self.warpfarm("export", "out.h5")[0])
        self.assertEqual(err.count("first rank only"), 1)
        self.assertEqual(self.launch(hydra(1, 2), "sim", "chain").stdout, "")


if __name__ == "__main__":
    unittest.main()
