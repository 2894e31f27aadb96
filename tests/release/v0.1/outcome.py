"""Runs a program in a scratch folder, and reads what a user would. The environment gives MPIEXEC."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

import h5py

HERE = Path(__file__).resolve().parent


class RunTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        shutil.copytree(HERE / "released", self.folder / "released")

    def launch(self, *command, ranks=None, status=0):
        launcher = [os.environ["MPIEXEC"], "-n", str(ranks)] if ranks else []
        result = subprocess.run([*launcher, *command], cwd=self.folder, capture_output=True, text=True, timeout=300,
                                stdin=subprocess.DEVNULL)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def last_line(self, line):
        first, *pairs = line.split()
        numbers = dict(pair.split("=") for pair in pairs)
        self.assertEqual([first, *numbers], ["done", "steps", "time", "min", "max", "sum", "cells_per_s"])
        return {name: float(value) for name, value in numbers.items() if name != "cells_per_s"}

    def history(self):
        heading, *rows = (line.split(",") for line in (self.folder / "history.csv").read_text().splitlines())
        return {name: [float(row[n]) for row in rows] for n, name in enumerate(heading)}

    def series(self, prefix="plt"):
        """The time of each listed plot, by its name."""
        listed = json.loads((self.folder / f"{prefix}.hdf.series").read_text())["files"]
        return {entry["name"]: entry["time"] for entry in listed}

    def plot(self, path):
        """Each component, indexed [k, j, i]."""
        with h5py.File(self.folder / path) as file:
            return {name: file["fields"][name][...] for name in file["ashlar/names"][()].decode().splitlines()}
