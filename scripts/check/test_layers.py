"""Plants one fault at a time in a small, clean framework."""

import unittest

from layers import faults

CLEAN = {
    "ashlar/ashlar.hpp": '#include "ashlar/io/plotfile.hpp"\n',
    "ashlar/index/box.hpp": "#include <array>  // not MPI_COMM_WORLD\n",
    "ashlar/runtime/runtime.cpp": "#include <mpi.h>\nauto world = MPI_COMM_WORLD;\n",
    "ashlar/kernel/loop.hpp": '#include "ashlar/index/box.hpp"\n#ifdef KOKKOS_ENABLE_CUDA\n#endif\n',
    "ashlar/io/plotfile.hpp": '#include "ashlar/io/names.hpp"\n',
    "ashlar/io/names.hpp": '/*\n#include <hdf5.h>\n*/\n',
    "ashlar/io/handle.hpp": "#include <hdf5.h>\n",
    "ashlar/io/plotfile.cpp": '#include "ashlar/io/handle.hpp"\n',
    "ashlar/inputs/parse.cpp": "#include <yaml-cpp/yaml.h>\n",
}

PLANTED = [
    ("ashlar/index/box.hpp", '#include "ashlar/kernel/loop.hpp"', "may include only core, index"),
    ("ashlar/index/box.hpp", '#include "int_vect.hpp"', "write the include"),
    ("ashlar/index/box.hpp", '#include "ashlar/index/../io/names.hpp"', "write the include"),
    ("ashlar/index/box.hpp", "#include <ashlar/core/error.hpp>", "write the include"),
    ("ashlar/index/box.hpp", "#include <Kokkos_Core.hpp>", "belongs in runtime/"),
    ("ashlar/driver/loop.cpp", '#include "ashlar/ashlar.hpp"', "write the include"),
    ("ashlar/driver/loop.cpp", "#include <muParser.h>", "belongs in inputs/"),
    ("ashlar/inputs/parse.cpp", "#include <hdf5.h>", "belongs in io/"),
    ("ashlar/io/names.hpp", "#include <H5Ipublic.h>", "does not reach"),
    ("ashlar/field/fab.hpp", "#  ifdef __CUDA_ARCH__", "back-end #if"),
    ("ashlar/field/fab.hpp", "#elif defined(A) || \\\n  defined(KOKKOS_ENABLE_HIP)", "back-end #if"),
    ("ashlar/kernel/array4.hpp", "#if ASHLAR_CHECKED", "belongs in check/"),
    ("ashlar/runtime/comm.cpp", 'f("//", MPI_COMM_WORLD);', "MPI_COMM_WORLD"),
    ("ashlar/misc/tools.hpp", "", "not in one of the layers"),
]


class Layers(unittest.TestCase):
    def test_a_clean_tree_passes(self):
        self.assertEqual(list(faults(CLEAN)), [])

    def test_each_fault_is_reported_at_its_line(self):
        for name, line, message in PLANTED:
            with self.subTest(line):
                before = CLEAN.get(name, "")
                (fault,) = faults({**CLEAN, name: before + line})
                self.assertTrue(fault.startswith(f"{name}:{len(before.splitlines()) + 1}: "), fault)
                self.assertIn(message, fault)

    def test_a_private_header_may_not_become_public(self):
        (fault,) = faults({**CLEAN, "ashlar/io/names.hpp": '#include "ashlar/io/handle.hpp"'})
        self.assertIn("ashlar/io/handle.hpp:1: hdf5.h", fault)


if __name__ == "__main__":
    unittest.main()
