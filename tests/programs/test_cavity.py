"""The staggered example against Ghia, Ghia and Shin, J. Comput. Phys. 48 (1982) 387, at a Reynolds number of 100."""

import re

import numpy as np
from harness import INPUTS, ProgramTest

DOCS = INPUTS.parent / "docs"
CAVITY = DOCS / "examples" / "cavity.yaml"

# Table I: u by y, at x = 0.5. Table II: v by x, at y = 0.5.
U = {0: 0, 0.0547: -0.03717, 0.0625: -0.04192, 0.0703: -0.04775, 0.1016: -0.06434, 0.1719: -0.10150,
     0.2813: -0.15662, 0.4531: -0.21090, 0.5: -0.20581, 0.6172: -0.13641, 0.7344: 0.00332, 0.8516: 0.23151,
     0.9531: 0.68717, 0.9609: 0.73722, 0.9688: 0.78871, 0.9766: 0.84123, 1: 1}
V = {0: 0, 0.0625: 0.09233, 0.0703: 0.10091, 0.0781: 0.10890, 0.0938: 0.12317, 0.1563: 0.16077, 0.2266: 0.17507,
     0.2344: 0.17527, 0.5: 0.05454, 0.8047: -0.24533, 0.8594: -0.22445, 0.9063: -0.16914, 0.9453: -0.10313,
     0.9531: -0.08864, 0.9609: -0.07391, 0.9688: -0.05906, 1: 0}
PROBES = "history.probes={%s}" % ", ".join([f"y{n}: [0.5, {y}, 0]" for n, y in enumerate(U)] +
                                           [f"x{n}: [{x}, 0.5, 0]" for n, x in enumerate(V)])


class Cavity(ProgramTest):
    def test_the_steady_centreline_velocities(self):
        self.launch("cavity", CAVITY, PROBES)
        last = self.history("cavity.csv")[-1]
        self.assertTrue(10 < last["time"] < 50, "it should end because it is steady")
        self.assertEqual(self.series("cavity")[-1][1], last["time"])
        np.testing.assert_allclose([last[f"y{n}_u"] for n in range(len(U))], list(U.values()), rtol=0, atol=0.01)
        np.testing.assert_allclose([last[f"x{n}_v"] for n in range(len(V))], list(V.values()), rtol=0, atol=0.01)

    def test_the_same_bits_on_three_ranks_and_through_a_restart(self):
        short = (CAVITY, PROBES, "grid.n_cell=[12, 10, 1]", "cavity.steady=0.1", "history.every=5")
        self.launch("cavity", *short, "history.file=whole.csv", "plot.prefix=whole")
        self.launch("cavity", *short, "grid.max_grid_size=5", "time.nsteps=20", "checkpoint.every=20", ranks=3)
        self.launch("cavity", *short, "restart=chk_00020.hdf", threads=2)
        self.assertGreater(self.history("whole.csv")["step"][-1], 30)
        self.assertEqual((self.folder / "cavity.csv").read_text(), (self.folder / "whole.csv").read_text())
        for name in "uvp":
            np.testing.assert_array_equal(*(self.field(self.series(run)[-1][0], name) for run in ("cavity", "whole")))

    def test_the_page_quotes_the_program(self):
        program = " ".join(CAVITY.with_suffix(".cpp").read_text().split())
        quotes = re.findall(r"```cpp\n(.*?)```", (DOCS / "staggered.md").read_text(), re.DOTALL)
        self.assertTrue(quotes)
        for quote in quotes:
            self.assertIn(" ".join(quote.split()), program)
