"""The particle-in-cell example against linear theory: at k = 0.5 the wave has the frequency 1.4157 - 0.1534 i."""

import re

import numpy as np
from harness import INPUTS, ProgramTest

DOCS = INPUTS.parent / "docs"
LANDAU = DOCS / "examples" / "landau.yaml"


class Landau(ProgramTest):
    def test_the_rate_the_frequency_and_the_charge(self):
        self.launch("landau", LANDAU)
        rows = self.history("landau.csv")
        energy = rows["field_energy"]
        peaks = rows[1:-1][(energy[1:-1] > energy[:-2]) & (energy[1:-1] > energy[2:])]
        rate = np.polyfit(peaks["time"], np.log(peaks["field_energy"]), 1)[0] / 2
        self.assertEqual(len(peaks), 6)
        self.assertAlmostEqual(rate, -0.1534, delta=0.01)
        self.assertAlmostEqual(np.pi / np.diff(peaks["time"]).mean(), 1.4157, delta=0.03)
        self.assertIn(f"{rate:.3f}", (DOCS / "particles.md").read_text())
        np.testing.assert_allclose(rows["charge"], -4 * np.pi, rtol=1e-14)

    def test_the_page_quotes_the_program(self):
        program = " ".join(LANDAU.with_suffix(".cpp").read_text().split())
        section = (DOCS / "particles.md").read_text().partition("## Particle in cell")[2].partition("\n## ")[0]
        quotes = re.findall(r"```cpp\n(.*?)```", section, re.DOTALL)
        self.assertTrue(quotes)
        for quote in quotes:
            self.assertIn(" ".join(quote.split()), program)


class SameBits(ProgramTest):
    def test_on_three_ranks_and_through_a_restart(self):
        short = (LANDAU, "grid.n_cell=[12, 4, 3]", "plasma.particles=3000", "time.stop_time=1.2")
        self.launch("landau", *short, "history.file=whole.csv")
        self.launch("landau", *short, "history.file=three.csv", ranks=3)
        self.launch("landau", *short, "grid.max_grid_size=3", "time.nsteps=5", "checkpoint.every=5", ranks=2)
        self.launch("landau", *short, "restart=chk_00005.hdf", threads=2)
        self.assertEqual(len(self.history("whole.csv")), 13)
        for name in ("three.csv", "landau.csv"):
            self.assertEqual((self.folder / name).read_text(), (self.folder / "whole.csv").read_text())
