"""The staggered example against Ghia, Ghia and Shin, J. Comput. Phys. 48 (1982) 387, at a Reynolds number of 100."""

import re
import runpy
import subprocess
import sys

import h5py
import numpy as np
from harness import INPUTS, ProgramTest

DOCS = INPUTS.parent / "docs"
CAVITY = DOCS / "examples" / "cavity.yaml"

U, V = map(runpy.run_path(CAVITY.with_suffix(".py")).get, "UV")
PROBES = "history.probes={%s}" % ", ".join([f"y{n}: [0.5, {y}, 0]" for n, y in enumerate(U)] +
                                           [f"x{n}: [{x}, 0.5, 0]" for n, x in enumerate(V)])


class Cavity(ProgramTest):
    def last(self, prefix):
        with h5py.File(self.folder / self.series(prefix)[-1][0]) as file:
            return [file[name][0] for name in ("staggered/u", "staggered/v", "fields/p")]

    def test_the_steady_centreline_velocities(self):
        self.launch("cavity", CAVITY, PROBES)
        last = self.history("cavity.csv")[-1]
        self.assertTrue(10 < last["time"] < 50, "it should end because it is steady")
        self.assertEqual(self.series("cavity")[-1][1], last["time"])
        du = max(abs(last[f"y{n}_u"] - u) for n, u in enumerate(U.values()))
        dv = max(abs(last[f"x{n}_v"] - v) for n, v in enumerate(V.values()))
        self.assertLess(max(du, dv), 0.01)

        # The script interpolates the plot's faces by itself, and must find what the probes did.
        printed = subprocess.check_output([sys.executable, CAVITY.with_suffix(".py")], cwd=self.folder, text=True)
        self.assertEqual(printed, f"u: {du:.4f}  v: {dv:.4f}\n")
        self.assertIn(f"| {du:.4f} | {dv:.4f} |", (DOCS / "staggered.md").read_text())

        u, v, _ = self.last("cavity")
        np.testing.assert_allclose(32 * (np.diff(u, axis=1) + np.diff(v, axis=0)), 0, atol=1e-6)
        np.testing.assert_array_equal([u[:, 0], u[:, -1], v[0], v[-1]], 0)

    def test_the_same_bits_on_three_ranks_and_through_a_restart(self):
        short = (CAVITY, PROBES, "grid.n_cell=[12, 10, 1]", "cavity.steady=0.1", "history.every=5")
        self.launch("cavity", *short, "history.file=whole.csv", "plot.prefix=whole")
        self.launch("cavity", *short, "grid.max_grid_size=5", "time.nsteps=20", "checkpoint.every=20", ranks=3)
        self.launch("cavity", *short, "restart=chk_00020.hdf", threads=2)
        self.assertGreater(self.history("whole.csv")["step"][-1], 30)
        self.assertEqual((self.folder / "cavity.csv").read_text(), (self.folder / "whole.csv").read_text())
        for restarted, whole in zip(self.last("cavity"), self.last("whole")):
            np.testing.assert_array_equal(restarted, whole)

    def test_the_page_quotes_the_program(self):
        program = " ".join(CAVITY.with_suffix(".cpp").read_text().split())
        quotes = re.findall(r"```cpp\n(.*?)```", (DOCS / "staggered.md").read_text(), re.DOTALL)
        self.assertTrue(quotes)
        for quote in quotes:
            self.assertIn(" ".join(quote.split()), program)
