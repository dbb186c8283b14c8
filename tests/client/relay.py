"""A TCP relay between a client and its server, which fails on demand."""

import json
import re
import socket
import threading
from contextlib import suppress
from itertools import takewhile

from tests.support.api import WAIT


class Relay:
    def __init__(self, port):
        self.port = port
        self.requests = []
        # For each field named here, the next request for it is carried out and its answer lost.
        self.lose = []
        # Whole HTTP responses, given to the next requests in the server's place.
        self.replies = []
        self.refuses_sockets = False
        self.sockets = 0
        self._open = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self._threads = [threading.Thread(target=self._accept, daemon=True)]
        self._threads[0].start()

    def sent(self, field):
        return [request for request in self.requests if f"{field}(" in request["query"]]

    def reply(self, status, body="", **headers):
        lines = [f"HTTP/1.1 {status} X", "Connection: close", f"Content-Length: {len(body)}"]
        lines += [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
        self.replies.append("\r\n".join([*lines, "", body]).encode())

    def cut(self):
        hang_up(*self._open)

    def close(self):
        hang_up(self._listener)
        self._threads[0].join(WAIT)
        self.cut()
        for thread in self._threads:
            thread.join(WAIT)
        for one in (self._listener, *self._open):
            one.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                server = socket.socket()
                self._open += [client, server]
                server.connect_ex(("127.0.0.1", self.port))
                losing = threading.Event()
                for carry in (self._up, self._down):
                    self._threads.append(threading.Thread(target=carry, args=(client, server, losing), daemon=True))
                    self._threads[-1].start()

    def _up(self, client, server, losing):
        with suppress(OSError), client.makefile("rb") as incoming:
            while head := b"".join(takewhile(bytes.strip, incoming)):
                if head.startswith(b"GET"):
                    self.sockets += 1
                    if not self.refuses_sockets:
                        server.sendall(head + b"\r\n")
                        while chunk := incoming.read1():
                            server.sendall(chunk)
                    break
                length = int(re.search(rb"content-length: (\d+)", head, re.I)[1])
                if len(body := incoming.read(length)) < length:
                    break  # The client was closed between the head and the body.
                self.requests.append(json.loads(body))
                if self.replies:
                    client.sendall(self.replies.pop(0))
                    break
                if self.lose and f"{self.lose[0]}(".encode() in body:
                    self.lose.pop(0)
                    losing.set()
                server.sendall(head + b"\r\n" + body)
        hang_up(client, server)

    def _down(self, client, server, losing):
        with suppress(OSError):
            while (chunk := server.recv(65536)) and not losing.is_set():
                client.sendall(chunk)
        hang_up(client, server)


def hang_up(*sockets):
    for one in sockets:
        with suppress(OSError):
            one.shutdown(socket.SHUT_RDWR)
