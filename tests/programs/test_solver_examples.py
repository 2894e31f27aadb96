"""The examples of the elliptic solvers give the exact results, and their pages quote them as they are."""

import re

import numpy as np
from harness import INPUTS, ProgramTest

DOCS = INPUTS.parent / "docs"


class SolverExamples(ProgramTest):
    def test_the_capacitor_and_the_vortex(self):
        output = self.launch("staggered_solves").stdout
        displacement, decay = (float(line.split()[-1]) for line in output.splitlines()[-2:])
        self.assertAlmostEqual(displacement, -1 / (0.5 / 4 + 0.5 / 1), delta=1e-7)
        eigenvalue = 2 * (64 * np.sin(np.pi / 64))**2
        self.assertAlmostEqual(decay, (1 + 0.1 * 0.05 * eigenvalue)**-10, delta=1e-7)

    def test_the_star(self):
        iterations, depth, gravity = map(float, self.launch("self_gravity").stdout.splitlines()[-1].split()[1::2])
        self.assertLessEqual(iterations, 14)
        # Centres are half a cell from the star's along each axis, and faces along two.
        core, half = 0.01, 1 / 1024
        exact = -1 / np.sqrt(core**2 + 3 * half**2), 2 / np.sqrt(27) / (core**2 + 2 * half**2)
        np.testing.assert_allclose([depth, gravity], exact, rtol=0.01)

    def test_the_pages_quote_the_programs(self):
        for page, name, count in (("staggered_multigrid", "staggered_solves", 2),
                                  ("composite_multigrid", "self_gravity", 1)):
            program = " ".join((DOCS / "examples" / f"{name}.cpp").read_text().split())
            quotes = re.findall(r"```cpp\n(.*?)```", (DOCS / f"{page}.md").read_text(), re.DOTALL)
            self.assertEqual(len(quotes), count)
            for quote in quotes:
                self.assertIn(" ".join(quote.split()), program)
