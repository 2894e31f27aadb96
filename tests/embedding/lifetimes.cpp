// Prints the error from each misuse of the Runtime, in a process that starts with none.
#include <ashlar/ashlar.hpp>

using namespace ashlar;

namespace {

void attempt(const char* name, const std::function<void()>& work) {
  try {
    work();
    std::printf("%s: allowed\n", name);
  } catch (const Error& error) {
    std::printf("%s: %s\n", name, error.what());
  }
}

}  // namespace

int main(int argc, char** argv) {
  attempt("none", [] { const DeviceBuffer<int> buffer(1); });
  attempt("no MPI", [] { const Runtime runtime(MPI_COMM_SELF); });
  MPI_Init(&argc, &argv);
  attempt("outside", [] { const Runtime runtime(MPI_COMM_NULL); });
  {
    Runtime runtime(argc, argv);
    attempt("second", [] { const Runtime another(MPI_COMM_SELF); });
    const MultiFab field(Layout(BoxArray(Box(0, 3), 4), runtime.comm()), 1, 0);
    attempt("moving", [&] { runtime.set_place(runtime.place() == Place::cpu ? Place::gpu : Place::cpu); });
  }
  attempt("ended", [] { synchronize(); });
  attempt("again", [&] { const Runtime runtime(argc, argv); });
  return MPI_Finalize();
}
