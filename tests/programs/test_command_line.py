"""What heat3d prints, and how it refuses bad input."""

import os
import pty
import re
import subprocess

from harness import INPUTS, ProgramTest, command, is_hydra

SAMPLE = INPUTS / "heat3d.yaml"


class Output(ProgramTest):
    def test_help_version_and_check(self):
        self.assertRegex(self.launch("heat3d", "--help").stdout, r"time\.dt +auto")
        self.assertRegex(self.launch("heat3d", "--version", ranks=2).stdout, r"\Aheat3d \(Ashlar [\d.]+\)\s\Z")
        for inputs in INPUTS.glob("*.yaml"):
            self.assertIn("the inputs are good", self.launch("heat3d", inputs, "--check").stdout)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_log_gets_the_set_up_and_a_few_plain_lines(self):
        lines = self.launch("heat3d", SAMPLE, "plot.every=0", "run.timing=true", ranks=2).stdout.splitlines()
        self.assertRegex(lines[0], r"backend=\w+ device=.+ ranks=2 threads=1")
        self.assertEqual(lines[1], "cells=32x32x32 boxes=8")
        self.assertIn(sum(" left" in line for line in lines), range(1, 10))
        self.assertNotIn("\033", "".join(lines))
        for line, phase in zip(lines[-5:-1], ("kernels", "exchange", "waiting", "output")):
            name, least, most = line.split()
            self.assertEqual(name, phase)
            self.assertLessEqual(float(least), float(most))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_terminal_gets_one_updating_line(self):
        ranks = None if is_hydra(os.environ["MPIEXEC"]) else 2  # MPICH's launcher gives its ranks no terminal.
        ours, theirs = pty.openpty()
        with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as terminal:
            subprocess.run(command("heat3d", ranks) + [str(SAMPLE), "plot.every=0", "time.nsteps=100"],
                           stdout=terminal, stdin=subprocess.DEVNULL, check=True, timeout=300)
            text = b""
            while b"done steps" not in text:
                text += screen.read(65536)
        self.assertRegex(text, rb"\rstep 24/100 [^\n]* left[^\n]*\r\033\[Kpeak: [^\n]*\n(?:[^\n]*\n)?done steps=100")

    def test_threads_do_not_oversubscribe(self):
        cores = len(os.sched_getaffinity(0))
        for ranks in (None, 3):
            output = self.launch("heat3d", SAMPLE, "--check", ranks=ranks, threads=None).stdout
            threads = int(re.search(r"threads=(\d+)", output)[1])
            self.assertLessEqual(threads, max(1, cores // (ranks or 1)))

    def test_warns_when_the_binding_leaves_cores_idle(self):
        cores = os.sched_getaffinity(0)
        free = self.launch("heat3d", SAMPLE, "--check", threads=None)
        if "device=cpu" not in free.stdout or "threads=1\n" in free.stdout or "idle" in free.stderr:
            self.skipTest("it needs a CPU build with a node of two cores or more to itself")
        os.sched_setaffinity(0, {min(cores)})
        self.addCleanup(os.sched_setaffinity, 0, cores)
        self.assertIn("cores idle", self.launch("heat3d", SAMPLE, "--check", threads=None).stderr)


class BadInput(ProgramTest):
    def test_names_file_line_and_key_once(self):
        inputs = self.write(SAMPLE.read_text().replace("nsteps", "nstpes"))
        self.refused("in.yaml:9: time.nstpes: unknown key (did you mean time.nsteps?)", inputs, ranks=3)
        self.refused("nowhere.yaml", "nowhere.yaml", ranks=3)
        self.refused("usage: heat3d")
        self.refused("unknown option --chek", SAMPLE, "--chek")
        self.refused("time.nsteps: is required", self.write("{grid: {n_cell: 4}, heat: {initial: 1}}"))

    def test_states_the_stability_limit_and_accepts_it(self):
        message = self.refused("time.dt: 0.001 is above the stability limit", SAMPLE, "time.dt=1e-3", ranks=2)
        limit = re.search(r"limit of ([^;]+);", message)[1]
        self.assertAlmostEqual(float(limit), 1 / (6 * 32**2), delta=1e-18)
        self.launch("heat3d", SAMPLE, f"time.dt={limit}", "--check")

    def test_names_the_key_and_a_cell_for_a_bad_expression(self):
        for override, words in {
            "heat.initial=sqrt(2.95 - x - y - z)": "heat.initial: is nan at cell (31,31,31)",
            "heat.source=1 / (z - 0.984375)": "heat.source: is inf at cell (",
            "heat.diffusivity=2.95 - x - y - z": "at cell (31,31,31); it must not be negative",
            "boundary.y={dirichlet: log(1 - y)}": "boundary.y.dirichlet: is -inf at cell (",
        }.items():
            with self.subTest(override):
                self.assertIn(override.split("=")[0], self.refused(words, SAMPLE, override, ranks=3))

    def test_refuses_bad_values(self):
        for overrides, words in {
            "grid.n_cell=0": "grid.n_cell",
            "grid.n_cell=1e6": "the limit is 1e15",
            "grid.hi=[1,0,1]": "grid.hi: grid.hi is (1, 0, 1)",
            "grid.n_cell=1000 grid.max_grid_size=1": "grid.max_grid_size: ",
            "time.dt=0": "time.dt: must be above 0",
            "time.stop_time=-1": "time.stop_time: must not be negative",
            "time.dt=auto heat.diffusivity=0": "give a number",
            "time.method=leapfrog": "time.method",
            "heat.diffusivity=-1": "heat.diffusivity: is negative",
            "heat.source=w": "heat.source",
            "boundary.x.lo.dirichlet=0": "boundary.x.hi: is required",
            "boundary.x.lo=periodic boundary.x.hi=odd": "periodic on both sides",
            "boundary.x.dirichlet=0 boundary.x.neumann=0": "one condition, and has 2",
            "boundary.x.dirchlet=0": "did you mean",
            "boundary.x.robin.a=1 boundary.x.robin.c=1": "boundary.x.robin.b: is required",
            "boundary.x=[odd,even]": "for the two sides write",
            "grid.n_cell=[8,8,1] boundary.z.dirichlet=1": "z is flat",
            "grid.n_cell=[1,8,8] run.steps_per_pass=2": "run.steps_per_pass: 2 is not possible",
        }.items():
            with self.subTest(overrides):
                self.refused(words, SAMPLE, *overrides.split())
