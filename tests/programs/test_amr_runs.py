"""Refined runs as the driver sees them: inputs, restarts, the history, probes, progress and running out of memory."""

import os
import re
import resource
import subprocess
from unittest import mock

import h5py
import numpy as np
from amr_harness import GAS, AmrTest, Plot, means
from harness import INPUTS, command, on_gpu

BLAST = """
grid: {n_cell: [24, 16, 1]}
boundary: {y: {lo: reflect, hi: reflect}}
define: {hot: (x - 0.85)^2 + (y - 0.2)^2 < 0.01}
euler: {density: "hot ? 3 : 1", pressure: "hot ? 5 : 1", vx: 2}
time: {method: hancock, nsteps: 6}
amr: {max_level: 2, block: 4, buffer: 1, every: 3, refine: {relative_gradient: density, above: 0.15}}
"""
SPOT = """
grid: {n_cell: [16, 8, 1]}
boundary: {x: {lo: {dirichlet: 1}, hi: {convection: {h: 3, ambient: 1}}}}
heat: {initial: 1, conductivity: phi, source: {shape: x < 0.2, total: 1}, balance: true}
time: {nsteps: 3}
amr: {max_level: 2, block: 4, every: 1, refine: {where: x < 0.1 + 100*t && y < 0.2}}
"""

TORCH = """
grid: {n_cell: [12, 8, 8]}
boundary: {z: {lo: {dirichlet: 1 + 50*t}, hi: {radiation: {emissivity: 1, ambient: 100}}}}
define: {d: (x - 0.7 - 30*t)^2 + (y - 0.5)^2 + (z - 0.9)^2}
heat: {initial: 1 + x*z, capacity: 1 + phi*y, source: {shape: exp(-d/0.02), total: 9}, balance: true}
time: {nsteps: 5}
amr: {max_level: 2, block: 4, buffer: 0, refine: {where: d < 0.02 / (1 + level)}}
history: {probes: {p: [0.8, 0.5, 1]}}
"""
STILL = """
grid: {n_cell: [32, 16, 1]}
boundary: {x: insulated, y: insulated}
heat: {initial: 1, diffusivity: 0}
time: {dt: 0.125, nsteps: 0}
amr: {max_level: 1, block: 2, buffer: 0}
"""


class Inputs(AmrTest):
    def test_bad_settings_are_refused_with_a_remedy(self):
        inputs = self.write(BLAST)
        for words, *overrides in [
            ("amr.ratio: must be 2 or 4", "amr.ratio=3"),
            ("amr.block: must be a multiple of the ratio", "amr.ratio=4", "amr.block=6"),
            ("use a block of 8, or give level 0 a multiple of 5", "amr.block=10"),
            ("amr.max_level: level 40 would have 2^30 cells or more along x; use 25 at most", "amr.max_level=40"),
            ("amr.max_level", "amr.max_level=-1"),
            ("amr.every", "amr.every=1.5"),
            ("amr.subcycle", "amr.subcycle=sometimes"),
            ("did you mean", "amr.max_levels=1"),
            ("so that z is flat instead", "grid.n_cell=[1,16,16]"),
            ("the state has no component", "amr.refine={gradient: densty, above: 1}"),
            ("above", "amr.refine={gradient: density}"),
            ("must not be negative", "amr.refine={gradient: density, above: -1}"),
            ("has one of where, gradient and relative_gradient", "amr.refine={where: 1, gradient: density}"),
            ("write the comparison in the where", "amr.refine={where: density, above: 1}"),
            ("amr.refine", "amr.refine=[{where: levle > 0}]"),
        ]:
            with self.subTest(overrides):
                self.refused(words, inputs, "plot.every=1", *overrides, app="euler3d")
        self.refused("amr.ratio: must be 2 or 4", inputs, "amr.ratio=3", app="euler3d", ranks=2)

    def test_what_cannot_refine_says_so(self):
        for app, inputs in ("wave3d", "wave3d/pulse.yaml"), ("gray_scott", "gray_scott/labyrinth.yaml"):
            with self.subTest(app):
                self.refused("this app cannot refine its mesh", INPUTS / inputs, "grid.n_cell=16", "amr.max_level=1",
                             app=app)
        self.launch("wave3d", INPUTS / "wave3d/pulse.yaml", "grid.n_cell=16", "amr.max_level=0", "--check")
        self.refused("one step a pass", self.write(TORCH), "run.steps_per_pass=2")
        self.refused("extrapolate 1", self.write(TORCH), "boundary.x={extrapolate: 1}")

    def test_every_method_of_heat3d_refines(self):
        for time in "{method: implicit, dt: 0.001}", "{method: crank_nicolson, dt: 0.001}", "{method: steady}":
            plot = self.start("heat3d", SPOT, "time=" + time, ranks=2)[-1]
            self.assert_partly_refined(plot, 3)
            row = self.history()[-1]
            taken = row["stored"] / row["supplied"] if plot.time > 0 else -row["flow_xlo"] - row["flow_xhi"]
            self.assertAlmostEqual(taken, 1, delta=1e-8)

    def test_an_override_of_the_section_merges(self):
        self.assertEqual(len(self.start("euler3d", BLAST, "amr={max_level: 1}", "time.nsteps=0")[0].levels), 2)

    def test_a_check_writes_nothing(self):
        for name in "sod", "sedov":
            output = self.launch("euler3d", INPUTS / f"euler3d/refined_{name}.yaml", "--check").stdout
            self.assertIn("the inputs are good", output)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_with_no_criterion_it_warns_and_gives_the_bits_of_one_level(self):
        plain = self.start("euler3d", BLAST, "amr.max_level=0")[-1]
        self.assert_same(self.start("euler3d", BLAST[:BLAST.index("amr:")], "amr.max_level=2")[-1], plain)
        self.assertIn("nothing will be refined", self.result.stderr)

    def test_a_level_that_covers_everything_gives_the_bits_of_its_grid(self):
        plain = self.start("euler3d", BLAST, "amr.max_level=0", "grid.n_cell=[48,32,1]", "time.dt=2^-9")[-1]
        covered = self.start("euler3d", BLAST, "amr.max_level=1", "amr.refine={where: 1}", "time={dt: 2^-8, nsteps: 3}")
        for name in GAS:
            np.testing.assert_array_equal(covered[-1].levels[1].fields[name], plain.levels[0].fields[name])

    def test_a_fixed_step_that_is_too_long_for_a_finer_level(self):
        self.launch("euler3d", self.write(BLAST), "time.dt=0.005")
        result = self.launch("euler3d", self.write(BLAST), "time.dt=0.005", "amr.subcycle=false", status=2)
        self.assertIn("above the stability limit", result.stderr)


class Criteria(AmrTest):
    def covered(self, *overrides):
        return ~self.start("heat3d", STILL, *overrides)[-1].levels[0].uncovered[0]

    def test_gradients_are_half_the_length_of_the_central_differences(self):
        x, y = np.meshgrid((np.arange(32) + 0.5) / 32, (np.arange(16) + 0.5) / 16)
        phi = 1 + x * y + 2 * x  # so a covered cell's mean is its own value
        padded = np.pad(phi, 1, "edge")
        change = np.hypot(padded[1:-1, 2:] - padded[1:-1, :-2], padded[2:, 1:-1] - padded[:-2, 1:-1]) / 2
        for criteria, expected in {"{gradient: phi, above: 0.09}": change > 0.09,
                                   "{relative_gradient: phi, above: 0.04}": change > 0.04 * phi,
                                   "[{where: phi > 3}, {where: y < 0.1}]": (phi > 3) | (y < 0.1)}.items():
            with self.subTest(criteria):
                self.assertTrue(0.1 < expected.mean() < 0.9)
                np.testing.assert_array_equal(self.covered("heat.initial=1 + x*y + 2*x", "amr.refine=" + criteria),
                                              expected)

    def test_the_buffer_and_the_block_widen_a_tag(self):
        for overrides, rows, columns in [((), (5, 6), (9, 10)), (["amr.buffer=2"], (3, 8), (7, 12)),
                                         (["amr.block=8"], (4, 8), (8, 12))]:
            expected = np.zeros((16, 32), bool)
            expected[slice(*rows), slice(*columns)] = True
            np.testing.assert_array_equal(
                self.covered("amr.refine={where: floor(32*x) == 9 && floor(16*y) == 5}", *overrides), expected)

    def test_the_mesh_is_remade_after_every_so_many_steps(self):
        for every, expected in (0, [1] * 8), (1, range(1, 9)), (3, [1, 1, 1, 4, 4, 4, 7, 7]):
            plots = self.start("heat3d", STILL, "amr.refine={where: 32*x < 1 + 8*t}", f"amr.every={every}",
                               "time.nsteps=7", "plot.every=1")
            self.assertEqual([plot.counts()[1] // 64 for plot in plots], list(expected))

    def test_initial_data_is_sampled_on_each_level(self):
        (plot,) = self.start("heat3d", STILL, "heat.initial=sin(40*x*y)", "amr.max_level=3",
                             "amr.refine={where: level < 2 && x < 0.5 - level/4}")
        self.assert_partly_refined(plot, 3)
        x, y, _ = plot.centres()
        np.testing.assert_allclose(plot.cells("phi"), np.sin(40 * x * y), rtol=0, atol=1e-14)


class Outputs(AmrTest):
    def test_the_history_the_last_line_and_the_progress(self):
        plots = self.start("euler3d", BLAST, "plot={every: 1, views: true}")
        for plot, row in zip(plots, self.history(), strict=True):
            for name in GAS:
                self.assertEqual((row[name + "_min"], row[name + "_max"]),
                                 (plot.cells(name).min(), plot.cells(name).max()))
                self.assertAlmostEqual(row[name + "_sum"], 24 * 16 * plot.total(name), delta=1e-11)
        lines = self.result.stdout.splitlines()
        done = dict(pair.split("=") for pair in lines[-1].split()[1:])
        self.assertEqual([float(done[name]) for name in ("min", "max", "sum")], list(row.tolist()[2:5]))
        self.assertIn("levels: cells=" + "+".join(map(str, plots[-1].counts())), lines[-2])
        shown = re.findall(r"^step (\d+)/.* cells=([\d+]+)", self.result.stdout, re.MULTILINE)
        self.assertTrue(shown)
        for step, cells in shown:
            self.assertEqual(cells, "+".join(map(str, plots[int(step)].counts())))

        last = plots[-1]
        density, *momentum, energy = map(last.cells, GAS)
        np.testing.assert_allclose(last.cells("pressure"), 0.4 * (energy - sum(p**2 for p in momentum) / (2 * density)),
                                   rtol=1e-13)
        for name in "density", "pressure":
            np.testing.assert_allclose(self.field(last.path, name), means(last.finest(name), (1, 16, 24)), rtol=1e-14)

    def test_a_probe_reads_the_finest_level_there(self):
        # The centres of a cell on each level, and the middle of four on level 2.
        points = {"a": [57 / 64, 9 / 32, 0.5], "b": [51 / 128, 9 / 64, 0.5], "c": [9 / 256, 67 / 128, 0.5]}
        probes = points | {"d": [0.125, 0.5, 0]}
        self.start("heat3d", STILL, "heat.initial=sin(40*x*y)", "amr.max_level=2",
                   "amr.refine={where: x < 0.5 - level/4}", f"history.probes={probes}", ranks=2)
        (row,) = self.history()
        expected = [np.sin(40 * x * y) for x, y, _ in points.values()]
        expected.append(np.sin(40 * np.outer(0.125 + np.array([-1, 1]) / 256, 0.5 + np.array([-1, 1]) / 128)).mean())
        np.testing.assert_allclose([row[name + "_phi"] for name in "abcd"], expected, rtol=0, atol=1e-14)

    def test_the_peak_and_a_stop_are_found_on_the_finest_level(self):
        plots = self.start("heat3d", TORCH, "time={nsteps: 50, stop_when: phi_max > 2.2}", "plot.every=1")
        self.assertEqual([plot.cells("phi").max() > 2.2 for plot in plots[-2:]], [False, True])
        phi = plots[-1].cells("phi")
        peak = re.search(r"peak: phi=(\S+) at \((\S+), (\S+), (\S+)\)", self.result.stdout)
        np.testing.assert_allclose([float(word) for word in peak.groups()],
                                   [phi.max(), *(axis[phi.argmax()] for axis in plots[-1].centres())], rtol=1e-5)

    def test_a_start_that_is_not_finite_on_a_finer_level_is_refused(self):
        result = self.launch("heat3d", self.write(STILL), "heat.initial=1/(x - 1/128)", "amr.refine={where: x < 0.5}",
                             status=2)
        self.assertIn("it must be finite", result.stderr)


class Restarts(AmrTest):
    def resume(self, app, steps, *overrides, **options):
        """Goes on in the same folder, and returns the last plot."""
        self.result = self.launch(app, "in.yaml", "plot={prefix: out, every: 1, views: false}", "history.every=1",
                                  "checkpoint.every=1", "restart=latest", f"time.nsteps={steps}", *overrides, **options)
        self.assertIn("restarting from", self.result.stdout)
        return Plot(self.folder / f"out_{steps:05}.hdf")

    def test_at_every_step_on_other_ranks_and_boxes(self):
        for app, inputs, *run in (("euler3d", BLAST), ("heat3d", TORCH),
                                  ("euler3d", BLAST, "amr.subcycle=false", "time.method=explicit", "amr.every=2",
                                   "amr.buffer=0")):
            with self.subTest(app, run=run):
                expected, history = self.start(app, inputs, *run, "plot.every=1"), self.history().tolist()
                self.assert_regridded(expected)
                self.start(app, inputs, *run, "plot.every=1", "time.nsteps=1", "checkpoint.every=1")
                for plot in expected[2:]:
                    self.assert_same(self.resume(app, plot.step, *run, f"grid.max_grid_size={2 + 2 * plot.step}",
                                                 ranks={2: 3, 4: 2}.get(plot.step)), plot)
                self.assertEqual(self.history().tolist(), history)

    def test_with_other_levels_ratios_and_blocks(self):
        plots = self.start("euler3d", BLAST, "amr.max_level=0", "time.nsteps=1", "checkpoint.every=1")
        settings = (2, 2, 4), (2, 2, 16), (1, 2, 2), (2, 4, 8), (3, 2, 4), (0, 2, 4), (1, 4, 4)
        for step, (levels, ratio, block) in enumerate(settings, start=2):
            plot = self.resume("euler3d", step, f"amr.max_level={levels}", f"amr.ratio={ratio}", f"amr.block={block}",
                               "amr.every=100")
            self.assertEqual([level.cells[0] for level in plot.levels], [24 * ratio**n for n in range(levels + 1)])
            for level in plot.levels[1:]:
                blocks = means(level.present, (1, level.cells[1] // block, level.cells[0] // block))
                self.assertTrue(np.isin(blocks, (0, 1)).all(), step)
            plots.append(plot)
        self.assert_conserved(plots, ("density", "momentum_x", "energy"))

    def heat_through_restarts(self, capacity, *settings):
        """The plots of an insulated body that is restarted with each max_level and ratio in turn."""
        run = ("heat={source: 0, initial: 2 + sin(9*x*y + 5*z)}", "heat.capacity=" + capacity, "boundary.z=insulated",
               "amr.refine={where: x + z < 0.5 - level/4}")
        plots = self.start("heat3d", TORCH, *run, "amr.max_level=0", "time.nsteps=1", "checkpoint.every=1")
        for step, (levels, ratio) in enumerate(settings, start=2):
            plots.append(self.resume("heat3d", step, *run, f"amr.max_level={levels}", f"amr.ratio={ratio}"))
            self.assert_partly_refined(plots[-1], levels + 1)
        return plots

    def test_added_levels_keep_the_heat(self):
        plots = self.heat_through_restarts("1 + phi", (2, 2))
        totals = [plot.integral(plot.cells("phi") + plot.cells("phi")**2 / 2) for plot in plots]
        np.testing.assert_allclose(totals, totals[0], rtol=1e-13)

    def test_dropped_levels_keep_the_heat_where_the_capacity_is_uniform(self):
        self.assert_conserved(self.heat_through_restarts("3", (2, 2), (1, 2), (1, 4), (0, 2)), ["phi"])

    def test_damage_on_a_finer_level_is_found(self):
        expected = self.start("euler3d", BLAST, "checkpoint.every=3")[-1]
        with h5py.File(self.folder / "chk_00006.hdf", "r+") as file:
            file["checkpoint/Level2/energy/values"][7] += 1
        self.assert_same(self.resume("euler3d", 6), expected)
        self.assertIn("restarting from chk_00003.hdf", self.result.stdout)

    def test_running_out_of_memory_in_a_regrid_leaves_the_last_checkpoint_good(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20))

        def limited(*arguments):
            return subprocess.run(command("euler3d") + list(arguments), cwd=self.folder, text=True, capture_output=True,
                                  timeout=300, preexec_fn=limit)

        with mock.patch.dict(os.environ, OMP_NUM_THREADS="1"):
            if on_gpu() or limited("--version").returncode != 0:
                self.skipTest("this build's memory cannot be limited")
            run = ("grid.n_cell=48", "time={dt: 0.001, nsteps: 4}", "amr={max_level: 1, ratio: 4, every: 1, block: 8}",
                   "amr.refine={where: 'max(x, y, z) < 0.1 || t > late'}", "plot.fields=density")
            expected = self.start("euler3d", BLAST, *run, "define.late=1")[-1]
            self.enter_new_folder()
            result = limited(self.write(BLAST), *run, "define.late=0.0025", "checkpoint.every=2")
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertRegex(result.stderr, r"in the regrid at time 0.003, level 1 grew to 7077888 cells: .*out of memory")
        self.assertEqual([path.name for path in self.folder.glob("chk*")], ["chk_00002.hdf"])
        self.assert_same(self.resume("euler3d", 4, *run, "define.late=1", "checkpoint.every=0"), expected)
