"""Plotfiles as yt reads them."""

import re

import h5py
import numpy as np
import unyt
import yt

from harness import INPUTS, ProgramTest, RefinedPlotTest, SamplePlotTest
from plot_harness import StaggeredPlotTest


class Yt(SamplePlotTest):
    def test_values_coordinates_and_time(self):
        yt.set_log_level("error")
        data = yt.load(self.folder / "plots/line_00010.hdf")
        self.assertEqual(float(data.current_time), 0.375)
        self.assertEqual(tuple(data.periodicity), (True, False, False))
        cells = data.all_data()
        x, y, z = (cells["index", axis].to_value("code_length") for axis in "xyz")
        for found, expected in zip((x, y, z), (self.x, self.y, self.z)):
            np.testing.assert_allclose(np.sort(found), np.sort(expected.ravel()), rtol=1e-14)
        np.testing.assert_allclose(cells["gdf", "phi"].d, x + 10 * y + 100 * z, rtol=1e-14)
        np.testing.assert_allclose(cells["gdf", "product"].d, x * y * z, rtol=1e-13)


class Refined(RefinedPlotTest):
    def test_each_point_is_in_one_cell_of_the_finest_level_there(self):
        yt.set_log_level("error")
        for name in self.uncovered:
            with self.subTest(name):
                cells = yt.load(self.folder / name).all_data()
                x, y, z = (cells["index", axis].to_value("code_length") for axis in "xyz")
                self.assert_cells(name, x, y, z, cells["gdf", "phi"].d,
                                  cells["index", "cell_volume"].to_value("code_length**3"))


class Options(StaggeredPlotTest):
    def test_it_sees_the_means_of_the_chosen_fields_by_both_names(self):
        yt.set_log_level("error")
        data = yt.load(self.folder / "a.hdf")
        self.assertEqual({name for _, name in data.field_list}, {*self.nodal, "velocity_x"})
        cells = data.covering_grid(0, data.domain_left_edge, data.domain_dimensions)
        for name in self.nodal:
            np.testing.assert_array_equal(cells["gdf", name].d.T, self.means(name))
        np.testing.assert_allclose(cells["gas", "velocity_x"].to_value("mm/s").T, self.means("u"), rtol=1e-14)
        cells = yt.load(self.folder / "a_levels.hdf").all_data()
        np.testing.assert_array_equal(cells["gas", "velocity_x"].d, cells["gdf", "u"].d)


class Units(ProgramTest):
    """Each value is 3 + x in a box of 2 x 3 x 4, so that its integral is 96."""

    def load(self, files):
        yt.set_log_level("error")
        self.launch("scenarios", "plot_units", *(word for name, units in files.items()
                                                 for word in (name, *(f"{key}={text}" for key, text in units.items()))))
        return [yt.load(self.folder / name) for name in files]

    def test_mass_lengths_time_and_speed(self):
        # The units that are given, and in SI what yt should take for those of mass, length and time.
        cases = [({}, 1e-3, 1e-2, 1),
                 ({"length": "m", "time": "s", "mass": "kg"}, 1, 1, 1),
                 ({"length": "10 µm", "time": "h", "mass": "mg"}, 1e-6, 1e-5, 3600),
                 ({"length": "mm", "time": "ms", "density": "g/cm³"}, 1e-6, 1e-3, 1e-3),
                 ({"length": "cm"}, 1e-3, 1e-2, 1),
                 ({"length": "cubits", "time": "kg", "mass": "("}, 1, 1, 1)]
        for data, (units, mass, length, time) in zip(self.load({f"{n}.hdf": case[0] for n, case in enumerate(cases)}),
                                                     cases):
            with self.subTest(units):
                cells = data.all_data()
                found = [cells.quantities.total_mass()[0].to_value("kg"), data.domain_width[0].to_value("m"),
                         data.current_time.to_value("s"), cells["gas", "velocity_x"].max().to_value("m/s")]
                np.testing.assert_allclose(found, [96 * mass, 2 * length, 0.5 * time, 4.75 * length / time], rtol=1e-12)
                for field in [("gdf", "density"), ("gdf", "vx")] + [("gas", "density")] * (not units):
                    self.assertEqual(sorted(set(cells[field].d)), [3.25, 3.75, 4.25, 4.75])

    def test_a_picture_is_labelled_with_them(self):
        data, = self.load({"a.hdf": {"length": "10 mm", "mass": "kg", "time": "s", "p": "kg/mm^3", "T": "°C"}})
        for name, words in (("T", r"\circ"), ("p", r"\frac{\rm{kg}}{\rm{mm}^{3}}")):
            picture = yt.SlicePlot(data, "z", ("gdf", name), buff_size=(8, 8))
            picture._setup_plots()
            drawn = picture.plots["gdf", name]
            shown = data.quan(np.ptp(drawn.axes.get_xlim()), re.search(r"\(\\rm{(\w+)}\)", drawn.axes.get_xlabel())[1])
            self.assertAlmostEqual(shown.to_value("mm"), 20)
            self.assertIn(words, drawn.cax.get_ylabel())

    def test_units_as_people_type_them(self):
        meant = {"W/m^2": "W/m**2", "J/m**3": "Pa", "W/m K": "W/m/K", "W/(m·°C)": "W/m/K", "kg m-2 s⁻¹": "kg/m**2/s",
                 "m^(-2)": "1/m**2", "1/s": "Hz", "N.m": "J", "W/m2/K": "W/m**2/K", "degC": "degC", "deg F": "degF",
                 "km/h": "km/hr", "%": "percent", "in": "inch", "1e-3 hPa": "dyn/cm**2", "m/m": "", " μs ": "us"}
        meant |= dict.fromkeys(["widgets", "m^", "m//s", "(m", "m)", "m^0.5", "0 m", "-1 m", "-", "as", "lambda", "$x$",
                                "m^99999999999", "1e999 m", "kmin", "(" * 5000], "")
        prefixed = "m g s K A mol J W N Pa bar Hz V C T eV erg dyn cal pc yr".split()
        plain = ("inch ft yd mile AU ly Rsun angstrom min hr day lb slug amu Msun degF R lbf psi atm BTU G rad degree "
                 "rpm").split()
        prefixes = dict(zip("fpnumcdhkMGT", 10.0 ** np.array([-15, -12, -9, -6, -3, -2, -1, 2, 3, 6, 9, 12])))
        meant |= {symbol: symbol for symbol in prefixed + plain}
        meant |= {prefix + symbol: f"{size}*{symbol}" for prefix, size in prefixes.items() for symbol in prefixed}
        data, = self.load({"a.hdf": {f"f{n}": typed for n, typed in enumerate(meant)}})
        for n, (typed, expected) in enumerate(meant.items()):
            with self.subTest(typed[:20]):
                found = data.quan(1, data.field_units[f"f{n}"])
                self.assertAlmostEqual(found.to_value(unyt.Unit(expected)), 1, places=12)


class Euler3d(ProgramTest):
    run_of = (INPUTS / "euler3d/sedov.yaml", "grid={n_cell: 4, hi: [1, 2, 3]}", "time.nsteps=0",
              "euler={density: 2, pressure: 8, vx: 3, vy: 0, vz: 4, gamma: 2}")

    def test_its_fields_have_the_usual_names_and_their_units(self):
        yt.set_log_level("error")
        result = self.launch("euler3d", *self.run_of, "plot.units={length: km, time: s, mass: kg}")
        self.assertNotIn("plot.units", result.stderr)
        cells = yt.load(self.folder / "sedov_00000.hdf").all_data()
        self.assertAlmostEqual(cells.quantities.total_mass()[0].to_value("kg"), 12)
        for field, value, unit in ((("gas", "velocity_magnitude"), 5, "km/s"),
                                   (("gas", "pressure"), 8e-3, "Pa"),
                                   (("gas", "kinetic_energy_density"), 25e-3, "Pa"),
                                   (("gdf", "momentum_density_z"), 8, "kg/km**2/s"),
                                   (("gdf", "total_energy_density"), 33e-3, "Pa")):
            np.testing.assert_allclose(cells[field].to_value(unit), value, rtol=1e-13, err_msg=field[1])

    def test_units_that_it_cannot_be_given_are_warned_of_once(self):
        units = "plot.units={length: kg, time: ms, vx: furlong/s, density: C}"
        warnings = re.findall(r"plot\.units\.(.*)", self.launch("euler3d", *self.run_of, units, ranks=2).stderr)
        self.assertEqual(warnings, ["length: 'kg' is not a known unit of length, so yt will take m",
                                    "vx: 'furlong/s' is not a known unit, so yt will not be given it",
                                    "density: yt takes the C in 'C' for coulombs; for Celsius write degC, "
                                    "or K in a product"])


class WalledGrids(ProgramTest):
    def test_every_covering_grid_is_whole_and_the_header_keeps_the_true_corners(self):
        yt.set_log_level("error")
        random = np.random.default_rng(1)
        grids = [(np.array([10, 10, 1]), np.array([-0.1, 0, 0]), np.array([0.2, 1, 1]))]
        for _ in range(24):
            scale = 10.0 ** random.integers(-6, 7)
            lo = scale * random.integers(-30, 30, 3) / 10
            grids.append((random.integers(1, 24, 3), lo, lo + scale * random.integers(1, 40, 3) / 10))
        (self.folder / "grids").write_text(" ".join(str(value) for grid in grids for part in grid for value in part))
        self.launch("scenarios", "plot_grids", "grids")
        for n, (cells, lo, hi) in enumerate(grids):
            with self.subTest(cells=cells, lo=lo, hi=hi):
                data = yt.load(self.folder / f"grid_{n}.hdf")
                i, j, k = np.indices(cells)
                phi = i + 100 * j + 10000 * k
                whole = data.covering_grid(0, data.domain_left_edge, data.domain_dimensions)
                np.testing.assert_array_equal(whole["gdf", "phi"].d, phi)
                skip = (cells - 1) // 3
                part = data.covering_grid(0, data.domain_left_edge + skip * whole.dds, cells - skip)
                np.testing.assert_array_equal(part["gdf", "phi"].d, phi[skip[0]:, skip[1]:, skip[2]:])
                self.assertEqual(data.box(lo, hi)["gdf", "phi"].size, phi.size)
                moved = np.maximum(lo - data.domain_left_edge.d, data.domain_right_edge.d - hi)
                self.assertTrue((moved <= 2 * cells * np.spacing(np.abs([lo, hi, hi - lo]).max(axis=0))).all(), moved)
                with h5py.File(self.folder / f"grid_{n}.hdf") as file:
                    np.testing.assert_array_equal([file["ashlar"].attrs[name] for name in ("lo", "hi")], [lo, hi])
                    np.testing.assert_array_equal(file["VTKHDF"].attrs["Origin"], lo)
