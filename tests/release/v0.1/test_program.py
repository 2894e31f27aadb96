"""The program in program/, built as RELEASED_API, passes its own checks and writes what it should."""

import os

import numpy as np
from outcome import RunTest

INPUTS = """
grid: {n_cell: [8, 4, 2], hi: [8, 4, 2], max_grid_size: 2}
boundary: {x: held}
time: {nsteps: 4}
plot: {every: 2}
history: {every: 2}
run: {steps_per_pass: 1, overlap: false}
"""


class Program(RunTest):
    def call(self, *arguments, **options):
        return self.launch(os.environ["RELEASED_API"], *arguments, **options)

    def demo(self, *arguments, **options):
        (self.folder / "in.yaml").write_text(INPUTS)
        return self.call("in.yaml", *arguments, **options).stdout.splitlines()

    def check_end(self, lines, step, time, value):
        self.assertEqual(self.last_line(lines[-2]),
                         {"steps": step, "time": time, "min": value, "max": value, "sum": 64 * value})
        self.assertEqual(lines[-1], f"ended {step} {time:f}")

    def test_the_library_on_one_rank(self):
        self.assertIn("library: checked", self.call("library").stdout)

    def test_the_library_on_three_ranks(self):
        self.assertIn("library: checked", self.call("library", ranks=3).stdout)
        self.assertEqual(self.series("series/plt"), {"plt_00000.hdf": 0, "plt_00010.hdf": 0.5, "plt_00030.hdf": 2})
        _, y, x = np.mgrid[0:2, 0:4, 0:8] + 0.5
        np.testing.assert_array_equal(self.plot("plain.hdf")["a"], x * y)
        np.testing.assert_array_equal(self.plot("flux.hdf")["flux"], x)

    def test_a_runtime_of_its_own(self):
        self.assertIn("own_runtime: checked", self.call("own_runtime", ranks=2).stdout)

    def test_within_its_own_mpi_and_kokkos(self):
        result = self.call("hosted")
        self.assertIn("hosted: checked", result.stdout)
        self.assertIn("error: bad input, on purpose", result.stderr)

    def test_fixed_steps_and_a_restart(self):
        self.check_end(self.demo("checkpoint.every=2", "time.nsteps=2"), 2, 0.5, 1.5)
        self.check_end(self.demo("checkpoint.every=2", "restart=latest", ranks=2), 4, 1, 3)
        self.assertEqual(list(self.history().items()), [
            ("step", [0, 2, 4]), ("time", [0, 0.5, 1]),
            ("u_min", [0, 1.5, 3]), ("u_max", [0, 1.5, 3]), ("u_sum", [0, 96, 192]),
            ("taken_min", [0, 2, 4]), ("taken_max", [0, 2, 4]), ("taken_sum", [0, 128, 256]), ("lag", [0, -1, -2])])
        self.assertEqual(self.series(), {"plt_00000.hdf": 0, "plt_00002.hdf": 0.5, "plt_00004.hdf": 1})
        self.assertEqual({name: set(values.flat) for name, values in self.plot("plt_00004.hdf").items()},
                         {"u": {3}, "taken": {4}, "twice": {6}, "clock": {1}})

    def test_steps_that_follow_a_limit(self):
        self.check_end(self.demo("demo.loop=adaptive", "demo.rate=2"), 4, 5, 10)

    def test_a_steady_solve(self):
        self.check_end(self.demo("demo.loop=steady", "boundary.x=even"), 1, 0, 3)

    def test_check_help_and_bad_input(self):
        self.assertEqual(self.demo("--check")[-1], "ended 0 0.000000")
        self.demo("demo.rat=1", status=2)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["in.yaml", "released"])
        self.assertIn("Grows a field.", self.call("--help").stdout)
