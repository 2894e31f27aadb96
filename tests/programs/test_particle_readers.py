"""Particle files in yt and in plot.py."""

import os
import re

import numpy as np
from harness import INPUTS
from test_plot_script import PlotTest
from test_tracers import WIND, TracerTest


class Readers(TracerTest, PlotTest):
    def setUp(self):
        super().setUp()
        self.launch("euler3d", self.write(WIND), "time={nsteps: 100, stop_time: 9}", "plot.prefix=plt",
                    "euler.vy=0.1 * sin(pi * x)", ranks=2)
        self.ids, self.points, self.velocities = self.tracers(prefix="plt")

    def test_the_manuals_h5py_and_yt(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        names = {}
        page = (INPUTS.parent / "docs" / "particles.md").read_text()
        exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
        np.testing.assert_array_equal(names["points"], self.points)
        found = names["data"].all_data()
        order = np.argsort(found["PartType1", "ParticleIDs"].d)
        np.testing.assert_array_equal(found["PartType1", "ParticleIDs"].d[order], self.ids)
        np.testing.assert_array_equal(found["PartType1", "Coordinates"].d[order], self.points)
        np.testing.assert_array_equal(found["PartType1", "vy"].d[order], self.velocities[:, 1])

    def test_the_overlay_shows_those_in_the_slab(self):
        x, y, z = self.points.T
        for arguments, near in ((["--at", f"y={y[0]}"], np.floor(8 * y) == np.floor(8 * y[0])),
                                (["--at", "y=0.4", "--depth", "0.5"], np.abs(y - 0.4375) <= 0.25)):
            panel = self.figure("plt_00100.hdf", "--particles", *arguments).axes[0]
            (line,) = panel.lines
            self.assertTrue(0 < near.sum() < len(near))
            self.assertEqual(sorted(zip(*line.get_data())), sorted(zip(x[near], z[near])))
            self.assertIn(f"{near.sum()} particles", panel.get_title("left"))
        (self.folder / "plt_particles_00000.hdf").unlink()
        self.assertIn("plt.gif", self.plot("plt.hdf.series", "--particles"))

    def test_the_overlay_leaves_out_a_run_with_a_longer_prefix(self):
        self.launch("euler3d", "in.yaml", "time.nsteps=0", "plot.prefix=plt_b")
        self.assertEqual(len(self.figure("plt_00000.hdf", "--particles").axes[0].lines), 1)

    def test_plot_py_says_what_is_wrong(self):
        self.assertIn("give the plotfile", self.plot("plt_particles_00100.hdf", status=2))
        self.assertIn("needs a slice", self.plot("plt_00100.hdf", "--particles", "--axes", "x", status=2))
        self.assertIn("go with --particles", self.plot("plt_00100.hdf", "--depth", "1", status=2))
        (self.folder / "plt_particles_00000.hdf").replace(self.folder / "plt_particles_00100.hdf")
        self.assertIn("wrote no file of particles", self.plot("plt_00100.hdf", "--particles", status=2))
