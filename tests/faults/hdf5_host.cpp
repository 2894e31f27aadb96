// A program that uses HDF5 beside Ashlar, and never closes its own file, own.h5.
//
//   before   it starts HDF5 before the Runtime
//   after    it uses HDF5 once Ashlar has
//   abort    it leaves by exit(7) when Ashlar fails to write, as MPICH's MPI_Abort does
#include <hdf5.h>

#include <ashlar/ashlar.hpp>
#include <cstdlib>

using namespace ashlar;

namespace {

void leave_a_file_open() {
  const hid_t file = H5Fcreate("own.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  H5Gcreate2(file, "kept", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "before") leave_a_file_open();
  return run(argc, argv, [&](Runtime& runtime) {
    const Geometry geom(Box(0, 7), {0, 0, 0}, {1, 1, 1}, {});
    const MultiFab field(Layout(BoxArray(geom.domain(), 4), runtime.comm()), 1, 0);
    try {
      write_plotfile("plot.hdf", field, {"phi"}, geom, 0, 0);
    } catch (const Error&) {
      if (mode == "abort") std::exit(7);
      throw;
    }
    if (mode == "after") leave_a_file_open();
  });
}
