"""A grid that is too large is refused before any slow work."""

import os
import resource
import subprocess

from harness import ProgramTest, command, on_gpu


class Memory(ProgramTest):
    def attempt(self, app, *arguments, mebibytes=None):
        """The exit status, the errors, and the most memory that the app held, in MiB."""
        def limit():
            if mebibytes:
                resource.setrlimit(resource.RLIMIT_DATA, (mebibytes << 20, mebibytes << 20))

        with subprocess.Popen(command(app) + list(arguments), cwd=self.folder, preexec_fn=limit, text=True,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                              env={**os.environ, "OMP_NUM_THREADS": "1"}) as process:
            errors = process.stderr.read()
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        return process.returncode, errors, usage.ru_maxrss >> 10

    def test_millions_of_boxes_are_not_laid_out_first(self):
        inputs = self.write("{grid: {n_cell: 65536}, heat: {initial: 0}, time: {nsteps: 1}}")
        peaks = []
        for size in ("auto", 256):
            status, errors, peak = self.attempt("heat3d", inputs, f"grid.max_grid_size={size}")
            self.assertEqual(status, 1, errors)
            self.assertRegex(errors, "out of (GPU )?memory")
            peaks.append(peak)
        self.assertLess(peaks[1], peaks[0] + 100)

    def test_fields_are_made_before_formulas_are_sampled(self):
        if on_gpu() or self.attempt("heat3d", "--version", mebibytes=150)[0] != 0:
            self.skipTest("this build's memory cannot be limited")
        # The first field fits in the limit. Sampling would end the run with another error.
        bad = "log(-x)"
        for app, planes, section in (("heat3d", 200, f"heat: {{initial: {bad}}}"),
                                     ("heat3d", 100, f"heat: {{initial: 0, diffusivity: {bad}}}"),
                                     ("gray_scott", 100, f"gray_scott: {{v: {bad}}}"),
                                     ("wave3d", 70, f"wave: {{u: {bad}}}"),
                                     ("euler3d", 26, f"euler: {{density: {bad}, pressure: 1}}")):
            with self.subTest(section):
                inputs = self.write(f"{{grid: {{n_cell: [256, 256, {planes}]}}, time: {{nsteps: 1}}, {section}}}")
                status, errors, _ = self.attempt(app, inputs, mebibytes=220)
                self.assertEqual(status, 1, errors)
                self.assertIn("out of memory", errors)
                self.refused("it must be finite", inputs, "grid.n_cell=4", app=app)

    def test_hancock_holds_two_copies_of_the_state_even_when_it_plots(self):
        if on_gpu() or self.attempt("heat3d", "--version", mebibytes=150)[0] != 0:
            self.skipTest("this build's resident memory is not that of its fields")
        inputs = self.write("{euler: {density: 1, pressure: 1 + x}, time: {method: hancock, nsteps: 2}}")
        (_, _, small), (status, errors, large) = (
            self.attempt("euler3d", inputs, f"grid.n_cell={cells}", "plot.every=2") for cells in (4, 128))
        self.assertEqual(status, 0, errors)
        self.assertAlmostEqual((large - small) / (5 * 8 * 132**3 / 2**20), 2.1, delta=0.25)
