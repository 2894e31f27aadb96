// Lets LeakSanitizer pass over what MPI and HDF5 keep until exit, so that every leak it reports is Ashlar's.
#ifdef __SANITIZE_ADDRESS__

#include <mpi.h>
#include <sanitizer/lsan_interface.h>

extern "C" const char* __lsan_default_suppressions() {
  return "leak:libmpi\nleak:libopen-\nleak:mca_\nleak:libpmix\nleak:libevent\nleak:hwloc\n"
         "leak:libhdf5\n";
}

// MPI's plug-ins stay loaded, or their allocations would have no library's name.
extern "C" int dlclose(void* /*handle*/) noexcept { return 0; }

// Some of what MPI keeps from its start is allocated by the C library, whose name is in every stack.
int MPI_Init_thread(int* argc, char*** argv, int required, int* provided) {
  const __lsan::ScopedDisabler disabler;
  return PMPI_Init_thread(argc, argv, required, provided);
}

#endif
