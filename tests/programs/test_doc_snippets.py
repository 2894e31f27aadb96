"""The Python in the manual, run as it is printed there."""

import os
import re
import shutil

import numpy as np
from harness import INPUTS, ProgramTest, centres

ROOT = INPUTS.parent


class Snippets(ProgramTest):
    def snippets(self, page, language="python"):
        return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)

    def execute(self, code):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        names = {}
        exec(code, names)
        return names

    def test_an_image_and_a_table_as_inputs(self):
        (self.folder / "trace.csv").write_text("time,power\n0,1\n2,5\n")
        self.execute("\n".join(self.snippets("expressions.md")))
        inputs = self.write(*self.snippets("expressions.md", "yaml"))
        self.assertGreater(self.heat(inputs)[0]["max"], 300)
        _, phi = self.heat(inputs, "heat.initial=fibre ? 10 : resin(z)", "time.nsteps=0")
        x, y, z = centres((32, 32, 16), hi=(1, 1, 0.5))
        np.testing.assert_allclose(phi, np.where(np.hypot(x - 0.5, y - 0.5) < 0.25, 10, 1 + 2 * z), rtol=1e-15)
        _, phi = self.heat(inputs, "define.power={table: {file: trace.h5, dataset: power}}", "heat.initial=power(1)",
                           "time.nsteps=0")
        np.testing.assert_array_equal(phi, 3)

    def test_the_thermal_job_gives_the_figures_on_its_page(self):
        page = (ROOT / "docs" / "thermal.md").read_text()
        steady, pulsed, refined = self.snippets("thermal.md", "yaml")
        self.assertIn(re.sub(r" *#.*", "", refined), (INPUTS / "chip_hot_spot.yaml").read_text())
        result = self.launch("heat3d", self.write(steady))
        self.assertEqual(result.stderr, "")
        self.assertIn(re.search(r"peak: phi=\S+", result.stdout)[0], page)
        self.assertIn(f"| 20 | {self.history()['junction_phi'][-1]:.3f} |", page)
        overrides = re.findall(r"^ *(\w+): (.+)", pulsed, re.MULTILINE)
        done, _ = self.heat("in.yaml", "grid.n_cell=[5,5,20]",
                            *(f"{'' if key == 'time' else 'heat.'}{key}={value}" for key, value in overrides))
        self.assertEqual(done["time"], 0.45)

    def test_a_checkpoint_of_cells_and_of_faces(self):
        (code,) = self.snippets("checkpoints.md")
        inputs = self.write("{grid: {n_cell: [6, 5, 4], max_grid_size: 3}, heat: {initial: x + 10 * y * z}}")
        self.heat(inputs, "time.nsteps=500", "time.dt=1e-6", "checkpoint.every=500")
        np.testing.assert_array_equal(self.execute(code)["whole"], self.field("out_00500.hdf"))

        shutil.copy(ROOT / "tests" / "fixtures" / "checkpoint_v1.hdf", self.folder / "chk_00500.hdf")
        flux = self.execute(code.replace("Level0/phi", "Level0/flux"))["whole"]
        k, j, i = np.indices(flux.shape)
        self.assertEqual(flux.shape, (4, 5 + 1, 7))
        np.testing.assert_array_equal(flux, ((i - 3 + 100 * (j + 2) + 10000 * (k + 5)) / 3).astype(np.float32))

    def test_a_plotfile_in_numpy_and_yt(self):
        self.launch("heat3d", self.write("{grid: {n_cell: [6, 5, 4]}, heat: {initial: x + 10 * y * z}}"),
                    "heat.diffusivity=0", "time={dt: 0.5, nsteps: 100}", "plot.every=100")
        names = self.execute("\n".join(self.snippets("plotfiles.md")))
        x, y, z = centres((6, 5, 4))
        np.testing.assert_allclose(names["phi"], x + 10 * y * z, rtol=1e-14)
        self.assertEqual(names["time"], 50)
        self.assertIn("nsteps: 100", names["inputs"])
        self.assertEqual(names["data"].all_data()["gdf", "phi"].max(), names["phi"].max())
        self.assertEqual(len(list(self.folder.glob("*.png"))), 1)
