"""time.stop_when and Driver::stop_when: a run that ends once something holds."""

import re

from harness import INPUTS
from restart_harness import RestartTest

# phi is the number of steps.
COUNTER = """
grid: {n_cell: 6}
heat: {initial: 0, diffusivity: 0, source: 2}
time: {dt: 0.5}
plot: {every: 1000, views: false}
history: {every: 1000, probes: {middle: 0.5}}
checkpoint: {every: 20}
"""
APP = "{grid: {n_cell: 4}, mode: stop, time: {dt: 0.5}}"


class StopWhen(RestartTest):
    def enter(self, name):
        super().enter(name)
        self.write(COUNTER)

    def last_step(self, result):
        return int(re.match(r"done steps=(\d+)", self.done(result))[1])

    def test_it_ends_with_a_plot_a_row_and_a_checkpoint(self):
        result = self.heat3d("time.stop_when=middle_phi > 30")
        self.assertIn("time.stop_when is tested every 24 steps", result.stdout)
        self.assertIn("time.stop_when holds at step 48\n", result.stdout)
        self.assertEqual(self.series("plt"), [("plt_00000.hdf", 0), ("plt_00048.hdf", 24)])
        self.assertEqual(list(self.history()["middle_phi"]), [0, 48])
        self.assertEqual(self.checkpoints(), [20, 40, 48])

    def test_the_example_in_the_manual(self):
        page = (INPUTS.parent / "docs" / "outputs.md").read_text()
        self.launch("heat3d", self.write(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1]))
        history = self.history()
        self.assertEqual(list(history["far_phi"][-2:] > 3), [False, True])
        self.assertEqual(list(history["time"][:-1]), [n * 0.05 for n in range(len(history) - 1)])

    def test_the_step_at_which_it_ends(self):
        for overrides, step in {
            ("time.stop_when=phi_max > 30", "time.stop_every=1"): 31,
            ("time.stop_when=phi_max > 30", "time.stop_every=7", "history.every=1"): 35,
            ("time.stop_when=phi_max > 30", "time.nsteps=40"): 40,
            ("time.stop_when=phi_min > 2.5", "time.method=backward_euler"): 3,
            ("time.stop_when=phi_sum == 0",): 0,
            ("time.stop_when=step > 130",): 131,
            ("time.stop_when=t >= 3.2 && time > 0", "time.land_on=0.8"): 8,
            ("time.stop_when=sqrt(phi_max - 30)",): 48,
            ("time.stop_when=hot", "define={limit: 2, hot: phi_max > limit}", "time.stop_every=limit"): 4,
            ("time.stop_when=0", "time.nsteps=3"): 3,
        }.items():
            with self.subTest(overrides):
                self.assertEqual(self.last_step(self.heat3d(*overrides, "checkpoint.every=0", "plot.every=0")), step)

    def test_steps_that_follow_the_state_are_each_tested(self):
        self.launch("euler3d", self.write("{grid: {n_cell: [20, 1, 1]}, history: {every: 1}}"),
                    "euler={density: 1, pressure: 1 + sin(pi * x)}", "time.stop_when=density_max > 1.1")
        densest = self.history()["density_max"]
        self.assertGreater(len(densest), 3)
        self.assertEqual(list(densest > 1.1), [False] * (len(densest) - 1) + [True])

    def test_a_restart_ends_at_the_same_step_and_then_has_finished(self):
        run = "time.stop_when=phi_max > 30", "restart=latest"
        whole = self.done(self.heat3d(*run))
        expected = self.contents()
        self.assertIn("the run has already finished", self.heat3d(*run).stdout)
        self.assert_contents(expected)

        (self.folder / "chk_00048.hdf").unlink()  # At step 40 it holds, but is not tested.
        self.assertEqual(self.done(self.heat3d(*run, ranks=3)), whole)
        self.assert_contents(expected)

        longer = self.heat3d("time.stop_when=phi_max > 60", "time.stop_every=5", "restart=latest")
        self.assertEqual(self.last_step(longer), 65)
        self.assertNotIn("warning", longer.stderr)

    def test_only_the_columns_that_it_uses_are_found_and_steps_stay_in_batches(self):
        def run(condition):
            output = self.launch("driver_app", self.write(APP), f"time.stop_when={condition}").stdout
            return output.count("column\n"), re.findall(r"batch of (\d+)", output)

        self.assertEqual(run("steps_max > 30"), (0, ["24", "24"]))
        self.assertEqual(run("costly * steps_max > 30"), (3, ["24", "24"]))
        self.assertEqual(run("t > 10"), (0, ["21"]))

    def test_an_apps_condition(self):
        run = "driver_app", self.write(APP), "bound=7", "restart=latest"
        self.assertEqual(self.last_step(self.launch(*run, "time.nsteps=8")), 8)
        result = self.launch(*run, ranks=2)
        self.assertIn("the app's stop_when holds at step 9\n", result.stdout)
        self.assertIn(", finished", result.stderr)
        self.assertEqual(self.checkpoints(), [8, 9])
        self.assertIn("the run has already finished", self.launch(*run).stdout)

    def test_ranks_that_disagree_end_the_run(self):
        errors = self.launch("driver_app", self.write(APP), "bound=3 + 3 * x", ranks=2, status=1).stderr
        self.assertIn("whether the app's stop_when holds at step 3", errors)

    def test_a_wall_that_goes_bad_under_a_probe_is_a_failure_of_the_run(self):
        wall = ["boundary.x={dirichlet: sqrt(0.75 - t)}", "history.probes.middle=[0, 0.5, 0.5]", "time.nsteps=2"]
        for reader in (["history.every=1"], ["history.every=0", "time={stop_when: middle_phi > 9, stop_every: 1}"]):
            errors = self.launch("heat3d", "in.yaml", *wall, *reader, status=1).stderr
            self.assertIn("after step 2: command line: boundary.x.dirichlet: is nan", errors)

    def test_refuses_bad_conditions(self):
        for overrides, words in {
            ("time.stop_when=phi_mx > 1",): "unknown name 'phi_mx' (did you mean phi_max?)",
            ("time.stop_when=middle > 1",): "(did you mean middle_phi?)",
            ("time.stop_when=x > 1",): "time.stop_when: may not vary in space",
            ("time.stop_when=0",): "time.nsteps: is required",
            ("time.stop_when=t > 1", "time.stop_every=0"): "time.stop_every: expected a whole number from 1",
            ("time.nsteps=1", "time.stop_every=2"): "time.stop_when, which is not given",
            ("time.stop_when=t > 1", "define.hot=phi_mx > 1"): "define.hot: unknown name 'phi_mx'",
        }.items():
            with self.subTest(overrides):
                self.refused(words, "in.yaml", *overrides)
