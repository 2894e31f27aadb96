"""What the tests of restarts and faults share: a small run, its files' contents, and injected faults."""

import os
import resource
from pathlib import Path
from unittest import mock

import h5py
from harness import ProgramTest

# The wall's value depends on the time, so the field's bits do too.
RUN = """
grid: {n_cell: [12, 10, 8], max_grid_size: 5}
boundary: {x: {dirichlet: sin(300 * t)}}
heat: {initial: x * y + sin(7 * z)}
time: {dt: 0.0007, nsteps: 40}
plot: {every: 8, views: false}
history: {every: 3}
checkpoint: {every: 10}
"""


class RestartTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.root = self.folder.resolve()
        self.enter("run")

    def enter(self, name):
        """Goes on in another folder, which has the inputs."""
        self.folder = self.root / name
        self.folder.mkdir(exist_ok=True)
        self.write(RUN)

    def heat3d(self, *overrides, **options):
        return self.launch("heat3d", "in.yaml", *overrides, **options)

    def done(self, result):
        """The last line, but for its rate."""
        line = result.stdout.splitlines()[-1]
        self.assertTrue(line.startswith("done "), line)
        return line.rpartition(" ")[0]

    def checkpoints(self, prefix="chk"):
        return sorted(int(path.stem.rpartition("_")[2]) for path in self.folder.glob(f"{prefix}_*.hdf"))

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}

    def contents(self):
        """The folder, with each plot and checkpoint reduced to what does not depend on ranks and boxes."""
        found = {}
        for name, data in self.files().items():
            found[name] = self.snapshot(name) if name.endswith(".hdf") else data
        return found

    def snapshot(self, name):
        with h5py.File(self.folder / name) as file:
            found = {key: file["ashlar"].attrs[key] for key in ("step", "time")}
            for component in file["ashlar/names"][()].decode().splitlines():
                if "checkpoint" in file:
                    group = file["checkpoint/Level0"][component]
                    boxes, values = group["boxes"][...][group["starts"][...].argsort()], group["values"]
                else:
                    boxes, values = file["VTKHDF/Level0/AMRBox"], file["VTKHDF/Level0/CellData"][component]
                cells = [(i, j, k) for i0, i1, j0, j1, k0, k1 in boxes[...].tolist()
                         for k in range(k0, k1 + 1) for j in range(j0, j1 + 1) for i in range(i0, i1 + 1)]
                exact = [value.hex() if isinstance(value, float) else value for value in values[...].tolist()]
                found[component] = [value for _, value in sorted(zip(cells, exact, strict=True))]
            return found

    def assert_contents(self, expected):
        found = self.contents()
        self.assertEqual(sorted(found), sorted(expected))
        self.assertEqual(list(self.folder.glob("kept_*")), [])
        self.assertEqual([name for name in found if found[name] != expected[name]], [])

    def damage(self, name):
        """Flips a bit of a checkpoint's values."""
        with h5py.File(self.folder / name) as file:
            offset = file["checkpoint/Level0/phi/values"].id.get_offset()
        data = bytearray((self.folder / name).read_bytes())
        data[offset + 800] ^= 1
        (self.folder / name).write_bytes(data)

    def limit(self, kind, value):
        """Sets a resource limit, which programs inherit, until the test ends."""
        limits = resource.getrlimit(kind)
        resource.setrlimit(kind, (value, limits[1]))
        self.addCleanup(resource.setrlimit, kind, limits)

    def faults(self, fault="", log=""):
        """A context in which programs meet `fault`, as file_faults.cpp describes."""
        return mock.patch.dict(os.environ, {
            "LD_PRELOAD": "file_faults.so", "FAULT_FOLDER": str(self.folder), "FAULT": fault, "FAULT_LOG": log,
            "LD_LIBRARY_PATH": os.pathsep.join(filter(None, map(os.environ.get, ("ASHLAR_BIN", "LD_LIBRARY_PATH")))),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
            "OMPI_MCA_odls_base_sigkill_timeout": "0"})

    def logged(self, *overrides):
        """For each rank of three, the calls with which a run changes files, and those files' names."""
        with self.faults(log=str(self.root / "log")):
            self.heat3d(*overrides, ranks=3)
        logs = [(self.root / f"log.{rank}").read_text().splitlines() for rank in range(3)]
        return [[(line.partition(" ")[0], Path(line).name) for line in log] for log in logs]
