"""heat3d's thermal jobs on any decomposition, through restarts, and with bad input."""

import h5py
import numpy as np
from harness import ProgramTest

JOB = """
define:
  metal: {file: image.h5, dataset: metal}
grid: {n_cell: [8, 6, 4], hi: [0.008, 0.006, 0.004]}
boundary:
  x:
    lo: {dirichlet: 300}
    hi: {where: y < 0.003, then: {flux: 1e6*sin(30*t)}, else: {robin: {a: 100, b: 1, c: 3e4}}}
  z: {convection: {h: 1e3 + 1e5*x, ambient: 290}, radiation: {emissivity: "metal ? 0.2 : 0.9", ambient: 900}}
heat:
  conductivity: "metal ? 20 + phi/50 : 5*(300/phi)^1.3"
  capacity: "metal ? 3e6 + 1e3*phi : 1e6"
  source: {shape: exp(-((x - 0.02*t)/0.002)^2), total: "fmod(t, 0.1) < 0.05 ? 30 : 0"}
  initial: 300
  balance: true
time: {method: implicit, land_on: 0.05, nsteps: 24, accuracy: 0.2}
history: {every: 1, probes: {corner: [0.008, 0.001, 0.004]}}
"""

BAR = """
grid: {n_cell: [8, 1, 1]}
boundary: {x: {lo: {dirichlet: 300}, hi: insulated}}
heat: {initial: 300}
time: {nsteps: 2}
plot: {every: 1}
"""


class SameBits(ProgramTest):
    def setUp(self):
        super().setUp()
        with h5py.File(self.folder / "image.h5", "w") as file:
            file["metal"] = np.random.default_rng(15).random((4, 6, 8)) < 0.5
        self.write(JOB)

    def test_on_other_ranks_and_boxes_and_through_a_restart(self):
        for method in ("implicit", "explicit"):
            with self.subTest(method):
                job = ["in.yaml", f"time.method={method}"]
                _, whole = self.heat(*job, f"history.file={method}_whole.csv")
                job += [f"history.file={method}.csv", f"checkpoint={{prefix: {method}, every: 100}}"]
                self.launch("heat3d", *job, "time.nsteps=11", "grid.max_grid_size=3", ranks=3)
                self.launch("heat3d", *job, "restart=latest", f"plot={{prefix: {method}_plot}}", threads=2)
                np.testing.assert_array_equal(self.field(f"{method}_plot_00024.hdf"), whole)
                self.assertEqual((self.folder / f"{method}.csv").read_text(),
                                 (self.folder / f"{method}_whole.csv").read_text())

    def test_a_steady_state(self):
        np.testing.assert_array_equal(self.heat("in.yaml", "time.method=steady")[1],
                                      self.heat("in.yaml", "time.method=steady", "grid.max_grid_size=3", ranks=3)[1])

    def test_another_method_goes_on_from_a_checkpoint(self):
        self.launch("heat3d", "in.yaml", "time={method: backward_euler, dt: 0.01, nsteps: 5}", "checkpoint.every=5")
        done, _ = self.heat("in.yaml", "restart=latest", "time.stop_time=0.06")
        self.assertEqual(done["time"], 0.06)
        self.assertAlmostEqual(self.history()["stored"][-1] / self.history()["supplied"][-1], 1, delta=1e-7)

    def test_a_steady_state_starts_a_run_in_time_with_its_balance(self):
        self.launch("heat3d", "in.yaml", "time.method=steady", "checkpoint.every=1")
        self.launch("heat3d", "in.yaml", "restart=latest", "time.nsteps=4")
        self.assertAlmostEqual(self.history()["stored"][-1], self.history()["supplied"][-1], delta=1e-7)

    def test_a_restart_with_another_material_has_that_ones_stability_limit(self):
        self.launch("heat3d", self.write(BAR), "heat.conductivity=phi/3", "checkpoint.every=2")
        later = ["in.yaml", "restart=latest", "time={dt: 0.01, nsteps: 4}"]
        self.assertIn("above the stability limit",
                      self.launch("heat3d", *later, "heat.conductivity=phi/3", status=2).stderr)
        self.assertEqual(self.heat(*later, "heat.conductivity=phi/3000")[0]["steps"], 4)

    def test_the_inputs_in_a_plot_run_again(self):
        _, phi = self.heat("in.yaml", "time.nsteps=2")
        with h5py.File(self.folder / "out_00002.hdf") as file:
            saved = file["ashlar/inputs"].asstr()[()]
        np.testing.assert_array_equal(self.heat(self.write(saved))[1], phi)


class BadInput(ProgramTest):
    def test_each_is_refused_before_any_step(self):
        radiation = "boundary.x.hi={radiation: {emissivity: %s, ambient: %s}}"
        for words, *overrides in [
                ("heat.capacity: is 0 at cell (4,0,0)", "heat.capacity=x < 0.5"),
                ("heat.capacity: is -1 at cell (0,0,0)", "heat.capacity=-1"),
                ("phi is 300 there, and it must not be negative", "heat.conductivity=200 - phi"),
                ("heat.conductivity[1]: is -2 at cell", "heat.conductivity=[1, -2, 1]"),
                ("heat.conductivity: a list has three", "heat.conductivity=[1, 2]"),
                ("heat.diffusivity: cannot be given beside heat.capacity", "heat={diffusivity: 1, capacity: 2}"),
                ("radiation.emissivity: is 1.2 at cell (7,0,0)", radiation % (1.2, 300)),
                ("radiation.ambient: is -20 at cell (7,0,0)", radiation % (1, -20)),
                ("emissivity: the temperature is below zero beside cell (7,0,0)", radiation % (1, 3),
                 "heat.initial=-5"),
                ("convection.h: is -1 at cell", "boundary.x.hi={convection: {h: -1, ambient: 0}}"),
                ("convection.ambient: is required", "boundary.x.hi={convection: {h: 1}}"),
                ("did you mean convection?", "boundary.x.hi={convecton: {h: 1}}"),
                ("but not to dirichlet", "boundary.x.lo.flux=1"),
                ("y is flat", "boundary.y={flux: 1}"),
                ("heat.source.shape: is 0 all over the grid", "heat.source={shape: x > 2, total: 1}"),
                ("heat.source.total: is an integral", "heat.source={shape: 1, total: x}"),
                ("time.accuracy: must be above 0", "time.accuracy=0")]:
            with self.subTest(words):
                self.refused(words, self.write(BAR), *overrides)

    def test_a_body_that_cannot_lose_heat_has_no_steady_state(self):
        self.refused("no steady state: the source and the walls bring in 5 a second", self.write(BAR),
                     "boundary.x.lo={flux: 5}", "time.method=steady", "plot.every=0")
        steady = ["in.yaml", "time.method=steady", "plot.every=0", "heat.conductivity=x > 0.125"]
        self.refused("no steady state: the source and the walls bring in 5 a second", *steady,
                     "boundary.x.hi={flux: 5}")
        for source in ("x > 0.5", "x < 0.1"):
            self.assertIn("no steady state: heat enters",
                          self.launch("heat3d", *steady, f"heat.source={source}", status=1).stderr)

    def test_a_material_that_fails_on_the_way_ends_the_run_with_its_name(self):
        for method in ("explicit", "implicit", "backward_euler, dt: 0.1"):
            result = self.launch("heat3d", self.write(BAR), "heat={conductivity: (400 - phi)/100, source: 1000}",
                                 f"time={{nsteps: 1e6, method: {method}}}", "plot.every=0", status=1)
            self.assertRegex(result.stderr, r"after step \d+: .*heat.conductivity: is -\S+ at cell")

    def test_a_runaway_ends_with_advice(self):
        result = self.launch("heat3d", self.write(BAR), "heat.source=9*exp(phi - 300)", "plot.every=0",
                             "time={method: implicit, nsteps: 1e6}", status=1)
        self.assertRegex(result.stderr, "it may be running away. Try ")

    def test_a_thin_material_gets_a_warning_and_one_that_fills_its_cells_gets_none(self):
        for layer, is_thin in [("x < 0.03", True), ("abs(x - 0.56) < 0.01", True), ("abs(x - 0.517) < 0.001", True),
                               ("x < 0.125", False)]:
            result = self.launch("heat3d", self.write(BAR), f"heat.conductivity={layer} ? 0.1 : 1", "--check")
            self.assertEqual("too thin for the grid" in result.stderr, is_thin, layer)

    def test_likely_slips_get_warnings_and_their_mended_forms_none(self):
        beam = "boundary.x.hi={flux: exp(-((y - %s)/%s)^2)}"
        latent = "define.c={table: [[999 - %s, 1], [999, 1000], [999 + %s, 1]]}"
        radiation = "boundary.x.hi={radiation: {emissivity: 1, ambient: %s}}"
        common = [self.write(BAR), "grid.n_cell=[8,8,1]", "boundary.y=insulated", "--check"]
        for words, slip, mended in [
                ("flux: is too thin for the grid", [beam % (0.5, 0.02)], [beam % (0.5, 0.2)]),
                ("shape: lies outside the grid", ["heat.source={shape: exp(-((x + 0.5)/0.1)^2), total: 1}"],
                 ["heat.source=exp(-((x + 0.5 - t)/0.1)^2)"]),
                ("heat.capacity: has a peak at 999", [latent % (0.1, 0.1), "heat.capacity=c(phi)"],
                 [latent % (2, 2), "heat.capacity=c(phi)"]),
                ("ambient: is 25 kelvin", [radiation % 25], [radiation % 298]),
                ("heat.capacity is not given", ["heat.conductivity=35"],
                 ["heat.conductivity=35", "time.method=steady"]),
                ("time.accuracy: has no effect", ["time.accuracy=1"], ["time.accuracy=1", "time.method=implicit"]),
                ("heat.source: switches in time", ["heat.source=t < 1"], ["heat.source=t < 1", "time.land_on=1"])]:
            with self.subTest(words):
                self.assertIn(words, self.launch("heat3d", *common, *slip).stderr)
                self.assertNotIn("warning", self.launch("heat3d", *common, *mended).stderr)

    def test_another_app_has_no_thermal_walls(self):
        self.refused("boundary.x.flux: unknown key", self.write("grid: {n_cell: 4}\ntime: {nsteps: 1}"),
                     "gray_scott.v=0",
                     "boundary.x.flux=1", app="gray_scott")
