"""What an app or its inputs can ask of the Driver: hidden state, fixed axes, the plots' fields, and named numbers."""

import os
from unittest import mock

import h5py
import numpy as np
from harness import ProgramTest

APP = "{grid: {n_cell: 4}, mode: stop, time: {dt: 0.5, nsteps: 4}}"
HEAT = "{grid: {n_cell: 4}, heat: {initial: x}, time: {nsteps: 1}, plot: {every: 1}}"


class State(ProgramTest):
    def plotted(self, path="plt_00004.hdf"):
        with h5py.File(self.folder / path) as file:
            return file["ashlar/names"][()].decode().split()

    def test_hidden_state_is_restored_but_not_reported(self):
        run = "driver_app", self.write(APP), "fraction=2", "plot.every=4", "history.probes.a=0.5", "restart=latest"
        self.assertIn("min=4 max=4 sum=256", self.launch(*run).stdout)
        self.assertEqual(self.plotted(), ["steps", "phi", "costly"])
        self.assertEqual(self.history().dtype.names[2:], ("steps_min", "steps_max", "steps_sum", "phi_min", "phi_max",
                                                          "phi_sum", "costly", "a_steps", "a_phi"))
        self.assertIn("memory 14, finished", self.launch(*run, "time.nsteps=7", ranks=3).stderr)

    def test_hidden_state_must_be_finite(self):
        self.assertIn("memory is inf", self.launch("driver_app", self.write(APP), "fraction=1e308", status=1).stderr)

    def test_only_the_chosen_fields_are_plotted_or_derived(self):
        run = "driver_app", self.write(APP), "plot.every=4"
        self.assertIn("derived", self.launch(*run, "plot.fields=[costly, steps]").stdout)
        self.assertEqual(self.plotted(), ["costly", "steps"])
        # phi is then on other boxes, so it could not share a plot.
        self.assertNotIn("derived", self.launch(*run, "plot.fields=steps", "forgets=true").stdout)
        self.assertEqual(self.plotted(), ["steps"])

    def test_refuses_bad_fields_and_units(self):
        for override, words in {
            "plot.fields=[steps, phy]": "plot.fields[1]: there is no field 'phy' to plot (did you mean phi?)",
            "plot.fields=memory": "there is no field 'memory' to plot",
            "plot.fields=[phi, phi]": "plot.fields[1]: 'phi' is repeated",
            "plot.fields=[]": "plot.fields: is empty",
            "plot.units={lenght: m}": "plot.units.lenght: unknown key (did you mean length?)",
            "plot.units=m": "plot.units: expected a map",
        }.items():
            with self.subTest(override):
                self.refused(words, self.write(APP), "plot.every=4", override, app="driver_app")


class Boundary(ProgramTest):
    def test_the_banner_lists_the_walls(self):
        for overrides, line in {
            (): "x=periodic y=periodic z=periodic",
            ("grid.n_cell=[4, 4, 1]", "boundary={x: {dirichlet: 1}, y: {lo: even, hi: [{neumann: 1}]}}"):
                "x=dirichlet y=even|[neumann] z=flat",
            ("boundary.z={lo: {where: x < 1/6, then: odd, else: {neumann: 1}}, hi: odd}",):
                "x=periodic y=periodic z=where(odd,neumann)|odd",
        }.items():
            self.assertIn(f"\nwalls: {line}\n", self.launch("heat3d", self.write(HEAT), *overrides, "--check").stdout)

    def test_a_growing_part_of_a_split_wall_is_warned_of(self):
        for a, count in (-1, 1), (1, 0):
            wall = f"boundary.y={{lo: odd, hi: {{where: x < 0.5, then: odd, else: {{robin: {{a: {a}, b: 1, c: 0}}}}}}}}"
            errors = self.launch("heat3d", self.write(HEAT), wall, "--check").stderr
            self.assertEqual(errors.count("boundary.y.hi.else.robin.a: a and b differ in sign"), count, errors)

    @mock.patch.dict(os.environ, WALLED_IN_X_AND_PERIODIC_IN_Y="1")
    def test_axes_that_the_app_declares(self):
        output = self.launch("driver_app", self.write(APP), "plot.every=4", "boundary.z=even").stdout
        self.assertIn("walls: x=app y=periodic z=even\n", output)
        with h5py.File(self.folder / "plt_00004.hdf") as file:
            self.assertEqual(list(file["ashlar"].attrs["periodic"]), [0, 1, 0])
        self.launch("driver_app", "in.yaml", "mode=hold", "boundary={x: odd, y: periodic}")

    @mock.patch.dict(os.environ, WALLED_IN_X_AND_PERIODIC_IN_Y="1")
    def test_inputs_must_agree_with_declared_axes(self):
        for override, words in {"boundary.x=periodic": "boundary.x: this app has walls in x",
                                "boundary.y=even": "boundary.y: this app is periodic in y",
                                "boundary.x=even": "boundary.x: this app sets its own walls",
                                "mode=hold": "boundary.x: needs a condition"}.items():
            with self.subTest(override):
                self.refused(words, self.write(APP), override, app="driver_app")


class Names(ProgramTest):
    def test_every_number_may_be_an_expression(self):
        inputs = """
            grid: {{n_cell: [{8}, {4}, 1], lo: {minus_2}, hi: {tau}, max_grid_size: {4}}}
            euler: {{density: 2 + sin(x), pressure: 1, gamma: {gamma}}}
            time: {{dt: {dt}, cfl: {half}, tolerance: {half}, nsteps: {12}, stop_time: {8}, land_on: [{first}, {4}],
                   stop_when: t > {8}, stop_every: {2}}}
            plot: {{every: {4}, interval: {half}}}
            history: {{every: {2}, interval: {half}, probes: {{a: [{half}, {2}, {minus_2}]}}}}
            checkpoint: {{every: {2}, interval: {half}, keep: {2}}}
            run: {{wall_time: {hour}, cpu_percent: {0}, steps_per_pass: {2}}}
            """
        values = {"minus_2": ("-N/2", -2), "tau": ("2*pi", 2 * np.pi), "gamma": ("5/3", 5 / 3), "half": ("2/N", 0.5),
                  "dt": ("h", 1 / 64), "first": ("2.5*h", 2.5 / 64), "hour": ("'N > 1 ? 3600 : 1'", 3600)}
        found = []
        for form, whole in enumerate(([f"{n}*N/4" for n in range(13)], range(13))):
            self.folder /= "plain" if form else "named"
            self.folder.mkdir()
            text = inputs.format(*whole, **{name: pair[form] for name, pair in values.items()})
            output = self.launch("euler3d", self.write(text), "define={N: 4, h: 1/N^3}").stdout
            self.assertIn("cells=8x4x1 boxes=2\n", output)
            found.append((sorted(path.name for path in self.folder.iterdir()), self.history().tolist()))
        self.assertEqual(found[0], found[1])
        self.assertEqual([row[0] for row in found[0][1]], list(range(0, 13, 2)))

    def test_a_restart_notices_a_file_that_has_changed(self):
        def restart(steps, array, power):
            with h5py.File(self.folder / "data.h5", "w") as file:
                file["array"], file["power"] = np.full((2, 2, 2), array), [[0, power], [1, power]]
            return self.launch("heat3d", self.write(HEAT), "restart=latest", f"time.nsteps={steps}",
                               "define.k={file: data.h5, dataset: array}",
                               "define.P={table: {file: data.h5, dataset: power}}",
                               "heat={diffusivity: k, source: P(x)}")

        restart(1, 1, 5)
        self.assertNotIn("warning", restart(2, 1.0, 5).stderr)
        for steps, name, data in (3, "k", (2, 5)), (4, "P", (2, 6)):
            result = restart(steps, *data)
            self.assertIn(f"checkpoint's: define.{name} (its file has changed) time.nsteps\n", result.stdout)
            self.assertIn(f"is not the result of these inputs: it was computed with another define.{name};",
                          result.stderr)

    @mock.patch.dict(os.environ, OWN_KEYS="1")
    def test_an_apps_own_keys_win(self):
        output = self.launch("driver_app", self.write(APP), "define.flag=a b", "time={land_on: 0.2, stop_when: 1}",
                             "plot={every: 4, fields: steps}", "history.every=4", "amr.max_level=3").stdout
        for line in "define.flag is a b", "time.land_on is 0.2", "history.probes is mine", "done steps=4 time=2 ":
            self.assertIn(line, output)
        self.assertEqual(self.history().dtype.names[-1], "costly")
        self.assertEqual(self.field("plt_00004.hdf").shape, (4, 4, 4))
