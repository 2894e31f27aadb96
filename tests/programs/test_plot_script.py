"""scripts/plot.py: what it reads, draws, writes and refuses."""

import contextlib
import io
import itertools
import json
import os
import subprocess
import sys
import unittest
from pathlib import Path

import h5py
import numpy as np
from matplotlib import colormaps
from PIL import Image, ImageSequence

from harness import INPUTS, ProgramTest, SamplePlotTest, centres

SCRIPT = INPUTS.parent / "scripts/plot.py"
sys.path.insert(0, str(SCRIPT.parent))
import plot  # noqa: E402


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
                    np.testing.assert_allclose(cut.values, exact[index], rtol=1e-14, err_msg=f"{name} {at}")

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
            "bare.hdf -o a.gif": "must end in .png",
        }.items():
            with self.subTest(arguments):
                self.assertIn(words, self.plot(*arguments.split(), status=2))
        self.assertIn("cannot write", self.plot("bare.hdf", "-o", self.folder / "none/a.png", status=2))
        self.assertEqual([*self.folder.rglob("*.png"), *self.folder.rglob("*.gif")], [])


class Runs(PlotTest):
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
