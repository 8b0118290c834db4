"""A one-node Slurm in PID and network namespaces of its own.

It runs as root and signals whatever it takes for a job's processes. In here it can see no other process and reach no
other host, and the kernel ends all of it when the test ends, in whatever way.
"""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

CONFIG = """\
ClusterName=local
SlurmctldHost={host}(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
SlurmdUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.sock,cred_expire=5
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
KillWait=2
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=3 CoresPerSocket=3 State=UNKNOWN
PartitionName=main Nodes={host} Default=YES MaxTime=INFINITE State=UP
"""
PATH = os.environ["PATH"] + ":/usr/sbin"
UNSHARE = ["unshare", "--pid", "--fork", "--mount-proc", "--kill-child", "--net"]
# Process 1 of the namespace. It reaps orphans until its input closes. Slurm resolves with AI_ADDRCONFIG, which gives no
# IPv4 address to a host that has only 127.0.0.1.
INIT = "ip link set lo up && ip address add 127.0.0.2/8 dev lo && echo ready && cat; exit"
# nsenter's flag for each namespace, and its name under /proc/PID/ns.
NAMESPACES = {"pid": "pid_for_children", "mount": "mnt", "net": "net"}


def why_unavailable():
    if not os.environ.get("SWEEP_TEST_SLURM"):
        return "it starts Slurm's daemons as root; set SWEEP_TEST_SLURM=1 on a machine that you can spare"
    for program in ("slurmctld", "slurmd", "munged", "sbatch", "ip", "unshare", "nsenter"):
        if not shutil.which(program, path=PATH):
            return f"{program} is not installed (scripts/setup slurm)"
    if os.geteuid() != 0 or subprocess.run([*UNSHARE, "true"], capture_output=True, check=False).returncode:
        return "a private Slurm needs root, and the right to make PID, mount and network namespaces"
    return None


def wait_for(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return value


class Namespaces:
    """Runs commands inside. Each has a session of its own, because a signal to a process group crosses namespaces."""

    def __init__(self, holder_pid, environment):
        links = {flag: Path(f"/proc/{holder_pid}/ns/{name}") for flag, name in NAMESPACES.items()}
        for link in links.values():
            assert link.readlink() != Path("/proc/self/ns", link.name).readlink(), f"{link} is the test's own"
        self.enter = ["nsenter", *(f"--{flag}={link}" for flag, link in links.items())]
        self.environment = environment
        self.processes = []

    def start(self, *command, cwd="/", **options):
        words = [*self.enter, "env", f"--chdir={cwd}", *map(str, command)]
        self.processes.append(
            subprocess.Popen(words, env=self.environment, stdin=subprocess.DEVNULL, start_new_session=True, **options)
        )
        return self.processes[-1]

    def __call__(self, *command):
        return self.start(*command, stdout=subprocess.PIPE, text=True).communicate()[0]


@contextlib.contextmanager
def namespaces(**variables):
    environment = {**os.environ, "PATH": PATH, **variables}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*UNSHARE, "bash", "-c", INIT], env=environment, start_new_session=True, **pipes) as holder:
        assert holder.stdout.readline() == b"ready\n", "the namespaces could not be made"
        inside = Namespaces(holder.pid, environment)
        try:
            yield inside
        finally:
            holder.stdin.close()
            for process in inside.processes:
                process.wait()


@contextlib.contextmanager
def local_slurm():
    # A short path, for the sockets in it.
    with tempfile.TemporaryDirectory(prefix="slurm") as name, namespaces(SLURM_CONF=f"{name}/slurm.conf") as slurm:
        folder = Path(name)
        (folder / "slurm.conf").write_text(CONFIG.format(host=socket.gethostname().split(".")[0], folder=folder))
        (folder / "munge.key").write_bytes(os.urandom(64))
        (folder / "munge.key").chmod(0o600)
        for part in ("state", "spool"):
            (folder / part).mkdir()
        files = {"key-file": "key", "socket": "sock", "pid-file": "pid", "seed-file": "seed"}
        slurm.start("munged", "-F", "--force", *(f"--{flag}={folder}/munge.{end}" for flag, end in files.items()))
        wait_for((folder / "munge.sock").exists, "munged")
        slurm.start("slurmctld", "-D")
        slurm.start("slurmd", "-D")
        wait_for(lambda: "idle" in slurm("sinfo"), "the node")
        yield slurm
