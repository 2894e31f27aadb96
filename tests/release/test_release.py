"""Guards the tests in v0.1/, and builds their program against this build's package. ctest sets the environment."""

import hashlib
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
PINNED = HERE / "v0.1"


class Release(unittest.TestCase):
    def call(self, *command, **variables):
        result = subprocess.run(command, cwd=PINNED, env=os.environ | variables, capture_output=True, text=True,
                                stdin=subprocess.DEVNULL)
        self.assertEqual(result.returncode, 0, f"{command}\n{result.stdout}{result.stderr}")

    def test_the_pinned_files_are_unedited(self):
        recorded = {name: digest for digest, name in map(str.split, (HERE / "v0.1.sha256").read_text().splitlines())}
        found = {str(path.relative_to(HERE)): hashlib.sha256(path.read_bytes()).hexdigest()
                 for path in PINNED.rglob("*") if path.is_file() and "__pycache__" not in path.parts}
        self.assertEqual(sorted(name for name in recorded | found if recorded.get(name) != found.get(name)), [],
                         "these stand for what users have written: restore them, and change Ashlar instead")

    def test_the_program_builds_and_passes(self):
        cmake = os.environ["CMAKE"]
        with tempfile.TemporaryDirectory() as scratch:
            prefix, build = f"{scratch}/installed", f"{scratch}/build"
            self.call(cmake, "--install", os.environ["BUILD"], "--config", os.environ["CONFIG"], "--prefix", prefix)
            # The build type None has no flags, so no time goes on optimising.
            self.call(cmake, "-S", "program", "-B", build, f"-DAshlar_ROOT={prefix}", "-DCMAKE_BUILD_TYPE=None")
            self.assertIn(f"Ashlar_DIR:PATH={prefix}/", Path(build, "CMakeCache.txt").read_text())
            self.call(cmake, "--build", build)
            self.call(sys.executable, "-B", "-m", "unittest", "test_program", RELEASED_API=f"{build}/released_api")
