"""heat3d's implicit and steady methods, against exact solutions and its explicit method."""

import numpy as np

from harness import INPUTS, ProgramTest, centres

ORDERS = {"backward_euler": 1, "crank_nicolson": 2}
EVERYTHING_VARYING = """
    grid: {n_cell: [9, 7, 5], hi: [1.5, 1, 1]}
    boundary:
      x: {lo: {dirichlet: y * sin(9 * t)}, hi: {robin: {a: 2 + z + 20 * t, b: 1, c: 5 * t}}}
      y: {neumann: x * t}
    heat: {diffusivity: "abs(x - 0.75) + abs(y - 0.5) < 0.2 ? 0 : 0.1 + 0.1 * x * y", source: sin(z + x), initial: 0}
    time: {stop_time: 0.2}"""


class Implicit(ProgramTest):
    def test_a_large_offset_does_not_freeze_small_steps(self):
        inputs = self.write("""
            grid: {n_cell: [20, 1, 1]}
            heat: {initial: 300 + sin(2 * pi * x)}
            time: {method: backward_euler, dt: 1e-6, nsteps: 50, tolerance: 1e-6}""")
        mode = np.sin(2 * np.pi * centres((20, 1, 1))[0])
        lost = 1 - (1 + 1e-6 * (40 * np.sin(np.pi / 20))**2)**-50
        np.testing.assert_allclose(300 + mode - self.heat(inputs)[1], lost * mode, rtol=1e-3)

    def test_a_mode_decays_by_each_methods_factor(self):
        """The steps are 40 times the explicit limit, and the last is short."""
        inputs = self.write("""
            grid: {n_cell: [20, 1, 1]}
            heat: {diffusivity: 2, initial: 1 + sin(2 * pi * x), source: 3}
            time: {dt: 0.025, stop_time: 0.06, tolerance: 1e-13}""")
        decay = 2 * (40 * np.sin(np.pi / 20))**2 * np.array([0.025, 0.025, 0.01])
        factors = {"backward_euler": 1 / (1 + decay), "crank_nicolson": (2 - decay) / (2 + decay)}
        for method, factor in factors.items():
            done, phi = self.heat(inputs, f"time.method={method}")
            self.assertEqual((done["steps"], done["time"]), (3, 0.06))
            exact = 1.18 + factor.prod() * np.sin(2 * np.pi * centres((20, 1, 1))[0])
            np.testing.assert_allclose(phi, exact, rtol=1e-12)

    def test_insulated_steps_of_any_length_conserve_heat(self):
        inputs = self.write("""
            grid: {n_cell: [32, 32, 1]}
            boundary: {x: even, y: even}
            heat: {initial: 300 + 50 * x, diffusivity: "x < 0.5 ? 1 : 1e8"}
            time: {nsteps: 5}""")
        initial = 300 + 50 * centres((32, 32, 1))[0]
        for method, limit in (("backward_euler", 325), ("crank_nicolson", 650 - initial)):
            for dt in (1e-3, 1e8):
                done, phi = self.heat(inputs, f"time.method={method}", f"time.dt={dt}")
                self.assertAlmostEqual(done["sum"], 332800, delta=1e-8)
            # So long a step evens phi out, or under Crank-Nicolson reflects it in its mean.
            np.testing.assert_allclose(phi, limit, atol=1e-5, rtol=0)

    def test_crank_nicolson_feels_a_weak_wall_that_changes(self):
        _, phi = self.heat(self.write("""
            grid: {n_cell: [200, 1, 1], hi: 0.1}
            boundary: {x: {robin: {a: 1e-9, b: 1, c: 1e-9 * (300 + 1e-11 * t)}}}
            heat: {initial: 300, diffusivity: 1.16e-4}
            time: {method: crank_nicolson, dt: 1e12, nsteps: 1}"""))
        step = 1e12 * 2 * 1.16e-4 * 1e-9 / 0.1  # over the time that the whole body takes to follow its walls
        np.testing.assert_allclose(phi, 300 + 5 * step / (1 + step / 2), atol=1e-9, rtol=0)

    def test_walls_that_vary_in_time_keep_each_methods_order(self):
        inputs = self.write(EVERYTHING_VARYING)
        # Richardson's rule makes the explicit method's answer second order, at a far shorter step.
        coarse, fine = (self.heat(inputs, f"time.dt={dt}")[1] for dt in (4e-4, 2e-4))
        for method, order in ORDERS.items():
            errors = [np.abs(self.heat(inputs, f"time.method={method}", f"time.dt={dt}")[1] - (2 * fine - coarse)).max()
                      for dt in (0.02, 0.01)]
            self.assertAlmostEqual(np.log2(errors[0] / errors[1]), order, delta=0.1)

    def test_same_bits_for_any_ranks_threads_and_boxes(self):
        inputs = self.write(EVERYTHING_VARYING)
        for method in ("crank_nicolson", "steady"):
            common = [inputs, f"time.method={method}", "time.dt=0.1", "grid.n_cell=[19,14,11]", "heat.source=y > 0.8"]
            _, expected = self.heat(*common)
            for ranks, threads, size in ((None, 3, "auto"), (2, 1, 5)):
                _, phi = self.heat(*common, f"grid.max_grid_size={size}", ranks=ranks, threads=threads)
                self.assertEqual(phi.tobytes(), expected.tobytes())

    def test_a_restart_keeps_the_bits(self):
        common = [self.write(EVERYTHING_VARYING), "time.method=crank_nicolson", "time.dt=0.06"]
        _, expected = self.heat(*common, "checkpoint={prefix: chk, every: 2}")
        _, phi = self.heat(*common, "restart=chk_00002.hdf", "grid.max_grid_size=4")
        self.assertEqual(phi.tobytes(), expected.tobytes())

    def test_bad_inputs_are_refused(self):
        common = [INPUTS / "composite_slab.yaml", "time.method=backward_euler"]
        self.refused("time.dt", *common)
        self.refused("must not be negative", *common, "time.dt=1", "heat.diffusivity=x - 0.5")
        self.refused("the lo wall of x is extrapolate 1", *common, "time.dt=1", "boundary.x={extrapolate: 1}")


class Steady(ProgramTest):
    def test_one_solve_gives_the_composite_slabs_20_elevenths(self):
        done, phi = self.heat(INPUTS / "composite_slab.yaml", "time={method: steady, tolerance: 1e-13}")
        self.assertEqual(done["steps"], 1)
        x = centres((100, 1, 1))[0]
        np.testing.assert_allclose(phi, 20 / 11 * np.where(x < 0.5, x, 0.45 + x / 10), atol=1e-11)

    def test_a_nearly_sealed_region_finds_its_level(self):
        _, phi = self.heat(self.write("""
            grid: {n_cell: [32, 32, 1]}
            boundary: {x: {lo: {dirichlet: 300}, hi: {dirichlet: 301}}, y: even}
            heat: {initial: 300, diffusivity: "abs(x - 0.3) < 0.1 || abs(x - 0.7) < 0.1 ? 1e-7 : 1"}
            time: {method: steady}"""))
        x = centres((32, 32, 1))[0]
        resistance = np.where((abs(x - 0.3) < 0.1) | (abs(x - 0.7) < 0.1), 1e7, 1)
        share = (resistance.cumsum(axis=-1) - resistance / 2) / resistance.sum(axis=-1, keepdims=True)
        np.testing.assert_allclose(phi, 300 + share, atol=1e-7, rtol=0)

    def test_a_weak_wall_sets_the_level(self):
        _, phi = self.heat(self.write("""
            grid: {n_cell: [32, 1, 1]}
            boundary: {x: {lo: {robin: {a: 1e-12, b: 1, c: 1e-12}}, hi: even}}
            time: {method: steady}"""))
        np.testing.assert_allclose(phi, 1, rtol=1e-14)

    def test_says_how_far_the_residual_fell(self):
        inputs = self.write("{grid: {n_cell: 8}, boundary: {x: odd}, heat: {source: y}, time: {method: steady}}")
        for tolerance, least, most in ((1e-3, 1e-6, 1e-3), (0, 1e-30, 1e-14)):
            output = self.launch("heat3d", inputs, f"time.tolerance={tolerance}").stdout
            self.assertTrue(least < float(output.partition("residual=")[2].split()[0]) <= most, output)
            self.assertEqual("floor that rounding sets" in output, tolerance < 1e-20)

    def test_an_insulated_body_keeps_its_heat_and_has_no_steady_state_if_heated(self):
        inputs = self.write("{grid: {n_cell: 8}, boundary: {x: even}, heat: {initial: 6 * x}, time: {method: steady}}")
        np.testing.assert_allclose(self.heat(inputs)[1], 3, rtol=1e-9)
        self.assertIn("inconsistent", self.launch("heat3d", inputs, "heat.source=1", status=1).stderr)
