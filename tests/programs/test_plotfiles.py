"""Plotfiles as h5py and numpy read them."""

import json

import h5py
import numpy as np

from harness import INPUTS, ProgramTest, SamplePlotTest
from plot_harness import StaggeredPlotTest, bowl


class Layout(SamplePlotTest):
    def test_values_lie_at_their_coordinates(self):
        phi = self.x + 10 * self.y + 100 * self.z
        np.testing.assert_allclose(self.field("plots/line_00010.hdf"), phi, rtol=1e-15)
        np.testing.assert_allclose(self.field("names.hdf", "50% b"), phi, rtol=1e-15)
        np.testing.assert_allclose(self.field("names.hdf", "é"), self.x * self.y * self.z, rtol=1e-14)
        np.testing.assert_allclose(self.field("edges.hdf"), phi, rtol=1e-6)
        lone = self.field("lone.hdf")
        self.assertTrue((lone[..., :16] == -2).all() and np.isnan(lone[..., 16:]).all())

        with h5py.File(self.folder / "bare.hdf") as file:
            self.assertEqual(sorted(file), ["VTKHDF", "ashlar"])
            level = file["VTKHDF/Level0"]
            boxes = [phi[k0:k1 + 1, j0:j1 + 1, i0:i1 + 1].ravel() for i0, i1, j0, j1, k0, k1 in level["AMRBox"]]
            np.testing.assert_allclose(level["CellData/phi"], np.concatenate(boxes), rtol=1e-15)

    def test_the_header_and_series_give_step_and_time(self):
        with h5py.File(self.folder / "plots/line_00010.hdf") as file:
            own = file["ashlar"].attrs
            self.assertEqual((own["format_version"], own["step"], own["time"]), (1, 10, 0.375))
            self.assertEqual([tuple(own[name]) for name in ("lo", "hi", "domain_lo", "domain_hi", "periodic")],
                             [self.lo, self.hi, (-3, 2, 5), (8, 11, 10), (1, 0, 0)])
            self.assertEqual(file["ashlar/names"][()].decode().splitlines(), ["phi", "product"])
        self.assertEqual(json.loads((self.folder / "plots/line.hdf.series").read_text())["files"],
                         [{"name": "line_00003.hdf", "time": 0.125}, {"name": "line_00010.hdf", "time": 0.375}])


def unpacked(group, shape):
    """The array that a group of boxes and values holds. No point may be there twice."""
    whole, values = np.full(shape, np.nan), group["values"][...]
    for i0, i1, j0, j1, k0, k1 in group["boxes"]:
        part = whole[k0:k1 + 1, j0:j1 + 1, i0:i1 + 1]
        assert np.isnan(part).all()
        part[...], values = values[:part.size].reshape(part.shape), values[part.size:]
    assert values.size == 0
    return whole


class Options(StaggeredPlotTest):
    def test_chosen_fields_have_their_units_means_and_own_values_on_any_boxes(self):
        whole = self.launch("scenarios", "plot_staggered", "b", 100)
        for path in ("a.hdf", "b.hdf"):
            with h5py.File(self.folder / path) as file:
                self.assertEqual(file["ashlar"].attrs["format_version"], 1)
                self.assertEqual(file["ashlar/names"][()].decode().split(), list(self.nodal))
                self.assertEqual([set(file["fields"]), set(file["VTKHDF/Level0/CellData"])], 2 * [set(self.nodal)])
                self.assertEqual({key: text.decode() for key, text in file["ashlar/units"].attrs.items()},
                                 {"length": "mm", "time": "s", "p": "$µ^^$", "u": "mm/s"})
                self.assertEqual({name: array.attrs["centring"] for name, array in file["staggered"].items()},
                                 {"u": b"x faces", "w": b"x faces", "n": b"nodes", "e": b"y edges"})
                for name in self.nodal:
                    np.testing.assert_array_equal(file["fields"][name], self.means(name))
                for name, array in file["staggered"].items():
                    self.assertEqual(tuple(array.attrs["nodal"]), self.nodal[name])
                    np.testing.assert_array_equal(array, bowl(name, self.nodal[name]))

        with h5py.File(self.folder / "a_bare.hdf") as bare, h5py.File(self.folder / "a_means.hdf") as means:
            self.assertEqual([list(bare), list(means)], [["VTKHDF", "ashlar", "staggered_boxes"], ["VTKHDF", "ashlar"]])
            np.testing.assert_array_equal(unpacked(bare["staggered_boxes/Level0/e"], (5, 6, 9)), bowl("e", (1, 0, 1)))

        with h5py.File(self.folder / "a_levels.hdf") as file:
            finer = unpacked(file["staggered_boxes/Level1/u"], (9, 13, 17))
            for ratio, found in ((1, file["staggered/u"]), (2, finer)):
                exact, i, j = bowl("u", (1, 1, 1), ratio * np.array([8, 6, 4])), 4 * ratio, 3 * ratio
                exact[:, :j, i + 1:] = exact[:, j + 1:, :i] = np.nan
                np.testing.assert_array_equal(found, exact)

        # A restart tells by these whether it has written a plot again.
        self.assertEqual(self.result.stdout, whole.stdout)
        checksums = dict(line.split() for line in whole.stdout.splitlines())
        self.assertEqual(checksums[".hdf"], checksums["_bare.hdf"])
        self.assertNotEqual(checksums[".hdf"], checksums["_means.hdf"])

        self.assertIn("a_wrong.hdf: there is no component 'pp' (did you mean p?)", self.result.stderr)
        self.assertIn("a_wrong.hdf: its fields list 'w' twice", self.result.stderr)
        self.assertEqual(list(self.folder.glob("*wrong*")), [])


class Heat3d(ProgramTest):
    def test_any_prefix_stays_text_and_a_new_run_replaces_files(self):
        prefix = 'a "b":\\ é %s'
        for steps in (4, 2):
            self.launch("heat3d", INPUTS / "heat3d.yaml", f"plot.prefix={prefix}", "plot.every=2",
                        f"time.nsteps={steps}", f"heat.initial={steps}", ranks=2)
        series = json.loads((self.folder / f"{prefix}.hdf.series").read_text())["files"]
        self.assertEqual([entry["name"] for entry in series], [f"{prefix}_00000.hdf", f"{prefix}_00002.hdf"])
        self.assertTrue((self.field(series[1]["name"]) == 2).all())
        self.assertEqual(len(list(self.folder.iterdir())), 4)

    def test_the_stored_inputs_repeat_the_run(self):
        _, expected = self.heat(INPUTS / "quenched_cube.yaml", "grid.n_cell=[130,100,90]", "time.nsteps=1",
                                "heat.initial=x*y-z")
        with h5py.File(self.folder / "out_00001.hdf") as file:
            inputs = self.write(file["ashlar/inputs"][()].decode())
        np.testing.assert_array_equal(self.heat(inputs, ranks=3)[1], expected)
