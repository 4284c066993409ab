"""Which checks run where."""

from dataclasses import dataclass, field
from functools import partial

from bip3d.doctor import devices, links, machine, stores
from bip3d.doctor.links import Group
from bip3d.doctor.probes import REINSTALL, Check, Probe
from bip3d.models.config import ModelConfig

_KERNELS = (
    "The first check compiles the kernels, which needs a C compiler for GPUs and may need a longer --timeout. "
    "If they disagree with their definitions, do not train here, and send us this report."
)


@dataclass
class Plan:
    """What a run would use. Paths are absolute, so that they mean the same on every node."""

    output: str
    data: list[str] = field(default_factory=list)
    mlflow: str | None = None
    model: ModelConfig = field(default_factory=ModelConfig)
    device: str = "auto"
    precision: str = "auto"
    marker: str | None = None  # a file that the driver keeps beside `output`, if that is a folder

    def pick_device(self, gpus: int) -> str:
        return self.device if self.device != "auto" else "cuda" if gpus else "cpu"


def common_probes(plan: Plan, place: str, workers: int) -> list[Probe]:
    """The checks that the driver and the nodes share."""
    software = [
        Check("System", machine.system, REINSTALL),
        Check("Code", machine.code, REINSTALL),
        Check("Packages", machine.packages, REINSTALL),
        Check("Environment", machine.environment, REINSTALL),
        Check("Temporary", machine.temporary_folder, "Set TMPDIR to a folder that you may write."),
    ]
    if workers:
        software.append(Check("Shared memory", partial(machine.shared_memory, workers), "Mount a tmpfs at /dev/shm."))
    data = [Check("Data", partial(stores.data, plan.data), stores.REACH)] * bool(plan.data)
    output = Check("Output", partial(stores.output, plan.output, plan.marker), stores.REACH)
    return [Probe(place, software + data), Probe(place, [output])]


def tracking_probe(plan: Plan, place: str) -> Probe:
    remedy = "Start the server or correct MLFLOW_TRACKING_URI. Its --allowed-hosts must include the name in that URI."
    return Probe(place, [Check("MLflow", partial(stores.tracking, plan.mlflow), remedy)])


def worker_probes(plan: Plan, node: str, group: Group) -> list[Probe]:
    """The checks of a node's devices, with a process for each of its workers and another for that worker's links."""
    ranks = [rank for rank, name in enumerate(group.nodes) if name == node]
    several_nodes, has_gpus = len(set(group.nodes)) > 1, group.device == "cuda"
    driver = Check("Driver", devices.driver, "Check that `python -c 'import torch'` and nvidia-smi work here.")
    rdma = [Check("RDMA", links.rdma, REINSTALL)] * (has_gpus and several_nodes and bool(ranks))
    probes = [Probe(node, [driver, *rdma])] * (has_gpus or not ranks)
    for number, rank in enumerate(ranks):
        device, place = (f"cuda:{number}", f"{node} GPU {number}") if has_gpus else ("cpu", node)
        remedy = "See the line on the driver, and look for Xid errors in `dmesg`."
        first = Check("Device", partial(devices.gpu, device), remedy, needed=True) if has_gpus else driver
        kernels = Check("Kernels", partial(devices.kernels, device, plan.model, plan.precision), _KERNELS)
        probes.append(Probe(place, [first, kernels]))
        if has_gpus or several_nodes:
            checks = [Check("Collective", partial(links.collective, group, rank, device), links.CONNECT, needed=True)]
            checks += [Check("Links", partial(links.links, group, rank, device), links.CONNECT)] * several_nodes
            probes.append(Probe(place, checks))
    return probes
