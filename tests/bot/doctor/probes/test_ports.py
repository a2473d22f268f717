"""Ports in use."""

import socket

from fixbook.doctor.probes.ports import listening_ports, parse_netstat
from fixbook.doctor.probes.processes import Tools


def test_a_listener_is_seen_while_it_listens():
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        assert port in listening_ports(Tools(30))
    assert port not in listening_ports(Tools(30))


def test_netstat_in_german_and_on_a_mac():
    text = """
  TCP    127.0.0.1:8188         0.0.0.0:0              ABHÖREN
  TCP    127.0.0.1:50000        127.0.0.1:8188         HERGESTELLT
tcp4       0      0  127.0.0.1.7860         *.*                    LISTEN
"""
    assert parse_netstat(text) == {8188, 7860}
