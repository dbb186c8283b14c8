"""`elysium serve` as an operator meets it."""

import json
import re
import socket

import pytest
from prometheus_client.parser import text_string_to_metric_families
from websockets.exceptions import ConnectionClosed
from websockets.frames import Frame, Opcode

from api.server.config import Config, variable
from models.errors import StartupError
from tests.support.api import WAIT, Api, Refused, refused
from tests.support.servers import elysium
from tests.support.waiting import eventually, free_port


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("port", "http"),
        ("port", "70000"),
        ("workers", "0"),
        ("reflection_hours", "-1"),
        ("reflection_hours", "nan"),
        ("reflection_min_thoughts", "1.5"),
        ("tick_seconds", "0"),
        ("cors_origins", "app.example.com"),
        ("database_url", "mysql://root:hunter2@db"),
        ("meili_url", "localhost:7700"),
        ("operator_key", "two hunter2"),
        ("rate_limit", "-5"),
        ("log_level", "loud"),
    ],
)
def test_a_bad_setting_is_one_line_that_names_it(name, value):
    with pytest.raises(StartupError, match=f"^{variable(name)}: .+$") as error:
        Config.read({variable(name): value})
    assert "hunter2" not in str(error.value)


@pytest.mark.process
def test_a_start_that_cannot_succeed_says_why_in_one_line(settings, tmp_path):
    (tmp_path / "junk").mkdir()
    (tmp_path / "junk/elysium.db").write_text("Not a database, but somebody's file. " * 50)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for flags, changes, saying in [
            ([], {"reflection_hours": "soon"}, "ELYSIUM_REFLECTION_HOURS"),
            (["--port", str(taken.getsockname()[1])], {}, "ELYSIUM_PORT"),
            (["--data-dir", tmp_path / "junk"], {"database_url": None}, "not a database"),
            ([], {"database_url": f"postgresql://me:hunter2@127.0.0.1:{free_port()}/db"}, "ELYSIUM_DATABASE_URL"),
        ]:
            result = elysium("serve", *flags, **settings(**changes))
            assert (result.returncode, len(result.stderr.splitlines())) == (1, 1), result.stderr
            assert saying in result.stderr
            assert "hunter2" not in result.stderr


@pytest.mark.process
def test_a_first_start_a_second_server_and_a_clean_stop(spawn, tmp_path):
    server = spawn(
        installed=True, data_dir=tmp_path / "new" / "folder", operator_key=None, database_url=None, log_level="debug"
    )
    key = eventually(lambda: re.search(rf"{server.url}/#key=(\S+)", server.log.read_text()))[1]
    operator = Api(server.http, key)

    second = elysium("serve", **server.settings | {"port": 0})
    assert (second.returncode, "already using" in second.stderr) == (1, True)

    agent = operator.new_key("AGENT")
    agent.save("The vault word is xylocarp", "LESSON")
    server.settle()
    agent.find("xylocarp")
    with refused("INVALID"):
        agent.save("Fine", kind="xylocarp")
    response = server.http.post(
        "/graphql", json={"query": "{ lessons { id } }"}, headers={**agent.headers, "X-Request-ID": "r-1"}
    )
    assert response.headers["X-Request-ID"] == "r-1"

    lessons = 'subscription { lessonAdded(after: "0") { id } }'
    with agent.subscribe(lessons) as by_socket, agent.subscribe(lessons, "sse") as by_stream:
        assert by_socket() == by_stream()
        assert server.stop() == 0
        with refused("UNAVAILABLE"):
            by_stream()
        with pytest.raises((Refused, ConnectionClosed)):
            by_socket()

    log = server.start().log.read_text()
    assert re.search(r"INFO \[r-1\] lessons key=\d+ ok", log)
    assert not any(word in log for word in ("xylocarp", agent.key, "Traceback", "ERROR"))
    assert log.count(key) == 2, "only the first start prints its two links"
    assert len(agent.lessons()) == 1


@pytest.mark.own_server
def test_health_needs_no_key_and_metrics_an_operators(server, operator, agent):
    server.settle()
    states = {part: server.health()[part]["state"] for part in ("database", "index", "embedding", "llm")}
    assert states == {"database": "ok", "index": "ok", "embedding": "off", "llm": "off"}
    assert [server.http.get("/metrics", headers=headers).status_code for headers in ({}, agent.headers)] == [401, 403]

    operator.request()
    for minutes in (1, 4, 16):
        agent.claim()
        server.tick(minutes=15)
        server.tick(minutes=minutes)
    operator.request()
    server.tick(hours=1)
    with refused("INVALID"):
        agent.save("")
    families = text_string_to_metric_families(server.http.get("/metrics", headers=operator.headers).text)
    read = {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}
    assert [read[f"elysium_reflections_{name}",] for name in ("due", "late", "failed", "running")] == [1, 1, 1, 0]
    assert read["elysium_request_seconds_count", "reflectionClaim"] == 3
    assert (read["elysium_errors_total", "INVALID"], read["elysium_index_lag",]) == (1, 0)


@pytest.mark.slow
def test_a_stop_is_clean_while_a_websocket_is_half_closed(server, agent):
    """The client stops reading and then sends its close frame, so the server's own is still unsent when it stops."""
    agent.save_all([f"Lesson {n} ".ljust(1000, "x") for n in range(400)], "LESSON")
    wide = " ".join(f"t{n}: text" for n in range(30))
    query = f'subscription {{ lessonAdded(after: "0") {{ {wide} }} }}'
    raw = socket.socket()
    raw.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
    raw.connect(("127.0.0.1", server.http.base_url.port))
    with agent.socket(sock=raw, max_queue=1) as stalled:
        stalled.recv(WAIT)
        stalled.send(json.dumps({"id": "1", "type": "subscribe", "payload": {"query": query}}))
        transports = [connection.transport for connection in server.server.server_state.connections]
        [transport] = eventually(lambda: [one for one in transports if one.get_write_buffer_size()])
        raw.sendall(Frame(Opcode.CLOSE, b"").serialize(mask=True))
        eventually(transport.is_closing)
        server.stop()
    assert server.restart().operator.count() == 60
