"""Ashlar beside other code: in a program that owns MPI and Kokkos, and on one stream with CUDA's."""

from math import comb

import numpy as np
from harness import ProgramTest, on_gpu


class Embedding(ProgramTest):
    def test_two_simulations_side_by_side(self):
        lines = sorted(self.launch("embedding", ranks=3).stdout.splitlines())
        self.assertEqual(lines, [f"{ranks} ranks, {n} steps: {comb(2 * n, n) / 4**n}" for ranks, n in ((1, 3), (2, 2))])

    def test_each_misuse_of_the_runtime_is_named(self):
        errors = dict(line.split(": ", 1) for line in self.launch("lifetimes").stdout.splitlines())
        for name, words in {
            "none": "there is no Runtime",
            "no MPI": "MPI has not been started",
            "outside": "MPI_COMM_NULL",
            "second": "there is one already",
            "moving": "before making any field" if on_gpu() else "no GPU back end",
            "ended": "the Runtime has ended",
            "again": "Kokkos has already ended",
        }.items():
            self.assertIn(words, errors[name])

    def test_a_lambda_a_cuda_kernel_and_cublas_share_a_field(self):
        if on_gpu() != "Cuda":
            self.skipTest("it needs a CUDA build")
        for ranks in (1, 2):
            total = float(self.launch("cuda_interop", ranks=ranks).stdout.split()[-1])
            self.assertEqual(total, np.sum(np.indices((100, 60, 40)).sum(axis=0)**2) / 2)
