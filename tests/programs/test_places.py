"""run.place and run.cpu_percent."""

import re

import h5py
import numpy as np
from harness import INPUTS, ProgramTest, on_gpu

SAMPLE = INPUTS / "heat3d.yaml"
SMALL = ("grid.n_cell=[40,24,32]", "time={nsteps: 24, dt: auto}")
RUNS = {
    "blocked heat": ("heat3d", INPUTS / "quenched_cube.yaml", *SMALL, "run.steps_per_pass=4"),
    "heat with walls in time": ("heat3d", SAMPLE, *SMALL, "boundary.z.dirichlet=x+t", "heat.diffusivity=1+x"),
    "implicit heat": ("heat3d", SAMPLE, *SMALL, "time={method: crank_nicolson, dt: 1e-3, tolerance: 1e-14}"),
    "gray_scott": ("gray_scott", INPUTS / "gray_scott" / "labyrinth.yaml", *SMALL, "gray_scott.v=0.2"),
    "wave3d": ("wave3d", INPUTS / "wave3d" / "pulse.yaml", *SMALL),
    "euler3d": ("euler3d", INPUTS / "euler3d" / "sedov.yaml", *SMALL),
    "euler3d, explicit": ("euler3d", INPUTS / "euler3d" / "sedov.yaml", *SMALL, "time.method=explicit"),
    "euler3d, inflow": ("euler3d", INPUTS / "euler3d" / "noh.yaml", *SMALL, "euler.gravity=[1,-2,3]"),
}


class Places(ProgramTest):
    def test_every_build_can_run_on_the_cpu(self):
        for overrides in (["run.place=cpu"], ["run.place=auto", "run.cpu_percent=100"]):
            self.assertIn("device=cpu", self.launch("heat3d", SAMPLE, *overrides, "--check", ranks=2).stdout)

    def test_refuses_what_the_ranks_cannot_meet(self):
        cases = {
            "run.place=tpu": "run.place",
            "run.place=auto run.cpu_percent=101": "run.cpu_percent: 101 is not a percentage",
            "run.place=cpu run.cpu_percent=30": "run.cpu_percent: 30 cannot be met",
            "run.place=auto run.cpu_percent=30": "more ranks than GPUs" if on_gpu() else "no GPU back end",
        }
        if not on_gpu():
            cases["run.place=gpu"] = "run.place: this build has no GPU back end"
        for overrides, words in cases.items():
            with self.subTest(overrides):
                self.refused(words, SAMPLE, *overrides.split())


class BesideAGpu(ProgramTest):
    def setUp(self):
        super().setUp()
        if not on_gpu():
            self.skipTest("it needs a GPU")

    def final(self, *arguments, **options):
        _, plot = self.simulate(*arguments, **options)
        with h5py.File(self.folder / plot) as file:
            return np.array([field[...] for field in file["fields"].values()])

    def test_every_app_agrees_wherever_it_runs(self):
        for name, run in RUNS.items():
            alone = self.final(*run)
            for ranks, overrides in ((1, "run.place=cpu"), (3, "run.place=auto run.cpu_percent=30"),
                                     (2, "run.place=auto run.cpu_percent=60 grid.max_grid_size=16")):
                with self.subTest((name, overrides)):
                    mixed = self.final(*run, *overrides.split(), ranks=ranks)
                    np.testing.assert_allclose(mixed, alone, rtol=1e-12, atol=1e-12)

    def test_the_cpus_take_their_share(self):
        output = self.launch("heat3d", SAMPLE, "run={place: auto, cpu_percent: 25}", "--check", ranks=3).stdout
        self.assertEqual(re.findall(r"cpu_ranks=.*", output), ["cpu_ranks=2 cpu_percent=25"])
        idle = self.launch("heat3d", SAMPLE, "run={place: auto, cpu_percent: 0}", ranks=3)
        self.assertIn("2 of the ranks have no box", idle.stderr)
