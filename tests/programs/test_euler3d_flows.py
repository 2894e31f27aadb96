"""euler3d's inflow walls, gravity and first-order fallback, on small grids."""

import itertools

import numpy as np
import riemann
from harness import INPUTS, ProgramTest, centres

METHODS = "hancock", "explicit"
CONSERVED = "density", "momentum_x", "momentum_y", "momentum_z", "energy"

PIPE = """
    grid: {n_cell: [100, 1, 1]}
    boundary: {x: {hi: outflow}}
    euler: {density: 1, pressure: 1}
    time: {method: hancock, stop_time: 0.2}"""

# So cold that every step leaves cells with a negative pressure, and falls back.
COLD_STREAMS = """
    grid: {n_cell: [12, 10, 8]}
    boundary: {z: reflect}
    euler:
      density: 1 + 0.5 * sin(2*pi*(x+y))
      vx: 1 + 5 * sin(2*pi*(x+z))
      vy: 3 * cos(2*pi*(x-y)) - 0.5
      vz: 4 * sin(2*pi*(y+z))
      pressure: 1e-6
    time: {method: hancock, nsteps: 12}"""

MOVING_JET = """
    grid: {n_cell: [12, 10, 8]}
    boundary:
      x:
        lo:
          where: abs(y - 0.3 - 2*t) < 0.25
          then: {inflow: {density: 1 + z + 5*t, vx: 3 + sin(40*t), vy: z, pressure: 1 + 100*t}}
          else: reflect
        hi: outflow
      z: reflect
    euler: {density: 1, pressure: 1, gravity: [0, 0.5, -1]}
    time: {method: hancock, nsteps: 12}"""


def both_forms(speed, pressure):
    """A wall of gas at density 1: as an inflow, and as conditions on the conserved fields."""
    conserved = 1, speed, 0, 0, f"2.5 * ({pressure}) + {speed}^2 / 2"
    return {"inflow": f"{{inflow: {{density: 1, vx: {speed}, pressure: '{pressure}'}}}}",
            "list": "[" + ", ".join(f"{{dirichlet: '{value}'}}" for value in conserved) + "]"}


class Inflow(ProgramTest):
    x = centres([100, 1, 1])[0].ravel()

    def pipe(self, wall, method, *overrides):
        _, plot = self.simulate("euler3d", self.write(PIPE), "boundary.x.lo=" + wall, "time.method=" + method,
                                *overrides)
        return np.array([self.field(plot, name).ravel() for name in ("density", "vx", "pressure")])

    def test_a_supersonic_stream_makes_two_shocks(self):
        exact = riemann.solution((1, 3, 0.8), (1, 0, 0.8), self.x / 0.25)
        for (form, wall), method in itertools.product(both_forms(3, 0.8).items(), METHODS):
            with self.subTest(form, method=method):
                found = self.pipe(wall, method, "euler.pressure=0.8", "time.stop_time=0.25")
                np.testing.assert_array_less(abs(found - exact).sum(axis=1) / exact.sum(axis=1), 0.025)
                np.testing.assert_allclose(self.x[found[2] > 2.5][[0, -1]], self.x[exact[2] > 2.5][[0, -1]], atol=0.011)

    def assert_a_strong_shock_enters(self, pressure, start):
        exact = riemann.solution((1, 0, 1000), (1, 0, 1), self.x / 0.02)
        for (form, wall), method in itertools.product(both_forms(0, pressure).items(), METHODS):
            with self.subTest(form, method=method):
                found = self.pipe(wall, method, f"time.stop_time={start + 0.02}")
                self.assertTrue(np.isfinite(found).all())
                self.assertGreater(found[[0, 2]].min(), 0)
                self.assertGreater(found[2, :30].min(), 200)
                if (form, method) == ("list", "explicit"):
                    continue  # These walls limit only a step that meets trouble, so one step is far too long.
                self.assertAlmostEqual(self.x[found[2] > 230][-1], self.x[exact[2] > 230][-1], delta=0.015)
                np.testing.assert_allclose(found[1:, 10:40].mean(axis=1), exact[1:, 20], rtol=0.1)

    def test_a_thousand_times_the_pressure(self):
        self.assert_a_strong_shock_enters(1000, start=0)

    def test_a_thousand_times_the_pressure_from_the_middle_of_a_step(self):
        self.assert_a_strong_shock_enters("t < 0.05 ? 1 : 1000", start=0.05)


class Invariants(ProgramTest):
    def test_free_fall_is_exact(self):
        inputs = self.write("""
            grid: {n_cell: 4}
            boundary: {x: outflow, y: periodic, z: outflow}
            euler: {density: 2, pressure: 1, vx: 0.5, gravity: [1, -2, -3]}
            time: {stop_time: 0.5}""")
        for method in METHODS:
            _, plot = self.simulate("euler3d", inputs, "time.method=" + method)
            for name, value in {"density": 2, "vx": 1, "vy": -1, "vz": -1.5, "pressure": 1}.items():
                np.testing.assert_allclose(self.field(plot, name), value, rtol=1e-14, err_msg=f"{method}: {name}")

    def test_cold_gas_falls_and_piles_up_with_no_loss(self):
        cold = "euler={gravity: [-1, 0, 0], pressure: 1e-8}"
        for method in ("hancock", "explicit"):
            done, plot = self.simulate("euler3d", self.write(PIPE), "boundary.x={lo: reflect, hi: reflect}", cold,
                                       f"time={{method: {method}, stop_time: 0.5}}")
            self.assertAlmostEqual(done["sum"], 100, delta=1e-12)
            np.testing.assert_allclose(self.field(plot, "vx").ravel()[30:60], -0.5, rtol=1e-9)

    def test_moving_cold_gas_does_not_leak_under_gravity(self):
        gas = "euler={gravity: [-1, 0, 0], pressure: 1e-6, vx: -0.3 * sin(pi*x)}"
        done, _ = self.simulate("euler3d", self.write(PIPE), "boundary.x={lo: reflect, hi: reflect}", gas,
                                "time.stop_time=1")
        self.assertAlmostEqual(done["sum"], 100, delta=1e-12)

    def test_a_solid_wall_beside_an_inflow_is_the_same_along_either_axis(self):
        text = """
            grid: {n_cell: [16, 16, 1], max_grid_size: 5}
            boundary:
              A: {lo: {inflow: {density: 2, vA: 2, vB: 1, pressure: 2}}, hi: outflow}
              B: {lo: reflect, hi: {where: A < 0.3, then: outflow, else: reflect}}
            euler: {density: 1, pressure: 1}
            time: {method: hancock, stop_time: 0.2}"""
        files = (text.replace("A", a).replace("B", b) for a, b in ("xy", "yx"))
        densities = [self.field(self.simulate("euler3d", self.write(file))[1], "density") for file in files]
        np.testing.assert_array_equal(densities[0][0], densities[1][0].T)

    def test_no_mass_crosses_the_solid_part_of_a_split_wall(self):
        # In one step the open part's cells trade mass only with their neighbours, and the flow has no vy.
        inputs = self.write("""
            grid: {n_cell: [8, 4, 1]}
            boundary: {x: reflect, y: {lo: {where: x < 0.5, then: outflow, else: reflect}, hi: reflect}}
            euler: {density: 1, pressure: 1, vx: x, vy: "x < 0.5 ? 0 : 0.3 * x"}
            time: {method: hancock, nsteps: 1, dt: 0.02}""")
        self.assertAlmostEqual(self.simulate("euler3d", inputs)[0]["sum"], 32, delta=1e-13)

    def test_the_units_of_density_do_not_matter(self):
        for scale in (1e-160, 1e160):
            done, _ = self.simulate("euler3d", self.write(PIPE), "boundary.x={lo: reflect, hi: reflect}",
                                    f"euler={{density: {scale} * (1 + x), pressure: {scale}}}", "time.nsteps=3")
            self.assertAlmostEqual(done["sum"] / scale, 150, delta=1e-10)

    def test_the_fallback_conserves(self):
        for method in METHODS:
            with self.subTest(method):
                _, plot = self.simulate("euler3d", self.write(COLD_STREAMS), "time.method=" + method, "history.every=1")
                self.assertGreater(self.field(plot, "pressure").min(), 0)
                history = self.history()
                self.assertEqual(len(history), 13)
                for name in "density_sum", "momentum_x_sum", "momentum_y_sum", "energy_sum":
                    np.testing.assert_allclose(history[name], history[name][0], rtol=1e-14)

    def test_a_blast_keeps_its_symmetries(self):
        _, plot = self.simulate("euler3d", INPUTS / "euler3d" / "blast.yaml", "grid.n_cell=20", "history.every=5")
        density = self.field(plot, "density")
        self.assertGreater(np.ptp(density), 1)
        for axis, name in enumerate(("momentum_z", "momentum_y", "momentum_x")):
            np.testing.assert_array_equal(density, np.flip(density, axis))
            np.testing.assert_array_equal(self.field(plot, name), -np.flip(self.field(plot, name), axis))
            np.testing.assert_allclose(density, density.swapaxes(axis, axis - 1), rtol=1e-13)
        for name in "density_sum", "energy_sum":
            np.testing.assert_allclose(self.history()[name], self.history()[name][0], rtol=1e-14)

    def assert_the_same_bits(self, text):
        def final(*overrides, **options):
            done, plot = self.simulate("euler3d", self.write(text), *overrides, **options)
            state = np.array([self.field(plot, name) for name in CONSERVED])
            (self.folder / plot).unlink()
            return done["time"], state

        expected = final()
        np.testing.assert_equal(final("grid.max_grid_size=3", threads=3), expected)
        np.testing.assert_equal(final("checkpoint.every=5", ranks=3), expected)
        np.testing.assert_equal(final("restart=chk_00005.hdf", "grid.max_grid_size=5", ranks=2), expected)

    def test_an_inflow_that_varies_has_the_same_bits_however_it_is_run(self):
        self.assert_the_same_bits(MOVING_JET)

    def test_the_fallback_has_the_same_bits_however_it_is_run(self):
        self.assert_the_same_bits(COLD_STREAMS)


class Messages(ProgramTest):
    def test_refuses_bad_inputs(self):
        for override, words in {
            "boundary.x.lo={inflow: {pressure: 1}}": "boundary.x.lo.inflow.density: is required",
            "boundary.x.lo={inflow: {density: 1, pressure: -1}}": "boundary.x.lo.inflow.pressure: must be above 0",
            "boundary.x.lo={inflow: {density: 1, pressure: 1, speed: 2}}":
                "boundary.x.lo.inflow.speed: unknown key (expected density, vx, vy, vz or pressure)",
            "boundary={x: outflow, y: {inflow: {density: 1, pressure: 1}}}": "boundary.y: y is flat",
            "euler.gravity=-9.81": "euler.gravity: expected a list of three, such as [0, -9.81, 0]",
            "boundary.x.lo={inflw: {density: 1}}": "did you mean inflow?",
            "boundary.x.lo={inflow: {density: 1, pressure: y - 1}}":
                "the lo wall of x, at (0, 0.5, 0.5), pressure is -0.5",
            "time.method=muscl": "time.method: expected explicit or hancock, but found 'muscl'",
        }.items():
            with self.subTest(override):
                self.refused(words, self.write(PIPE), override, app="euler3d")

    def test_an_inflow_whose_pressure_turns_negative_stops_the_run(self):
        wall = "boundary.x.lo={inflow: {density: 1, pressure: 1 - 10*t}}"
        errors = self.launch("euler3d", self.write(PIPE), wall, status=1).stderr
        self.assertRegex(errors, r"at time 0\.10\d* .*beyond the lo wall of x, .*pressure is -0\.0\d+; correct that")

    def test_a_pulse_with_no_landings_is_warned_of(self):
        pulse = "boundary.x.lo={inflow: {density: 1, pressure: 't >= 0.1 && t < 0.101 ? 2 : 1'}}"
        for landings in ([], ["time.land_on=[0.1,0.101]"]):
            errors = self.launch("euler3d", self.write(PIPE), pulse, *landings).stderr
            self.assertEqual("the lo wall of x switches in time" in errors, not landings, errors)

    def test_dirichlet_walls_that_do_not_limit_the_step_are_warned_of(self):
        wall = "boundary.x.lo=[{dirichlet: 1}, odd, even, even, even]"
        for method, warns in {"explicit": True, "hancock": False}.items():
            errors = self.launch("euler3d", self.write(PIPE), wall, f"time={{method: {method}, nsteps: 1}}").stderr
            self.assertEqual("boundary.x.lo: explicit steps may be too long" in errors, warns, errors)

    def test_a_pressure_that_is_lost_in_rounding_is_explained(self):
        errors = self.launch("euler3d", self.write(PIPE), "boundary.x.lo=outflow", "euler.gravity=[1e20,0,0]",
                             status=1).stderr
        self.assertRegex(errors, r"in the step to time \S+, even with first-order fluxes: at cell \(0,0,0\), position "
                                 r"\(0\.005, 0\.5, 0\.5\), pressure is \S+ \(lost in the rounding .*gas\); try ")
