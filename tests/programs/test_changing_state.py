"""Apps that remake their boxes, hold plain numbers, and reject or shorten steps."""

import h5py
import numpy as np
from harness import on_gpu
from restart_harness import RestartTest

REGRID = """
mode: regrid
grid: {n_cell: [9, 6, 4], max_grid_size: 3}
time: {dt: 0.125, nsteps: 11}
plot: {every: 1, views: false}
history: {every: 1}
checkpoint: {every: 1}
"""
RETRY = """
mode: retry
grid: {n_cell: 2}
time: {stop_time: 2.2}
plot: {interval: 0.5, views: false}
history: {every: 1}
checkpoint: {every: 1}
"""


class ChangingState(RestartTest):
    def app(self, inputs, *overrides, **options):
        return self.launch("driver_app", self.write(inputs), *overrides, **options)

    def boxes(self, step):
        """Each box of that step's plot, as slices of a [k, j, i] array."""
        with h5py.File(self.folder / f"plt_{step:05}.hdf") as file:
            return [np.s_[k0:k1 + 1, j0:j1 + 1, i0:i1 + 1] for i0, i1, j0, j1, k0, k1 in file["VTKHDF/Level0/AMRBox"]]

    def assert_restarts_exactly(self, inputs, stops, *overrides):
        """A run that is stopped after each of `stops` steps, and goes on with other ranks, against an unbroken one."""
        done = self.done(self.app(inputs, *overrides))
        expected = self.contents()
        self.enter("broken")
        for step, ranks in zip(stops, (2, None, 3), strict=True):
            self.app(inputs, *overrides, "restart=latest", f"time.nsteps={step}", ranks=ranks)
        self.assertEqual(self.done(self.app(inputs, *overrides, "restart=latest")), done)
        self.assert_contents(expected)

    def test_plots_and_the_history_follow_new_boxes(self):
        self.app(REGRID, ranks=2)
        history = self.history()
        phi, factor, seed = np.zeros((4, 6, 9)), 0.1, 2**60 + 1
        for step in range(1, 12):
            smooth = (np.roll(phi, 1, 2) + np.roll(phi, -1, 2) + np.roll(phi, 1, 1) + np.roll(phi, -1, 1) + phi) / 5
            for box in self.boxes(step - 1):
                phi[box] = smooth[box] + factor * smooth[box].size
            factor /= 1.1
            seed += 7 * (step % 3 == 0)
            length, size = (9 - seed % 3, 2 + seed % 5) if step >= 3 else (9, 4)
            phi[:, :, length:] = 0
            plot = self.snapshot(f"plt_{step:05}.hdf")
            for name, expected in (("phi", phi), ("twice", 2 * phi)):
                np.testing.assert_allclose([float.fromhex(value) for value in plot[name]],
                                           expected[:, :, :length].T.ravel(), rtol=1e-14)
            self.assertEqual(history["boxes"][step], np.prod(np.ceil(np.array([length, 6, 4]) / size)))
            np.testing.assert_allclose(history["phi_sum"][step], phi.sum(), rtol=1e-13)

    def test_a_run_that_remakes_its_boxes_restarts_exactly(self):
        self.assert_restarts_exactly(REGRID, (2, 3, 7), "boundary.y={dirichlet: sin(3 * t)}")

    def test_saved_cells_are_neither_dropped_nor_made_up(self):
        self.app(REGRID, "time.nsteps=6")
        cells = sum(np.zeros((4, 6, 9))[box].size for box in self.boxes(6))
        self.assertLess(cells, 216)
        errors = self.app(REGRID, "restart=chk_00006.hdf", "forgets=true", status=2).stderr
        self.assertRegex(errors, rf"'phi' has {cells} cells in the file and 216 here.*on_restart_layouts")

    def test_a_short_first_step_does_not_make_the_end_too_far(self):
        self.assertIn("the inputs are good", self.app(RETRY, "time.stop_time=1e12", "--check").stdout)

    def test_a_checkpoint_that_lacks_a_number_is_refused(self):
        self.app(RETRY, "time.nsteps=2", "forgets=true")
        errors = self.app(RETRY, "restart=latest", status=2).stderr
        self.assertRegex(errors, r"restart: .*chk_00002.hdf.* no number 'rejected'")

    def test_later_layouts_keep_the_shares_of_cpus_and_gpus(self):
        shares = "run={place: auto, cpu_percent: 25}" if on_gpu() else "run.place=cpu"
        self.assertIn("same owners", self.app(REGRID, shares, "--check", ranks=3).stdout)

    def test_time_follows_steps_that_are_rejected_or_shortened(self):
        times, rejections, dt, rejected = [0], [0], 0.1, 0
        while times[-1] < 2.2 - 1e-12:
            offer = min(dt, 2.2 - times[-1])
            if offer > 0.3:
                dt, rejected = 0.7 * offer, rejected + 1
                continue
            taken = 0.6 * offer if len(times) % 4 == 2 else offer
            dt = 1.9 * taken
            times.append(times[-1] + taken)
            rejections.append(rejected)
        self.app(RETRY)
        history = self.history()
        np.testing.assert_allclose(history["time"], times, rtol=1e-14)
        np.testing.assert_allclose(history["elapsed_max"], times, rtol=1e-14)
        self.assertEqual(list(history["rejected"]), rejections)
        self.assertEqual(history["time"][-1], 2.2)
        due = [history["time"][history["time"] >= time][0] for time in (0, 0.5, 1, 1.5, 2, 2.2)]
        self.assertEqual([time for _, time in self.series("plt")], sorted(set(due)))

    def test_a_last_step_that_is_shortened_does_not_end_the_run(self):
        self.app(RETRY, "time.stop_time=0.2")
        np.testing.assert_allclose(self.history()["time"], [0, 0.1, 0.16, 0.2], rtol=1e-14)

    def test_a_run_with_rejected_steps_restarts_exactly(self):
        # The last step of a leg is plotted, so every step is.
        self.assert_restarts_exactly(RETRY, (1, 2, 5), "plot.every=1")

    def test_a_step_that_goes_wrong_ends_the_run(self):
        for fraction, ranks, words in (("1.5", None, "step 2 was offered a dt of 0.19, and took 0.28"),
                                       ("-1", None, "that must be from 0 to the offer"),
                                       ("0", None, "step 2 was rejected 1000 times, at time 0.1"),
                                       ("1e-30", None, "the dt that was taken is 1.9"),
                                       ("0.5+x/4", 2, "the ranks differ in the dt that a step took")):
            with self.subTest(fraction):
                result = self.app(RETRY, f"fraction={fraction}", "checkpoint.every=0", ranks=ranks, status=1)
                self.assertIn(words, result.stderr)
