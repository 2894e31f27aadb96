"""What the headers choose for each GPU back end and MPI, with made-up headers of Kokkos and MPI."""

import subprocess

from scratch import ROOT, ScratchTest

# Each says that it takes the GPU's pointers when ANSWER is set.
OPEN_MPI = """#define OPEN_MPI 1
#define OMPI_MAJOR_VERSION {}
#define MPIX_{}_AWARE_SUPPORT 1
inline int MPIX_Query_{}_support() {{ return ANSWER; }}"""
MPICH = """#define MPI_SUCCESS 0
#define MPIX_GPU_SUPPORT_CUDA (0)
#define MPIX_GPU_SUPPORT_HIP (2)
inline int MPIX_GPU_query_support(int type, int* answer) {{ *answer = ANSWER && type == {}; return 0; }}"""
PROGRAM = """#include <cstdlib>
#define ANSWER (std::getenv("MPICH_GPU_SUPPORT_ENABLED") != nullptr)
#include "ashlar/runtime/gpu_aware_mpi.hpp"
int main() { return ashlar::detail::mpi_is_gpu_aware(); }"""


class GpuChoices(ScratchTest):
    def compile(self, back_end, *arguments):
        for name in ("Kokkos_Core.hpp", "Kokkos_Macros.hpp"):
            self.write(name, f"#define KOKKOS_ENABLE_{back_end}")
        self.write("mpi-ext.h", "")
        return subprocess.run(["c++", "-std=c++20", "-I.", "-I", ROOT / "framework", *arguments], cwd=self.folder,
                              capture_output=True, text=True)

    def test_only_cuda_and_hip_are_gpus(self):
        for back_end, refused in (("SYCL", True), ("OPENACC", True), ("CUDA", False), ("HIP", False)):
            result = self.compile(back_end, "-E", ROOT / "framework/ashlar/kernel/warp.hpp")
            self.assertEqual((result.returncode != 0, "are CUDA and HIP" in result.stderr), (refused, refused))

    def test_an_mpi_is_trusted_only_where_it_speaks_of_the_run_and_of_this_gpu(self):
        for back_end, header, trusted in (
            ("CUDA", OPEN_MPI.format(4, "CUDA", "cuda"), False), ("CUDA", OPEN_MPI.format(5, "CUDA", "cuda"), True),
            ("HIP", OPEN_MPI.format(5, "CUDA", "cuda"), False), ("HIP", OPEN_MPI.format(5, "ROCM", "rocm"), True),
            ("CUDA", MPICH.format(0), True), ("HIP", MPICH.format(0), False), ("HIP", MPICH.format(2), True),
            ("HIP", "#define CRAY_MPICH_VERSION 8\n" + MPICH.format(0), True),
        ):
            with self.subTest(back_end=back_end, header=header):
                self.write("mpi.h", header)
                result = self.compile(back_end, self.write("main.cpp", PROGRAM))
                self.assertEqual(result.returncode, 0, result.stderr)
                answers = [subprocess.call(self.folder / "a.out", env=variables)
                           for variables in ({}, {"MPICH_GPU_SUPPORT_ENABLED": "1"})]
                self.assertEqual(answers, [0, trusted])
