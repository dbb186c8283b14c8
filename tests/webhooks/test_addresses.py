"""The rule on addresses: as a function, and then with receivers on loopback. Nothing is sent anywhere else."""

import socket
import threading

import pytest

from api.server.config import Config
from models.errors import StartupError
from scheduler.webhooks.addresses import is_public
from tests.support.api import WAIT
from tests.support.waiting import eventually
from tests.webhooks.receiver import create, deliver, last_error

PUBLIC = ["1.1.1.1", "93.184.216.34", "172.32.0.1", "100.128.0.1", "223.255.255.254"]
NOT_PUBLIC = """0.0.0.0 0.1.2.3 10.0.0.5 100.64.0.1 100.100.100.200 127.0.0.1 127.255.0.9 168.63.129.16 169.254.169.254
    172.16.0.1 172.31.255.255 192.0.0.192 192.0.2.1 192.168.1.1 198.18.0.1 203.0.113.1 224.0.0.1 239.1.1.1 240.0.0.1
    255.255.255.255"""
NOT_PUBLIC_V6 = """:: ::1 ::127.0.0.1 ::1.1.1.1 ::ffff:0:7f00:1 fc00::1 fd00:ec2::254 fe80::1 fe80::1%eth0 fec0::1
    ff02::1 ff0e::1 100::1 2001:db8::1 3fff::1 64:ff9b:1::101:101 2001:0:101:101::80ff:fffe"""


def spellings(address):
    """As it is, IPv4-mapped, behind NAT64, and in 6to4."""
    digits = socket.inet_aton(address).hex()
    return [address, f"::ffff:{address}", f"64:ff9b::{address}", f"2002:{digits[:4]}:{digits[4:]}::1"]


def test_only_public_unicast_addresses_pass_in_any_spelling():
    passing = [one for address in PUBLIC for one in spellings(address)] + ["2606:4700:4700::1111", "2a00:1450::1"]
    failing = [one for address in NOT_PUBLIC.split() for one in spellings(address)] + NOT_PUBLIC_V6.split()
    failing += ["", "localhost", "127.1", "2130706433", "0x7f.0.0.1", "01.1.1.1"]
    assert [address for address in passing + failing if is_public(address)] == passing


def test_private_hosts_are_read_as_people_type_them():
    def read(text):
        return Config.read({"ELYSIUM_WEBHOOK_PRIVATE_HOSTS": text}).webhook_private_hosts

    typed = " LocalHost., my_worker 10.0.0.5,[::1],fd00:0::1,"
    assert read(typed) == ("localhost", "my_worker", "10.0.0.5", "::1", "fd00::1")
    for text in ("localhost:9000", "http://worker", "10.0.0.0/8", "*", "*.internal"):
        with pytest.raises(StartupError, match=r"ELYSIUM_WEBHOOK_PRIVATE_HOSTS: .* is not a host"):
            read(text)


@pytest.fixture
def names(monkeypatch):
    """Each name under `.test` is looked up by calling what this holds for it, and never by the system."""
    names, system = {}, socket.getaddrinfo

    def look_up(host, *others, **options):
        return system(names[host]() if str(host).endswith(".test") else host, *others, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return names


def test_a_receiver_on_loopback_is_refused_however_it_is_named(server, operator, new_receiver, names):
    receiver = new_receiver()
    names["inside.test"] = lambda: "127.0.0.1"
    hosts = ["127.0.0.1", "localhost", "inside.test", "[::ffff:127.0.0.1]", "[::ffff:7f00:1]", "127.1", "2130706433"]
    ids = [create(operator, f"http://{host}:{receiver.server_port}")[0] for host in hosts]
    operator.save("Mind the gap", "LESSON")
    deliver(server)
    errors = [last_error(operator, id) for id in ids]
    assert all("is not public" in error and "ELYSIUM_WEBHOOK_PRIVATE_HOSTS" in error for error in errors[:5]), errors
    assert errors[5:] == ["The receiver's host is not a valid name or address."] * 2
    assert receiver.requests == []


@pytest.mark.sqlite_only
def test_a_listed_host_is_reached_by_that_name_alone_and_never_by_a_proxy(start, new_receiver, monkeypatch):
    receiver, proxy = new_receiver(), new_receiver()
    server = start(webhook_private_hosts="LOCALHOST")
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
        monkeypatch.setenv(name, proxy.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    for host in ("Localhost", "127.0.0.1"):
        create(server.operator, f"http://{host}:{receiver.server_port}/{host}")
    server.operator.save("Mind the gap", "LESSON")
    deliver(server)
    assert ([request.path for request in receiver.requests], proxy.requests) == (["/Localhost"], [])


def test_names_that_do_not_resolve_delay_no_other(server, operator, receiver, names):
    released = threading.Event()

    def never():
        released.wait(WAIT)
        raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")

    names |= {f"dead-{n}.test": never for n in range(9)} | {"live.test": lambda: "127.0.0.1"}
    ids = [create(operator, f"http://{name}:{receiver.server_port}")[0] for name in names]
    operator.save("Mind the gap", "LESSON")
    try:
        eventually(lambda: receiver.requests)
        assert last_error(operator, ids[0]) is None
    finally:
        released.set()
    deliver(server)
    assert last_error(operator, ids[0]) == "The receiver's name could not be resolved."
