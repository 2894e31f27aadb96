"""heat3d on periodic domains: reference values, convergence, and the same bits on any decomposition."""

import math

import numpy as np

from harness import INPUTS, ProgramTest, centres

SAMPLE = INPUTS / "heat3d.yaml"


class Heat3d(ProgramTest):
    def test_matches_the_amrex_heat_tutorial(self):
        done, phi = self.heat(SAMPLE, ranks=4)
        self.assertEqual(list(done), ["steps", "time", "min", "max", "sum", "cells_per_s"])
        self.assertEqual((done["steps"], done["time"]), (1000, 0.01))
        np.testing.assert_allclose([done["max"], done["min"], done["sum"]],
                                   [1.0890695268285466, 1.0000002779652031, 32950.4629717996], rtol=1e-12)
        self.assertEqual([done["max"], done["min"], done["sum"]], [phi.max(), phi.min(), math.fsum(phi.flat)])

    def test_converges_at_second_order(self):
        inputs = self.write("""
            grid: {lo: [-1, 0, 2], hi: [1, 1, 3.5]}
            heat: {diffusivity: 0.5, source: 3, initial: sin(pi*x) * cos(2*pi*y) * sin(4*pi*z/3)}
            time: {stop_time: 0.02}""")
        errors = []
        for n in (8, 16, 32):
            cells = (3 * n, 2 * n, 2 * n)
            done, phi = self.heat(inputs, f"grid.n_cell={list(cells)}", threads=2)
            self.assertEqual(done["time"], 0.02)
            x, y, z = centres(cells, (-1, 0, 2), (1, 1, 3.5))
            decay = np.exp(-0.5 * np.pi**2 * (1 + 4 + 16 / 9) * 0.02)
            exact = 0.06 + decay * np.sin(np.pi * x) * np.cos(2 * np.pi * y) * np.sin(4 * np.pi * z / 3)
            errors.append(np.abs(phi - exact).max())
        np.testing.assert_allclose(np.log2(np.divide(errors[:-1], errors[1:])), 2, atol=0.1)

    def test_has_the_same_bits_on_any_decomposition(self):
        choices = [(1, 3, 16, 1), (2, 2, 7, 2), (3, 1, "auto", 3), (4, 1, "[32,5,9]", 4), (5, 1, 3, "auto"),
                   (6, 1, "auto", 4), (7, 1, 64, 1), (8, 1, 8, 2)]
        for cells in (32, [37, 23, 19]):
            common = [SAMPLE, f"grid.n_cell={cells}", "time.nsteps=30"]
            done, expected = self.heat(*common, "grid.max_grid_size=auto", "run.steps_per_pass=1")
            for ranks, threads, size, steps in choices:
                with self.subTest(cells=cells, ranks=ranks):
                    other, phi = self.heat(*common, f"grid.max_grid_size={size}", f"run.steps_per_pass={steps}",
                                           ranks=ranks, threads=threads)
                    self.assertEqual(phi.tobytes(), expected.tobytes())
                    self.assertEqual(other["sum"], done["sum"])

    def test_flat_axes_give_the_two_dimensional_answer(self):
        inputs = self.write("time: {nsteps: 20}")
        for flat, (a, b) in enumerate(("yz", "xz", "xy")):
            cells = [24, 16]
            cells.insert(flat, 1)
            done, phi = self.heat(inputs, f"grid.n_cell={cells}", f"heat.initial=sin(2*pi*{a}) * cos(4*pi*{b})",
                                  ranks=2)
            dt = 0.9 / (2 * (24**2 + 16**2))
            gain = 1 - 4 * dt * ((24 * np.sin(np.pi / 24))**2 + (16 * np.sin(2 * np.pi / 16))**2)
            where = dict(zip("xyz", centres(cells)))
            self.assertAlmostEqual(done["time"], 20 * dt, delta=1e-15)
            mode = np.sin(2 * np.pi * where[a]) * np.cos(4 * np.pi * where[b])
            np.testing.assert_allclose(phi, gain**20 * mode, atol=1e-14)

    def test_a_symmetric_problem_stays_symmetric_to_the_bit(self):
        inputs = self.write("""
            grid: {n_cell: [60, 60, 1], lo: -0.3, hi: 0.3}
            boundary: {x: {dirichlet: "abs(y) < 0.105"}, y: {neumann: "abs(x) <= 0.145"}}
            heat: {initial: "abs(x) + abs(y) < 0.15"}""")
        for steps in (0, 9):
            _, phi = self.heat(inputs, f"time.nsteps={steps}")
            self.assertGreater(phi[0, 30, 30], phi[0, 30, 10])
            for axis in (1, 2):
                np.testing.assert_array_equal(phi, np.flip(phi, axis))

    def test_passes_shorten_to_land_on_plots(self):
        for steps in (1, 4):
            self.launch("heat3d", SAMPLE, "time.nsteps=17", f"plot={{prefix: s{steps}, every: 7}}",
                        f"run.steps_per_pass={steps}")
        self.assertEqual(sorted(path.name for path in self.folder.glob("s4_*")),
                         ["s4_00000.hdf", "s4_00007.hdf", "s4_00014.hdf", "s4_00017.hdf"])
        for step in (7, 14, 17):
            np.testing.assert_array_equal(self.field(f"s4_{step:05}.hdf"), self.field(f"s1_{step:05}.hdf"))
