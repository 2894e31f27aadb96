"""The examples of StaggeredMultigrid give the exact results, and its page quotes them as they are."""

import re

import numpy as np
from harness import INPUTS, ProgramTest

DOCS = INPUTS.parent / "docs"


class StaggeredSolves(ProgramTest):
    def test_the_capacitor_and_the_vortex(self):
        output = self.launch("staggered_solves").stdout
        displacement, decay = (float(line.split()[-1]) for line in output.splitlines()[-2:])
        self.assertAlmostEqual(displacement, -1 / (0.5 / 4 + 0.5 / 1), delta=1e-7)
        eigenvalue = 2 * (64 * np.sin(np.pi / 64))**2
        self.assertAlmostEqual(decay, (1 + 0.1 * 0.05 * eigenvalue)**-10, delta=1e-7)

    def test_the_page_quotes_the_program(self):
        program = " ".join((DOCS / "examples" / "staggered_solves.cpp").read_text().split())
        quotes = re.findall(r"```cpp\n(.*?)```", (DOCS / "staggered_multigrid.md").read_text(), re.DOTALL)
        self.assertEqual(len(quotes), 2)
        for quote in quotes:
            self.assertIn(" ".join(quote.split()), program)
