"""Jobs on several nodes give one node's bits. cluster.py makes the nodes, and runs this."""

import os
import subprocess
from collections import Counter
from unittest import mock

import cluster
import numpy as np
from amr_harness import AmrTest, Plot
from harness import INPUTS, ProgramTest
from restart_harness import RestartTest

SMALL = ("grid.n_cell=[24,20,16]", "grid.max_grid_size=8")


def on(*ranks):
    """A context in which a launch puts these numbers of ranks on the nodes."""
    return mock.patch.dict(os.environ, MPIEXEC=cluster.launcher(ranks))


class Nodes(ProgramTest):
    def test_the_ranks_are_on_different_nodes(self):
        report = "echo $(hostname) $(readlink /proc/self/ns/net) $(stat -c %d /dev/shm)"
        output = subprocess.check_output([cluster.launcher((2, 1, 2)), "-n", "5", "sh", "-c", report], text=True,
                                         stdin=subprocess.DEVNULL, timeout=120)
        hosts, networks, shared_memories = zip(*map(str.split, output.splitlines()))
        self.assertEqual(Counter(hosts), {"node1": 2, "node2": 1, "node3": 2})
        self.assertEqual((len(set(networks)), len(set(shared_memories))), (3, 3))

    def test_ghosts_cross_the_network(self):
        before = [cluster.bytes_sent(node) for node in cluster.NODES]
        with on(1, 1, 1):
            self.launch("heat3d", INPUTS / "heat3d.yaml", "grid.n_cell=48", "time={nsteps: 100, dt: auto}",
                        "plot.every=0", ranks=3)
        # However the cube is cut in three, each step needs at least half a plane from each rank.
        for node, earlier in zip(cluster.NODES, before):
            self.assertGreater(cluster.bytes_sent(node) - earlier, 100 * 48 * 24 * 8)

    def test_exchanges_on_random_meshes(self):
        with on(2, 1, 1):
            output = self.launch("parallel_tests", "--gtest_filter=Ghosts.Take*:Copy.*:SumBoundary.*",
                                 "--gtest_color=no", ranks=4).stdout
        for suite in ("Ghosts", "Copy", "SumBoundary"):
            self.assertIn(f"RUN      ] {suite}.", output)

    def test_stencils_and_multigrid_give_one_nodes_bits(self):
        for name, (field, *run) in {
            "blocked": ("phi", "heat3d", INPUTS / "quenched_cube.yaml", "time.nsteps=12", "run.steps_per_pass=4"),
            "implicit": ("phi", "heat3d", INPUTS / "heat3d.yaml", "time={method: crank_nicolson, dt: 1e-3, nsteps: 2}",
                         "heat.diffusivity=1+99*(x>0.4)", "boundary.z.dirichlet=x+t"),
            "gas": ("density", "euler3d", INPUTS / "euler3d" / "sedov.yaml", "time.nsteps=5"),
        }.items():
            with self.subTest(name):
                done, plot = self.simulate(*run, *SMALL)
                alone = self.field(plot, field)
                self.assertGreater(np.ptp(alone), 0)
                (self.folder / plot).unlink()
                with on(2, 1, 2):
                    spread, _ = self.simulate(*run, *SMALL, ranks=5)
                self.assertEqual(self.field(plot, field).tobytes(), alone.tobytes())
                self.assertEqual(list(spread.items())[:-1], list(done.items())[:-1])


class Refined(AmrTest):
    def test_levels_give_one_nodes_bits_through_a_restart_on_other_nodes(self):
        for app, inputs, *run in (
            ("euler3d", INPUTS / "euler3d" / "refined_sedov.yaml", "grid.n_cell=12", "define.core=0.2", "amr.block=4"),
            ("heat3d", INPUTS / "refined_laser.yaml", "amr.every=1"),
        ):
            with self.subTest(app):
                run = *run, "grid.max_grid_size=8", "time.nsteps=6", "history={file: history.csv, every: 1}"
                plots, history = self.start(app, inputs, *run), self.history().tolist()
                self.assert_partly_refined(plots[-1], 3)
                self.assert_regridded(plots)
                with on(2, 1, 2):
                    self.start(app, inputs, *run, "time.nsteps=3", "checkpoint.every=3", ranks=5)
                with on(0, 1, 2):
                    result = self.launch(app, inputs, *run, "plot={prefix: out, every: 6, interval: 0}",
                                         "restart=latest", ranks=3)
                self.assertIn("restarting from chk_00003.hdf", result.stdout)
                self.assert_same(Plot(self.folder / "out_00006.hdf"), plots[-1])
                self.assertEqual(self.history().tolist(), history)


class Files(RestartTest):
    def test_files_and_restarts_on_other_nodes(self):
        every = "checkpoint.every=12"  # Step 24 then has a plot, a row and a checkpoint, whether or not it is the last.
        last_line = self.done(self.heat3d(every))
        expected = self.contents()
        self.enter("spread")
        with on(2, 1, 2):
            self.heat3d(every, "time.nsteps=24", ranks=5)
        with on(0, 1, 2):
            result = self.heat3d(every, "restart=latest", ranks=3)
        self.assertIn("restarting from chk_00024.hdf", result.stdout)
        self.assertEqual(self.done(result), last_line)
        self.assert_contents(expected)

    def test_a_nodes_ranks_share_its_memory(self):
        # Each of the two fields takes 21 MiB.
        run = ("grid={n_cell: [128, 128, 156], max_grid_size: auto}", "time.dt=auto", "heat.initial=1", "--check",
               "run={place: cpu, steps_per_pass: 1}")
        for node in cluster.NODES:
            cluster.set_free_memory(node, 18)
            self.addCleanup(cluster.set_free_memory, node, 4096)
        with on(2, 2, 2):
            self.heat3d(*run, ranks=6)
        with on(6):
            self.assertRegex(self.heat3d(*run, ranks=6, status=1).stderr, r"node's 6 rank\(s\) need .* room for 18 MiB")
        cluster.set_free_memory("node3", 5)
        with on(2, 2, 2):
            self.assertRegex(self.heat3d(*run, ranks=6, status=1).stderr, r"node's 2 rank\(s\) need .* room for 5 MiB")

    def test_a_rank_that_throws_ends_the_job_on_every_node(self):
        with on(1, 1, 1):
            errors = self.launch("scenarios", "fail_alone", ranks=3, status=1, limit=60).stderr
        self.assertIn("rank 1: only here", errors)
        self.assert_no_rank_is_left()

    def test_a_rank_that_is_killed_ends_the_job_and_it_restarts(self):
        logs = self.logged()
        expected = self.contents()
        call = logs[2].index(("write", "chk_00030.hdf.part"))
        self.enter("killed")
        with on(1, 1, 1):
            with self.faults(f"2 {call} kill 0"):
                self.heat3d(ranks=3, status=137, limit=60)
            self.assert_no_rank_is_left()
            self.assertIn("restarting from chk_00020.hdf", self.heat3d("restart=latest", ranks=3).stdout)
        self.assert_contents(expected)
