"""A real Slurm of two nodes on loopback, run from a scratch folder by the current user."""
import getpass
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.service import wait_for

NODES = {"east": "cpu", "west": "checker"}  # each with its one feature

CONFIGURATION = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={port}
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
ReturnToService=2
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
MessageTimeout=60
KillWait=2
StateSaveLocation={folder}/state
SlurmctldPidFile={folder}/controller.pid
SlurmdSpoolDir={folder}/%n
SlurmdPidFile={folder}/%n.pid
PartitionName=lab Nodes=ALL Default=YES State=UP
"""


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


class Slurm:
    def __init__(self):
        self.path = f"{os.environ['PATH']}:/usr/sbin"
        if not shutil.which("slurmctld", path=self.path):
            pytest.skip("Slurm is not installed; `make test-full` installs it")

        # Not below pytest's folder: a socket's path must be short.
        self.folder = Path(tempfile.mkdtemp(prefix="slurm-"))
        self.settings = {"SLURM_CONF": str(self.folder / "slurm.conf")}
        self.daemons = []

    def configure(self):
        host = socket.gethostname().split(".")[0]
        port, *node_ports = free_ports(1 + len(NODES))
        text = CONFIGURATION.format(host=host, port=port, user=getpass.getuser(),
                                    folder=self.folder)
        for (node, feature), node_port in zip(NODES.items(), node_ports):
            text += (f"NodeName={node} NodeHostname={host} NodeAddr=127.0.0.1 Port={node_port} "
                     f"CPUs=1 Features={feature}\n")
            (self.folder / node).mkdir()
        (self.folder / "slurm.conf").write_text(text)
        (self.folder / "munge.key").write_bytes(os.urandom(128))
        (self.folder / "munge.key").chmod(0o600)

    def start_daemon(self, *command):
        with open(self.folder / "log", "a") as log:
            self.daemons.append(subprocess.Popen(command, env={**self.settings, "PATH": self.path},
                                                 stdin=subprocess.DEVNULL, stdout=log, stderr=log))

    def start(self):
        self.configure()
        files = [f"--{name}-file={self.folder}/munge.{name}" for name in ["key", "pid", "seed"]]
        self.start_daemon("munged", "--foreground", "--force",
                          f"--socket={self.folder}/munge.socket", *files)
        wait_for((self.folder / "munge.socket").exists)

        self.start_daemon("slurmctld", "-D")
        for node in NODES:
            self.start_daemon("slurmd", "-D", "-N", node)
        wait_for(lambda: self.run("sinfo", "-hN", "-o", "%t").split() == ["idle"] * len(NODES))

    def run(self, *command):
        return subprocess.run(command, env={**os.environ, **self.settings}, text=True,
                              capture_output=True).stdout

    def jobs(self, state):
        return self.run("squeue", "-h", "-t", state, "-o", "%i").split()

    def cancel_all(self):
        self.run("scancel", "--me")
        wait_for(lambda: not self.jobs("PENDING,RUNNING,COMPLETING"))

    def stop(self):
        for daemon in reversed(self.daemons):
            daemon.kill()
            daemon.wait()
        print((self.folder / "log").read_text())
        shutil.rmtree(self.folder)
