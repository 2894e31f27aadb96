"""Arrays and tables that h5py wrote, read by read_array and by the `define` section."""

import itertools

import h5py
import numpy as np
from harness import ProgramTest

PROBLEM = """
define:
  a: {file: arrays.h5, dataset: scan/a}
grid: {n_cell: [12, 10, 6]}
heat: {initial: a}
time: {nsteps: 0}
"""


class ArrayTest(ProgramTest):
    shape = (6, 10, 12)

    def setUp(self):
        super().setUp()
        self.random = np.random.default_rng(14)

    def store(self, name, values, path="arrays.h5", **options):
        with h5py.File(self.folder / path, "a") as file:
            file.pop(name, None)
            file.create_dataset(name, data=values, **options)
        return values

    def values_of(self, dtype):
        if dtype.kind == "f":
            return (100 * self.random.standard_normal(self.shape)).astype(dtype)
        if dtype.kind == "b":
            return self.random.random(self.shape) < 0.5
        limits = np.iinfo(dtype)
        return self.random.integers(limits.min, limits.max, self.shape, dtype.newbyteorder("="), True).astype(dtype)


class Reading(ArrayTest):
    def test_every_type_and_storage_is_read_exactly(self):
        types = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "g"]
        storages = [{}, {"chunks": (4, 3, 5)}, {"chunks": (2, 10, 7), "compression": "gzip", "shuffle": True},
                    {"compression": "lzf", "fletcher32": True}]
        wanted = {}
        for n, (code, order, storage) in enumerate(itertools.product(types, "<>", storages)):
            values = self.values_of(np.dtype(order + code))
            values[2:4] = values[0, 0, 0]  # something to compress
            wanted[f"a{n}"] = self.store(f"a{n}", values, **storage).astype(float)
        faces = self.store("faces", self.random.integers(-999, 999, (6, 11, 12)))
        for ranks in (1, 3):
            self.launch("scenarios", "read_arrays", *wanted, ranks=ranks)
            for name, values in wanted.items():
                np.testing.assert_array_equal(self.field("cells.hdf", name), values, name)
            np.testing.assert_array_equal(self.field("faces.hdf", "faces"), (faces[:, 1:] + faces[:, :-1]) / 2)

    def test_a_cell_takes_the_element_that_holds_its_centre(self):
        coarse = self.store("scan/a", self.random.random((3, 1, 4)))
        _, phi = self.heat(self.write(PROBLEM), "heat.initial=2*a", ranks=3)
        np.testing.assert_array_equal(phi, 2 * coarse.repeat(2, 0).repeat(10, 1).repeat(3, 2))
        fine = self.store("scan/a", self.random.random((30, 36)))
        _, phi = self.heat("in.yaml", "grid.n_cell=[12,10,1]")
        np.testing.assert_array_equal(phi[0], fine[1::3, 1::3])

    def test_a_relative_path_starts_at_the_input_file(self):
        (self.folder / "my case").mkdir()
        values = self.store("scan/a", self.random.random(self.shape), "my case/arrays.h5")
        self.store("scan/a", np.zeros(self.shape))
        (self.folder / "my case/in.yaml").write_text(PROBLEM)
        np.testing.assert_array_equal(self.heat("my case/in.yaml")[1], values)

    def test_a_table_comes_from_a_dataset(self):
        rows = self.store("rows", np.column_stack([np.sort(self.random.random(50)), self.random.random(50)]))
        values = self.store("scan/a", self.random.uniform(-0.2, 1.2, self.shape))
        _, phi = self.heat(self.write(PROBLEM), "define.f={table: {file: arrays.h5, dataset: rows}}",
                           "heat.initial=f(a)")
        np.testing.assert_allclose(phi, np.interp(values, *rows.T), atol=1e-14)


class Faults(ArrayTest):
    def test_each_names_the_key_before_any_step(self):
        self.store("scan/a", np.ones(self.shape))
        self.store("plane", np.ones((4, 4)))
        self.store("four", np.ones((2, 2, 2, 2)))
        self.store("words", np.array([b"a", b"b"]))
        self.store("complex", np.ones(self.shape, complex))
        self.store("falling", [[2, 0], [1, 0]])
        np.save(self.folder / "a.npy", np.ones(self.shape))
        self.write(PROBLEM)
        for value, words in [("{file: none.h5, dataset: a}", "none.h5"),
                             ("{file: a.npy, dataset: a}", "it is numpy's .npy format"),
                             ("{file: arrays.h5, dataset: a}", "did you mean scan/a?"),
                             ("{file: arrays.h5, dataset: scan}", "is a group, not a dataset"),
                             ("{file: arrays.h5, dataset: plane}", "has 2 dimension(s), and needs 3"),
                             ("{file: arrays.h5, dataset: four}", "has rank 4"),
                             ("{file: arrays.h5, dataset: words}", "holds strings"),
                             ("{file: arrays.h5, dataset: complex}", "holds complex numbers"),
                             ("{table: {file: arrays.h5, dataset: plane}}", "is 4 x 4, and a table is n x 2"),
                             ("{table: {file: arrays.h5, dataset: falling}}", "is out of order"),
                             ("{file: arrays.h5, dataset: falling}", "define it as {table: ")]:
            with self.subTest(value):
                self.assertIn("define.b", self.refused(words, "in.yaml", "define.b=" + value))

    def test_a_value_that_one_rank_finds_not_finite_is_named_once(self):
        values = np.ones(self.shape)
        values[5, 8, 11] = np.nan
        self.store("scan/a", values)
        self.refused("define.a: element [5, 8, 11] is nan", self.write(PROBLEM), "plot.every=1", ranks=3)

    def test_an_element_that_no_cell_takes_must_be_finite_too(self):
        values = np.ones((6, 10, 36))
        values[0, 0, 0] = np.nan
        self.store("scan/a", values)
        self.refused("define.a: element [0, 0, 0] is nan", self.write(PROBLEM), "grid.max_grid_size=4", ranks=2)
        self.refused("define.a: element [0, 0, 0] is nan", "in.yaml", "heat.initial=0", "time.method=backward_euler",
                     "time.dt=1", "boundary.x={dirichlet: a*(1+t)}", "--check")

    def test_read_array_checks_only_the_elements_that_points_take(self):
        values = np.full((6, 10, 36), np.nan)
        values[:, :, 1::3] = 7
        self.store("sparse", values)
        self.store("turned", np.ones(self.shape[::-1]))
        self.store("faces", np.ones((6, 11, 12)))
        errors = self.launch("scenarios", "read_arrays", "sparse", "turned").stderr
        np.testing.assert_array_equal(self.field("cells.hdf", "sparse"), 7)
        self.assertRegex(errors, r"^warning: arrays.h5: turned: .* may be transposed.*\n$")
        values[5, 9, 34] = np.inf
        self.store("sparse", values)
        self.assertIn("sparse: is inf at cell", self.launch("scenarios", "read_arrays", "sparse", status=2).stderr)

    def test_a_file_that_is_still_being_written(self):
        with h5py.File(self.folder / "arrays.h5", "w") as file:
            file["scan/a"] = np.ones(self.shape)
            self.refused("open for writing", self.write(PROBLEM))

    def test_no_output_replaces_a_defined_file(self):
        self.write(PROBLEM)
        self.store("scan/a", np.ones(self.shape))
        self.store("a", np.ones(self.shape), "plt_00004.hdf")
        self.store("rows", [[0, 1]], "table.h5")
        (self.folder / "link_00004.hdf").symlink_to("table.h5")
        table = "define.b={table: {file: link_00004.hdf, dataset: rows}}"
        for overrides in (["define.b={file: plt_00004.hdf, dataset: a}", "plot.every=4"],
                          [table, "checkpoint={prefix: link, every: 4}"], [table, "history.file=table.h5"]):
            errors = self.launch("heat3d", "in.yaml", *overrides, status=2).stderr
            self.assertRegex(errors, "would replace .*_00004.hdf, which define.b reads")

    def test_a_transposed_array_and_a_mistyped_name_are_warned_of(self):
        self.store("scan/a", np.ones(self.shape[::-1]))
        result = self.launch("heat3d", self.write(PROBLEM), "define.A=1")
        self.assertIn("\narrays: a=(12, 10, 6)\n", result.stdout)
        self.assertIn("define.a: has the shape (12, 10, 6) and the grid (6, 10, 12)", result.stderr)
        self.assertIn("define.A: has no effect", result.stderr)


class Restarts(ArrayTest):
    def test_a_restart_notices_a_constant_in_a_typed_table(self):
        inputs = self.write("define: {P: 1, k: {table: [[0, P], [1, 2*P]]}}\ngrid: {n_cell: 4}\n"
                            "heat: {initial: 0, source: k(x)}\ntime: {nsteps: 2}\ncheckpoint: {every: 2}")
        self.launch("heat3d", inputs)
        errors = self.launch("heat3d", inputs, "restart=latest", "define.P=50").stderr
        self.assertIn("computed with another define.P", errors)

    def test_a_restart_notices_other_values_and_not_other_storage(self):
        values = self.store("scan/a", self.random.integers(1, 9, self.shape).astype(float))
        problem = [self.write(PROBLEM), "heat.diffusivity=a", "define.last=4", "time.nsteps=last"]
        _, whole = self.heat(*problem)
        self.launch("heat3d", *problem, "define.last=2", "checkpoint={prefix: chk, every: 2}")
        problem.append("restart=chk_00002.hdf")

        self.store("scan/a", values.astype(">u2"), compression="gzip")
        result = self.launch("heat3d", *problem, "plot={prefix: again, every: 4}", ranks=3)
        self.assertEqual(result.stderr, "")
        self.assertNotIn("define.a", result.stdout)
        np.testing.assert_array_equal(self.field("again_00004.hdf"), whole)

        values[3, 4, 5] /= 2
        self.store("scan/a", values)
        result = self.launch("heat3d", *problem)
        self.assertIn("define.a (its file has changed)", result.stdout)
        self.assertIn("is not the result of these inputs", result.stderr)
