"""Failures while running end the whole job, with status 1 and their cause."""

from pathlib import Path

from harness import INPUTS, command
from restart_harness import RestartTest

SAMPLE = INPUTS / "heat3d.yaml"


class Failures(RestartTest):
    def test_an_exception_on_one_rank_ends_the_job_within_a_minute(self):
        # The other ranks are waiting for its ghost cells, and would do so for ever.
        self.assertIn("rank 1: only here", self.launch("scenarios", "fail_alone", ranks=3, status=1, limit=60).stderr)
        self.assert_no_rank_is_left()

    def test_a_field_that_outlives_the_runtime(self):
        errors = self.launch("scenarios", "outlive", status=1).stderr
        self.assertIn("a field outlives the Runtime", errors)
        self.assertIn("afterwards: the Runtime has ended", errors)

    def test_ranks_that_differ(self):
        for action, words in (("fill", "a Layout's boxes or owners"), ("write", "the fields' layouts")):
            errors = self.launch("scenarios", "differ", action, ranks=3, status=1).stderr
            self.assertEqual(errors.count("the ranks differ in " + words), 1, errors)
        other = [":", "-n", "1", *command("heat3d"), "in.yaml", "grid.max_grid_size=4"]
        self.assertIn("the ranks differ in their command lines", self.heat3d(*other, ranks=2, status=1).stderr)

    def test_a_layout_that_is_new_to_some_ranks_only(self):
        for strays in ("one", "most"):
            errors = self.launch("scenarios", "differ_later", strays, ranks=3, status=1, limit=60).stderr
            self.assertIn("the ranks differ in a Layout's boxes or owners", errors)
            self.assert_no_rank_is_left()

    def test_a_rank_that_is_late_for_a_new_layout_is_no_failure(self):
        self.assertNotIn("Layout", self.launch("scenarios", "come_late", ranks=3).stderr)

    def test_a_folder_that_cannot_be_written_is_found_before_step_1(self):
        (self.folder / "file").touch()
        for override, *options in (("checkpoint.prefix=file/a/b",), ("plot.prefix=file/b", "--check"),
                                   ("history.file=file/b", "--check"), ("checkpoint.prefix=" + "b" * 243, "--check")):
            errors = self.heat3d(override, *options, ranks=None if options else 3, status=1).stderr
            self.assertEqual(errors.count("cannot write " + override.partition("=")[2]), 1, errors)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["file", "in.yaml"])

    def test_a_plotfile_that_cannot_be_written(self):
        (self.folder / "plt_00008.hdf.part" / "in the way").mkdir(parents=True)
        self.assertEqual(self.heat3d(ranks=3, status=1).stderr.count("cannot write plt_00008.hdf"), 1)

    def test_a_grid_that_fits_each_rank_but_not_their_node(self):
        sizes = dict(line.split()[:2] for line in Path("/proc/meminfo").read_text().splitlines())
        planes = (int(sizes["MemTotal:"]) + int(sizes["SwapTotal:"])) * 1024 * 3 // 2 // (8 * 1024 * 1024)
        errors = self.heat3d(f"grid={{n_cell: [1024, 1024, {planes}], max_grid_size: auto}}", "time.dt=auto",
                             "run.place=cpu", "--check", ranks=4, status=1).stderr
        self.assertEqual(errors.count(f"node's 4 rank(s) need at least {8 * planes} MiB"), 1, errors)

    def test_a_value_that_is_not_finite_is_found_within_100_steps_and_never_saved(self):
        overflow = ("heat.source=(x > 0.9 && y > 0.9 && z > 0.9) * 5e307", "heat.diffusivity=0",
                    "boundary.x=periodic", "plot.every=0", "time={dt: 0.0125, nsteps: 999}")
        for every, step, saved in ((0, 200, []), (70, 200, [70, 140]), (75, 150, [75])):
            self.enter(str(every))
            errors = self.heat3d(*overflow, f"checkpoint.every={every}", status=1).stderr
            self.assertRegex(errors, rf"phi is (nan|inf) at cell \(\d+,\d+,\d+\), found at step {step}\n")
            self.assertEqual(self.checkpoints(), saved)

    def test_a_growing_wall_is_warned_of_and_stops_the_run(self):
        errors = self.launch("heat3d", SAMPLE, "grid.n_cell=[8,1,1]", "boundary.x.robin={a: -15, b: 1, c: 0}",
                             "time={dt: auto, nsteps: 9000}", "plot.every=3000", status=1).stderr
        self.assertIn("boundary.x.robin.a: a and b differ in sign", errors)
        self.assertIn("found at step 300\n", errors)

    def test_component_names_that_cannot_be_stored(self):
        for names, words in (("a", "1 name(s) for 2"), ("a a", "are named 'a'"), ("a b/c", "'b/c' cannot")):
            self.assertIn(words, self.launch("scenarios", "plot_as", *names.split(), status=1).stderr)
        self.assertEqual(list(self.files()), ["in.yaml"])

    def test_a_field_that_overflows(self):
        result = self.launch("heat3d", SAMPLE, "heat.initial=1.7e308", "time.nsteps=2", "plot.every=0", status=1)
        self.assertIn("phi is nan at cell (0,0,0), found at step 2", result.stderr)
        self.assertNotIn("done", result.stdout)
