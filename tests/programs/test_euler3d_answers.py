"""euler3d's samples and smooth flows, against exact solutions and published results."""

import itertools

import numpy as np
import riemann
from harness import INPUTS, ProgramTest, centres

SAMPLES = INPUTS / "euler3d"
METHODS = "hancock", "explicit"

# The two states, where they meet, and the largest relative L1 errors of density, velocity and pressure.
TUBES = {
    "sod": ((1, 0, 1), (0.125, 0, 0.1), 0.5, (0.003, 0.007, 0.0022)),
    "toro1": ((1, 0.75, 1), (0.125, 0, 0.1), 0.3, (0.0045, 0.005, 0.003)),
    "toro2": ((1, -2, 0.4), (1, 2, 0.4), 0.5, (0.007, 0.018, 0.007)),
    "toro3": ((1, 0, 1000), (1, 0, 0.01), 0.5, (0.045, 0.009, 0.0045)),
    "toro4": ((5.99924, 19.5975, 460.894), (5.99242, -6.19633, 46.095), 0.4, (0.018, 0.0045, 0.011)),
    "toro5": ((1, -19.59745, 1000), (1, -19.59745, 0.01), 0.8, (0.014, 0.012, 0.0035)),
}


class Answers(ProgramTest):
    def sample(self, name, *overrides, fields=("density", "vx", "pressure")):
        """The final time, and the final fields without their flat axes."""
        done, plot = self.simulate("euler3d", SAMPLES / f"{name}.yaml", "plot.interval=0", *overrides)
        return done["time"], np.array([self.field(plot, field).squeeze() for field in fields])

    def assert_conserved(self, *names):
        history = self.history()
        self.assertGreater(len(history), 2)
        for name in names:
            np.testing.assert_allclose(history[name + "_sum"], history[name + "_sum"][0], rtol=1e-14)


class Tubes(Answers):
    def test_the_exact_solver_gives_toros_star_states(self):
        for name, expected in {"sod": (0.92745, 0.30313), "toro2": (0, 0.00189), "toro3": (19.5975, 460.894),
                               "toro4": (8.68975, 1691.64)}.items():
            np.testing.assert_allclose(riemann.star(*TUBES[name][:2]), expected, rtol=1e-5, atol=5e-6)

    def test_sods_and_toros_tubes(self):
        x = centres([400, 1, 1])[0].ravel()
        errors = {}
        for (name, (left, right, middle, limits)), method in itertools.product(TUBES.items(), METHODS):
            with self.subTest(name, method=method):
                time, found = self.sample(name, "time.method=" + method)
                exact = riemann.solution(left, right, (x - middle) / time)
                errors[name, method] = abs(found - exact).sum(axis=1) / abs(exact).sum(axis=1)
                np.testing.assert_array_less(errors[name, method], limits)
                self.assertLess(found[0].max(), 1.03 * exact[0].max())
        np.testing.assert_array_less(errors["sod", "hancock"], 1.1 * errors["sod", "explicit"])

    def test_leblancs_tube(self):
        x = centres([900, 1, 1], hi=(9, 1, 1))[0].ravel()
        exact = riemann.solution((1, 0, 2e-1 / 3), (1e-3, 0, 2e-10 / 3), (x - 3) / 6, gamma=5 / 3)
        for method in METHODS:
            with self.subTest(method):
                _, found = self.sample("leblanc", "time.method=" + method)
                np.testing.assert_array_less(abs(found - exact).sum(axis=1) / exact.sum(axis=1), (0.003, 0.035, 0.002))
                # Captured shocks run ahead here, by a distance that is first order in the cell size.
                self.assertAlmostEqual(x[found[1] > 0.3][-1], x[exact[1] > 0.3][-1], delta=0.15)


class Shocks(Answers):
    def test_interacting_blasts(self):
        _, (density, velocity, _) = self.sample("interacting_blasts", "history.every=500")
        x = centres([2400, 1, 1])[0].ravel()
        self.assertAlmostEqual(density.max(), 6.45, delta=0.1)
        self.assertAlmostEqual(x[density.argmax()], 0.778, delta=0.006)
        self.assertAlmostEqual(density[x < 0.7].max(), 5.3, delta=0.1)
        self.assertAlmostEqual(x[density > 1.1][0], 0.594, delta=0.003)  # the left contact
        for side, shock in (x < 0.7, 0.647), (x > 0.7, 0.866):
            self.assertAlmostEqual(x[side][np.diff(velocity[side]).argmin()], shock, delta=0.002)
        self.assert_conserved("density", "energy")

    def noh(self, n, *overrides):
        """The final time, each cell's radius, the density and the pressure."""
        time, (density, _, pressure) = self.sample("noh", f"grid.n_cell=[{n},{n},1]", *overrides)
        x, y, _ = centres([n, n, 1])
        self.assertAlmostEqual(np.sqrt(np.mean(density > 10) * 4 / np.pi), time / 3, delta=0.6 / n)
        return time, np.hypot(x, y)[0], density, pressure

    def test_nohs_implosion(self):
        time, r, density, pressure = self.noh(64)
        plateau, ahead = (r > 0.22) & (r < 0.53), r > time / 3 + 3 / 64
        self.assertAlmostEqual(density[plateau].mean(), 16, delta=0.3)
        self.assertAlmostEqual(pressure[plateau].mean(), 16 / 3, delta=0.1)
        np.testing.assert_allclose(density[plateau], 16, rtol=0.1)
        with self.subTest("the gas that the walls let in"):
            np.testing.assert_allclose(density[ahead], 1 + time / r[ahead], rtol=0.01)
        with self.subTest("symmetry"):
            np.testing.assert_array_equal(density, density.T)

    def test_nohs_implosion_on_a_coarse_grid(self):
        for method in METHODS:
            with self.subTest(method):
                _, r, density, _ = self.noh(32, "time.stop_time=0.6", "time.method=" + method)
                # The plateau is six cells wide, and wall heating thins the first few.
                self.assertAlmostEqual(density[(r > 0.07) & (r < 0.16)].mean(), 16, delta=1.6)
                self.assertLess(density.max(), 17)

    def test_double_mach_reflection(self):
        time, (density, _, _) = self.sample("double_mach", "grid.n_cell=[240,60,1]")
        y = (np.arange(60) + 0.5) / 60
        front = np.array([np.flatnonzero(row > (1.4 + 8) / 2)[-1] + 1 for row in density]) / 60
        incident = 1 / 6 + (y + 20 * time) / np.sqrt(3)
        np.testing.assert_allclose(front[y > 0.5], incident[y > 0.5], rtol=0, atol=1.25 / 60)
        self.assertAlmostEqual(front[0], 2.78, delta=0.03)  # the foot of the Mach stem
        self.assertAlmostEqual(y[front > incident + 1.5 / 60][-1], 0.42, delta=0.05)  # just below the triple point
        np.testing.assert_allclose(density[:, 190:], 1.4, rtol=1e-13)


class RayleighTaylor(Answers):
    def test_the_fingers_keep_their_symmetry_and_their_mass(self):
        _, (density, vx, _) = self.sample("rayleigh_taylor", "grid.n_cell=[24,72,1]", "history.every=300")
        np.testing.assert_array_equal(density, density[:, ::-1])
        np.testing.assert_array_equal(vx, -vx[:, ::-1])
        self.assertGreater(density[20].max(), 1.5)  # at y = -0.32
        self.assertLess(density[48].min(), 1.5)  # at y = 0.26
        self.assert_conserved("density")

    def test_a_small_mode_grows_as_linear_theory_says(self):
        size = "1e-4 * exp(-4*pi*abs(y))"
        mode = f"euler={{vx: {size} * sin(4*pi*x) * y/abs(y), vy: {size} * cos(4*pi*x)}}"
        time, (momentum,) = self.sample("rayleigh_taylor", "grid.n_cell=[64,192,1]", mode, "time.stop_time=2.5",
                                        fields=["momentum_y"])
        wave = np.cos(4 * np.pi * centres([64, 1, 1], (-0.25, 0, 0), (0.25, 1, 1))[0])
        growth = np.sum(wave * momentum) / np.sum(wave * self.field("out_00000.hdf", "momentum_y"))
        # The interface starts flat, so the speed grows as cosh(rate t), with rate^2 = Atwood's number * g * k.
        self.assertAlmostEqual(np.arccosh(growth) / time / np.sqrt(1 / 3 * 0.1 * 4 * np.pi), 1, delta=0.03)


class SmoothFlows(ProgramTest):
    def error(self, inputs, cells, exact, method="hancock"):
        """The mean error of the density at time 0.2."""
        _, plot = self.simulate("euler3d", self.write(inputs), f"grid.n_cell={cells}",
                                f"time={{method: {method}, stop_time: 0.2}}")
        return np.mean(abs(self.field(plot, "density") - exact(*centres(cells))))

    def assert_second_order(self, inputs, cells, exact, limit):
        """Returns the error on `cells`. On a grid twice as fine it must be below `limit`."""
        coarse, fine = (self.error(inputs, [n * k if n > 1 else 1 for n in cells], exact) for k in (1, 2))
        self.assertGreater(np.log2(coarse / fine), 1.85, (coarse, fine))
        self.assertLess(fine, limit)
        return coarse

    def test_an_oblique_entropy_wave(self):
        def exact(x, y, z):
            return 1 + 0.2 * np.sin(2 * np.pi * (x + y + z - 1.25 * 0.2))

        inputs = "euler: {density: 1 + 0.2 * sin(2*pi*(x+y+z)), pressure: 1, vx: 1, vy: 0.5, vz: -0.25}"
        coarse = self.assert_second_order(inputs, [16] * 3, exact, 1.1e-3)
        self.assertLess(coarse, 1.1 * self.error(inputs, [16] * 3, exact, "explicit"))

    def test_an_oblique_sound_wave(self):
        def exact(x, y, z):
            return 1 + 1e-6 * np.sin(2 * np.pi * (x + y + z - np.sqrt(3) * 0.2))

        inputs = """
            define: {s: 1e-6 * sin(2*pi*(x+y+z))}
            euler: {density: 1 + s, pressure: 1/1.4 + s, vx: s/sqrt(3), vy: s/sqrt(3), vz: s/sqrt(3)}"""
        self.assert_second_order(inputs, [16] * 3, exact, 3.2e-9)

    def test_a_supersonic_inflow_that_varies_in_time(self):
        inputs = """
            euler: {density: 1 + 0.2 * sin(2*pi*x), vx: 3, pressure: 1}
            boundary: {x: {lo: {inflow: {density: 1 + 0.2 * sin(2*pi*(x-3*t)), vx: 3, pressure: 1}}, hi: outflow}}"""
        self.assert_second_order(inputs, [100, 1, 1], lambda x, y, z: 1 + 0.2 * np.sin(2 * np.pi * (x - 0.6)), 3e-5)

    def test_a_supersonic_inflow_that_varies_along_its_wall_too(self):
        inputs = """
            euler: {density: 1 + 0.2 * sin(2*pi*(x+y)), vx: 3, vy: 2, pressure: 1}
            boundary:
              x: {lo: {inflow: {density: 1 + 0.2 * sin(2*pi*(x+y-5*t)), vx: 3, vy: 2, pressure: 1}}, hi: outflow}"""
        self.assert_second_order(inputs, [64, 64, 1], lambda x, y, z: 1 + 0.2 * np.sin(2 * np.pi * (x + y)), 3e-4)
