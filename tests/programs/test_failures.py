"""Failures while running end the whole job, with status 1 and their cause."""

import resource

from harness import INPUTS, ProgramTest

SAMPLE = INPUTS / "heat3d.yaml"


class Failures(ProgramTest):
    def test_an_exception_on_one_rank(self):
        self.assertIn("rank 1: only here", self.launch("scenarios", "fail_alone", ranks=3, status=1).stderr)

    def test_a_field_that_outlives_the_runtime(self):
        errors = self.launch("scenarios", "outlive", status=1).stderr
        self.assertIn("a field outlives the Runtime", errors)
        self.assertIn("afterwards: the Runtime has ended", errors)

    def test_a_plotfile_that_cannot_be_written(self):
        (self.folder / "file").touch()
        (self.folder / "plt_00000.hdf.part" / "in the way").mkdir(parents=True)
        for prefix in ("file/plt", "plt"):
            errors = self.launch("heat3d", SAMPLE, f"plot.prefix={prefix}", ranks=3, status=1).stderr
            self.assertEqual(errors.count(f"cannot write {prefix}_00000.hdf"), 1, errors)

    def test_a_plotfile_over_the_file_size_limit(self):
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000_000, limits[1]))
        self.addCleanup(resource.setrlimit, resource.RLIMIT_FSIZE, limits)
        errors = self.launch("heat3d", SAMPLE, "grid.n_cell=140", "time.dt=auto", "heat.initial=1", status=1).stderr
        self.assertIn("the file-size limit is 20000000", errors)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_growing_wall_is_warned_of_and_stops_the_run_at_the_next_plot(self):
        errors = self.launch("heat3d", SAMPLE, "grid.n_cell=[8,1,1]", "boundary.x.robin={a: -15, b: 1, c: 0}",
                             "time={dt: auto, nsteps: 9000}", "plot.every=3000", status=1).stderr
        self.assertIn("boundary.x.robin.a: a and b differ in sign", errors)
        self.assertIn("found at step 3000", errors)

    def test_component_names_that_cannot_be_stored(self):
        for names, words in (("a", "1 name(s) for 2"), ("a a", "are named 'a'"), ("a b/c", "'b/c' cannot")):
            self.assertIn(words, self.launch("scenarios", "plot_as", *names.split(), status=1).stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_field_that_overflows(self):
        result = self.launch("heat3d", SAMPLE, "heat.initial=1.7e308", "time.nsteps=2", "plot.every=0", status=1)
        self.assertIn("phi is nan at cell (0,0,0), found at step 2", result.stderr)
        self.assertNotIn("done", result.stdout)
