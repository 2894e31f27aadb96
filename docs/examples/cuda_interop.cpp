// One field passes through a lambda, a hand-written CUDA kernel and cuBLAS, on one stream and with no copies.
#include <cublas_v2.h>

#include <ashlar/ashlar.hpp>

using namespace ashlar;

// It sets no device, and takes whatever box it is given.
__global__ void square(double* corner, std::int64_t row, std::int64_t plane, IntVect size) {
  for (std::int64_t n = blockIdx.x * std::int64_t{blockDim.x} + threadIdx.x; n < size.product();
       n += std::int64_t{gridDim.x} * blockDim.x) {
    double& value = corner[n % size[0] + n / size[0] % size[1] * row + n / size[0] / size[1] * plane];
    value *= value;
  }
}

void launch_square(const Array4<double>& u, const Box& box) {
  const IntVect offset = box.lo() - u.box().lo();
  double* const corner = u.data() + offset[0] + offset[1] * u.stride(1) + offset[2] * u.stride(2);
  square<<<256, 256, 0, native_stream()>>>(corner, u.stride(1), u.stride(2), box.size());
  if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess)
    throw Error(cudaGetErrorString(status));
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw Error(cublasGetStatusString(status));
}

void simulate(Runtime& runtime) {
  MultiFab phi(Layout(BoxArray(Box(0, {99, 59, 39}), 32), runtime.comm()), 1, /*nghost=*/1);
  cublasHandle_t blas = nullptr;
  check(cublasCreate(&blas));
  check(cublasSetStream(blas, native_stream()));

  ParallelFor(phi, KOKKOS_LAMBDA(int i, int j, int k, const Array4<double>& u) { u(i, j, k) = i + j + k; });
  for (const MFIter& mfi : phi.mfiter()) {
    const Array4<double> u = phi.array(mfi);
    launch_square(u, mfi.validbox());
    // A component of a box is contiguous, ghosts included.
    const double half = 0.5;
    check(cublasDscal(blas, static_cast<int>(u.box().num_points()), &half, u.data(), 1));
  }
  const double total = phi.sum();
  check(cublasDestroy(blas));
  if (runtime.comm().rank() == 0) std::printf("the sum of (i + j + k)^2 / 2 is %.17g\n", total);
}

int main(int argc, char** argv) { return run(argc, argv, simulate); }
