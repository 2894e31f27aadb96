"""time.land_on: steps end exactly on the given times."""

import numpy as np
from harness import INPUTS
from restart_harness import RestartTest

# phi adds up the lengths of the steps that the app was given.
CLOCK = "{grid: {n_cell: 4}, heat: {initial: 0, source: 1}, time: {dt: 0.003}, history: {every: 1}}"
SOD = INPUTS / "euler3d" / "sod.yaml", "grid.n_cell=[20,1,1]", "plot.interval=0", "history.every=1"


class LandOn(RestartTest):
    def clock(self, *overrides):
        output = self.launch("heat3d", self.write(CLOCK), *overrides).stdout
        history = self.history()
        np.testing.assert_allclose(history["phi_max"], history["time"], rtol=1e-12)
        self.assertIn(f"steps={history['step'][-1]:.0f} end_time=", output)
        return history["time"]

    def test_each_period_is_cut_into_equal_steps(self):
        for method in "explicit", "backward_euler":
            times = self.clock("time={land_on: 0.01, stop_time: 0.106}", f"time.method={method}")
            self.assertEqual(list(times[:-1:4]), [n * 0.01 for n in range(11)])
            np.testing.assert_allclose(np.diff(times), [0.0025] * 42 + [0.001], rtol=1e-11)
            self.assertEqual(times[-1], 0.106)

    def test_a_list_and_the_full_steps_after_it(self):
        times = self.clock("time={land_on: [0, 0.001, 0.007, 0.014], nsteps: 8}", "time.method=crank_nicolson")
        self.assertEqual(list(times[[1, 3, 6]]), [0.001, 0.007, 0.014])
        np.testing.assert_allclose(np.diff(times), [0.001, 0.003, 0.003] + [0.007 / 3] * 3 + [0.003] * 2, rtol=1e-12)

    def test_a_period_that_dt_divides_leaves_no_sliver(self):
        times = self.clock("time={dt: 0.01, land_on: 0.03, stop_time: 3}")
        np.testing.assert_allclose(np.diff(times), [0.01] * 300, rtol=1e-11)

    def test_a_pulse_is_on_for_exactly_half_of_each_period(self):
        done, _ = self.heat(self.write(CLOCK), "heat.source=0", "time={land_on: 0.05, stop_time: 3}",
                            "boundary.x={lo: even, hi: {neumann: 'fmod(t, 0.1) < 0.05'}}", "history.every=0")
        self.assertAlmostEqual(done["sum"] / 64, 1.5, 12)

    def test_probes_and_stop_when_see_a_landing_as_the_steps_do(self):
        self.launch("heat3d", self.write(CLOCK), "heat.diffusivity=0", "history.probes.wall=0",
                    "time={dt: 1, land_on: 0.7, stop_when: t >= 8.4}", "boundary.x.dirichlet=fmod(t, 2.1) < 0.7")
        self.assertLess(12 * 0.7, 8.4)
        np.testing.assert_allclose(self.history()["wall_phi"], [1, 0, 0] * 4 + [1], atol=1e-14)

    def test_steps_that_follow_the_state(self):
        self.launch("euler3d", *SOD)
        longest = np.diff(self.history()["time"]).max()
        for land_on, landings in ("0.03", [n * 0.03 for n in range(7)]), ("[0.001, 0.11]", [0.001, 0.11]):
            self.launch("euler3d", *SOD, f"time.land_on={land_on}")
            times = self.history()["time"]
            self.assertLessEqual({*landings, 0.2}, set(times))
            self.assertLessEqual(np.diff(times).max(), longest * 1.05)

    def test_steps_that_are_rejected_or_cut_short(self):
        self.launch("driver_app", self.write("{grid: {n_cell: 2}, mode: retry, history: {every: 1}}"),
                    "time={land_on: 0.7, stop_time: 5}")
        history = self.history()
        self.assertLessEqual({n * 0.7 for n in range(8)}, set(history["time"]))
        self.assertGreater(history["rejected"][-1], 0)
        np.testing.assert_allclose(history["elapsed_max"], history["time"], rtol=1e-14)

    def test_a_restart_on_or_between_landings_is_exact(self):
        rows_only = "plot.every=0", "history.every=1"
        cases = {"period": ("heat3d", "in.yaml", "time.land_on=0.003"),
                 "list": ("heat3d", "in.yaml", "time.land_on=[0.003, 0.0077, 0.011]", "time.method=crank_nicolson"),
                 "varying": ("euler3d", *SOD, "time.land_on=0.03", "checkpoint.every=10")}
        for name, run in cases.items():
            with self.subTest(name):
                self.enter(name)
                whole = self.done(self.launch(*run, *rows_only, "time.nsteps=17"))
                rows = self.files()["history.csv"]
                self.enter(name + " in parts")
                for steps in 5, 7, 17:
                    last = self.launch(*run, *rows_only, f"time.nsteps={steps}", "restart=latest")
                self.assertEqual(self.done(last), whole)
                self.assertEqual(self.files()["history.csv"], rows)

    def test_refuses_bad_times(self):
        for value, words in {"0": "time.land_on: must be above 0",
                             "[0.2, 0.1]": "time.land_on[1]: the times must increase",
                             "[-1]": "time.land_on[0]: must not be negative",
                             "1e-20": "time.land_on: time 1 is more than"}.items():
            with self.subTest(value):
                self.refused(words, self.write(CLOCK), "time.stop_time=1", f"time.land_on={value}")
