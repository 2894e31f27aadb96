"""A run writes over no file of another kind, and keeps what it would drop, but nothing that it repeats."""

import json
import os
import shutil
import signal
import subprocess

import h5py
from harness import command
from restart_harness import RestartTest

SMALL = """
grid: {n_cell: 8}
heat: {initial: 1 + sin(2*pi*x)}
time: {dt: 1e-4, nsteps: 100}
plot: {every: 20}
history: {every: 10}
"""


class FilesTest(RestartTest):
    def setUp(self):
        super().setUp()
        self.write(SMALL)
        self.csv = self.folder / "history.csv"

    def tree(self, folder="."):
        """Every name below a folder, with a file's bytes."""
        top = self.folder / folder
        return {str(path.relative_to(top)): path.is_file() and path.read_bytes() for path in top.rglob("*")}

    def assert_refused(self, words, *overrides, inputs="in.yaml", options=([], ["--check"])):
        before = self.tree()
        for option in options:
            with self.subTest(overrides=overrides, option=option):
                self.assertIn(words, self.launch("heat3d", inputs, *overrides, *option, status=2).stderr)
                self.assertEqual(self.tree(), before)

    def outputs(self):
        return {name: data for name, data in self.files().items() if name.startswith(("plt", "history"))}

    def plotted_steps(self):
        return [int(name[4:-4]) for name, _ in self.series("plt")]


class Refusals(FilesTest):
    def test_the_input_under_any_name(self):
        (self.folder / "link").symlink_to("in.yaml")
        os.link(self.folder / "in.yaml", self.folder / "hard")
        self.assert_refused("in.yaml is the input file", "history.file=in.yaml")
        for path in ("hard", "new/../link"):
            self.assert_refused("is the input file", f"history.file={path}", options=[[]])
        for name in ("plt.hdf.series", "plt_00020.hdf.part"):
            shutil.copy(self.folder / "in.yaml", self.folder / name)
            self.assert_refused("would replace the input file", inputs=name, options=[[]])

    def test_one_output_on_another(self):
        (self.folder / "dangling").symlink_to("plt_00040.hdf")
        for path in ("dangling", "./plt.hdf.series", "new/../chk_00007.hdf"):
            self.assert_refused(f"need the name {path}", f"history.file={path}", options=[[]])
        self.assert_refused("need the name out", "history.file=out", "plot.prefix=out/p", options=[["--check"]])

    def test_plots_and_checkpoints_of_earlier_runs(self):
        self.heat3d("checkpoint={prefix: a, every: 20}", "plot.prefix=b")
        self.assert_refused("a_00020.hdf is a checkpoint, and the plots would replace it", "plot.prefix=a")
        self.assert_refused("is a checkpoint", "plot.prefix=new/../a", "restart=latest", options=[[]])
        self.assert_refused("b_00100.hdf is a plotfile", "checkpoint.prefix=b")
        self.assert_refused("b_00020.hdf is not a history", "history.file=b_00020.hdf", options=[[]])

    def test_files_that_are_not_ashlars(self):
        for name in ("notes.csv", "a_00020.hdf", "b.hdf.series"):
            (self.folder / name).write_text("step,time,loss\n1,2,3\n")
        with h5py.File(self.folder / "c_00040.hdf", "w") as file:
            file["measured"] = [1, 2]
        for words, override in (("notes.csv is not a history", "history.file=notes.csv"),
                                ("a_00020.hdf is neither", "plot.prefix=a"),
                                ("b.hdf.series is not a series", "plot.prefix=b"),
                                ("c_00040.hdf is neither", "plot.prefix=c")):
            self.assert_refused(words, override, options=[[]])

    def test_tidying_removes_only_the_runs_own(self):
        self.heat3d("checkpoint.every=50")
        strangers = {"chk_00010.hdf": self.files()["plt_00000.hdf"], "chk_00020.hdf": b"notes",
                     "plt_00020.hdf.part1": b"half of a copy"}
        for name, data in strangers.items():
            (self.folder / name).write_bytes(data)
        self.heat3d("restart=latest", "checkpoint={every: 50, keep: 1}", "time.nsteps=110")
        self.assertEqual(self.checkpoints(), [10, 20, 110])
        self.assertLessEqual(strangers.items(), self.files().items())

    def test_a_broken_series(self):
        self.heat3d("checkpoint.every=100")
        series = self.folder / "plt.hdf.series"
        series.write_bytes(series.read_bytes()[:-30])
        self.assert_refused("cannot continue plt.hdf.series", "restart=latest", "time.nsteps=120")


class Keeping(FilesTest):
    def test_a_mistyped_prefix_twice(self):
        self.heat3d("restart=latest", "checkpoint.prefix=run1")
        first, before = self.outputs(), self.tree()
        self.assertIn("will be kept", self.heat3d("restart=latest", "checkpoint.prefix=rnu1", "--check").stdout)
        self.assertEqual(self.tree(), before)
        errors = self.heat3d("restart=latest", "checkpoint.prefix=rnu1", "time.nsteps=1").stderr
        self.assertIn("kept as kept_1/history.csv", errors)
        self.assertIn("their series are kept in kept_1", errors)
        self.assertEqual((list(self.history()["step"]), self.plotted_steps()), ([0, 1], [0, 1]))
        self.assertEqual(self.snapshot("kept_1/plt_00000.hdf"), self.snapshot("plt_00000.hdf"))
        kept, second = self.tree("kept_1"), self.outputs()
        self.assertEqual(kept, first | {"plt_00000.hdf": kept["plt_00000.hdf"]})
        self.heat3d("restart=latest", "checkpoint.prefix=nur1", "heat.initial=2", "time.nsteps=1")
        self.assertEqual((self.tree("kept_1"), self.tree("kept_2")), (kept, second))

    def test_a_branch_and_then_the_first_inputs_again(self):
        self.heat3d("checkpoint.every=20")
        first = self.outputs()
        self.heat3d("restart=chk_00020.hdf", "checkpoint.prefix=b", "heat.diffusivity=2", "time.nsteps=40", ranks=2)
        self.assertEqual(self.tree("kept_1"), first)
        self.assertEqual((list(self.history()["step"]), self.plotted_steps()), ([0, 10, 20, 30, 40], [0, 20, 40]))
        branch = self.outputs()
        self.heat3d("restart=chk_00020.hdf", "checkpoint.prefix=c")
        self.assertEqual(self.tree("kept_2"), branch)
        self.assertEqual(self.csv.read_bytes(), first["history.csv"])

    def test_a_run_that_ends_sooner_or_stops_with_other_inputs(self):
        self.heat3d("checkpoint.every=20")
        first = self.outputs()
        self.heat3d("restart=chk_00020.hdf", "time.nsteps=60", "checkpoint.prefix=b")
        self.assertEqual(self.plotted_steps(), [0, 20, 40, 60])
        for name in ("history.csv", "plt.hdf.series", "plt_00080.hdf", "plt_00100.hdf"):
            self.assertEqual(self.tree("kept_1")[name], first[name])
        second = self.outputs()
        self.heat3d("restart=chk_00020.hdf", "heat.source=1", "checkpoint.prefix=c", "run.wall_time=1e-9")
        self.assertEqual((self.tree("kept_2"), self.plotted_steps()), (second, [0, 20]))

    def test_plots_that_are_relative_links(self):
        self.heat3d("checkpoint.every=20")
        first = self.outputs()
        (self.folder / "store").mkdir()
        for name in ("plt_00000.hdf", "plt_00080.hdf"):
            (self.folder / name).rename(self.folder / "store" / name)
            (self.folder / name).symlink_to(f"store/{name}")
        self.heat3d("restart=chk_00020.hdf", "checkpoint.prefix=b", "heat.diffusivity=2", "time.nsteps=40")
        self.assertEqual(self.tree("kept_1"), first)

    def test_a_kill_while_keeping_loses_nothing(self):
        self.heat3d("checkpoint.every=20")
        first = self.outputs()
        branch = ("restart=chk_00020.hdf", "checkpoint.prefix=b", "heat.diffusivity=2", "time.nsteps=40")

        def run_in_a_copy(name, status=0, **faults):
            self.folder = shutil.copytree(self.root / "run", self.root / name)
            with self.faults(**faults):
                self.heat3d(*branch, ranks=1, status=status)

        run_in_a_copy("whole", log=str(self.root / "log"))
        expected = self.contents()
        log = (self.root / "log.0").read_text().splitlines()
        for name in ("kept_1/history.csv", "kept_1/plt_00080.hdf", "plt_00040.hdf"):
            with self.subTest(name):
                at = log.index(f"rename {self.root}/whole/{name}")
                run_in_a_copy(str(at), 128 + signal.SIGKILL, fault=f"0 {at} kill 0")
                self.heat3d(*branch)
                self.assertEqual(self.contents(), expected)
                self.assertEqual([old for old, data in first.items() if data not in self.tree().values()], [])

    def test_a_job_that_is_requeued_leaves_no_litter(self):
        self.heat3d("restart=latest", "time.nsteps=140")
        expected = self.contents()
        for name in ("chk_00140.hdf", "plt_00140.hdf"):  # as if killed before its first checkpoint
            (self.folder / name).unlink()
        self.heat3d("restart=latest", "run.wall_time=1e-9", "grid.max_grid_size=3", ranks=2)
        self.heat3d("restart=latest", "run.wall_time=1e-8", "time.nsteps=120")
        self.heat3d("restart=latest", "time.nsteps=140", "grid.max_grid_size=5", "checkpoint.keep=1", ranks=3)
        self.assert_contents(expected)

    def test_a_new_run_replaces_its_own_and_a_fresh_start_keeps_another_history(self):
        self.heat3d()
        self.heat3d("heat.initial=2", "time.nsteps=20")
        self.assertEqual((list(self.history()["phi_max"]), self.plotted_steps()), ([2, 2, 2], [0, 20]))
        self.assertFalse((self.folder / "kept_1").exists())
        text = self.csv.read_bytes().replace(b"phi", b"psi")
        self.csv.write_bytes(text)
        self.heat3d("restart=latest", "plot.every=0")
        self.assertEqual(self.tree("kept_1"), {"history.csv": text})

    def test_a_new_run_keeps_what_it_cannot_tell_is_its_own(self):
        self.heat3d("checkpoint.every=100")
        strangers = {"plt_00020.hdf": self.files()["chk_00100.hdf"][:900],
                     "plt.hdf.series": self.files()["plt.hdf.series"].replace(b"plt_00040", b"measured"),
                     "history.csv": self.csv.read_bytes().replace(b"phi_sum", b"phi_sum,mine")}
        for name, data in strangers.items():
            (self.folder / name).write_bytes(data)
        self.assertEqual(self.heat3d("checkpoint.prefix=b").stderr.count("kept_1"), 3)
        self.assertEqual(self.tree("kept_1"), strangers)
        self.assertEqual((len(self.history()), self.plotted_steps()), (11, list(range(0, 101, 20))))


class AnotherRunsOutput(FilesTest):
    GO_ON = ("restart=latest", "checkpoint.every=20", "time.nsteps=120")

    def assert_begins_anew(self, *overrides):
        theirs = self.outputs()
        errors = self.heat3d(*self.GO_ON, *overrides).stderr
        self.assertEqual(errors.count("lead up to the checkpoint"), 2, errors)
        self.assertEqual((list(self.history()["step"]), self.plotted_steps()), ([100, 110, 120], [100, 120]))
        kept = self.tree(max(self.folder.glob("kept_*")).name)
        self.assertEqual(kept, theirs)

        # A job that is killed before its next checkpoint finds its own entries.
        (self.folder / "chk_00120.hdf").unlink()
        self.assertNotIn("kept", self.heat3d(*self.GO_ON, "grid.max_grid_size=3", ranks=2).stderr)
        self.assertEqual((list(self.history()["step"]), self.plotted_steps()), ([100, 110, 120], [100, 120]))

    def test_a_branch_that_left_a_gap(self):
        self.heat3d("checkpoint.every=20")
        self.heat3d("restart=chk_00020.hdf", "checkpoint.prefix=b", "heat.diffusivity=2", "time.nsteps=60")
        self.assert_begins_anew()

    def test_another_case_of_a_sweep(self):
        self.heat3d("checkpoint.every=20")
        self.heat3d("checkpoint.prefix=b", "heat.diffusivity=1.000001")
        self.assert_begins_anew()

    def test_a_leg_with_no_output_hands_the_note_on(self):
        self.heat3d("checkpoint.every=20", "time.nsteps=80")
        self.heat3d("restart=latest", "plot.every=0", "history.every=0")
        self.heat3d("checkpoint.prefix=b", "heat.diffusivity=2")
        self.assert_begins_anew()

    def test_rounded_rows_and_a_removed_plot_are_the_runs_own(self):
        self.heat3d("checkpoint.every=20", ranks=2)
        head, *rows = self.csv.read_text().splitlines()
        rounded = [",".join(f"{float(cell):.2E}" for cell in row.split(",")) for row in rows]
        self.csv.write_text("\n".join([head, *rounded, ""]))
        (self.folder / "plt_00100.hdf").unlink()
        self.assertNotIn("kept", self.heat3d(*self.GO_ON).stderr)
        self.assertEqual((len(self.history()), len(self.plotted_steps())), (13, 7))


class EditedHistory(FilesTest):
    def setUp(self):
        super().setUp()
        self.heat3d("checkpoint.every=50", "plot.every=0")
        self.lines = self.csv.read_text().splitlines()

    def restart_with(self, text):
        (self.folder / "chk_00100.hdf").unlink()
        self.csv.write_bytes(text.encode())
        self.heat3d("restart=latest", "plot.every=0")
        return self.csv.read_bytes().decode()

    def test_notes_and_a_spreadsheets_habits_lose_no_row(self):
        head, *rows = self.lines
        noted = ["# first try", head, *rows[:2], "", "# looks good", "20 more", ",,,,", *rows[2:8], "# later"]
        quoted = "\ufeff" + ",".join(f'"{name}"' for name in head.split(","))
        for lines, end, rest in ((noted, "\n", rows[8:]), ([quoted, *rows[:6]], "\r\n", rows[6:])):
            self.assertEqual(self.restart_with(end.join(lines)), end.join([*lines, *rest, ""]))
        self.assertFalse((self.folder / "kept_1").exists())

    def test_what_a_power_cut_leaves_is_kept_and_written_again(self):
        text = "\n".join(self.lines[:8]) + "\n" + "\0" * 50
        self.assertEqual(self.restart_with(text).splitlines(), self.lines)
        self.assertEqual(self.tree("kept_1"), {"history.csv": text.encode()})

    def test_rows_in_another_order_or_with_semicolons_are_refused(self):
        (self.folder / "chk_00100.hdf").unlink()
        for words, lines in (("sort it by step", self.lines[:1] + self.lines[:0:-1]),
                             ("which starts 'step;time;", [line.replace(",", ";") for line in self.lines])):
            self.csv.write_text("\n".join(lines) + "\n")
            self.assert_refused(words, "restart=latest", options=[[]])


class Streams(FilesTest):
    def test_a_history_on_standard_output_that_goes_to_a_file(self):
        self.heat3d()
        with open(self.folder / "log", "w") as log:
            subprocess.run([*command("heat3d"), "in.yaml", "history.file=/dev/stdout", "restart=latest"],
                           cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, check=True)
        lines = (self.folder / "log").read_text().splitlines()
        self.assertEqual([line for line in lines if line.count(",") == 4 and " " not in line],
                         self.csv.read_text().splitlines())
        self.assertTrue(lines[-1].startswith("done steps=100 "))


class Series(FilesTest):
    def test_a_prefix_that_is_not_utf_8(self):
        prefix = os.fsdecode("é".encode("latin-1") + "é".encode())
        for steps in (20, 40):
            self.heat3d(f"plot.prefix={prefix}", "restart=latest", f"time.nsteps={steps}")
        files = json.loads((self.folder / f"{prefix}.hdf.series").read_bytes().decode("utf-8"))["files"]
        self.assertEqual([self.snapshot(entry["name"])["step"] for entry in files], [0, 20, 40])
        self.assertFalse((self.folder / "kept_1").exists())

    def test_a_long_series_is_appended_to_and_survives_a_kill_in_that(self):
        self.heat3d("time.nsteps=300", "plot.every=300", "checkpoint.every=300")
        series = self.folder / "plt.hdf.series"
        series.write_text(json.dumps({"file-series-version": "1.0", "files": [
            {"name": f"plt_{step:05}.hdf", "time": step * 1e-4} for step in range(301)]}))
        more = ("restart=chk_00300.hdf", "time.nsteps=305", "plot.every=1")
        with self.faults(log=str(self.root / "log")):
            self.heat3d(*more, ranks=1)
        log = (self.root / "log.0").read_text().splitlines()
        self.assertEqual(log.count(f"rename {series}"), 1)
        self.assertEqual(self.plotted_steps(), list(range(306)))
        whole = series.read_text()
        series.write_text(whole[:-30] + " " * 30)
        self.heat3d(*more)
        self.assertEqual(series.read_text(), whole)
        self.assertFalse((self.folder / "kept_1").exists())
