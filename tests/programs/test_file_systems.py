"""File systems that fail to read or to lock, paths that MPI-IO mishandles, and a program's own use of HDF5."""

import errno
import os
import shutil
from pathlib import Path
from unittest import mock

import h5py
from restart_harness import RestartTest

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
ENOTSUPP = 524


def environment(**variables):
    return mock.patch.dict(os.environ, variables)


class Reading(RestartTest):
    def test_an_error_at_any_call_on_any_rank_is_not_damage(self):
        shutil.copytree(FIXTURES, self.folder, dirs_exist_ok=True)
        with self.faults(), environment(FAULT_READ=""):
            counts = self.launch("scenarios", "unreadable", ranks=2).stdout.split()
        self.assertEqual([int(count) > 10 for count in counts], [True] * 4, counts)

    def test_latest_does_not_pass_over_a_checkpoint_that_one_rank_cannot_read(self):
        self.heat3d("time.nsteps=20")
        before = self.files()
        with self.faults(), environment(FAULT_READ=f"1 8 once {errno.ESTALE}"):
            errors = self.heat3d("restart=latest", ranks=2, status=2).stderr
        self.assertIn(f"cannot read chk_00020.hdf: {os.strerror(errno.ESTALE)}", errors)
        self.assertEqual(self.files(), before)

    def test_a_rank_that_lacks_cells_waits_for_a_slow_one(self):
        # A rank that fails where the ranks communicate waits only three seconds.
        with self.faults(), environment(FAULT_READ="0 0 stall 4"):
            output = self.launch("scenarios", "lack_cells", ranks=2).stdout
        self.assertEqual(output.count("cannot read half.hdf: it has no 'a' for 60 of the cells"), 2, output)


class Locks(RestartTest):
    def test_files_are_written_and_read_where_flock_fails(self):
        with self.faults(), environment(FAULT_FLOCK=str(ENOTSUPP)):
            os.environ.pop("HDF5_USE_FILE_LOCKING", None)
            self.heat3d("time.nsteps=10", ranks=2)
            self.assertIn("restarting from chk_00010.hdf", self.heat3d("restart=latest", "time.nsteps=20").stdout)
            os.environ["HDF5_USE_FILE_LOCKING"] = "TRUE"
            errors = self.heat3d("restart=latest", status=2).stderr
        self.assertIn(f"cannot read chk_00020.hdf: {os.strerror(ENOTSUPP)}", errors)


class Paths(RestartTest):
    def check_prefix(self, prefix):
        """The run stops, goes on, and leaves the files that it does under a plain prefix."""
        outputs = (f"plot={{prefix: '{prefix}p', every: 20}}", f"checkpoint.prefix={prefix}c", "history.every=0")
        self.heat3d(*outputs, "time.nsteps=10", ranks=2)
        self.assertIn("at step 10", self.heat3d(*outputs, "time.nsteps=20", "restart=latest", ranks=2).stdout)
        names = ("c_00010.hdf", "c_00020.hdf", "p.hdf.series", "p_00000.hdf", "p_00010.hdf", "p_00020.hdf")
        found = {str(path.relative_to(self.folder)) for path in self.folder.rglob("*") if not path.is_dir()}
        self.assertEqual(found, {"in.yaml", *(prefix + name for name in names)})
        self.enter("plain")
        self.heat3d("time.nsteps=20")
        for name in ("c_00020.hdf", "p_00020.hdf"):
            self.assertEqual(self.snapshot(f"../run/{prefix}{name}"), self.snapshot("chk_00020.hdf"))

    def test_a_long_folder_and_a_long_name(self):
        # As across nodes, Open MPI then makes a file beside the open one, which all ranks must find.
        with environment(OMPI_MCA_sharedfp="lockedfile"):
            self.check_prefix(("f" * 200 + "/") * 6 + "n" * 230)

    def test_colons(self):
        # Open MPI has ROMIO too, under a name that changes with its version.
        with environment(OMPI_MCA_io="^ompio"):
            self.check_prefix("12:30/ufs:")

    def test_check_refuses_what_the_system_would(self):
        for prefix in ("new/" + "f" * 256 + "/p", "folder/" * 600 + "p"):
            errors = self.heat3d(f"plot.prefix={prefix}", "--check", status=1).stderr
            self.assertIn(os.strerror(errno.ENAMETOOLONG), errors)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["in.yaml"])


class HostProgram(RestartTest):
    def test_its_own_file_is_closed_for_it(self):
        for mode in ("before", "after"):
            self.enter(mode)
            self.launch("hdf5_host", mode)
            with h5py.File(self.folder / "own.h5") as file:
                self.assertEqual(list(file), ["kept"])

    def test_exit_handlers_leave_a_broken_file_alone(self):
        with self.faults(f"0 2 fail {errno.ENOSPC}"):
            self.assertNotIn("HDF5", self.launch("hdf5_host", "abort", ranks=1, status=7).stderr)
