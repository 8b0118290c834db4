"""A one-node Slurm in a network namespace of its own, so that it can reach nothing and nothing can reach it."""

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


def why_unavailable():
    for program in ("slurmctld", "slurmd", "munged", "sbatch", "ip", "unshare", "nsenter"):
        if not shutil.which(program, path=PATH):
            return f"{program} is not installed (scripts/setup slurm)"
    if os.geteuid() != 0 or subprocess.run(["unshare", "--net", "true"], capture_output=True, check=False).returncode:
        return "a private Slurm needs root, and the right to make a network namespace"
    return None


def wait_for(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)
    return value


class Slurm:
    def __init__(self, folder, namespace_pid):
        self.prefix = ["nsenter", f"--net=/proc/{namespace_pid}/ns/net", "env", f"SLURM_CONF={folder}/slurm.conf"]

    def __call__(self, *command):
        return subprocess.run([*self.prefix, *command], capture_output=True, text=True, check=False).stdout


@contextlib.contextmanager
def started(command, **options):
    with subprocess.Popen([str(word) for word in command], **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def local_slurm():
    with contextlib.ExitStack() as stack:
        # A short path, for the sockets in it.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm")))
        (folder / "slurm.conf").write_text(CONFIG.format(host=socket.gethostname().split(".")[0], folder=folder))
        (folder / "munge.key").write_bytes(os.urandom(64))
        (folder / "munge.key").chmod(0o600)
        for name in ("state", "spool"):
            (folder / name).mkdir()
        environment = {**os.environ, "PATH": PATH}

        def start(*command):
            return stack.enter_context(started(command, env=environment))

        files = {"key-file": "key", "socket": "sock", "pid-file": "pid", "seed-file": "seed"}
        munge = ["munged", "-F", "--force", *(f"--{flag}={folder}/munge.{end}" for flag, end in files.items())]
        first = start("unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", *munge)
        wait_for((folder / "munge.sock").exists, "munged")
        slurm = Slurm(folder, first.pid)
        start(*slurm.prefix, "slurmctld", "-D")
        start(*slurm.prefix, "slurmd", "-D")
        wait_for(lambda: "idle" in slurm("sinfo"), "the node")
        try:
            yield slurm
        finally:
            slurm("scancel", "--partition=main")
            wait_for(lambda: not slurm("squeue", "--noheader"), "the jobs to end")
