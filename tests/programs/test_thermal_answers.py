"""heat3d's materials, sources and walls, against published cases and exact solutions."""

import shutil
import subprocess
import sys

import h5py
import numpy as np
from harness import INPUTS, ProgramTest, centres

SIGMA = 5.670374419e-8

# phi = 2 + s with s = sin(x + t) cos(y) exp(z / 2). Each coefficient varies with position and with phi.
MANUFACTURED = """
define:
  s: sin(x + t)*cos(y)*exp(z/2)
  sx: cos(x + t)*cos(y)*exp(z/2)
  sy: -sin(x + t)*sin(y)*exp(z/2)
  u: 2 + s
  sigma: 5.670374419e-8
  kx: (1 + x*y)*u
  ky: (2 + y)*u^2/4
  kz: (1 + z)/u
  div: y*u*sx + (1 + x*y)*sx^2 - kx*s + u^2/4*sy + (2 + y)*u/2*sy^2 - ky*s + s/2/u - kz/u*s^2/4 + kz*s/4
grid: {hi: [1, 0.8, 0.6]}
boundary:
  x:
    lo: {dirichlet: u}
    hi: {flux: kx*sx}
  y:
    lo: {convection: {h: 2 + x + t, ambient: u - ky*sy/(2 + x + t)}}
    hi: {where: x < 0.5, then: {flux: ky*sy}, else: {convection: {h: 3, ambient: u + ky*sy/3}}}
  z:
    lo: {convection: {h: 1, ambient: u - kz*s/2}}
    hi:
      flux: kz*s/2 - 5*(1 - u) - (0.5 + x/4)*sigma*((60 + t)^4 - u^4)
      convection: {h: 5, ambient: 1}
      radiation: {emissivity: 0.5 + x/4, ambient: 60 + t}
heat:
  conductivity: [(1 + x*y)*phi, (2 + y)*phi^2/4, (1 + z)/phi]
  capacity: (2 + z)*(1 + phi^2/4)
  source: (2 + z)*(1 + u^2/4)*sx - div + u^2 - phi^2
  initial: 2 + sin(x)*cos(y)*exp(z/2)
  balance: true
time: {method: implicit, stop_time: 0.4}
history: {every: 1, probes: {top: [0.25, 0.2, 0.6]}}
"""

BAR = "grid: {n_cell: [64, 1, 1]}\ntime: {method: steady}\n"
LUMP = "grid: {n_cell: [2, 1, 1]}\nboundary: {x: insulated}\nhistory: {every: 1}\n"


def exact(x, y, z, t):
    return 2 + np.sin(x + t) * np.cos(y) * np.exp(z / 2)


class Published(ProgramTest):
    def test_nafems(self):
        for case, column, value, within in [("t2", "end_phi", 927, 0.05), ("t3", "point_phi", 36.60, 0.005),
                                            ("t4", "edge_phi", 18.25, 0.005)]:
            with self.subTest(case):
                self.launch("heat3d", INPUTS / "nafems" / f"{case}.yaml", f"history.file={case}.csv")
                self.assertAlmostEqual(self.history(f"{case}.csv")[column][-1], value, delta=within)


class Manufactured(ProgramTest):
    def test_second_order_in_space(self):
        errors = []
        for n in (4, 8, 16):
            _, phi = self.heat(self.write(MANUFACTURED), f"grid.n_cell={n}", f"time.dt=0.4/{n}")
            errors.append([abs(phi - exact(*centres([n] * 3, hi=(1, 0.8, 0.6)), 0.4)).max(),
                           abs(self.history()["top_phi"][-1] - exact(0.25, 0.2, 0.6, 0.4))])
        self.assertGreater(np.log2(errors[1][0] / errors[2][0]), 1.85, errors)
        self.assertGreater(np.log2(errors[0][1] / errors[2][1]) / 2, 1.7, errors)

    def test_each_method_has_its_order_in_time_and_keeps_the_balance(self):
        problem = [self.write(MANUFACTURED), "grid.n_cell=4"]
        _, limit = self.heat(*problem, "time.dt=0.4/256", "time.tolerance=1e-13")
        for method, steps, order, balance in [("implicit", 8, 2, 1e-8), ("crank_nicolson", 8, 2, 1e-8),
                                              ("backward_euler", 16, 1, 1e-8), ("explicit", 64, 1, 1e-12)]:
            with self.subTest(method):
                errors = [abs(self.heat(*problem, f"time={{method: {method}, dt: 0.4/{n}}}")[1] - limit).max()
                          for n in (steps, 2 * steps)]
                self.assertAlmostEqual(np.log2(errors[0] / errors[1]), order, delta=0.15)
                rows = self.history()
                np.testing.assert_allclose(rows["stored"], rows["supplied"], rtol=0, atol=balance * rows["stored"][-1])

    def test_the_columns_are_the_heat_in_the_body_and_its_flows(self):
        _, phi = self.heat(self.write(MANUFACTURED), "grid.n_cell=4", "time={method: explicit, dt: 0.4/64}")
        x, y, z = centres([4] * 3, hi=(1, 0.8, 0.6))
        first = exact(x, y, z, 0)
        stored = ((2 + z) * (phi - first + (phi**3 - first**3) / 12)).mean() * 0.48
        rows = self.history()
        self.assertAlmostEqual(rows["stored"][-1] / stored, 1, delta=1e-12)
        power = rows["source"] + sum(rows[f"flow_{axis}{side}"] for axis in "xyz" for side in ("lo", "hi"))
        np.testing.assert_allclose(np.diff(rows["supplied"]), power[:-1] * 0.4 / 64, rtol=1e-10)

    def test_chosen_steps_keep_within_the_accuracy_and_grow_as_it_loosens(self):
        problem = [self.write(MANUFACTURED), "grid.n_cell=4", "time.stop_time=3"]
        _, limit = self.heat(*problem, "time.dt=0.005")
        steps = []
        for accuracy in (1e-3, 1e-6):
            done, phi = self.heat(*problem, f"time.accuracy={accuracy}")
            self.assertLess(abs(phi - limit).max(), done["steps"] * accuracy / 3)
            steps.append(done["steps"])
        self.assertAlmostEqual(steps[1] / steps[0], 10, delta=4)


class Materials(ProgramTest):
    def test_two_insulated_halves_meet_at_the_mean_that_their_capacities_weigh(self):
        problem = self.write(LUMP + 'heat: {capacity: "x < 0.5 ? 1 : 4", initial: "x < 0.5 ? 100 : 0"}')
        for method in ("explicit", "implicit", "backward_euler, dt: 1", "crank_nicolson, dt: 0.2"):
            np.testing.assert_allclose(self.heat(problem, f"time={{stop_time: 40, method: {method}}}")[1], 20,
                                       rtol=1e-7)

    def test_a_uniform_capacity_slows_time(self):
        problem = self.write(
            "grid: {n_cell: [8, 6, 1]}\nboundary: {x: {dirichlet: y}}\nheat: {initial: x, source: x*y}")
        for method in ("explicit", "backward_euler", "crank_nicolson"):
            _, plain = self.heat(problem, "heat.diffusivity=1+x", f"time={{method: {method}, dt: 1e-3, nsteps: 9}}")
            for balance in ("false", "true"):
                _, phi = self.heat(problem, "heat={conductivity: 1+x, capacity: 3}", f"heat.balance={balance}",
                                   f"time={{method: {method}, dt: 3e-3, nsteps: 9}}")
                np.testing.assert_allclose(phi, plain, atol=1e-8)

    def test_a_step_across_a_latent_heat_pays_for_it(self):
        problem = self.write(LUMP + 'heat: {capacity: "phi > 10 && phi < 10.5 ? 200 : 2", initial: 0, source: 1, '
                             'conductivity: 1e-9}\ntime: {stop_time: 140}')
        for method in ("explicit, dt: 70", "implicit", "implicit, dt: 140", "backward_euler, dt: 28"):
            np.testing.assert_allclose(self.heat(problem, f"time={{method: {method}}}")[1], 20.5, rtol=1e-8)

    def test_explicit_steps_shorten_as_the_conductivity_rises(self):
        problem = self.write(
            BAR + "boundary: {x: {dirichlet: 1}}\nheat: {conductivity: phi^3, source: 2000, initial: 1}")
        _, steady = self.heat(problem, "grid.n_cell=[16,1,1]")
        _, phi = self.heat(problem, "grid.n_cell=[16,1,1]", "heat.initial=0.01",
                           "time={method: explicit, stop_time: 0.05}")
        np.testing.assert_allclose(phi, steady, rtol=1e-6)

    def test_a_strong_sink_limits_explicit_steps(self):
        problem = self.write(LUMP + "heat: {source: 1e4*(3 - phi), initial: 0}\ntime: {nsteps: 30}")
        np.testing.assert_allclose(self.heat(problem)[1], 3)

    def test_a_void_passes_no_heat(self):
        problem = self.write("""
            grid: {n_cell: [8, 8, 1], hi: [1, 1, 3]}
            boundary: {x: {lo: {convection: {h: 2, ambient: 10}}, hi: {dirichlet: 0}}, y: insulated}
            heat: {conductivity: "y < 0.25 ? 4 : 0", balance: true}
            time: {method: steady}
            history: {every: 1}""")
        self.heat(problem)
        self.assertAlmostEqual(self.history()["flow_xlo"][-1], 0.25 * 3 * 10 / (1 / 2 + 1 / 4), delta=1e-7)


class Steady(ProgramTest):
    x = centres((64, 1, 1))[0]

    def test_steep_conductivities_converge_from_no_guess(self):
        for law, potential, ends in [("exp(phi)", np.exp, (0, 5)), ("phi^3", lambda t: t**4, (300, 1500)),
                                     ("148*(300/phi)^1.3", lambda t: t**-0.3, (100, 1500))]:
            with self.subTest(law):
                walls = f"boundary.x={{lo: {{dirichlet: {ends[0]}}}, hi: {{dirichlet: {ends[1]}}}}}"
                _, phi = self.heat(self.write(BAR), f"heat.conductivity={law}", walls, "grid.n_cell=[1024,1,1]")
                lo, hi = potential(np.array(ends, float))
                np.testing.assert_allclose((potential(phi) - lo) / (hi - lo), centres((1024, 1, 1))[0], atol=3e-3)

    def test_a_body_that_only_radiates_finds_its_level_from_zero(self):
        problem = self.write(BAR + """
boundary: {x: {lo: {flux: 1400}, hi: {radiation: {emissivity: 0.8, ambient: 0}}}}
heat: {conductivity: 20}""")
        expected = (1400 / 0.8 / SIGMA) ** 0.25 + 1400 / 20 * (1 - self.x)
        for guess in ([], ["heat.initial=1e-3"], ["heat.initial=1e5"]):
            np.testing.assert_allclose(self.heat(problem, *guess)[1], expected, rtol=1e-9)

    def test_a_source_with_no_slope_at_the_guess_finds_its_level(self):
        problem = self.write(BAR + "boundary: {x: insulated}")
        for source, level in [("1000 - 1e-7*phi^4", 1e10**0.25), ("100 - max(phi - 300, 0)", 400)]:
            np.testing.assert_allclose(self.heat(problem, f"heat.source={source}")[1], level, rtol=1e-9)

    def test_the_summary_has_the_temperature_of_a_heated_wall(self):
        output = self.launch("heat3d", self.write(BAR + "boundary: {x: {lo: {dirichlet: 300}, hi: {flux: 64}}}")).stdout
        self.assertIn("peak: phi=363.5 at (0.9921875, 0.5, 0.5), and on a wall 364 at (1, 0.5, 0.5)\n", output)

    def test_bratu_has_its_lower_solution_and_past_the_critical_point_a_message(self):
        problem = self.write(BAR + "boundary: {x: {dirichlet: 0}}")
        theta = 4
        _, phi = self.heat(problem, f"heat.source={theta**2 / 2 / np.cosh(theta / 4) ** 2}*exp(phi)")
        np.testing.assert_allclose(phi, -2 * np.log(np.cosh((self.x - 0.5) * theta / 2) / np.cosh(theta / 4)),
                                   atol=2e-3)
        self.assertIn("Try ", self.launch("heat3d", problem, "heat.source=4*exp(phi)", status=1).stderr)


class Sources(ProgramTest):
    def test_a_spot_has_its_power_on_every_grid(self):
        problem = self.write("""
            grid: {hi: [0.01, 0.01, 0.002]}
            boundary: {x: insulated, y: insulated, z: {lo: insulated, hi: {dirichlet: 0}}}
            heat:
              conductivity: 148
              source: {shape: "hypot(x - 0.005, y - 0.005) < 0.001 && z < 1e-4", total: 20}
              balance: true
            time: {method: steady}
            history: {every: 1}""")
        for cells in ("4,4,3", "20,20,20", "22,22,20"):
            result = self.launch("heat3d", problem, f"grid.n_cell=[{cells}]")
            self.assertAlmostEqual(self.history()["flow_zhi"][-1], -20, delta=1e-7)
            self.assertRegex(result.stdout,
                             r"\npeak: phi=\S+ at \(0.00.*\nheat in: source=20 .*flow_zhi=-20 net=\S+\ndone")
            self.assertEqual("shape: is too thin for the grid" in result.stderr, cells == "4,4,3", result.stderr)

    def test_pulses_have_their_energy_with_land_on_and_a_warning_without(self):
        pulse = '"fmod(t, 0.01) < 0.001 ? 1000 : 0"'
        for heater in (f"heat.source={pulse}", f"boundary.x={{lo: {{neumann: {pulse}}}, hi: even}}"):
            problem = [self.write(LUMP + "heat: {initial: 0}\ntime: {stop_time: 0.07}"), heater]
            for method in ("implicit", "implicit, dt: 0.005", "backward_euler, dt: 0.005", "crank_nicolson, dt: 0.005"):
                _, phi = self.heat(*problem, f"time={{land_on: 0.001, method: {method}}}")
                self.assertAlmostEqual(phi.mean(), 7, delta=1e-8)
            self.assertIn("give time.land_on",
                          self.launch("heat3d", *problem, "time.method=implicit", "--check").stderr)


class ChosenSteps(ProgramTest):
    problem = "grid: {n_cell: [16, 1, 1]}\nboundary: {x: insulated}\ntime: {method: implicit}\n"

    def test_a_load_that_comes_and_goes_is_not_stepped_over(self):
        burst = "define.p={table: [[30, 0], [31, 20], [33, 20], [34, 0]]}"
        for heat, *load in [(60, burst, "heat.source=p(t)"), (60, burst, "heat.source={shape: x, total: p(t)}"),
                            (60, burst, "boundary.x={lo: {flux: p(t)}, hi: insulated}"),
                            (50 * np.pi**0.5, "heat.source=1000*exp(-((t - 3)/0.05)^2)"),
                            (40, "heat.source=abs(x - (t - 5)) < 0.2 ? 100 : 0"),
                            (5, "heat.source=t < 5 && fmod(t, 1) > 0.2 && fmod(t, 1) < 0.3 ? 10 : 0",
                             "time.land_on=1")]:
            with self.subTest(load):
                _, phi = self.heat(self.write(self.problem), "heat.initial=0", "time.stop_time=60", *load)
                self.assertAlmostEqual(phi.mean() / heat, 1, delta=0.01)

    def test_a_step_whose_last_solve_fails_is_shortened(self):
        _, phi = self.heat(self.write(self.problem), "time.stop_time=20", "boundary.x={dirichlet: 300}",
                           "heat={initial: 300, source: 1000, conductivity: '1 + 9*min(1, max(0, (phi - 310)/2))'}")
        k = 1 + 9 * np.clip((phi.ravel() - 310) / 2, 0, 1)
        flux = 16 * np.diff(phi.ravel()) * 2 / (1 / k[1:] + 1 / k[:-1])
        np.testing.assert_allclose(flux, 1000 * (0.5 - np.arange(1, 16) / 16), atol=0.1)

    def test_a_decay_goes_on_past_the_least_double(self):
        done, _ = self.heat(self.write(self.problem), "boundary.x={convection: {h: 100, ambient: 0}}",
                            "heat.initial=100", "time={land_on: 1, stop_time: 600}")
        self.assertLess(abs(done["max"]), 1e-100)


class Samples(ProgramTest):
    def test_the_chip_has_one_peak_by_both_methods(self):
        problem = [INPUTS / "pulsed_chip.yaml", "grid.n_cell=[10,10,20]", "time.stop_time=0.15"]
        implicit, _ = self.heat(*problem)
        rows = self.history()
        self.assertAlmostEqual(np.diff(rows["time"]) @ rows["source"][:-1], 2, delta=1e-12)
        explicit, _ = self.heat(*problem, "time.method=explicit", "history.interval=0.05")
        self.assertAlmostEqual(implicit["max"], explicit["max"], delta=0.03)
        self.assertLess(implicit["steps"], explicit["steps"] / 50)

    def test_the_laser_gives_the_half_plate_half_its_power(self):
        self.heat(INPUTS / "laser_on_steel.yaml", "grid.n_cell=[24,10,6]", "time.stop_time=0.2")
        last = self.history()[-1]
        self.assertAlmostEqual(last["flow_zhi"], 20, delta=0.1)
        self.assertAlmostEqual(last["stored"] / last["supplied"], 1, delta=1e-8)

    def test_the_voxel_image_conducts_within_hashin_and_shtrikmans_bounds(self):
        for suffix in ("py", "yaml"):
            shutil.copy(INPUTS / "voxels" / f"voxel_image.{suffix}", self.folder)
        subprocess.run([sys.executable, self.folder / "voxel_image.py"], check=True)
        self.launch("heat3d", "voxel_image.yaml", "heat.balance=true", "history.every=1")
        with h5py.File(self.folder / "voxel_image.h5") as file:
            filler = file["labels"][...].mean()
        last = self.history()[-1]
        self.assertGreater(last["flow_xlo"], 0.2 + filler / (1 / 29.8 + (1 - filler) / 0.6))
        self.assertLess(last["flow_xlo"], 30 + (1 - filler) / (-1 / 29.8 + filler / 90))
        self.assertAlmostEqual(last["flow_xlo"], -last["flow_xhi"], delta=1e-7)
