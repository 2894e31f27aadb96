"""Runs tests on a cluster made of Linux namespaces. Usage: cluster.py TEST...

Each node has its own network, host name, shared memory and /proc/meminfo. A bridge joins them to a login node, where
the tests run, and to nothing else: there is no route to the machine's own network. All of it lies in one process
namespace, so the kernel removes every process, link and mount when this program ends, however it ends.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SKIPPED = 77
ADDRESSES = {"login": "192.0.2.1", "node1": "192.0.2.11", "node2": "192.0.2.12", "node3": "192.0.2.13"}
NODES = list(ADDRESSES)[1:]


def shell(script, node=None):
    enter = [str(home() / "enter"), node] if node else ["sh", "-c"]
    return subprocess.run([*enter, "set -e; " + script], check=True, text=True, stdout=subprocess.PIPE).stdout


def home():
    return Path(os.environ["CLUSTER_HOME"])


def write_script(path, text):
    path.write_text("#!/bin/sh\n" + text + "\n")
    path.chmod(0o755)


def launcher(ranks):
    """An mpiexec that fills the nodes in turn, each with its number of `ranks`."""
    hosts = ",".join(f"{node}:{count}" for node, count in zip(NODES, ranks) if count)
    path = home() / "-".join(map(str, ("mpiexec", *ranks)))
    write_script(path, f'exec {shlex.quote(os.environ["CLUSTER_MPIEXEC"])} -host {hosts} "$@"')
    return str(path)


def set_free_memory(node, mebibytes):
    text = re.sub(r"(MemAvailable: *)\d+", rf"\g<1>{1024 * mebibytes}", Path("/proc/meminfo").read_text())
    (home() / f"{node}.meminfo").write_text(re.sub(r"(SwapFree: *)\d+", r"\g<1>0", text))


def bytes_sent(node):
    counts = re.search(rf"^ *{node}:(.*)", Path("/proc/net/dev").read_text(), re.MULTILINE)[1]
    return int(counts.split()[0])


def add_node(node):
    """Returns the process that keeps the node's namespaces alive."""
    set_free_memory(node, 4096)
    keeper = subprocess.Popen(["unshare", "--net", "--uts", "--ipc", "--mount", "sh", "-c", "echo; exec cat"],
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    keeper.stdout.readline()
    (home() / f"{node}.pid").write_text(str(keeper.pid))
    shell(f"ip link add name {node} type veth peer name eth0 netns {keeper.pid}\n"
          f"ip link set dev {node} addrgenmode none master switch up")
    shell(f"hostname {node}; ip link set dev lo up; ip link set dev eth0 addrgenmode none up\n"
          f"ip address add {ADDRESSES[node]}/24 dev eth0; mount -t sysfs sysfs /sys; mount -t tmpfs shm /dev/shm\n"
          f'mount --bind "$CLUSTER_HOME/{node}.meminfo" /proc/meminfo', node)
    return keeper


def build():
    shell('mount -t tmpfs cluster "$CLUSTER_HOME"')
    (home() / "hosts").write_text("127.0.0.1 localhost\n" + "".join(f"{ADDRESSES[n]} {n}\n" for n in ADDRESSES))
    (home() / "nsswitch.conf").write_text("passwd: files\ngroup: files\nhosts: files\n")
    # It stands in for rsh: a node's name, and then a command line.
    write_script(home() / "enter", f'pid=$(cat {shlex.quote(str(home()))}/"$1".pid) && shift &&\n'
                 'exec nsenter --target "$pid" --net --uts --ipc --mount --root --wd=/ sh -c "$*"')
    shell('for file in hosts nsswitch.conf; do mount --bind "$CLUSTER_HOME/$file" /etc/$file; done\n'
          "hostname login; ip link set dev lo up; ip link add name switch type bridge\n"
          f"ip link set dev switch addrgenmode none up; ip address add {ADDRESSES['login']}/24 dev switch")
    return [add_node(node) for node in NODES]


def use_tcp():
    """Open MPI 4 and 5, and MPICH, enter the nodes by the stand-in, and pass messages between them by TCP."""
    enter = str(home() / "enter")
    os.environ.update(
        CLUSTER_MPIEXEC=os.environ["MPIEXEC"], TMPDIR=str(home()), OMPI_MCA_pml="ob1", OMPI_MCA_btl="self,vader,tcp",
        OMPI_MCA_plm_rsh_agent=enter, PRTE_MCA_plm_ssh_agent=enter, HYDRA_LAUNCHER="rsh", HYDRA_LAUNCHER_EXEC=enter,
        OMPI_MCA_hwloc_base_binding_policy="none", PRTE_MCA_hwloc_default_binding_policy="none",
        PRTE_MCA_rmaps_default_mapping_policy="slot", UCX_TLS="self,tcp", FI_PROVIDER="tcp")
    tempfile.tempdir = None


def inside():
    try:
        keepers = build()
    except subprocess.CalledProcessError as error:
        print("skipped: the nodes cannot be made here:", error)
        return SKIPPED
    use_tcp()
    result = unittest.main(module=None, exit=False, verbosity=2).result
    for keeper in keepers:
        keeper.communicate()
    return 0 if result.wasSuccessful() and result.testsRun else 1


def outside():
    unshare = ["unshare", "--net", "--uts", "--ipc", "--mount-proc", "--pid", "--kill-child"]
    unshare = ["setpriv", "--pdeathsig", "KILL", *unshare] + (["--map-root-user"] if os.geteuid() else [])
    try:
        subprocess.run([*unshare, "true"], check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        print("skipped: namespaces cannot be made here:", error)
        return SKIPPED
    with tempfile.TemporaryDirectory() as folder:
        # A scheduler's variables would have the launcher look for the real cluster.
        environment = {name: value for name, value in os.environ.items() if not re.match("SLURM|PBS_|LSB_|SGE_", name)}
        return subprocess.call([*unshare, sys.executable, "-B", *sys.argv], env=environment | {"CLUSTER_HOME": folder})


if __name__ == "__main__":
    sys.exit(inside() if "CLUSTER_HOME" in os.environ and os.getpid() == 1 else outside())
