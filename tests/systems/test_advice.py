"""scripts/run.sh on systems that it can and cannot set up. Their package managers are mocks that keep a log."""

import os
import re
import shutil
import subprocess

from scratch import ROOT, ScratchTest

TOOLS = "dirname env getconf grep mkdir mktemp paste rm sed touch tr".split()
LIBRARIES = "kokkos mpi hdf5 yaml-cpp muparser"
DEBIAN = 'ID=debian\nVERSION_ID="13"'
UBUNTU = 'ID=ubuntu\nID_LIKE=debian\nVERSION_ID="24.04"'
KOKKOS = r"Kokkos 4\.6 or later, .*OpenMP.*CUDA or HIP(.|\n)*guide: https://kokkos\.org/"


class Advice(ScratchTest):
    def mock(self, name, script):
        self.write(f"bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)

    def run_on(self, release, missing=LIBRARIES, root=True, cmake="3.28.3", sudo=None, kernel="Linux", sid=True):
        """What run.sh says, and the calls by which it would have changed the system."""
        shutil.rmtree(self.folder)
        log = self.write("log", "")
        self.mock("cat", f"[ \"$1\" = /etc/os-release ] && echo '{release}'")
        self.mock("uname", f'[ "$1" = -s ] && echo {kernel} || echo x86_64')
        self.mock("id", f"echo {0 if root else 1000}")
        if cmake:
            self.mock("cmake", f'case "$*" in --version) echo cmake version {cmake} ;;\n'
                               f'*/probe*) echo {missing} >"$4/missing.txt" ;; *) exit 1 ;; esac')
            self.mock("c++", "")
            self.mock("make", "")
        for manager in ("dnf", "brew", "spack"):
            self.mock(manager, f'echo {manager} "$@" >>"{log}"')
        if "debian" in release:
            is_debian = "true" if release.startswith("ID=debian") else "false"
            self.mock("dpkg-query", f'{is_debian} && [ "$4" = debian-archive-keyring ] && echo installed')
            self.mock("apt-get", f'case "$*" in indextargets*) ! {is_debian} || echo file:/mirror/debian/ ;;\n'
                                 f'*Dir::State::Lists*update) exit {0 if sid else 100} ;;\n'
                                 f'*) echo apt-get "$@" >>"{log}"; exit 100 ;; esac')
        if sudo is not None:
            self.mock("sudo", f'[ "$1" != -n ] || exit {int(not sudo)}; exec "$@"')
        for tool in TOOLS + ["bash"]:
            (self.folder / "bin" / tool).symlink_to(shutil.which(tool))
        result = subprocess.run([ROOT / "scripts/run.sh"], capture_output=True, text=True, stdin=subprocess.DEVNULL,
                                env={"PATH": self.folder / "bin", "HOME": self.folder, "TMPDIR": self.folder,
                                     "ASHLAR_BUILD": self.folder / "build"}, cwd=self.folder, timeout=120)
        self.assertEqual((result.returncode, result.stdout), (1, ""), result.stderr)
        self.assertEqual([line for line in result.stderr.splitlines() if not line.startswith("ashlar: ")], [])
        return result.stderr, log.read_text()

    def advice(self, *arguments, **options):
        errors, calls = self.run_on(*arguments, **options)
        self.assertEqual(calls, "", errors)
        self.assertFalse(os.path.exists(self.folder / ".local"))
        self.assertIn("has installed nothing", errors)
        return errors

    def test_ubuntu_without_a_kokkos(self):
        errors = self.advice(UBUNTU, "kokkos hdf5 muparser")
        self.assertIn("missing: Kokkos, HDF5 1.10 or later built with MPI, muparser\n", errors)
        self.assertIn("apt-get install --no-install-recommends libhdf5-openmpi-dev libmuparser-dev\n", errors)
        self.assertRegex(errors, KOKKOS)
        self.assertNotIn("this script unpacks", errors)

    def test_a_bare_ubuntu(self):
        errors = self.advice(UBUNTU, cmake=None)
        self.assertIn("cmake g++ ninja-build libopenmpi-dev libhdf5-openmpi-dev libyaml-cpp-dev", errors)
        self.assertRegex(errors, KOKKOS)

    def test_fedora(self):
        errors = self.advice("ID=fedora")
        self.assertIn("dnf install kokkos-devel openmpi-devel hdf5-openmpi-devel yaml-cpp-devel muParser-devel", errors)
        self.assertIn("module load mpi/openmpi-x86_64", errors)
        self.assertRegex(errors, KOKKOS)

    def test_macos(self):
        errors = self.advice("", cmake=None, kernel="Darwin", root=False)
        self.assertIn("xcode-select --install", errors)
        self.assertIn("brew install cmake ninja kokkos open-mpi hdf5-mpi yaml-cpp muparser\n", errors)
        self.assertRegex(errors, KOKKOS)

    def test_a_cluster_that_has_a_kokkos(self):
        errors = self.advice('ID="rocky"\nID_LIKE="rhel centos fedora"', "hdf5", root=False)
        self.assertIn("modules, or with Spack run: spack install hdf5+mpi\n", errors)
        self.assertNotIn("Kokkos", errors)

    def test_debian_without_root(self):
        for sudo, reason in ((None, "installing needs root"), (False, "sudo was not granted")):
            errors = self.advice(DEBIAN, "kokkos mpi", root=False, sudo=sudo)
            self.assertIn(reason, errors)
            self.assertIn("apt-get install --no-install-recommends libopenmpi-dev\n", errors)
            self.assertRegex(errors, KOKKOS + r"(.|\n)*this script unpacks a Kokkos")

    def test_debian_whose_mirror_lacks_unstable(self):
        self.assertRegex(self.advice(DEBIAN, sid=False), r"Debian unstable, and apt could not fetch(.|\n)*" + KOKKOS)

    def test_systems_that_are_too_old(self):
        self.assertIn("Debian before 12", self.advice('ID=debian\nVERSION_ID="11"', cmake=None))
        self.assertRegex(self.advice(UBUNTU, cmake="3.16.3"), r"3\.16\.3\n.*missing: CMake 3\.22 or later\n")

    def test_systems_that_can_be_set_up_get_just_what_they_lack(self):
        for release, options, packages in ((DEBIAN, {"cmake": None}, "cmake g++ ninja-build"),
                                           (DEBIAN, {"missing": "kokkos mpi", "root": False, "sudo": True},
                                            "libopenmpi-dev"),
                                           (UBUNTU, {"missing": "muparser"}, "libmuparser-dev")):
            errors, calls = self.run_on(release, **options)
            self.assertEqual(re.findall(r" install -y --no-install-recommends (.*)", calls), [packages], errors)
            self.assertIn("apt-get failed", errors)

    def test_the_scripts_use_nothing_that_came_with_bash_4(self):
        newer = r"mapfile|readarray|coproc|(declare|local) -[Agn]|\$\{[^}]*(,,|\^\^|@[QEPAa])\}|&>>|\|&|;;?&"
        for path in (ROOT / "scripts").rglob("*.sh"):
            self.assertNotRegex(path.read_text(), newer, path)
