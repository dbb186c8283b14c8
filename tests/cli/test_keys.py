def test_a_key_without_an_agent_is_for_default_and_says_so(elysium):
    result = elysium("keys", "create", "my-agent")
    assert "for the agent `default`" in result.stderr and "elysium agents create" in result.stderr
    assert elysium.json("status", ELYSIUM_KEY=result.stdout.strip())["key"]["agent"] == "default"
    for flags in (("--agent", "default"), ("--role", "operator")):
        assert "No --agent" not in elysium("keys", "create", "laptop", *flags).stderr
