"""The tests of faults are only as good as the hosts that they run on."""

import socket

import psutil

from benchmarks.testbed import wait_until


def reaches(host, name, port):
    return host.start("timeout", 0.5, "bash", "-c", f"echo > /dev/tcp/{name}/{port}", log="reaches.log").wait() == 0


def test_hosts_share_no_folder_and_have_no_route_out(network):
    first, second = network.add(), network.add()
    first.run("touch", "/tmp/a", "/dev/shm/a", "a")
    assert second.run("find", "/tmp", "/tmp/home", "/dev/shm", "-maxdepth", 1, "-name", "a") == ""
    assert (first.folder / "a").exists()
    assert [line.split()[0] for line in second.run("ip", "route").splitlines()] == ["10.77.0.0/24"]
    with socket.create_server(("127.0.0.1", 0)) as outer:
        assert not reaches(second, "localhost", outer.getsockname()[1])


def test_a_link_is_cut_and_mended(network):
    first, second = network.add(), network.add("server")
    with second.listen(80):
        assert reaches(first, "server", 80)
        second.unplug()
        assert not reaches(first, "server", 80)
        second.plug()
        assert reaches(first, "server", 80)


def test_a_gateway_counts_what_leaves_the_bridge(network):
    host, gateway = network.add(), network.add()
    host.run("ip", "route", "add", "default", "via", gateway.address)
    gateway.run("ip", "address", "add", "10.78.0.1/32", "dev", "lo")
    assert gateway.packets_received() == 0
    reaches(host, "10.78.0.1", 80)
    assert gateway.packets_received() > 0


def test_killing_a_host_ends_even_its_frozen_processes(network):
    first, second = network.add(), network.add()
    wrappers = [host.start("sleep", 600, log="sleep.log") for host in (first, second)]
    wait_until(lambda: all([p.name() for p in host.find("600")] == ["sleep"] for host in (first, second)))
    (sleeper,) = first.find("sleep")
    sleeper.suspend()
    wait_until(lambda: sleeper.status() == psutil.STATUS_STOPPED)
    first.kill()
    assert (sleeper.is_running(), wrappers[0].wait() != 0, wrappers[1].poll()) == (False, True, None)
