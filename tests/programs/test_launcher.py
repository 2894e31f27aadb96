"""A launcher whose tasks MPI does not join into one job."""

import os
from unittest import mock

from harness import INPUTS, ProgramTest


class Launcher(ProgramTest):
    def errors(self, ranks=None, **variables):
        with mock.patch.dict(os.environ, variables):
            return self.launch("heat3d", INPUTS / "heat3d.yaml", "time.nsteps=1", "plot.every=0", ranks=ranks).stderr

    def test_a_task_that_is_left_alone_says_so_and_runs(self):
        self.assertRegex(self.errors(SLURM_STEP_NUM_TASKS="4"), "started 4 tasks .* one rank.* srun --mpi=pmix")

    def test_jobs_that_are_as_they_were_meant_say_nothing(self):
        for ranks, variables in ((1, {}), (None, {"SLURM_NTASKS": "4"}), (None, {"SLURM_STEP_NUM_TASKS": "1"}),
                                 (1, {"SLURM_STEP_NUM_TASKS": "4"}), (2, {"SLURM_STEP_NUM_TASKS": "2"})):
            with self.subTest(ranks=ranks, **variables):
                self.assertNotIn("launcher", self.errors(ranks, **variables))
