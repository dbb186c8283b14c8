import stat

from tests.support.api import Api, refused

VIEWER = "{ viewer { role agent { name } } }"


def test_the_first_start_makes_a_private_key_and_the_default_agent(start):
    server = start(operator_key=None)
    file = server.data_dir / "operator.key"
    key = file.read_text().strip()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    server.restart()
    operator = Api(server.http, key)
    assert operator("{ agents { nodes { name } } }") == {"nodes": [{"name": "default"}]}
    assert operator("{ apiKeys { totalCount } }") == {"totalCount": 1}
    assert key not in str(server.sql("SELECT * FROM api_key"))


def test_a_new_key_in_the_environment_revokes_the_old(server, operator):
    server.restart(operator_key="its-replacement")
    assert Api(server.http, "its-replacement")(VIEWER) == {"role": "OPERATOR", "agent": None}
    with refused("UNAUTHENTICATED"):
        operator(VIEWER)


def test_a_made_key_that_moved_into_the_environment_is_revoked_by_the_next(start):
    server = start(operator_key=None)
    made = (server.data_dir / "operator.key").read_text().strip()
    server.restart(operator_key=made).restart(operator_key="its-replacement")
    with refused("UNAUTHENTICATED"):
        Api(server.http, made)(VIEWER)


def test_a_revoked_key_stays_revoked_and_the_last_operator_key_is_kept(server, operator, agent):
    assert agent(VIEWER) == {"role": "AGENT", "agent": {"name": "default"}}
    with refused("CONFLICT"):
        operator.revoke(operator)
    second = operator.new_key("OPERATOR")
    second.revoke(operator)
    second.revoke(agent)
    server.restart()
    for revoked in (operator, agent):
        with refused("UNAUTHENTICATED"):
            revoked(VIEWER)


def test_an_operator_key_takes_no_agent(operator):
    with refused("INVALID", "agent"):
        operator.new_key("OPERATOR", "default")


def test_agent_names_are_folded_checked_and_unique(operator):
    assert operator.new_agent("Team:Ann.v1_x-y")(VIEWER)["agent"] == {"name": "team:ann.v1_x-y"}
    with refused("CONFLICT", "name"):
        operator.new_agent("TEAM:ANN.V1_X-Y")
    for name in ("", "a b", "é", "x" * 65, "a/b", "ann\n", ".."):
        with refused("INVALID", "name"):
            operator.new_agent(name)


def test_erasing_an_agent_takes_all_that_it_held(server, operator):
    ann = operator.new_agent("ann")
    operator.set_limit("refund", 1, agent="ann")
    operator.request("ann")
    evidence = ann.think(1)
    ann.complete(
        ann.claim(), {"text": "Of xylocarps", "evidence": evidence, "supersedes": [ann.save("x", key="k")["id"]]}
    )
    operator('mutation { agentErase(name: "ann") }')
    with refused("UNAUTHENTICATED"):
        ann(VIEWER)
    for table in ("note", "experience", "reflection", "study", "evidence", "learning", "receipt", "agent_limit"):
        assert server.sql(f"SELECT * FROM {table}") == [], table
    assert operator.new_agent("ann").find("xylocarps") == []


def test_a_repeated_request_makes_one_key_and_only_its_last_secret_works(server, operator):
    create = """mutation($role: Role!) {
        apiKeyCreate(name: "bot", role: $role, idempotencyKey: "k") { secret apiKey { id } } }"""
    first, second = operator(create, role="READER"), operator(create, role="READER")
    assert first["apiKey"] == second["apiKey"] == Api(server.http, second["secret"])("{ viewer { id } }")
    with refused("UNAUTHENTICATED"):
        Api(server.http, first["secret"])("{ viewer { id } }")
    with refused("CONFLICT", "idempotencyKey"):
        operator(create, role="AGENT")
    assert operator.new_key("OPERATOR")(create, role="READER")["apiKey"] != first["apiKey"]
