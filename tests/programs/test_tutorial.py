"""The tutorial's programs give the exact results, and its page quotes them as they are."""

import re

import numpy as np
from harness import INPUTS, ProgramTest, centres

DOCS = INPUTS.parent / "docs"


class Tutorial(ProgramTest):
    def number(self, program, ranks=None):
        return float(self.launch(program, ranks=ranks).stdout.split()[-1])

    def test_box(self):
        self.assertAlmostEqual(self.number("1_box"), np.pi, delta=0.005)

    def test_field(self):
        self.assertEqual(self.number("2_field", ranks=2), 1 / 8)
        np.testing.assert_array_equal(self.field("product.hdf"), np.prod(centres([32] * 3), axis=0))

    def test_ghosts_and_stencil(self):
        peak = self.number("3_ghosts", ranks=2)
        self.assertAlmostEqual(peak, np.cos(np.pi / 32) * (1 - 0.4 * np.sin(np.pi / 32)**2)**100, delta=1e-13)
        self.assertEqual(self.number("4_stencil", ranks=3), peak)

    def test_app(self):
        self.launch("5_app", DOCS / "tutorial" / "burgers.yaml", ranks=2)
        last, time = self.series("burgers")[-1]
        self.assertEqual(time, 0.5)
        self.assertEqual(np.sum(self.field(last, "u") > 1), 150)
        self.assertAlmostEqual(np.mean(self.field(last, "dudt")), 2)  # the flux that enters
        self.assertEqual(self.history("burgers.csv")["squares"][0], 50 * 4)

    def test_the_page_quotes_the_programs(self):
        programs = " ".join(" ".join(path.read_text() for path in (DOCS / "tutorial").glob("*.cpp")).split())
        quotes = re.findall(r"```cpp\n(.*?)```", (DOCS / "tutorial.md").read_text(), re.DOTALL)
        self.assertGreaterEqual(len(quotes), 5)
        for quote in quotes:
            self.assertIn(" ".join(quote.split()), programs)
