"""scripts/plot.py: what it reads, draws, writes and refuses."""

import contextlib
import io
import itertools
import json
import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

import h5py
import numpy as np
from matplotlib import colormaps
from PIL import Image, ImageSequence

from harness import INPUTS, ProgramTest, SamplePlotTest, centres
from plot_harness import StaggeredPlotTest, bowl

SCRIPT = INPUTS.parent / "scripts/plot.py"
sys.path.insert(0, str(SCRIPT.parent))
import plot  # noqa: E402
from plotting.levels import mosaic  # noqa: E402


class PlotTest(ProgramTest):
    def figure(self, name, *options):
        return next(plot.figures_for(plot.parse([str(self.folder / name), *options])))

    def plot(self, name, *options, status=0):
        """What the script prints."""
        text = io.StringIO()
        with contextlib.redirect_stdout(text), contextlib.redirect_stderr(text):
            try:
                result = plot.main([str(self.folder / name), *map(str, options)])
            except SystemExit as stop:
                result = stop.code
        self.assertEqual(result, status, text.getvalue())
        return text.getvalue()

    def start(self, cells, initial, *overrides):
        self.launch("heat3d", INPUTS / "heat3d.yaml", f"grid.n_cell={cells}", f"heat.initial={initial}",
                    "time.nsteps=1", *overrides)
        return "plt_00000.hdf"


class Sample(PlotTest, SamplePlotTest):
    def test_every_slice_and_line_holds_the_formula_with_and_without_views(self):
        fields = {"phi": self.x + 10 * self.y + 100 * self.z, "product": self.x * self.y * self.z}
        points = dict(zip("xyz", (self.x[0, 0], self.y[0, :, 0], self.z[:, 0, 0])))
        for name, field in (("bare.hdf", "phi"), ("bare.hdf", "product"), ("plots/line_00010.hdf", "product")):
            for axes in ("xy", "yx", "xz", "zx", "yz", "zy", "x", "y", "z"):
                others = [axis for axis in "xyz" if axis not in axes]
                exact = np.einsum(f"zyx->{''.join(others)}{axes[::-1]}", fields[field])
                for index in itertools.product(*(range(len(points[axis])) for axis in others)):
                    at = {axis: points[axis][i] + 0.02 * (-1) ** i for axis, i in zip(others, index)}
                    cut = plot.read_cut(self.folder / name, field, axes, at)
                    np.testing.assert_allclose(mosaic(cut.levels).T, exact[index], rtol=1e-14, err_msg=f"{name} {at}")

    def test_a_slice_is_labelled_and_its_pixels_lie_at_their_coordinates(self):
        figure = self.figure("plots/line_00010.hdf", "--field", "product", "--at", "y=2.5")
        panel, bar = figure.axes
        self.assertEqual((panel.get_xlabel(), panel.get_ylabel(), bar.get_ylabel()), ("x", "z", "product"))
        self.assertEqual(panel.get_title("left"), "product\nt = 0.375,  step 10,  y = 2.4")
        figure.canvas.draw()
        pixels = np.asarray(figure.canvas.buffer_rgba())[::-1]
        x, z = self.x[:, -1].ravel(), self.z[:, -1].ravel()
        columns, rows = panel.transData.transform(np.column_stack([x, z])).astype(int).T
        exact = x * 2.4 * z
        colours = colormaps["viridis"]((exact - exact.min()) / np.ptp(exact), bytes=True)
        np.testing.assert_allclose(pixels[rows, columns].astype(int), colours, atol=3)

    def test_a_line_runs_through_the_middle_unless_placed(self):
        for options, x, z in ((["--axes", "y"], -0.1875, 2.175), (["--at", "x=-1", "--at", "z=2.06"], -0.9375, 2.075)):
            panel, = self.figure("bare.hdf", *options).axes
            y = self.y[0, :, 0]
            np.testing.assert_allclose(panel.lines[0].get_data(), [y, x + 10 * y + 100 * z], rtol=1e-14)
            self.assertEqual((panel.get_xlabel(), panel.get_ylabel()), ("y", "phi"))

    def test_cells_in_no_box_are_blank_and_a_constant_gets_a_scale(self):
        image = self.figure("lone.hdf").axes[0].images[0]
        self.assertTrue((image.get_array()[:, :16] == -2).all() and image.get_array().mask[:, 16:].all())
        self.assertEqual(image.get_clim(), (-2.1, -1.9))
        self.plot("lone.hdf", "--at", "x=1")

    def test_bad_options_and_files_are_refused(self):
        (self.folder / "text.hdf").write_text("text")
        (self.folder / "short.hdf").write_bytes((self.folder / "bare.hdf").read_bytes()[:3000])
        h5py.File(self.folder / "other.hdf", "w").close()
        with h5py.File(self.folder / "edges.hdf", "r+") as file:
            file["ashlar"].attrs["format_version"] = 3
        (self.folder / "text.hdf.series").write_text("[]")
        for name, files in (("empty", []), ("gap", ["bare.hdf", "gone.hdf"]), ("mixed", ["bare.hdf", "lone.hdf"])):
            (self.folder / f"{name}.hdf.series").write_text(json.dumps({"files": [{"name": f} for f in files]}))

        for arguments, words in {
            "gone.hdf": "gone.hdf: No such file",
            "text.hdf": "text.hdf: is not a whole Ashlar plotfile",
            "short.hdf": "short.hdf: is not a whole Ashlar plotfile",
            "other.hdf": "other.hdf: is not a whole Ashlar plotfile",
            "edges.hdf": "has format version 3",
            "gone.hdf.series": "gone.hdf.series: No such file",
            "text.hdf.series": "is not a series",
            "empty.hdf.series": "lists no files",
            "gap.hdf.series": "gone.hdf: No such file",
            "mixed.hdf.series": "file 2 of the series has another grid",
            "bare.hdf -f rho": "no field 'rho' (it has phi, product)",
            "bare.hdf --at z=1": "z = 1.0 is outside the domain, 2.0 to 2.3",
            "bare.hdf --at xy=1": "'xy=1' is not an axis and a coordinate",
            "bare.hdf --at z=nan": "'z=nan' is not an axis and a coordinate",
            "bare.hdf --at z=2 --at z=2.1": "names z twice",
            "bare.hdf --at z=2 --axes xz": "cuts z, which --axes xz draws",
            "bare.hdf --at x=0 --at y=1 --at z=2": "leaves none to draw",
            "bare.hdf --axes xx": "invalid choice: 'xx'",
            "bare.hdf --min 1000": "from 1000 down to",
            "bare.hdf --max inf": "invalid number",
            "bare.hdf --cmap none": "--cmap none is not",
            "plots/line.hdf.series --fps 0": "--fps is 0",
            "bare.hdf --log --min 0": "--min is 0, and with --log must be above 0",
            "lone.hdf --log": "no value is above 0",
            "bare.hdf --contours 0": "--contours is 0",
            "bare.hdf --levels 1,x": "invalid numbers",
            "bare.hdf --contours 3 --axes x": "contours need a slice",
            "bare.hdf --unit K": "'K' is not a name and a unit",
            "bare.hdf -o a.gif": "must end in .png",
        }.items():
            with self.subTest(arguments):
                self.assertIn(words, self.plot(*arguments.split(), status=2))
        self.assertIn("cannot write", self.plot("bare.hdf", "-o", self.folder / "none/a.png", status=2))
        self.assertEqual([*self.folder.rglob("*.png"), *self.folder.rglob("*.gif")], [])


class Staggered(PlotTest, StaggeredPlotTest):
    def test_unaveraged_values_are_drawn_where_they_lie(self):
        # e is on y edges. The nearest to x = 0.2 are at 0.25, and z = 3 is the last wall.
        exact = bowl("e", (1, 0, 1))
        for name in ("a.hdf", "a_bare.hdf"):
            panel = self.figure(name, "-f", "e", "--at", "x=0.2").axes[0]
            np.testing.assert_array_equal(panel.images[0].get_array(), exact[:, :, 5])
            self.assertEqual([*panel.images[0].get_extent(), *panel.get_ylim()], [0.5, 2, 1.875, 3.125, 2, 3])
            self.assertIn("x = 0.25 mm", panel.get_title("left"))
        line, = self.figure("a.hdf", "-f", "e", "--axes", "x", "--at", "y=0.6", "--at", "z=3").axes[0].lines
        np.testing.assert_array_equal(line.get_data(), [np.linspace(-1, 1, 9), exact[-1, 0]])
        image, = self.figure("a_means.hdf", "-f", "e", "--at", "x=0.2").axes[0].images
        np.testing.assert_array_equal(image.get_array(), self.means("e")[:, :, 4])


class Runs(PlotTest):
    def test_a_file_of_the_first_release(self):
        shutil.copy(INPUTS.parent / "tests/fixtures/plot_v1.hdf", self.folder)
        panel = self.figure("plot_v1.hdf", "--at", "z=2").axes[0]
        np.testing.assert_array_equal(panel.images[0].get_array(), self.field("plot_v1.hdf", "a")[0])
        self.assertEqual(panel.get_xlabel(), "x")

    def test_flat_axes_are_left_out(self):
        x, y, z = centres((1, 20, 6))
        panel = self.figure(self.start([1, 20, 6], "y+10*z")).axes[0]
        self.assertEqual((panel.get_xlabel(), panel.get_ylabel()), ("y", "z"))
        np.testing.assert_allclose(panel.images[0].get_array(), (y + 10 * z)[..., 0], rtol=1e-14)

        panel, = self.figure(self.start([1, 1, 6], "z^2")).axes
        self.assertEqual((panel.get_xlabel(), panel.get_title("left")), ("z", "phi\nt = 0,  step 0"))
        np.testing.assert_allclose(panel.lines[0].get_ydata(), z[:, 0, 0] ** 2, rtol=1e-14)

    def test_names_and_titles_stay_text(self):
        # Mathtext would raise an error on each.
        self.launch("scenarios", "plot_as", r"$\no{$", "b")
        for axes in ("xy", "x"):
            self.plot("named.hdf", "--axes", axes, "--title", "$a^^b$")

    def test_units_are_in_the_labels_as_text(self):
        self.launch("scenarios", "plot_units", "a.hdf", "length=µm", "mass=kg", "time=10 ms", "T=$^^$")
        panel, bar = self.figure("a.hdf", "-f", "density").axes
        self.assertEqual([panel.get_xlabel(), panel.get_ylabel(), bar.get_ylabel(), panel.get_title("left")],
                         ["x (µm)", "y (µm)", "density (kg/µm^3)", "density\nt = 0.5 × 10 ms,  step 0,  z = 2.5 µm"])
        figure = self.figure("a.hdf", "-f", "T", "--axes", "x", "--unit", "length=$__$")
        figure.canvas.draw()
        self.assertEqual([figure.axes[0].get_xlabel(), figure.axes[0].get_ylabel()], ["x ($__$)", "T ($^^$)"])

    def test_contours_lie_where_the_field_has_their_values_in_each_frame(self):
        # phi = x + 2 y + 10000 t, in steps of 1e-5, and each of the two cells along z is alike.
        self.start([20, 10, 2], "x+2*y", "heat.source=1e4", "heat.diffusivity=1e-30", "plot.every=1")
        for option, levels in (("--levels=2.2,1,9", {1, 2.2}), ("--contours=5", {0.5, 1, 1.5, 2, 2.5})):
            figures = plot.figures_for(plot.parse([str(self.folder / "plt.hdf.series"), option, "--max", "3"]))
            for step, figure in enumerate(figures):
                points = np.vstack([path.vertices for line in figure.axes[0].collections for path in line.get_paths()])
                self.assertEqual(set((points @ [1, 2] + 0.1 * step).round(9)), levels)
                self.assertEqual({float(text.get_text()) for text in figure.axes[0].texts}, levels)
            self.assertEqual(step, 1)
        self.assertIn("none of --levels lies inside the values' range, 0.125 to 2.875",
                      self.plot("plt_00000.hdf", "--levels=0,9", "--max", "10"))
        self.assertNotIn("warning", self.plot("plt_00000.hdf", "--levels=1,9"))

    def test_a_log_scale_spans_the_positive_values_and_greys_the_others(self):
        name = self.start([8, 2, 1], "x < 0.25 ? min(0, x - 0.1) : 10^(-40*x)")
        figure = self.figure(name, "--log")
        panel = figure.axes[0]
        self.assertIn("4 values ≤ 0 in grey", panel.get_title("left"))
        figure.canvas.draw()
        columns, rows = panel.transData.transform([((i + 0.5) / 8, 0.3) for i in range(8)]).astype(int).T
        colours = [(204,) * 4] * 2 + list(colormaps["viridis"](np.linspace(1, 0, 6), bytes=True))
        np.testing.assert_allclose(np.asarray(figure.canvas.buffer_rgba())[::-1][rows, columns, :3].astype(int),
                                   np.array(colours)[:, :3], atol=3)
        panel, = self.figure(name, "--log", "--axes", "x").axes
        self.assertEqual((panel.get_yscale(), list(np.isnan(panel.lines[0].get_ydata()))),
                         ("log", [True] * 2 + [False] * 6))
        np.testing.assert_allclose(np.log10(panel.get_ylim()), [-38.5, -11.5])

    def test_an_animation_has_a_frame_a_file_and_one_scale(self):
        # phi = t everywhere. Each frame's own scale would give them all one colour.
        self.start(4, 0, "heat.source=1", "time.nsteps=4", "plot.every=1")
        self.assertEqual(self.plot("plt.hdf.series", "--fps", 5), f"{self.folder / 'plt.gif'}\n")
        with Image.open(self.folder / "plt.gif") as gif:
            self.assertEqual(gif.info["duration"], 200)
            middle = (gif.width // 2, gif.height // 2)
            colours = [frame.convert("RGB").getpixel(middle) for frame in ImageSequence.Iterator(gif)]
        np.testing.assert_allclose(colours, colormaps["viridis"](np.linspace(0, 1, 5), bytes=True)[:, :3], atol=6)

        figures = plot.figures_for(plot.parse([str(self.folder / "plt.hdf.series"), "--axes", "x", "--max", "1e-4"]))
        drawn = [(figure.axes[0].lines[0].get_ydata()[0], *figure.axes[0].get_ylim()) for figure in figures]
        np.testing.assert_allclose(drawn, [(step * 1e-5, -4e-6, 1.04e-4) for step in range(5)], rtol=1e-12)

    @unittest.skipUnless(Path("/proc/self/io").exists(), "needs Linux's count of bytes read")
    def test_only_the_slice_is_read(self):
        def bytes_read():
            return int(Path("/proc/self/io").read_text().split()[1])

        name = self.start(96, "x", "grid.max_grid_size=48")
        self.figure(name)  # loads the fonts
        for axes in ("xy", "xz", "yz", "x", "y", "z"):
            before = bytes_read()
            self.figure(name, "--axes", axes)
            headers = bytes_read() - before - 8 * 96 ** len(axes)
            self.assertTrue(0 < headers < 20_000, f"{axes}: {headers} bytes beside the values")

    def test_it_runs_as_a_program_and_finds_a_python_with_its_modules(self):
        name = self.start(4, "x")
        # Under -S there are no modules but Python's own.
        result = subprocess.run([sys.executable, "-S", SCRIPT, name], cwd=self.folder, capture_output=True, text=True,
                                env={**os.environ, "ASHLAR_PYTHON": sys.executable})
        self.assertEqual((result.returncode, result.stdout), (0, "plt_00000.png\n"), result.stderr)
        with Image.open(self.folder / "plt_00000.png") as picture:
            self.assertEqual(picture.format, "PNG")


class Histories(PlotTest):
    def curves(self, *options):
        return [line.get_xydata() for line in self.figure("h.csv", *options).axes[0].lines]

    def test_a_runs_columns_are_drawn_against_time(self):
        self.start(4, "x", "time.nsteps=3", "history={file: h.csv, every: 1}")
        history = self.history("h.csv")
        for options, names in (([], ["min"]), (["-f", "phi_sum,phi_max", "-f", "phi_min"], ["sum", "max", "min"])):
            expected = [np.column_stack([history["time"], history[f"phi_{name}"]]) for name in names]
            np.testing.assert_array_equal(self.curves(*options), expected)
        self.assertEqual(self.plot("h.csv"), f"{self.folder / 'h.png'}\n")

    def test_it_reads_a_file_as_people_save_it(self):
        text = '# run 1\n\nstep,time,"\'-a,b",é\n0,0,1.5,\n"# a, note",,,\n1, 0.5 ,nan,2 # odd, this\n2,1,3,4\n3,1'
        semicolons = text.replace(",", ";").replace("a;b", "a,b").replace(".", ",")
        for data in (text.encode(), text.replace("\n", "\r\n").encode("utf-8-sig"), text.encode("utf-16"),
                     text.replace("\n", "\r").encode("cp1252"), semicolons.encode()):
            (self.folder / "h.csv").write_bytes(data)
            np.testing.assert_array_equal(self.curves("-f=-a,b", "-f", "é"),
                                          [[(0, 1.5), (0.5, np.nan), (1, 3)], [(0, np.nan), (0.5, 2), (1, 4)]])

    def test_names_stay_text_and_a_log_scale_leaves_out_what_it_cannot_show(self):
        (self.folder / "h.csv").write_text("time,_a,$^^$\n0,0,1\n1,10,-1\n2,100,1\n")
        figure = self.figure("h.csv", "-f", "_a,$^^$", "--log", "--unit", "time=$__$", "--unit", "_a=K", "--title=$^^$")
        figure.canvas.draw()
        panel, = figure.axes
        self.assertEqual([text.get_text() for text in panel.get_legend().get_texts()], ["_a (K)", "$^^$"])
        self.assertEqual([panel.get_xlabel(), panel.get_yscale(), panel.get_title("left")],
                         ["time ($__$)", "log", "$^^$\n2 values ≤ 0 left out"])
        np.testing.assert_array_equal([line.get_ydata() for line in panel.lines], [[np.nan, 10, 100], [1, np.nan, 1]])

    def test_bad_files_are_refused(self):
        self.assertIn("h.csv: No such file", self.plot("h.csv", status=2))
        for text, options, words in (("", [], "neither a plotfile nor a history"),
                                     ("time,a\n", [], "has no rows"),
                                     ("time,a\n0,1\n", ["-f", "b"], "no column 'b' (it has time, a)"),
                                     ("#\ntime,a\n0,one\n", [], "line 3: a is 'one'"),
                                     ("time,a\n0\n1,1\n", [], "line 2 has 1 cells"),
                                     ("time,a\n0,1,5\n", [], "line 2 has 3 cells"),
                                     ("time,a\n0,1\n", ["--at", "x=1"], "are for plotfiles"),
                                     ("time,a\n0,1\n", ["--boxes"], "are for plotfiles")):
            (self.folder / "h.csv").write_text(text)
            self.assertIn(words, self.plot("h.csv", *options, status=2))
