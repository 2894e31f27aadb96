"""euler3d against Sod's exact solution, Sedov's similarity law, and a smooth wave."""

import re

import numpy as np
from harness import INPUTS, ProgramTest, centres

SOD = INPUTS / "euler3d" / "sod.yaml"
SEDOV = INPUTS / "euler3d" / "sedov.yaml"


class Euler(ProgramTest):
    def tube(self, axis):
        cells = [400 if other == axis else 1 for other in "xyz"]
        inputs = self.write(SOD.read_text().replace("x <", f"{axis} <").replace("{x:", f"{{{axis}:"))
        done, plot = self.simulate("euler3d", inputs, f"grid.n_cell={cells}", ranks="xyz".index(axis) + 1)
        self.assertEqual(done["time"], 0.2)
        return np.array([self.field(plot, name).ravel() for name in ("density", f"v{axis}", "pressure")])

    def test_sod_along_each_axis(self):
        along_x = density, velocity, pressure = self.tube("x")
        x = (np.arange(400) + 0.5) / 400
        star = (x > 0.52) & (x < 0.83)
        np.testing.assert_allclose(pressure[star], 0.30313, rtol=0.01)
        np.testing.assert_allclose(velocity[star], 0.92745, rtol=0.01)
        self.assertAlmostEqual(x[density > (0.26557 + 0.125) / 2][-1], 0.85043, delta=1 / 400)
        for axis in "yz":
            np.testing.assert_array_equal(self.tube(axis), along_x)

    def test_a_blast_grows_as_sedov_says_and_conserves(self):
        inputs = self.write(SEDOV.read_text().replace("0.05", "0.13"))  # a core two cells wide
        self.launch("euler3d", inputs, "grid.n_cell=16", "plot.interval=0.05", "time.stop_time=0.6", ranks=2)
        radius = np.sqrt(sum(coordinate**2 for coordinate in centres([16] * 3)))
        times, radii = [], []
        for name, time in self.series("sedov")[3:]:
            shell = np.maximum(self.field(name, "density") - 1, 0)**4
            times.append(time)
            radii.append(np.sum(shell * radius) / np.sum(shell))
        self.assertAlmostEqual(np.polyfit(np.log(times), np.log(radii), 1)[0], 0.4, delta=0.03)
        history = self.history("sedov.csv")
        for name in ("density_sum", "energy_sum"):
            np.testing.assert_allclose(history[name], history[name][0], rtol=1e-14)

    def test_a_smooth_wave_is_second_order_and_conserves_momentum(self):
        inputs = self.write("euler: {density: 1 + 0.2 * sin(2*pi*(x+z)), pressure: 1, vx: 3, vy: 0.3, vz: -0.5}")
        errors = []
        for n in (32, 64):
            _, plot = self.simulate("euler3d", inputs, f"grid.n_cell=[{n},1,{n}]", "time.stop_time=0.05",
                                    "history.every=9")
            x, _, z = centres([n, 1, n])
            exact = 1 + 0.2 * np.sin(2 * np.pi * (x + z - 2.5 * 0.05))
            errors.append(np.mean(abs(self.field(plot, "density") - exact)))
        self.assertGreater(errors[0] / errors[1], 3.4, errors)
        for axis, speed in zip("xyz", (3, 0.3, -0.5)):
            np.testing.assert_allclose(self.history()[f"momentum_{axis}_sum"], speed * 64**2, rtol=1e-14)

    def test_a_fixed_step_that_becomes_unstable_stops_the_run(self):
        errors = self.launch("euler3d", SOD, "time.dt=2e-3", status=1).stderr
        self.assertRegex(errors, r"after step \d+: command line: time.dt: 0.002 is above the stability limit")

    def test_an_even_wall_is_warned_of_and_reflect_keeps_the_mass(self):
        inputs = self.write("""
            grid: {n_cell: [16, 1, 1]}
            euler: {density: 1, pressure: 1, vx: 0.5 - x}
            time: {nsteps: 5}
            history: {every: 5}""")
        for wall, place in {"x=even": "x", "x={neumann: 0}": "x", "x={lo: reflect, hi: even}": "x.hi",
                            "x=[even, even, even, even, even]": "x", "y=even": None,
                            "x={lo: {where: y < 0.5, then: reflect, else: even}, hi: reflect}": "x.lo.else",
                            "x={where: y < 0.7, then: reflect, else: outflow}": None,
                            "x=[even, odd, even, even, even]": None, "x=reflect": None}.items():
            with self.subTest(wall):
                errors = self.launch("euler3d", inputs, "boundary." + wall).stderr
                self.assertEqual(re.findall(r"warning: .*boundary\.(\S+): .*use reflect", errors),
                                 [place] if place else [])
                mass = self.history()["density_sum"][-1]
                self.assertEqual(abs(mass - 16) > 1e-13, place is not None, mass)

    def test_refuses_bad_values(self):
        for override, words in {
            "euler.pressure=0.5 - x": "at cell (399,0,0); it must be above 0",
            "euler.density=0": "euler.density: is 0",
            "euler.gamma=1": "euler.gamma: must be above 1",
            "boundary.x=reflecting": "expected periodic, reflect, outflow, {inflow: ...}, even",
            "boundary.x={dirichlet: 1/t}": "and t = 0; it must be finite",
            "time.dt=0.1": "above the stability limit",
        }.items():
            with self.subTest(override):
                self.refused(words, SOD, override, app="euler3d")
