"""A real Slurm on hosts made of namespaces."""

import re
import secrets
from contextlib import suppress

from benchmarks.testbed import wait_until

SETTINGS = """
ClusterName=test
SlurmctldHost=login
SlurmUser=root
AuthInfo=socket=/tmp/munge.socket,cred_expire=30
StateSaveLocation=/tmp/state
SlurmdSpoolDir=/tmp/spool
SlurmctldPidFile=/tmp/slurmctld.pid
SlurmdPidFile=/tmp/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=1,batch_sched_delay=0
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
GresTypes=gpu
NodeName=gpu[1-2] CPUs=48 RealMemory=300000 Gres=gpu:8
PartitionName=usual Nodes=ALL Default=YES PriorityTier=1
PartitionName=urgent Nodes=ALL PriorityTier=2
"""


class Slurm:
    """A login host, and two nodes that claim the size which the sbatch file asks for. Their GPUs are only files."""

    def __init__(self, network):
        self.login, *self.nodes = hosts = [network.add(name) for name in ("login", "gpu1", "gpu2")]
        key = secrets.token_bytes(128)
        for host in hosts:
            host.environment["SLURM_CONF"] = "/tmp/slurm.conf"
            (host.folder / "slurm.conf").write_text(SETTINGS)
            (host.folder / "gres.conf").write_text("Name=gpu File=/tmp/gpu[0-7]\n")
            (host.folder / "munge.key").write_bytes(key)
            host.run("touch", *(f"/tmp/gpu{number}" for number in range(8)))
            host.run("mkdir", "/tmp/state", "/tmp/spool")
            files = (f"--{name}-file=/tmp/munge.{name}" for name in ("key", "pid", "seed", "log"))
            host.run("munged", "--force", "--socket=/tmp/munge.socket", *files)
            host.start("slurmctld" if host is self.login else "slurmd", "-D", log="slurm.log")
        wait_until(
            lambda: self.login.run("sinfo", "--noheader", "--format=%t %D", "-p", "usual") == "idle 2\n", None, 60
        )

    def submit(self, *words, **environment):
        return self.login.run("sbatch", "--parsable", *words, **environment).strip()

    def field(self, job, name):
        return re.search(rf"\b{name}=(\S+)", self.login.run("scontrol", "show", "job", job))[1]

    def output(self, job):
        """The hosts share no folder, so it is on whichever node ran the script."""
        text = ""
        for node in self.nodes:
            with suppress(FileNotFoundError):
                text += (node.home / f"slurm-{job}.out").read_text()
        return text
