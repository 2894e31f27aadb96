// Lets LeakSanitizer pass over what MPI and HDF5 keep until exit, so that every leak it reports is Ashlar's.
#ifdef __SANITIZE_ADDRESS__

extern "C" const char* __lsan_default_suppressions() {
  return "leak:libmpi\nleak:libopen-\nleak:mca_\nleak:libpmix\nleak:libevent\nleak:hwloc\nleak:vasprintf\n"
         "leak:libhdf5\n";
}

// MPI's plug-ins stay loaded, or their allocations would have no library's name.
extern "C" int dlclose(void* /*handle*/) noexcept { return 0; }

#endif
