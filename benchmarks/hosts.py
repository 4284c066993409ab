"""Several hosts on one machine, made of Linux namespaces and joined by a bridge that has no route out.

Each host has its own address, name, process table, /tmp, /dev/shm and home. They share only the installed code.
The machine's own network is never touched. A host ends when its pipe from this process closes, so none outlives it.
"""

import ctypes
import os
import shutil
import socket
import subprocess
import sys
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil

REPOSITORY = Path(__file__).resolve().parents[1]
_SUBNET = "10.77.0"
_NAMESPACES = ("--net", "--mount", "--uts", "--ipc", "--pid")
_NOT_INHERITED = ("RAY_", "AWS_", "MLFLOW_", "BIP3D_", "XDG_", "GLOO_", "NCCL_", "TMPDIR", "NETWORK_GUARD_")
# The host's first process. Its arguments are its name, its folder, and the paths under /tmp that must stay visible.
_BOOT = """
hostname "$1"; folder=$2; shift 2
ip link set lo up
mount --bind "$folder/../hosts" /etc/hosts
mount --bind /dev/null /etc/resolv.conf
mount -t tmpfs tmpfs /dev/shm
for path; do mkdir -p "$folder/${path#/tmp/}"; mount --bind "$path" "$folder/${path#/tmp/}"; done
mount --rbind "$folder" /tmp
echo up
read -r _
"""


class NoNamespacesError(Exception):
    """This machine or user cannot make hosts. The message says why."""


class Host:
    """`folder` is the host's /tmp as this process sees it. Commands start in /tmp/home, which is also their HOME."""

    def __init__(self, name: str, address: str, folder: Path) -> None:
        self.name, self.address, self.folder = name, address, folder
        self.home = folder / "home"
        self.home.mkdir(parents=True)
        path = [str(Path(sys.executable).parent), *os.get_exec_path()]
        self.environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(_NOT_INHERITED) and not name.lower().endswith("_proxy")
        }
        self.environment |= {"HOME": "/tmp/home", "PATH": os.pathsep.join(path), "HF_HUB_OFFLINE": "1"}
        paths = [str(REPOSITORY), str(REPOSITORY / "kernels"), *filter(None, [os.getenv("PYTHONPATH")])]
        self.environment |= {"PYTHONPATH": ":".join(paths), "PYTHONUNBUFFERED": "1"}
        code = {Path(place).resolve() for place in (str(REPOSITORY), sys.prefix, sys.base_prefix, *path)}
        kept = sorted(place for place in code if Path("/tmp") in place.parents and place.is_dir())
        boot = ["unshare", *_NAMESPACES, "--fork", "--mount-proc", "bash", "-ec", _BOOT, "boot", name, folder, *kept]
        pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self._boot = subprocess.Popen(list(map(str, boot)), text=True, start_new_session=True, **pipes)
        assert self._boot.stdout is not None
        if (said := self._boot.stdout.readline()) != "up\n":
            raise NoNamespacesError(f"cannot make a host of namespaces: {said}{self._boot.communicate()[0]}".strip())
        (self._init,) = psutil.Process(self._boot.pid).children()
        self.pid = self._init.pid
        self._switch: Host | None = None

    @property
    def alive(self) -> bool:
        return self._boot.poll() is None

    def command(self, *words: object) -> list[str]:
        """Return a command that runs `words` on this host."""
        # A shell does the fork, because nsenter would freeze with its child, and then never reap it.
        enter = ["nsenter", f"--target={self.pid}", *_NAMESPACES, "--no-fork", "bash", "-c", '"$@"; exit', "enter"]
        return [*enter, "env", "--chdir=/tmp/home", *map(str, words)]

    def start(self, *words: object, log: str | None = None, **environment: str) -> subprocess.Popen[str]:
        """Start a command. Its output and errors go to the file `log` in `folder`, or else to one pipe.

        The result is a wrapper that passes on the exit code but no signal: send those to `find`'s processes.
        """
        options: dict[str, Any] = {"env": self.environment | environment, "text": True, "start_new_session": True}
        options |= {"stdin": subprocess.DEVNULL, "stderr": subprocess.STDOUT}
        if log is None:
            return subprocess.Popen(self.command(*words), stdout=subprocess.PIPE, **options)
        with (self.folder / log).open("ab") as file:
            return subprocess.Popen(self.command(*words), stdout=file, **options)

    def run(self, *words: object, **environment: str) -> str:
        """Run a command that must succeed, and return its output."""
        process = self.start(*words, log=None, **environment)
        output = process.communicate()[0]
        if process.returncode:
            raise RuntimeError(f"{' '.join(map(str, words))} failed on {self.name}:\n{output}")
        return output

    def find(self, text: str = "") -> list[psutil.Process]:
        """Return this host's processes whose command line holds `text`. `suspend` freezes one, and `kill` ends it."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                here = Path(f"/proc/{process.pid}/ns/pid").samefile(f"/proc/{self.pid}/ns/pid")
                if here and process != self._init and text in " ".join(process.cmdline()):
                    found.append(process)
        return found

    def listen(self, port: int) -> socket.socket:
        """Return a socket that listens at this host's address, for a server that runs outside the hosts."""

        def inside() -> socket.socket:  # Only the calling thread enters the namespace, and the socket stays in it.
            with Path(f"/proc/{self.pid}/ns/net").open() as namespace:
                if ctypes.CDLL(None, use_errno=True).setns(namespace.fileno(), 0):
                    raise OSError(ctypes.get_errno(), "setns failed")
            return socket.create_server((self.address, port), backlog=512)

        with ThreadPoolExecutor(1) as thread:
            return thread.submit(inside).result()

    def connect(self, switch: "Host") -> None:
        self._switch = switch
        pair = ["ip", "link", "add", self.name, "netns", switch.pid, "type", "veth", "peer", "eth0", "netns", self.pid]
        subprocess.run(list(map(str, pair)), check=True)
        self.run("ip", "address", "add", f"{self.address}/24", "dev", "eth0")
        self.run("ip", "link", "set", "eth0", "up")
        switch.run("ip", "link", "set", "dev", self.name, "up")
        self.plug()

    def unplug(self) -> None:
        """Cut the host off. Packets to and from it vanish, and no connection is told."""
        self._set_port("nomaster")

    def plug(self) -> None:
        self._set_port("master", "bridge0")

    def _set_port(self, *words: str) -> None:
        assert self._switch is not None
        self._switch.run("ip", "link", "set", "dev", self.name, *words)

    def kill(self, silently: bool = True) -> None:
        """End every process of the host. Silently is like a power cut; otherwise its connections are reset."""
        if self.alive:
            if silently and self._switch is not None:
                self.unplug()
            self._init.kill()
        self._boot.communicate()

    def sent(self) -> int:
        """Count the bytes that the host has sent to the others."""
        return int(Path(f"/proc/{self.pid}/net/dev").read_text().partition("eth0:")[2].split()[8])

    def packets_received(self) -> int:
        """Count IPv4 packets, whatever their destination. As others' gateway, a host shows what they send outwards."""
        names, values = (line.split() for line in Path(f"/proc/{self.pid}/net/snmp").read_text().splitlines()[:2])
        return int(values[names.index("InReceives")])


class Network:
    """Use it in a `with` block, which ends every host. `folder` keeps the hosts' files and logs."""

    def __init__(self, folder: Path, environment: Mapping[str, str] | None = None) -> None:
        self.folder, self.environment = folder.resolve(), dict(environment or {})
        self.hosts: list[Host] = []

    def __enter__(self) -> Self:
        if missing := [name for name in ("ip", "unshare", "nsenter") if not shutil.which(name)]:
            raise NoNamespacesError(f"making hosts needs {' and '.join(missing)}, from iproute2 and util-linux")
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "hosts").write_text("127.0.0.1 localhost\n")
        self._switch = Host("switch", "", self.folder / "switch")
        try:
            self._switch.run("ip", "link", "add", "bridge0", "up", "type", "bridge")
            self._switch.run("ip", "link", "add", "trial0", "type", "veth", "peer", "name", "trial1")
        except RuntimeError as error:
            self._switch.kill()
            raise NoNamespacesError(f"this kernel cannot join namespaces: {error}") from error
        return self

    def __exit__(self, *error: object) -> None:
        for host in (*self.hosts, self._switch):
            host.kill(silently=False)

    def add(self, name: str | None = None) -> Host:
        """Add a host, by default named `node` and its number. No name or address is used twice."""
        number = len(self.hosts) + 1
        name, address = name or f"node{number}", f"{_SUBNET}.{number}"
        with (self.folder / "hosts").open("a") as file:
            file.write(f"{address} {name}\n")
        self.hosts.append(host := Host(name, address, self.folder / name))
        host.environment |= self.environment
        host.connect(self._switch)
        return host
