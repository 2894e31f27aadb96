"""Ashlar's search for HDF5, among made-up installations of the kind that CMake builds."""

import os
import subprocess

from scratch import ROOT, ScratchTest

# As HDF5 2's package does, it accepts only its own minor version, and does not set HDF5_ENABLE_PARALLEL.
VERSION = """set(PACKAGE_VERSION {0})
if("{0}" MATCHES "^${{PACKAGE_FIND_VERSION}}")
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()"""
CONFIG = """get_filename_component(HDF5_INCLUDE_DIR "${CMAKE_CURRENT_LIST_DIR}/../include" ABSOLUTE)
if(NOT TARGET hdf5-shared)
  add_library(hdf5-shared SHARED IMPORTED)
  set_target_properties(hdf5-shared PROPERTIES IMPORTED_CONFIGURATIONS RELEASE IMPORTED_LOCATION_RELEASE libhdf5.so)
endif()"""
PROJECT = f"""cmake_minimum_required(VERSION 3.22)
project(Search C)
include([[{ROOT}/framework/cmake/Dependencies.cmake]])"""


class Hdf5Search(ScratchTest):
    def search(self, version, setting):
        """CMake's status and its errors, with every other library found."""
        self.write("CMakeLists.txt", PROJECT)
        for name in ("Kokkos", "MPI", "yaml-cpp", "muparser"):
            self.write(f"modules/Find{name}.cmake", f"set({name}_FOUND TRUE)")
        self.write("hdf5/cmake/hdf5-config-version.cmake", VERSION.format(version))
        self.write("hdf5/cmake/hdf5-config.cmake", CONFIG)
        self.write("hdf5/include/H5pubconf.h", f"#define H5_HAVE_PARALLEL_FILTERED_WRITES 1\n{setting}\n")
        result = subprocess.run([os.environ["CMAKE"], "-B", "build", f"-DCMAKE_MODULE_PATH={self.folder}/modules",
                                 f"-DHDF5_ROOT={self.folder}/hdf5"], cwd=self.folder, capture_output=True, text=True)
        return result.returncode, " ".join(result.stderr.split())

    def test_a_parallel_one_of_any_later_version_is_taken(self):
        for version in ("1.14.6", "2.2.0"):
            status, errors = self.search(version, "#define H5_HAVE_PARALLEL 1")
            self.assertEqual(status, 0, errors)

    def test_a_serial_or_old_one_is_refused_as_that(self):
        for version, setting, words in (("2.2.0", "/* #undef H5_HAVE_PARALLEL */", "found a serial one"),
                                        ("1.8.23", "#define H5_HAVE_PARALLEL 1", "1.10 or later, and found 1.8.23")):
            status, errors = self.search(version, setting)
            self.assertEqual(status, 1)
            self.assertIn(words, errors)
