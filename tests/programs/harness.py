"""Runs the built programs in a scratch folder, and reads what they write."""

import contextlib
import functools
import json
import os
import re
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import h5py
import numpy as np

INPUTS = Path(__file__).resolve().parents[2] / "inputs"


def command(program, ranks=None):
    launcher = [os.environ["MPIEXEC"], "-n", str(ranks)] if ranks else []
    return launcher + [str(Path(os.environ["ASHLAR_BIN"]) / program)]


@functools.cache
def on_gpu():
    """The name of the GPU back end, or nothing in a CPU build."""
    output = subprocess.check_output(command("heat3d") + [str(INPUTS / "heat3d.yaml"), "--check"], text=True)
    return None if "device=cpu" in output else re.search(r"backend=(\w+)", output)[1]


@functools.cache
def is_hydra(launcher):
    """Whether it is MPICH's launcher."""
    return "HYDRA" in subprocess.run([launcher, "--version"], capture_output=True, text=True).stdout


def reported_status(result, ranks):
    """The status as Open MPI would give it. MPICH's launcher gives 9 for a rank that is killed, or 255 across nodes,
    and may give the same when it kills the ranks after an abort."""
    if ranks and result.returncode in (signal.SIGKILL, 255) and is_hydra(os.environ["MPIEXEC"]):
        if aborted := re.search(r"called MPI_Abort\(.*, (\d+)\)", result.stderr):
            return int(aborted[1])
        # Across nodes it may report only another rank, which died when the killed one vanished.
        if "EXIT CODE: 9" in result.stdout or (result.returncode == 255 and "BAD TERMINATION" in result.stdout):
            return 128 + signal.SIGKILL
    return result.returncode


def processes_in(folder):
    """The live processes that work in a folder. It finds none on a system without /proc."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "cwd").readlink() == folder.resolve():
                found.append((process / "comm").read_text().strip())
    return found


def centres(cells, lo=(0, 0, 0), hi=(1, 1, 1)):
    """x, y and z of the cell centres, each shaped as a field's [k, j, i] array."""
    axes = [a + (np.arange(n) + 0.5) * (b - a) / n for n, a, b in zip(cells, lo, hi)]
    return np.meshgrid(*axes[::-1], indexing="ij")[::-1]


class ProgramTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def launch(self, program, *arguments, ranks=None, threads=1, status=0, limit=300):
        """Checks that the program ends with `status`, within `limit` seconds."""
        environment = {name: value for name, value in os.environ.items() if not name.startswith("OMP_")}
        if threads:
            environment.update(OMP_NUM_THREADS=str(threads), OMP_WAIT_POLICY="passive")
        if not ranks:
            # Open MPI's daemon would take longer than most runs. Without it, launches would share a session folder
            # and remove it from under each other.
            session = tempfile.TemporaryDirectory()
            self.addCleanup(session.cleanup)
            environment.update(OMPI_MCA_ess_singleton_isolated="1", OMPI_MCA_orte_tmpdir_base=session.name)
        words = [str(argument) for argument in arguments]
        if ranks and words and words[0].endswith(".yaml") and on_gpu():
            words.insert(1, "run.place=gpu")  # Otherwise one rank would take every cell.
        with subprocess.Popen(command(program, ranks) + words, cwd=self.folder, env=environment, text=True,
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as job:
            try:
                output, errors = job.communicate(timeout=limit)
            except subprocess.TimeoutExpired:
                job.terminate()  # Unlike SIGKILL, it lets a launcher end its ranks.
                with contextlib.suppress(subprocess.TimeoutExpired):
                    job.wait(10)
                job.kill()
                self.fail(f"{job.args} had not ended after {limit} s")
        result = subprocess.CompletedProcess(job.args, job.returncode, output, errors)
        self.assertEqual(reported_status(result, ranks), status, output + errors)
        return result

    def assert_no_rank_is_left(self):
        """A launcher may return a moment before the last rank that it killed is gone."""
        deadline = time.monotonic() + 30
        while processes_in(self.folder) and time.monotonic() < deadline:
            time.sleep(0.1)
        self.assertEqual(processes_in(self.folder), [])

    def write(self, text):
        (self.folder / "in.yaml").write_text(text)
        return "in.yaml"

    def simulate(self, app, inputs, *overrides, **options):
        """The last line's numbers, and the name of the last plot."""
        result = self.launch(app, inputs, "plot={prefix: out, every: 1e9}", *overrides, **options)
        first, *pairs = result.stdout.splitlines()[-1].split()
        self.assertEqual(first, "done")
        done = {name: float(value) for name, value in (pair.split("=") for pair in pairs)}
        return done, f"out_{int(done['steps']):05}.hdf"

    def heat(self, inputs, *overrides, **options):
        """The last line's numbers, and the final field."""
        done, plot = self.simulate("heat3d", inputs, *overrides, **options)
        return done, self.field(plot)

    def history(self, path="history.csv"):
        return np.genfromtxt(self.folder / path, delimiter=",", names=True, ndmin=1)

    def series(self, prefix):
        """Each listed plot's file name and time."""
        files = json.loads((self.folder / f"{prefix}.hdf.series").read_text())["files"]
        return [(entry["name"], entry["time"]) for entry in files]

    def field(self, path, name="phi"):
        with h5py.File(self.folder / path) as file:
            return file["fields"][name][...]

    def refused(self, words, *arguments, app="heat3d", **options):
        """Checks that the app exits 2 before any step, and says `words` once."""
        result = self.launch(app, *arguments, status=2, **options)
        self.assertEqual(result.stderr.count(words), 1, result.stderr)
        self.assertEqual(list(self.folder.glob("*.hdf*")), [])
        return result.stderr


class SamplePlotTest(ProgramTest):
    """The files of the `plot` scenario: phi = x + 10 y + 100 z on a domain whose low index is not zero."""

    cells, lo, hi = (12, 10, 6), (-1, 0.5, 2), (0.5, 2.5, 2.3)

    def setUp(self):
        super().setUp()
        self.launch("scenarios", "plot", ranks=4)
        self.x, self.y, self.z = centres(self.cells, self.lo, self.hi)


class RefinedPlotTest(ProgramTest):
    """The plots of the `save_levels` scenario, in which phi = x + 10 y + 100 z + 1000 level."""

    # Each level's cells, less those that lie under the next.
    uncovered = {"plot_v2.hdf": [6 * 4 * 2 - 14, 112 - 4, 32], "flat.hdf": [8 * 6 - 6, 96]}
    volume = 1.5 * 2 * 0.3

    def setUp(self):
        super().setUp()
        self.launch("scenarios", "save_levels", ranks=3)

    def assert_cells(self, name, x, y, z, phi, volumes):
        """Checks that these are the uncovered cells of a plot, each once."""
        level = (phi - (x + 10 * y + 100 * z)) / 1000
        np.testing.assert_allclose(level, level.round(), atol=1e-6)
        self.assertEqual(list(np.bincount(level.round().astype(int))), self.uncovered[name])
        np.testing.assert_allclose([volumes.sum(), volumes @ x, volumes @ y, volumes @ z],
                                   self.volume * np.array([1, -0.25, 1.5, 2.15]), rtol=1e-6)
