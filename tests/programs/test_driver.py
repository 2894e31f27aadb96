"""What every app gets from the Driver: its keys, plots by time, and the history."""

import csv
import re

import numpy as np
from harness import INPUTS, ProgramTest

APPS = ("heat3d", "gray_scott", "wave3d", "euler3d")
HEATED = "{grid: {n_cell: 4}, heat: {initial: 1, source: 2}, time: {dt: 0.001, stop_time: 0.0255}}"


class Driver(ProgramTest):
    def test_every_app_lists_the_common_keys_and_checks_its_samples(self):
        keys = {app: set(re.findall(r"^  (\w[\w.]*) ", self.launch(app, "--help").stdout, re.M)) for app in APPS}
        common = {key for key in keys["heat3d"] if not key.startswith("heat.")} - {"time.accuracy"}
        self.assertGreaterEqual(common, {"grid.n_cell", "time.cfl", "plot.interval", "history.file"})
        for app in APPS[1:]:
            self.assertGreater(keys[app], common)
            samples = list((INPUTS / app).glob("*.yaml"))
            self.assertTrue(samples)
            for sample in samples:
                self.assertIn("the inputs are good", self.launch(app, sample, "grid.n_cell=8", "--check").stdout)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_plots_by_time_and_by_step(self):
        self.launch("heat3d", self.write(HEATED), "plot={interval: 0.0075, every: 0}")
        self.assertEqual(len(self.series("plt")), 5)
        self.launch("heat3d", "in.yaml", "plot={interval: 0.0075, every: 20}")
        self.assertEqual([name for name, _ in self.series("plt")], [f"plt_{n:05}.hdf" for n in (0, 8, 15, 20, 23, 26)])
        for name, time in self.series("plt"):
            np.testing.assert_allclose(self.field(name), 1 + 2 * time, rtol=1e-14)

    def test_output_does_not_change_a_run_with_a_varying_step(self):
        sod = INPUTS / "euler3d" / "sod.yaml"
        plain = self.launch("euler3d", sod, "grid.n_cell=[50,1,1]", "plot.interval=0").stdout.splitlines()[-1]
        output = self.launch("euler3d", sod, "grid.n_cell=[50,1,1]", "history.file=history.csv").stdout.splitlines()[-1]
        self.assertEqual(plain.split()[:-1], output.split()[:-1])
        times = self.history()["time"]
        expected = [times[times >= 0.02 * n * (1 - 1e-12)][0] for n in range(11)]
        self.assertEqual([time for _, time in self.series("sod")], expected)

    def test_the_history_follows_the_solution_and_replaces_an_old_one(self):
        for _ in range(2):
            self.launch("heat3d", self.write(HEATED), "history={file: a b/é.csv, every: 10}", ranks=2)
        history = self.history("a b/é.csv")
        self.assertEqual(history.dtype.names, ("step", "time", "phi_min", "phi_max", "phi_sum"))
        self.assertEqual(list(history["step"]), [0, 10, 20, 26])
        np.testing.assert_allclose(history["phi_sum"], 64 * (1 + 2 * np.array([0, 0.01, 0.02, 0.0255])), rtol=1e-14)

    def test_several_fields_derived_values_and_awkward_names(self):
        inputs = self.write("{grid: {n_cell: 4}, time: {dt: 0.5, nsteps: 3}, plot: {every: 3}}")
        self.assertIn("checked: step 0, time 0, not finished", self.launch("driver_app", inputs, "--check").stderr)
        errors = self.launch("driver_app", inputs, "history.every=2", ranks=2).stderr
        self.assertIn("ran: step 3, time 1.5, finished", errors)
        for name, value in {"count": 0 + 1 + 2, "clock": 1.5, "twice": 3}.items():
            np.testing.assert_array_equal(self.field("plt_00003.hdf", name), np.full((4, 4, 4), value))
        with open(self.folder / "history.csv", newline="") as file:
            rows = list(csv.DictReader(file))
        self.assertEqual([row['a, "b"'] for row in rows], ["0", "1", "1.5"])
        self.assertEqual(rows[-1]["'=1+1"], "2")
        self.assertEqual(rows[-1]["clock_sum"], "96")  # The two end faces of a periodic axis are one.

    def test_refuses_bad_values(self):
        for override, words in {
            "plot.interval=-1": "plot.interval: must not be negative",
            "history.every=-1": "history.every",
            "time.cfl=1.1": "time.cfl: is a fraction",
            "time.tolerance=1": "time.tolerance: must be 0 or more and below 1",
        }.items():
            with self.subTest(override):
                self.refused(words, self.write(HEATED), override)
