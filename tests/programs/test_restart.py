"""Restarts through the Driver: the same bits and files as an unbroken run, and no good checkpoint lost."""

import os
import signal
import subprocess
import time

import h5py
from harness import INPUTS, command
from restart_harness import RUN, RestartTest


class SameBits(RestartTest):
    def unbroken(self, *overrides):
        self.enter("unbroken")
        last_line = self.done(self.heat3d(*overrides))
        expected = self.contents()
        self.enter("run")
        return last_line, expected

    def lose_after(self, step, prefix="chk"):
        for later in (n for n in self.checkpoints(prefix) if n > step):
            (self.folder / f"{prefix}_{later:05}.hdf").unlink()

    def test_on_other_ranks_and_boxes_after_a_torn_row_and_stale_drafts(self):
        last_line, expected = self.unbroken()
        self.heat3d(ranks=3)
        for step, ranks, size in ((30, 4, "auto"), (10, None, "[12,3,4]")):
            self.lose_after(step)
            history = (self.folder / "history.csv").read_text()
            (self.folder / "history.csv").write_text(history[:history.index("\n33,") + 2])
            for name in ("chk_00007.hdf.part", "plt_00033.hdf.part", "plt.hdf.series.part"):
                (self.folder / name).write_text("half")
            result = self.heat3d("restart=Latest", f"grid.max_grid_size={size}", ranks=ranks)
            self.assertIn(f"restarting from chk_{step:05}.hdf", result.stdout)
            self.assertEqual(self.done(result), last_line)
            self.assert_contents(expected)

    def test_a_run_that_is_extended_from_a_whole_step(self):
        _, expected = self.unbroken()
        self.assertNotEqual(25 * 0.0007, 0.0175)
        self.heat3d("time.stop_time=0.0175")
        self.heat3d("restart=chk_00025.hdf")
        for name in ("chk_00030.hdf", "plt_00032.hdf", "chk_00040.hdf"):
            self.assertEqual(self.snapshot(name), expected[name])

    def test_a_restart_that_changes_dt_or_follows_a_short_step_is_itself_restarted(self):
        for name, first, second in (("dt", "time.nsteps=13", "time.dt=0.0003"),
                                    ("short", "time.stop_time=0.0087", "time.stop_time=0.0273")):
            self.enter(name)
            self.heat3d(first)
            self.heat3d(second, "restart=latest")
            expected = self.contents()
            steps = list(self.history()["step"])
            self.assertEqual(steps, sorted({*range(0, 40, 3), 13, 40}))
            self.assertAlmostEqual(self.history()["time"][-1], 0.0172 if name == "dt" else 0.0273, 14)
            self.lose_after(20)
            self.heat3d(second, "restart=latest")
            self.assert_contents(expected)

    def test_a_varying_step_and_several_components(self):
        sod = ("euler3d", INPUTS / "euler3d" / "sod.yaml", "grid.n_cell=[30,1,1]", "history.interval=0.01",
               "checkpoint={prefix: a b, interval: 0.07}")
        last_line = self.done(self.launch(*sod))
        expected = self.contents()
        first, *others = self.checkpoints("a b")
        self.assertEqual(len(others), 2)
        self.lose_after(first, "a b")
        self.assertEqual(self.done(self.launch(*sod, "restart=latest", ranks=3)), last_line)
        self.assert_contents(expected)

    def test_every_state_field_is_restored(self):
        inputs = self.write("{grid: {n_cell: 4}, time: {dt: 0.5}, checkpoint: {prefix: é/c}, plot: {prefix: p}}")
        self.launch("driver_app", inputs, "time.nsteps=3")
        self.launch("driver_app", inputs, "time.nsteps=5", "restart=latest", "plot.prefix=q", ranks=3)
        self.assertEqual(self.series("q"), [("q_00003.hdf", 1.5), ("q_00005.hdf", 2.5)])
        self.assertEqual([set(self.field("q_00005.hdf", name).flat) for name in ("count", "clock")], [{10}, {2.5}])

    def test_an_app_that_fills_ghosts_after_each_update(self):
        self.write("{grid: {n_cell: 6, max_grid_size: 3}, time: {dt: 0.1, nsteps: 6}, checkpoint: {every: 3}}")
        wall = "boundary.x.dirichlet=sin(t)"
        cases = (("a", "mode=ghosts"), ("b", "mode=ghosts", wall), ("c", "mode=ghosts_and_hook", wall))
        for prefix, *overrides in cases:
            run = ("driver_app", "in.yaml", f"checkpoint.prefix={prefix}", "restart=latest", *overrides)
            self.assertNotIn("resumed", self.launch(*run).stdout)
            expected = self.snapshot(f"{prefix}_00006.hdf")
            self.lose_after(3, prefix)
            output = self.launch(*run, "grid.max_grid_size=2").stdout
            self.assertEqual(output.count("resumed at step 3"), overrides.count("mode=ghosts_and_hook"))
            self.assertEqual(self.snapshot(f"{prefix}_00006.hdf"), expected)

    def test_an_app_that_clears_ghosts_after_each_deposit(self):
        self.write("{grid: {n_cell: 4, max_grid_size: 4}, time: {dt: 0.1}, restart: latest}")
        for mode in ("deposit", "fill_and_deposit"):
            for steps in (2, 3, 4):
                result = self.launch("driver_app", "in.yaml", f"mode={mode}", f"checkpoint.prefix={mode}",
                                     f"time.nsteps={steps}")
                self.assertIn(f" sum={steps * 6**3} ", result.stdout)

    def test_equal_steps_of_an_adaptive_loop_gather_no_rounding(self):
        self.write("{grid: {n_cell: [4, 1, 1]}, euler: {density: 1, pressure: 1}, time: {dt: 0.01, stop_time: 10},"
                   " plot: {interval: 1}, history: {every: 7}, checkpoint: {every: 333}}")
        self.assertIn("done steps=1000 time=10 ", self.launch("euler3d", "in.yaml").stdout)
        self.assertEqual(self.series("plt"), [(f"plt_{100 * n:05}.hdf", n) for n in range(11)])
        expected = self.contents()
        self.lose_after(333)
        self.launch("euler3d", "in.yaml", "restart=latest")
        self.assert_contents(expected)


class Rules(RestartTest):
    def test_what_would_lose_or_mix_work_is_refused_and_changes_nothing(self):
        last_line = self.done(self.heat3d("restart=latest"))
        before = self.files()
        for words, *overrides in (
            ("chk_00040.hdf is a checkpoint of an earlier run",),
            ("replaces the plots and history unless plot.prefix and history.file change too",),
            ("would overwrite or mix with chk_00030.hdf", "restart=chk_00020.hdf"),
            ("n_cell is (12,10,8) in the file and (12,10,9) here", "restart=latest", "grid.n_cell=[12,10,9]"),
            ("hi is (1, 1, 1) in the file and (1, 2, 1) here", "restart=chk_00040.hdf", "grid.hi=[1,2,1]"),
            ("it is a plotfile, not a checkpoint", "restart=plt_00040.hdf"),
            ("command line: restart: cannot read lastest: No such file", "restart=lastest"),
            ("plots and checkpoints would both be", "checkpoint.prefix=./plt"),
            ("cannot follow step 40", "restart=latest", "time.method=steady"),
        ):
            with self.subTest(words):
                self.assertEqual(self.heat3d(*overrides, status=2).stderr.count(words), 1)
        self.assertIn("in.yaml is the input file; give another history.file",
                      self.heat3d("restart=latest", "time.nsteps=50", "history.file=in.yaml", status=2).stderr)
        self.heat3d("restart=chk_00010.hdf", "checkpoint.prefix=a/b", "--check")
        self.assertEqual(self.done(self.heat3d("restart=latest", "heat.initial=0", ranks=3)), last_line)
        self.assertEqual(self.files(), before)
        self.assertFalse((self.folder / "a").exists())

    def test_damaged_checkpoints_are_passed_over_replaced_and_not_counted(self):
        self.heat3d()
        expected = self.snapshot("chk_00040.hdf")
        self.damage("chk_00040.hdf")
        (self.folder / "chk_00030.hdf").write_bytes(b"")
        self.assertIn("the values of 'phi' do not match", self.heat3d("restart=chk_00040.hdf", status=2).stderr)
        errors = self.heat3d("restart=latest", "checkpoint={every: 20, keep: 2}", ranks=3).stderr
        self.assertEqual([line.split()[:4] for line in errors.splitlines() if "damaged" in line],
                         [["warning:", f"chk_000{step}.hdf", "is", "damaged:"] for step in (40, 30)])
        self.assertEqual(self.snapshot("chk_00040.hdf"), expected)
        self.assertEqual(self.checkpoints(), [20, 30, 40])
        self.assertIn("the old chk_00040.hdf is kept as kept_1/chk_00040.hdf", errors)
        self.heat3d("restart=chk_00040.hdf", "time.nsteps=50", "checkpoint.keep=2")
        self.assertEqual(self.checkpoints(), [40, 50])
        for step in (40, 50):
            self.damage(f"chk_000{step}.hdf")
        self.assertIn("all 2 checkpoint(s)", self.heat3d("restart=latest", status=2).stderr)

    def test_a_replay_with_no_checkpoints_leaves_the_later_ones_alone(self):
        last_line = self.done(self.heat3d())
        before = self.files()
        self.assertEqual(self.done(self.heat3d("restart=chk_00010.hdf", "checkpoint.every=0")), last_line)
        self.assertTrue(all(data == before[name] for name, data in self.files().items() if name.startswith("chk")))

    def test_a_restart_from_elsewhere_removes_none_of_this_prefix_and_names_what_changed(self):
        self.heat3d("checkpoint.prefix=other")
        self.heat3d("time.nsteps=20")
        output = self.heat3d("restart=other_00040.hdf", "checkpoint.keep=1", "time.nsteps=60", "heat.source=1").stdout
        self.assertEqual(self.checkpoints(), [10, 20, 60])
        self.assertIn("checkpoint's: checkpoint.keep heat.source time.nsteps checkpoint.prefix", output)

    def test_the_result_of_other_inputs_is_not_passed_off(self):
        self.heat3d("restart=latest")
        for override, words in (("heat.diffusivity=0.5", "it was computed with another heat.diffusivity;"),
                                ("time.nsteps=30", "which end before step 40")):
            errors = self.heat3d("restart=latest", override).stderr
            self.assertRegex(errors, f"warning: .* is not the result of these inputs. {words}")
        same = ("run.wall_time=900", "grid.max_grid_size=7", "plot.every=5", "time.dt=7e-4", "time.nsteps=41")
        self.assertNotIn("not the result", self.heat3d("restart=latest", *same).stderr)

    def test_other_inputs_keep_their_checkpoints_and_are_not_forgotten(self):
        self.heat3d("time.nsteps=20")
        changed = ("restart=latest", "heat.diffusivity=0.5", "checkpoint.keep=1")
        self.heat3d(*changed)
        self.assertEqual(self.checkpoints(), [10, 20, 40])
        for steps in (50, 60):
            errors = self.heat3d(*changed, f"time.nsteps={steps}").stderr
            self.assertIn("up to step 20 it was computed with another heat.diffusivity;", errors)
            self.assertEqual(self.checkpoints(), [10, 20, steps])

    def test_a_changed_top_level_key_is_named(self):
        self.write("{grid: {n_cell: 4}, time: {dt: 0.1, nsteps: 1}, restart: latest}")
        self.launch("driver_app", "in.yaml", "mode=ghosts")
        result = self.launch("driver_app", "in.yaml", "mode=ghosts_and_hook")
        self.assertIn("differ from the checkpoint's: mode\n", result.stdout)
        self.assertIn("computed with another mode;", result.stderr)

    def test_another_apps_checkpoint_is_refused(self):
        self.write("{grid: {n_cell: 4}, time: {nsteps: 1}, restart: latest}")
        self.launch("gray_scott", "in.yaml", "gray_scott.v=0.5")
        wave = ("wave3d", "in.yaml", "wave.u=0")
        self.assertIn("is a checkpoint of another app, gray_scott;", self.launch(*wave, status=2).stderr)
        with h5py.File(self.folder / "chk_00001.hdf", "r+") as file:
            del file["checkpoint"].attrs["app"]  # as version 0.1 wrote it
        self.assertIn("is a checkpoint of another app;", self.launch(*wave, status=2).stderr)
        self.assertIn("restarting from", self.launch("gray_scott", "in.yaml", "gray_scott.v=0.5").stdout)

    def test_a_wall_that_fails_on_the_way_is_a_failure_of_the_run(self):
        self.assertIn("is nan", self.heat3d("boundary.x.dirichlet=sqrt(0.01-t)", status=1).stderr)

    def test_a_lock_or_a_later_format_is_not_taken_for_damage(self):
        self.heat3d("time.nsteps=20")
        with h5py.File(self.folder / "chk_00020.hdf", "r+", locking=True) as file:
            self.assertIn("has it open for writing", self.heat3d("restart=latest", status=2).stderr)
            file["ashlar"].attrs["format_version"] = 3
        self.assertIn("its format version is 3", self.heat3d("restart=latest", status=2).stderr)

    def test_all_is_on_disk_before_an_old_checkpoint_goes(self):
        logs = self.logged("checkpoint.keep=1", "time.nsteps=20")
        self.assertEqual(self.checkpoints(), [20])
        self.assertEqual(logs[0][-4:], [("sync", "chk_00020.hdf.part"), ("rename", "chk_00020.hdf"), ("sync", "run"),
                                        ("remove", "chk_00010.hdf")])
        self.assertEqual([call for call, name in logs[0] if name == "history.csv"][-2:], ["write", "sync"])
        self.assertEqual(logs[2][-2:], [("write", "chk_00020.hdf.part"), ("sync", "chk_00020.hdf.part")])


class Stopping(RestartTest):
    ENDLESS = ("time.nsteps=1e12", "plot.every=0", "history.every=0")

    def setUp(self):
        super().setUp()
        self.write(RUN.replace("checkpoint: {every: 10}", ""))

    def assert_goes_on(self, stopped):
        """The run has one checkpoint, of its last step, and five more steps give an unbroken run's bits."""
        (step,) = self.checkpoints()
        self.assertIn(f"done steps={step} ", self.done(stopped))
        more = (*self.ENDLESS, f"time.nsteps={step + 5}")
        resumed = self.done(self.heat3d(*more, "restart=latest"))
        self.assertEqual(self.checkpoints(), [step, step + 5])
        self.assertEqual(resumed, self.done(self.heat3d(*more, "checkpoint.prefix=other")))

    def start(self, ranks, *overrides):
        job = subprocess.Popen(command("heat3d", ranks) + ["in.yaml", *self.ENDLESS, *overrides], cwd=self.folder,
                               stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
        self.addCleanup(job.terminate)
        return job

    def wait_for(self, name):
        deadline = time.monotonic() + 120
        while not (self.folder / name).exists():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def stop(self, job):
        job.send_signal(signal.SIGUSR1)
        output = job.communicate(timeout=60)[0]
        self.assertEqual(job.returncode, 0)
        self.assertIn("stopped by SIGUSR1", output)
        return subprocess.CompletedProcess(job.args, 0, output)

    def test_sigusr1_while_stepping(self):
        job = self.start(3)
        next(line for line in job.stdout if line.startswith("dt="))
        self.assert_goes_on(self.stop(job))

    def test_a_stopped_replay_keeps_apart_from_the_run_that_it_replays(self):
        self.heat3d("checkpoint.every=20")
        job = self.start(None, "restart=chk_00020.hdf", "checkpoint.keep=1")
        next(line for line in job.stdout if line.startswith("dt="))
        path = self.stop(job).stdout.split("restart=")[1].split()[0]
        self.assertEqual(sorted(file.name for file in self.folder.glob("chk*")),
                         ["chk_00020.hdf", "chk_00040.hdf", path])
        self.assertIn("chk_replay_", path)

    def test_a_second_job_is_refused_until_the_first_is_killed(self):
        job = self.start(None, "restart=latest", "plot.every=1e11", "history.every=1e11")
        self.wait_for("plt.hdf.series")
        (self.folder / "here").symlink_to(".")
        before = self.files()
        for words, *overrides in (
            ("here/chk_*.hdf", "checkpoint.prefix=here/chk"),
            ("chk_*.hdf", "restart=latest", "--check"),
            ("plt_*.hdf", "checkpoint.prefix=b"),
            ("history.csv", "checkpoint.prefix=b", "plot.prefix=c"),
        ):
            self.assertIn("another job is writing " + words, self.heat3d(*overrides, status=2).stderr)
        self.assertEqual(self.files(), before)
        self.heat3d("plot.prefix=c", "history.file=c.csv")
        job.kill()
        job.communicate()
        self.heat3d("restart=latest")
        self.assertEqual(list(self.folder.glob(".*")), [])

    def test_a_signalled_job_leaves_the_checkpoints_that_another_has_begun(self):
        job = self.start(None)
        next(line for line in job.stdout if line.startswith("dt="))
        self.heat3d("checkpoint.every=40")
        path = self.stop(job).stdout.split("restart=")[1].split()[0]
        self.assertEqual(sorted(file.name for file in self.folder.glob("chk*")), ["chk_00040.hdf", path])
        self.assertIn("chk_stopped_", path)

    def test_sigusr1_during_set_up(self):
        # The program reads its inputs from a pipe, and so waits in set-up until after the signal.
        inputs = self.folder / "in.yaml"
        text = inputs.read_text()
        inputs.unlink()
        os.mkfifo(inputs)
        job = self.start(None)
        with open(inputs, "w") as pipe:
            job.send_signal(signal.SIGUSR1)
            pipe.write(text)
        self.stop(job)
        self.assertEqual(self.checkpoints(), [1])

    def test_a_wall_clock_limit(self):
        result = self.heat3d(*self.ENDLESS, "run.wall_time=0:00:01", ranks=3)
        self.assertIn("stopped by run.wall_time", result.stdout)
        self.assert_goes_on(result)
