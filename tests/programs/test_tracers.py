"""euler3d's tracers: their paths, their files, and restarts."""

import h5py
import numpy as np
from harness import INPUTS, ProgramTest

WIND = """
grid: {n_cell: [16, 8, 4], lo: [-1, 0, 2], hi: [1, 1, 2.5]}
euler: {density: 1 + 0.2 * sin(pi * x), pressure: 1, vx: 1.5, vy: -0.75, vz: 0.25}
time: {method: hancock, stop_time: 1}
tracers: {every: 2, where: x < 0.5}
plot: {prefix: out, every: 1e9}
"""

FALL = """
grid: {n_cell: [16, 16, 1]}
euler: {density: 1, pressure: 1, vx: 0.3, gravity: [0, -1, 0]}
time: {method: hancock, stop_time: 0.5}
tracers: {every: 4}
plot: {prefix: out, every: 1e9}
"""

BLAST = """
grid: {n_cell: [24, 16, 1]}
boundary: {x: {lo: reflect, hi: {where: y < 0.5, then: outflow, else: reflect}}, y: periodic}
euler: {density: 1, pressure: "(x - 0.7)^2 + (y - 0.4)^2 < 0.02 ? 20 : 1"}
time: {method: hancock, nsteps: 30}
tracers: {every: [1, 2, 1]}
plot: {prefix: out, every: 10}
"""
LEVELS = "amr={max_level: 2, block: 4, refine: [{relative_gradient: energy, above: 0.25}]}"


class TracerTest(ProgramTest):
    def tracers(self, index=-1, prefix="out"):
        """The ids, positions and velocities in one file of the series, by id."""
        with h5py.File(self.folder / self.series(f"{prefix}_particles")[index][0]) as file:
            data = file["VTKHDF/PointData"]
            order = np.argsort(data["id"])
            velocities = np.stack([data[name][...] for name in ("vx", "vy", "vz")], axis=1)
            return data["id"][...][order], file["VTKHDF/Points"][...][order], velocities[order]

    def assert_same(self, ours, theirs):
        for a, b in zip(ours, theirs):
            np.testing.assert_array_equal(a, b)


class Paths(TracerTest):
    def test_they_start_at_centres_and_ride_a_uniform_wind(self):
        k, j, i = (index.ravel() for index in np.mgrid[0:4:2, 0:8:2, 0:12:2])
        lo, size, wind = np.array([-1, 0, 2]), np.array([2, 1, 0.5]), np.array([1.5, -0.75, 0.25])
        start = lo + (np.stack([i, j, k], axis=1) + 0.5) / 8
        for levels in ([], ["amr={max_level: 1, block: 4, refine: [{where: abs(x - t + 0.5) < 0.2}]}"]):
            self.launch("euler3d", self.write(WIND), *levels, ranks=2)
            self.assert_same(self.tracers(0), (i + 16 * (j + 8 * k), start))
            ids, points, velocities = self.tracers()
            np.testing.assert_allclose(points, lo + (start + wind - lo) % size, atol=1e-12)
            np.testing.assert_allclose(velocities - wind, 0, atol=1e-12)
            self.assertEqual([time for _, time in self.series("out_particles")], [0, 1])

    def test_second_order_in_a_standing_sound_wave(self):
        """Steps shrink with the cells."""
        omega = 2 * np.pi * np.sqrt(1.4)
        for levels in ([], ["amr={max_level: 1, every: 0, refine: [{where: abs(x - 0.4) < 0.15}]}"]):
            errors = []
            for cells in (32, 128):
                self.launch("euler3d", self.write(FALL), "euler={vx: 1e-6 * sin(2 * pi * x), gravity: [0, 0, 0]}",
                            f"grid.n_cell=[{cells}, 1, 1]", "time.stop_time=0.3", "tracers.every=1", *levels)
                start, end = (self.tracers(index)[1][:, 0] for index in (0, -1))
                exact = np.sin(2 * np.pi * start) * np.sin(0.3 * omega) / omega
                errors.append(np.abs((end - start) / 1e-6 - exact).mean())
            self.assertGreater(np.log2(errors[0] / errors[1]) / 2, 1.8)

    def test_free_fall(self):
        """A first-order step would miss by t dt / 2. On levels the gas itself is not quite uniform."""
        moving = "amr={max_level: 2, block: 4, refine: [{where: abs(y + t - 0.6) < 0.1 && x < 0.5}]}"
        for levels, tolerance in (([], 1e-13), ([moving], 2e-5)):
            self.launch("euler3d", self.write(FALL), *levels)
            exact = (self.tracers(0)[1] + [0.15, -0.125, 0]) % 1
            np.testing.assert_allclose(self.tracers()[1], exact, rtol=0, atol=tolerance)

    def test_they_follow_the_mass_through_a_shock(self):
        """In one dimension, the mass to the left of a tracer never changes."""
        self.launch("euler3d", self.write(FALL), "grid.n_cell=[400, 1, 1]", "boundary.x=reflect", "time.stop_time=0.4",
                    "euler={density: 'x < 0.5 ? 1 : 0.125', pressure: 'x < 0.5 ? 1 : 0.1', vx: 0, gravity: [0, 0, 0]}")
        masses = []
        for index in (0, -1):
            density = self.field(self.series("out")[index][0], "density")[0, 0]
            masses.append(np.interp(self.tracers(index)[1][:, 0], np.linspace(0, 1, 401),
                                    np.cumsum([0, *density]) / 400))
        self.assertGreater(np.abs(self.tracers()[1] - self.tracers(0)[1]).max(), 0.2)
        np.testing.assert_allclose(*masses, atol=1e-3)

    def test_they_leave_through_open_walls_and_no_others(self):
        result = self.launch("euler3d", self.write(WIND), "boundary.x=outflow", "euler.density=1")
        first, last = self.tracers(0), self.tracers()
        stays = first[1][:, 0] + 1.5 < 1
        np.testing.assert_array_equal(last[0], first[0][stays])
        self.assertIn(f"tracers: inside={stays.sum()} gone={(~stays).sum()}\n", result.stdout)
        result = self.launch("euler3d", "in.yaml", "boundary={x: reflect, y: reflect, z: reflect}", "euler.vx=30",
                             "time.stop_time=0.2", "time.cfl=1", "tracers.every=1")
        self.assertIn("gone=0\n", result.stdout)

    def test_bad_inputs(self):
        for words, override in (("tracers.every", "tracers.every=0"), ("tracers.wehre", "tracers.wehre=1"),
                                ("tracers.where", "tracers.where=q > 1"), ("tracers", "tracers=4"),
                                ("would both be out_particles_*.hdf", "checkpoint.prefix=out_particles")):
            self.refused(words, self.write(WIND), override, app="euler3d")
        self.assertIn("there are no tracers", self.launch("euler3d", "in.yaml", "tracers.where=x > 7").stderr)
        self.assertEqual(self.tracers()[1].shape, (0, 3))


class Restarts(TracerTest):
    def test_the_same_bits_on_other_ranks_and_through_a_restart(self):
        for name, levels in (("flat", []), ("refined", [LEVELS])):
            run = ("euler3d", self.write(BLAST), *levels)
            whole = self.launch(*run, "plot.prefix=whole").stdout
            self.assertNotIn("gone=0", whole)
            parts = (*run, f"plot.prefix={name}", f"checkpoint={{prefix: {name}_chk, every: 15}}")
            self.launch(*parts, "time.nsteps=15", "grid.max_grid_size=8", ranks=3)
            restarted = self.launch(*parts, "restart=latest", ranks=2, threads=2).stdout
            self.assert_same(self.tracers(prefix=name), self.tracers(prefix="whole"))
            self.assertIn(next(line for line in whole.splitlines() if line.startswith("tracers")), restarted)
            self.assertEqual(*([time for _, time in self.series(prefix)] for prefix in (name, f"{name}_particles")))

            self.launch("euler3d", self.write(BLAST.replace("tracers", "#")), *levels)
            np.testing.assert_array_equal(*(self.field(f"{prefix}_00030.hdf", "energy") for prefix in ("out", "whole")))

    def test_a_replay_keeps_only_the_files_that_it_changes(self):
        self.launch("euler3d", self.write(BLAST), "checkpoint.every=10")
        before = self.tracers()
        replay = ("euler3d", "in.yaml", "restart=chk_00010.hdf")
        self.launch(*replay, "grid.max_grid_size=8", ranks=2)
        self.assertEqual(list(self.folder.glob("kept*")), [])
        self.launch(*replay, "time.cfl=0.5")
        self.assertEqual(len(self.series("out_particles")), 4)
        self.folder /= "kept_1"
        self.assert_same(self.tracers(), before)

    def test_another_runs_tracers_do_not_join_the_series(self):
        run = ("euler3d", self.write(BLAST), "time.nsteps=10")
        self.launch(*run, "checkpoint.every=10")
        self.launch(*run, "tracers.every=4", "checkpoint={prefix: other, every: 10}")
        result = self.launch(*run, "restart=chk_00010.hdf", "time.nsteps=20")
        self.assertIn("out_particles_*.hdf do not lead up to the checkpoint", result.stderr)
        self.assertEqual([name[-9:-4] for name, _ in self.series("out_particles")], ["00010", "00020"])
        self.assertEqual(len(self.series("out")), 3)

    def test_they_can_be_added_and_dropped_at_a_restart(self):
        bare = BLAST.replace("tracers", "#")
        self.launch("euler3d", self.write(bare), "checkpoint.every=7", "time.nsteps=7")
        for steps in (8, 20):
            self.launch("euler3d", self.write(BLAST), "checkpoint.every=1", f"time.nsteps={steps}", "restart=latest")
        self.assertEqual(self.series("out_particles"), [(name.replace("out", "out_particles"), time)
                                                        for name, time in self.series("out")[1:]])
        self.assertEqual(list(self.folder.glob("kept*")), [])
        self.assertEqual(len(self.tracers(0)[0]), 24 * 8)
        result = self.launch("euler3d", self.write(bare), "restart=latest")
        self.assertIn("has particles 'particles', and this run goes on without them", result.stderr)

    def test_the_checkpoint_of_version_2(self):
        """It was written at time 0.25, by which the wind had carried off the last of four columns."""
        saved = INPUTS.parent / "tests" / "fixtures" / "checkpoint_v2_particles.hdf"
        with h5py.File(saved) as file:
            inputs = self.write(file["ashlar/inputs"][()].decode())
        result = self.launch("euler3d", inputs, f"restart={saved}", "time.stop_time=0.375", "plot.prefix=out",
                             "tracers.every=1", ranks=2)
        self.assertIn("tracers: inside=6 gone=2", result.stdout)
        ids, points, _ = self.tracers()
        np.testing.assert_array_equal(ids, [0, 2, 4, 16, 18, 20])
        np.testing.assert_allclose(points, [[(n % 8 + 3.5) / 8, (n // 8 + 0.5) / 4, 0.5] for n in ids], rtol=1e-14)

    def test_damage_to_any_part_is_found(self):
        self.launch("euler3d", self.write(BLAST), "time.nsteps=1", "checkpoint.every=1")
        path = self.folder / "chk_00001.hdf"
        good = path.read_bytes()

        def swap(group):
            group["PointData/vx"][:] = group["PointData/vx"][...][::-1]

        def nudge(group):
            group["Points"][5, 1] = np.nextafter(group["Points"][5, 1], 9)

        for damage in (swap, nudge, lambda group: group.attrs.modify("next_id", 3),
                       lambda group: group.parent.pop("particles"), lambda group: group.pop("PointData/vy")):
            path.write_bytes(good)
            with h5py.File(path, "r+") as file:
                damage(file["checkpoint/particles/particles"])
            self.assertIn("is damaged", self.launch("euler3d", "in.yaml", f"restart={path}", status=2).stderr)
