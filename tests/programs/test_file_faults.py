"""Jobs on three ranks that are killed, or whose disk fills, at chosen calls."""

import errno
import os
import random
import re
import resource
import shutil
import signal

from restart_harness import RestartTest

KEEP = "checkpoint.keep=1"


class FileFaults(RestartTest):
    def test_kill_9_at_20_moments(self):
        logs = self.logged(KEEP)
        expected = self.contents()
        seeded = random.Random(1)
        for trial in range(20):
            # In turn: inside a checkpoint's write, inside any call, in a row of the history, and at any instant.
            rank = seeded.randrange(3) if trial % 4 != 2 else 0
            log = logs[rank][:len(logs[rank]) // 2] if trial % 4 == 3 else logs[rank]
            wanted = ("chk_.*part", "", "history.csv$", "")[trial % 4]
            call = seeded.choice([n for n, (_, name) in enumerate(log) if re.match(wanted, name)])
            fault = f"{rank} {call} " + (f"timer {seeded.randrange(1, 3000)}" if trial % 4 == 3 else "kill 0")
            with self.subTest(fault=fault, call=log[call]):
                self.enter(f"trial {trial}")
                with self.faults(fault):
                    self.heat3d(KEEP, ranks=3, status=128 + signal.SIGKILL)
                errors = self.heat3d(KEEP, "restart=latest", ranks=3 + trial % 2).stderr
                self.assertNotIn("damaged", errors)
                # A job that dies after its last checkpoint has finished, and may leave the one before.
                (self.folder / "chk_00030.hdf").unlink(missing_ok=True)
                self.assert_contents(expected)

    def test_a_disk_that_fills_during_a_checkpoint(self):
        self.heat3d(KEEP, "time.nsteps=10")
        self.enter("whole")
        shutil.copytree(self.root / "run", self.folder, dirs_exist_ok=True)
        logs = self.logged(KEEP, "restart=latest")
        expected = self.contents()
        self.enter("run")

        def calls(rank, kind):
            return [n for n, entry in enumerate(logs[rank]) if entry == (kind, "chk_00020.hdf.part")]

        # The structure; the values; a quota that shows only in a collective sync; and the collective close.
        for rank, call, code in ((0, calls(0, "write")[2], errno.ENOSPC), (2, calls(2, "write")[0], errno.ENOSPC),
                                 (1, calls(1, "sync")[0], errno.EDQUOT), (0, calls(0, "write")[-1], errno.ENOSPC)):
            with self.subTest(rank=rank, call=call), self.faults(f"{rank} {call} fail {code}"):
                errors = self.heat3d(KEEP, "restart=latest", ranks=3, status=1).stderr
                self.assertEqual(errors.count(f"cannot write chk_00020.hdf: {os.strerror(code)}"), 1, errors)
                self.assertEqual(self.checkpoints(), [10])
        self.assertIn("restarting from chk_00010.hdf", self.heat3d(KEEP, "restart=latest", ranks=3).stdout)
        self.assert_contents(expected)

    def test_a_file_size_limit(self):
        # Open MPI's own shared memory needs files of several megabytes.
        large = (KEEP, "grid={n_cell: [128, 96, 90], max_grid_size: auto}", "heat.initial=1", "plot.every=0",
                 "history.every=0", "time.dt=auto", "boundary.x=periodic", "run.steps_per_pass=1", "restart=latest")
        last_line = self.done(self.heat3d(*large, "time.nsteps=1", ranks=3))
        self.limit(resource.RLIMIT_FSIZE, 8_000_000)
        errors = self.heat3d(*large, "time.nsteps=2", ranks=3, status=1).stderr
        self.assertRegex(errors, "cannot write chk_00002.hdf: .* the file-size limit is 8000000")
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["chk_00001.hdf", "in.yaml"])
        self.assertEqual(self.done(self.heat3d(*large, "time.nsteps=1", "heat.initial=2", ranks=3)), last_line)

    def test_a_history_that_reaches_the_file_size_limit(self):
        self.heat3d("time.nsteps=10")
        with open(self.folder / "history.csv", "a") as file:
            file.write("#" * 8_000_000 + "\n")
        self.limit(resource.RLIMIT_FSIZE, 8_000_000)
        self.assertIn("cannot write history.csv: File too large", self.heat3d("restart=latest", status=1).stderr)
