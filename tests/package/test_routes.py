"""A user's project, outside the checkout, gets Ashlar by each route. ctest sets the environment."""

import json
import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CMAKE, BUILD, CONFIG = (os.environ[name] for name in ("CMAKE", "BUILD", "CONFIG"))
FETCH = """include(FetchContent)
FetchContent_Declare(Ashlar GIT_REPOSITORY "file://{}" GIT_TAG release)
FetchContent_MakeAvailable(Ashlar)"""

# Periodic diffusion conserves the initial sum: 64^2 rows of a geometric series in exp(-dx).
SUM = 64 * 64 * math.exp(-0.5 / 64) * math.expm1(-1) / math.expm1(-1 / 64)


def cache_of(build):
    return dict(re.findall(r"^([\w-]+):\w+=(.*)$", (Path(build) / "CMakeCache.txt").read_text(), re.MULTILINE))


class Routes(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory(prefix="ashlar package.")
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.build = self.folder / "build"
        shutil.copytree(ROOT / "tests/package/project", self.folder / "project")

    def call(self, *command, cwd=None, **variables):
        environment = {name: value for name, value in os.environ.items()
                       if name != "CMAKE_PREFIX_PATH" and not name.startswith("GIT_")}
        result = subprocess.run(command, cwd=cwd or self.folder, env=environment | variables, capture_output=True,
                                text=True, stdin=subprocess.DEVNULL)
        self.assertEqual(result.returncode, 0, f"{command}\n{result.stdout}{result.stderr}")
        return result.stdout

    def mpirun(self, *command):
        return self.call(os.environ["MPIEXEC"], "-n", "2", *command).splitlines()[-1]

    def check_program(self):
        self.call(CMAKE, "--build", "build", "-j", os.environ.get("ASHLAR_JOBS", "1"))
        self.assertAlmostEqual(float(self.mpirun("build/diffusion")) / SUM, 1, delta=1e-12)
        self.assertTrue((self.folder / "plt_00100.hdf").is_file())
        self.check_compilation()

    def check_compilation(self):
        """The user's file gets neither Ashlar's warning flags nor the headers of its private libraries."""
        entry, = (entry for entry in json.loads((self.build / "compile_commands.json").read_text())
                  if entry["file"].endswith("project/main.cpp"))
        words = shlex.split(entry["command"])
        self.assertEqual([word for word in words if re.fullmatch(r"-W(all|extra|shadow|error)", word)], [])

        # A folder that Kokkos or MPI shares with the others, as in a conda environment, cannot be kept out.
        folders = [Path(word.removeprefix("-I")) for before, word in zip(words, words[1:])
                   if before == "-isystem" or word.startswith("-I")]
        self.assertTrue(any((folder / "ashlar/ashlar.hpp").exists() for folder in folders), folders)
        for folder in folders:
            names = {path.name for path in folder.glob("*")}
            if not names & {"Kokkos_Core.hpp", "mpi.h"}:
                self.assertFalse(names & {"hdf5.h", "yaml-cpp", "muParser.h"}, folder)

        headers = self.call(*words[:words.index("-o")], "-M", entry["file"], cwd=entry["directory"])
        self.assertIn("/Kokkos_Core.hpp", headers)
        self.assertEqual(re.findall(r"/(?:hdf5|H5\w+|yaml-cpp/[\w/]+|muParser\w*)\.h\b", headers), [])

    def check_heat3d(self, program, inputs):
        last = self.mpirun(program, inputs / "heat3d.yaml", "time.nsteps=2", "heat.initial=3", "plot.prefix=heat")
        self.assertRegex(last, rf"^done steps=2 \S+ min=3 max=3 sum={3 * 32 ** 3} ")

    def check_prefix(self, prefix):
        self.call(CMAKE, "-S", "project", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}",
                  CMAKE_EXPORT_COMPILE_COMMANDS="ON")
        self.assertTrue(Path(cache_of(self.build)["Ashlar_DIR"]).is_relative_to(prefix))
        self.check_program()
        self.check_heat3d(prefix / "bin/heat3d", prefix / "share/ashlar/inputs")
        self.call(sys.executable, prefix / "share/ashlar/scripts/plot.py", "heat_00002.hdf")
        self.assertTrue((self.folder / "heat_00002.png").is_file())

    def test_install(self):
        self.call(CMAKE, "--install", BUILD, "--config", CONFIG, "--prefix", self.folder / "installed")
        # Moving the prefix shows that the package does not depend on where it was installed.
        self.check_prefix((self.folder / "installed").rename(self.folder / "moved"))

    def test_archive(self):
        self.call(os.environ["CPACK"], "-C", CONFIG, "-B", self.folder / "packed", cwd=BUILD)
        archive, = self.folder.glob("packed/ashlar-*.tar.gz")
        self.call(CMAKE, "-E", "tar", "xf", archive)
        shutil.rmtree(self.folder / "packed")
        self.check_prefix(self.folder / archive.name.removesuffix(".tar.gz"))

    def commit_sources(self):
        """A new repository of the tree as it is now, whether or not that is a clone."""
        repository = self.folder / "ashlar.git"
        git = ["git", "--git-dir", repository, "--work-tree", ROOT, "-c", "user.name=test", "-c", "user.email=test"]
        sources = ["CMakeLists.txt", "apps", "docs", "framework", "inputs", "scripts", "tests"]
        for step in (["init"], ["add", *sources], ["commit", "-m", "Sources"], ["tag", "release"]):
            self.call(*git, *step, cwd=ROOT, GIT_CONFIG_GLOBAL=os.devnull)
        return repository

    def test_fetch(self):
        lists = self.folder / "project/CMakeLists.txt"
        five_lines = lists.read_text()
        ours = cache_of(BUILD)
        places = r"CMAKE_PREFIX_PATH|MPI_CXX_COMPILER|(Kokkos|HDF5|yaml-cpp|muparser)_(DIR|ROOT)"
        # The build type None has no flags, so nothing is optimised.
        options = [f"-D{name}={value}" for name, value in ours.items() if re.fullmatch(places, name)]
        options += ["-DCMAKE_BUILD_TYPE=None", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]

        def configure(text):
            lists.write_text(text)
            self.call(CMAKE, "-S", "project", "-B", "build", *options,
                      CMAKE_PREFIX_PATH=os.environ.get("CMAKE_PREFIX_PATH", ""))
            return cache_of(self.build)

        before = configure("\n".join(five_lines.splitlines()[:2]))
        after = configure(five_lines.replace("find_package(Ashlar REQUIRED)", FETCH.format(self.commit_sources())))
        changed = {name for name in before if after[name] != before[name]}
        self.assertEqual(changed - {"CMAKE_NUMBER_OF_MAKEFILES"}, set())
        settings = r"BUILD_|CPACK_|CMAKE_(CXX_|PROJECT_|POSITION_|UNITY_|INSTALL_RPATH|\w+_OUTPUT_DIRECTORY)"
        self.assertEqual([name for name in after.keys() - before.keys() if re.match(settings, name)], [])
        self.assertEqual(list(self.build.rglob("CTestTestfile.cmake")) + list(self.build.rglob("CPack*")), [])

        self.check_program()
        programs = self.build / "_deps/ashlar-build/bin"
        self.assertEqual(list(programs.glob("*")), [])
        self.call(CMAKE, "--install", "build", "--prefix", "installed")
        self.assertFalse((self.folder / "installed").exists())

        self.call(CMAKE, "--build", "build", "--target", "heat3d")
        self.check_heat3d(programs / "heat3d", self.build / "_deps/ashlar-src/inputs")
