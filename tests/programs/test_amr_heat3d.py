"""Explicit heat3d on refined meshes, against exact solutions and heat that is added up from the plots."""

import itertools

import numpy as np
from amr_harness import spread
from amr_heat import GRIDS, NEAR_WALLS, SIDES, WALLS, WAVY, Heat
from harness import INPUTS, centres


class Totals(Heat):
    def test_through_regrids(self):
        for axes, ratio, subcycle in itertools.product(GRIDS, (2, 4), ("true", "false")):
            levels = 2 if ratio == 4 and axes > 1 else 3
            with self.subTest(axes=axes, ratio=ratio, subcycle=subcycle):
                plots = self.solid(WAVY, GRIDS[axes], "time.stop_time=0.001", "define.pace=200",
                                   f"amr={{max_level: {levels - 1}, ratio: {ratio}, subcycle: {subcycle}}}",
                                   *(["time.dt=2.5e-4"] if subcycle == "true" else []))
                self.assert_partly_refined(plots[-1], levels)
                self.assert_regridded(plots)
                self.assert_conserved(plots, ["phi"])
                self.assertLessEqual(self.history()["phi_max"].max(), 3.5)

    def test_with_a_capacity_that_varies(self):
        for capacity, heat in {
            "x < 0.75 ? 1 : 30": lambda x, y, z, phi: np.where(x < 0.75, 1, 30) * phi,
            "1 + phi^2": lambda x, y, z, phi: phi + phi**3 / 3,
            "(y < 0.5 ? 1 : 4) * phi": lambda x, y, z, phi: np.where(y < 0.5, 1, 4) * phi**2 / 2,
            "2 + x - y": lambda x, y, z, phi: (2 + x - y) * phi,
        }.items():
            for ratio, subcycle in (2, "true"), (4, "false"):
                with self.subTest(capacity, ratio=ratio):
                    plots = self.solid(WAVY, "heat.capacity=" + capacity, "heat.conductivity=1 + phi/4",
                                       f"amr={{max_level: {4 // ratio}, ratio: {ratio}, subcycle: {subcycle}}}")
                    self.assert_regridded(plots)
                    self.assert_balanced(plots, heat)

    def test_a_capacity_whose_jump_cuts_coarse_cells(self):
        plots = self.solid(WAVY, "heat.capacity=x < 0.9 ? 1 : 10", "amr.every=0")
        self.assert_balanced(plots, lambda x, y, z, phi: np.where(x < 0.9, 1, 10) * phi)

    def test_with_every_kind_of_wall_and_a_source(self):
        for ratio, subcycle in (2, "true"), (4, "true"), (2, "false"):
            with self.subTest(ratio=ratio, subcycle=subcycle):
                plots = self.solid(WAVY, GRIDS[3], WALLS, NEAR_WALLS, "heat.source=10*x - phi + 900*t",
                                   "heat.conductivity=[1 + x, 2, 0.5 + y*z]",
                                   f"amr={{max_level: {4 // ratio}, ratio: {ratio}, subcycle: {subcycle}}}")
                self.assert_regridded(plots)
                self.assert_balanced(plots)

    def test_a_moving_source_gives_its_total(self):
        for shape, subcycle in itertools.product(("exp(-d/0.02)", "d < 0.004"), ("true", "false")):
            with self.subTest(shape, subcycle=subcycle):
                first, last = self.solid(WAVY, f"heat.source={{shape: {shape}, total: 700}}",
                                         "amr.subcycle=" + subcycle)
                self.assertAlmostEqual(last.total("phi") - first.total("phi"), 700 * last.time, delta=4e-13)
                np.testing.assert_allclose(self.history()["source"], 700, rtol=1e-13)
                self.assert_balanced([first, last])

    def test_a_total_beside_walls_through_regrids_within_a_step(self):
        plots = self.solid(WAVY, GRIDS[3], WALLS, NEAR_WALLS, "heat.source={shape: exp(-d/0.02), total: 700}")
        self.assert_regridded(plots)
        self.assert_balanced(plots)

    def test_a_source_that_levels_miss_or_lose_gives_its_total(self):
        fixed = "amr={every: 0, refine: {where: x < 0.5}}"
        for shape, mesh in (("abs(x - 0.25) < 0.004", fixed), ("abs(x - 0.3 - pace*t) < 0.005", fixed),
                            ("abs(x - 0.78) < 0.01", "amr.every=1"), ("'(x < 0.4) == (t < 0.0012)'", fixed)):
            with self.subTest(shape):
                first, last = self.solid(WAVY, f"heat.source={{shape: {shape}, total: 700}}", mesh)
                self.assertAlmostEqual(last.total("phi") - first.total("phi"), 700 * last.time, delta=4e-13)
                self.assert_balanced([first, last])

    def test_derived_fields_and_integrals_see_filled_ghosts(self):
        plots = self.start("driver_app", "{mode: levels, grid: {n_cell: [16, 8, 1], max_grid_size: 4}}",
                           "time.nsteps=5", "plot.every=1", "boundary.x={lo: {neumann: -1}, hi: {neumann: 1}}",
                           "amr={max_level: 2, block: 4, refine: {where: abs(x - 0.2 - 60*t) + y < 0.3}}")
        self.assert_regridded(plots)
        for plot in plots:
            np.testing.assert_allclose(plot.cells("slope"), 1, rtol=1e-12)
        np.testing.assert_allclose(self.history()["variation"], 1, rtol=1e-12)

    def test_the_flows_are_over_uncovered_cells(self):
        plot = self.solid(WAVY, GRIDS[3], WALLS, NEAR_WALLS, "heat.source=phi * x", "time.stop_time=1e-5",
                          "boundary.y={lo: {flux: 3*x}, hi: {dirichlet: 1}}")[-1]
        row, (x, y, _), phi = self.history()[-1], plot.centres(), plot.cells("phi")
        dy = plot.gather(lambda level: np.full(level.shape, 1 / level.cells[1]))
        through_top = plot.integral((y > 1 - dy) * 2 * (1 - phi) / dy**2)
        np.testing.assert_allclose([row["source"], row["flow_ylo"], row["flow_yhi"], row["flow_zlo"]],
                                   [plot.integral(phi * x), 1.5, through_top, 0], rtol=1e-13)

    def test_levels_come_and_go_with_their_tags(self):
        plots = self.solid(WAVY, "amr.refine={where: 'fmod(t + 1e-9, 0.004) > 0.002 && phi > 2.5'}", "plot.every=1",
                           "time={dt: 5e-4, stop_time: 0.009}", "heat.capacity=1 + phi")
        depths = [depth for depth, _ in itertools.groupby(len(plot.levels) for plot in plots) if depth != 2]
        self.assertEqual(depths, [1, 3, 1, 3, 1])
        self.assert_balanced(plots, lambda x, y, z, phi: phi + phi**2 / 2)


class SteadyProfiles(Heat):
    LINEAR = """
        define: {T: 300 + 20*x - 30*y + 50*z, gap: 0}
        grid: {n_cell: 12}
        heat: {initial: T, conductivity: 2, balance: true}
        time: {nsteps: 2}
        amr:
          max_level: 1
          every: 0
          block: 4
          refine: {where: "abs(min(x, 1-x)*12 - gap - 0.5) + abs(min(y, 1-y)*12 - gap - 0.5)
                           + abs(min(z, 1-z)*12 - gap - 0.5) < 0.9"}"""
    # Each wall's condition for the slope g of T along its outward normal.
    KINDS = ["{{dirichlet: T}}", "{{neumann: {g}}}", "{{flux: 2*({g})}}", "{{robin: {{a: 3, b: 1, c: 3*T + ({g})}}}}",
             "{{convection: {{h: 4, ambient: T + ({g})/2}}}}",
             "{{radiation: {{emissivity: 0.5, ambient: (T^4 + 4*({g})/5.670374419e-8)^0.25}}}}",
             "{{where: x + y + z < 1.2, then: {{dirichlet: T}}, else: {{flux: 2*({g})}}}}"]

    def test_a_linear_one_stays_with_patches_at_or_near_each_wall_and_corner(self):
        points = {"low": [0.05, 0.06, 0], "wall": [1, 0.05, 0.9], "edge": [1 / 6, 0.1, 0.07], "inside": [0.5, 0.4, 0.3]}
        for first, (gap, ratio, levels) in itertools.product((0, 3), [(0, 2, 2), (1, 4, 1), (2, 2, 1), (0, 4, 1)]):
            kinds = itertools.islice(itertools.cycle(self.KINDS), first, None)
            walls = [f"boundary.{axis}.{side}=" + next(kinds).format(g=sign * slope)
                     for axis, slope in zip("xyz", (20, -30, 50)) for side, sign in (("lo", -1), ("hi", 1))]
            with self.subTest(first=first, gap=gap, ratio=ratio):
                plot = self.solid(self.LINEAR, *walls, f"define.gap={gap}", f"history.probes={points}",
                                  f"amr={{ratio: {ratio}, max_level: {levels}}}")[-1]
                self.assert_partly_refined(plot, levels + 1)
                self.assertEqual(np.argwhere(plot.levels[1].present).min(), gap * ratio)
                x, y, z = plot.centres()
                np.testing.assert_allclose(plot.cells("phi"), 300 + 20 * x - 30 * y + 50 * z, rtol=1e-13)
                row = self.history()[-1]
                np.testing.assert_allclose([row[side] for side in SIDES], [-40, 40, 60, -60, -100, 100], rtol=1e-10)
                np.testing.assert_allclose([row[name + "_phi"] for name in points],
                                           300 + np.array([*points.values()]) @ [20, -30, 50], rtol=1e-13)

    def test_layers_in_series_whose_joint_is_at_or_near_a_levels_edge(self):
        inputs = """
            define: {k: 1000, joint: 0.5}
            grid: {n_cell: [16, 8, 1]}
            boundary: {x: {lo: {dirichlet: 0}, hi: {flux: 1}}}
            heat:
              conductivity: "x < joint ? 1 : k"
              capacity: "x < joint ? 2 : 5"
              initial: "x < joint ? x : joint + (x - joint)/k"
            time: {nsteps: 20}
            amr: {every: 0, block: 4, refine: {where: abs(x - 0.375) < 0.125 && abs(y - 0.5) < 0.25}}"""
        for (k, ratio), joint in itertools.product([(1000, 2), (0.001, 4)], (0.4375, 0.5, 0.5625)):
            with self.subTest(k=k, joint=joint):
                first, last = self.solid(inputs, f"define={{k: {k}, joint: {joint}}}",
                                         f"amr={{max_level: 1, ratio: {ratio}}}")
                self.assert_partly_refined(last, 2)
                x = last.centres()[0]
                exact = np.where(x < joint, x, joint + (x - joint) / k)
                np.testing.assert_allclose(last.cells("phi"), exact, rtol=1e-12)


class Answers(Heat):
    def test_a_mode_decays_at_second_order_round_a_fixed_patch(self):
        inputs = """
            heat: {initial: sin(2*pi*x) * sin(2*pi*y + 1)}
            time: {stop_time: 0.005}
            amr: {max_level: 1, every: 0, refine: {where: abs(x - 0.5) < 0.25 && abs(y - 0.375) < 0.125}}"""
        for ratio in 2, 4:
            errors = []
            for n in 32, 64:
                plot = self.solid(inputs, f"grid.n_cell=[{n},{n},1]", f"amr.ratio={ratio}")[-1]
                x, y, _ = plot.centres()
                exact = np.sin(2 * np.pi * x) * np.sin(2 * np.pi * y + 1) * np.exp(-8 * np.pi**2 * plot.time)
                errors.append(abs(plot.cells("phi") - exact).max())
            self.assertGreater(np.log2(errors[0] / errors[1]), 1.85, (ratio, errors))

    def test_a_jump_in_materials_makes_no_new_extreme(self):
        for ratio in 2, 4:
            with self.subTest(ratio=ratio):
                self.solid(WAVY, "heat={initial: 'x + y/2 < 1.15 ? 0 : 1', capacity: 'y < 0.47 ? 1 : 20'}",
                           "heat.conductivity=abs(x - 0.93) < 0.045 ? 50 : 0.05", "time.stop_time=0.004",
                           f"amr={{max_level: {4 // ratio}, ratio: {ratio}}}")
                self.assertGreaterEqual(self.history()["phi_min"].min(), -1e-15)
                self.assertLessEqual(self.history()["phi_max"].max(), 1 + 1e-15)

    def test_a_moving_laser(self):
        laser = INPUTS / "refined_laser.yaml"
        refined = self.solid(laser)
        self.assert_partly_refined(refined[-1], 3)
        self.assert_regridded(refined)
        self.assert_balanced(refined, lambda x, y, z, phi: 4e6 * phi)
        uniform = self.solid(laser, "amr.max_level=0", "grid.n_cell=[128,48,48]", "heat.balance=false")[-1]

        # Eagar and Tsai's integral over the age of the heat, whose square root makes it smooth.
        x, y, z = (np.unique(axis)[:, None] for axis in centres([128, 48, 48], hi=(6.4e-3, 2.4e-3, 2.4e-3)))
        roots, weights = np.polynomial.legendre.leggauss(200)
        age, diffusivity = 0.03 * ((roots + 1) / 2)**2, 20 / 4e6
        variance, beam = 0.2e-3**2 + 2 * diffusivity * age, 1.2e-3 + 0.1 * (0.03 - age)
        along = sum(np.exp(-(x - image)**2 / (2 * variance)) for image in (beam, -beam))
        scale = weights * 0.03**0.5 * 2 * 40 / 4e6 / (2 * np.pi * variance * np.sqrt(4 * np.pi * diffusivity))
        exact = 300 + np.einsum("ka,ja,ia->kji", scale * np.exp(-(2.4e-3 - z)**2 / (4 * diffusivity * age)),
                                np.exp(-y**2 / (2 * variance)), along, optimize=True)

        ours, theirs = (np.array([plot.errors("phi", exact).max(), plot.integral(plot.errors("phi", exact))])
                        for plot in (refined[-1], uniform))
        np.testing.assert_array_less(ours, 1.2 * theirs)
        self.assertLess(ours[0], 0.01 * (exact.max() - 300))
        self.assertLess(sum(refined[-1].counts()), 0.3 * exact.size)


class SameBits(Heat):
    def test_on_any_ranks_threads_and_boxes(self):
        run = (GRIDS[3], WALLS, NEAR_WALLS, "heat={conductivity: 1 + phi*x, capacity: 1 + phi*y}",
               "heat.source={shape: exp(-d/0.02), total: 700}", "history.probes={p: [0.2, 0.1, 0.5]}")
        expected, history = self.solid(WAVY, *run)[-1], self.history().tolist()
        for ranks, threads, size in (None, 2, 7), (3, 1, 8):
            with self.subTest(ranks=ranks, threads=threads):
                self.assert_same(self.solid(WAVY, *run, f"grid.max_grid_size={size}", ranks=ranks, threads=threads)[-1],
                                 expected)
                self.assertEqual(self.history().tolist(), history)

    def test_a_shift_by_whole_blocks_over_the_periodic_edges(self):
        inputs = """
            define: {at: 0.5, d: "(fmod(x - at + 1.5, 1) - 0.5)^2 + (fmod(y - at + 1.5, 1) - 0.5)^2"}
            grid: {n_cell: [32, 32, 1]}
            heat: {initial: "d < 0.005 ? 2 : 1", capacity: 1 + phi, conductivity: 1 + 10*d}
            time: {nsteps: 12}
            amr: {max_level: 2, block: 4, refine: {gradient: phi, above: 0.01}}"""
        inside = self.solid(inputs)
        self.assert_regridded(inside)
        self.assert_same(self.solid(inputs, "define.at=0.9375")[-1], inside[-1],
                         lambda u: np.roll(u, np.array(u.shape[1:]) * 7 // 16, (1, 2)))

    def test_a_flat_run_is_a_slice_of_a_thick_one(self):
        inputs = WAVY.replace(" + (z - 0.5)^2", "").replace("x + z", "x + y")
        flat = self.solid(inputs, "time.dt=2.5e-4")[-1]
        thick = self.solid(inputs, "time.dt=2.5e-4", "grid.n_cell=[16,12,2]")[-1]
        for ours, theirs in zip(thick.levels, flat.levels, strict=True):
            np.testing.assert_allclose(ours.fields["phi"], spread(theirs.fields["phi"], ours.shape), rtol=1e-14)
