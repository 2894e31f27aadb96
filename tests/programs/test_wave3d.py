"""wave3d against exact waves."""

import numpy as np
from harness import INPUTS, ProgramTest, centres


class Wave(ProgramTest):
    def check_order(self, problem, exact):
        errors = []
        for n in (12, 24):
            _, plot = self.simulate("wave3d", self.write(problem), f"grid.n_cell={n}", "time.stop_time=0.3", ranks=2)
            errors.append(np.sqrt(np.mean((self.field(plot, "u") - exact(*centres([n] * 3), 0.3))**2)))
        self.assertGreater(errors[0] / errors[1], 14, errors)

    def test_a_travelling_wave_is_fourth_order(self):
        self.check_order("wave: {speed: 1.5, u: sin(2*pi*(x+y-z)), v: -1.5*sqrt(3)*2*pi*cos(2*pi*(x+y-z))}",
                         lambda x, y, z, t: np.sin(2 * np.pi * (x + y - z - 1.5 * np.sqrt(3) * t)))

    def test_a_standing_wave_between_reflecting_walls_is_fourth_order(self):
        def exact(x, y, z, t):
            shape = np.sin(2 * np.pi * x) * np.cos(np.pi * y) * np.sin(1.5 * np.pi * z)
            return shape * np.cos(np.pi * np.sqrt(7.25) * t)

        self.check_order("boundary: {x: odd, y: even, z: {lo: odd, hi: even}}\n"
                         "wave: {u: sin(2*pi*x) * cos(pi*y) * sin(1.5*pi*z)}", exact)

    def test_the_history_has_the_energy_of_a_string(self):
        inputs = self.write("{grid: {n_cell: [1, 64, 1]}, boundary: {y: odd}, wave: {u: sin(pi*y)}}")
        self.launch("wave3d", inputs, "time.stop_time=3", "history.interval=0.25")
        self.assertEqual(len(self.history()), 13)
        np.testing.assert_allclose(self.history()["energy"], np.pi**2 / 4, rtol=1e-6)

    def test_is_stable_at_its_limit_with_the_same_bits_on_any_ranks(self):
        inputs = self.write("{grid: {n_cell: [10, 8, 6]}, boundary: {x: odd}, wave: {u: sin(1e4*x*y*z)}}")
        runs = [self.simulate("wave3d", inputs, "time={nsteps: 200, cfl: 1}", f"grid.max_grid_size={size}",
                              ranks=ranks)[0] for ranks, size in ((1, "auto"), (3, 3))]
        self.assertLess(runs[0]["max"], 3)
        self.assertEqual(*([run[name] for name in ("min", "max", "sum")] for run in runs))

    def test_refuses_bad_values(self):
        self.refused("wave.speed: must be above 0", INPUTS / "wave3d" / "pulse.yaml", "wave.speed=0", app="wave3d")
        self.refused("and t = 0; it must be finite", INPUTS / "wave3d" / "pulse.yaml", "boundary.x={dirichlet: 1/t}",
                     "--check", app="wave3d")
