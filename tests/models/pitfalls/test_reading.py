import json

import pytest

from models.pitfalls import calls, errors


@pytest.mark.parametrize(
    ("command", "action", "changes"),
    [
        ("cd web && CI=1 npm run test -- --watch=false 2>&1 | tail -20", "npm test", True),
        ("kubectl --context prod-eu rollout restart deploy/api", "kubectl rollout", True),
        ("sudo docker-compose -f dev.yml up -d db && sleep 3", "docker compose up", True),
        ("docker compose up -d db; docker compose ps", "docker compose up", True),
        ("uv run pytest tests -k 'a or b'", "pytest", True),
        ("/usr/bin/python3.12 -m pytest", "pytest", True),
        ("python3 manage.py migrate", "manage.py migrate", True),
        ("npx -y prisma generate", "prisma generate", True),
        ("kill $(lsof -t -i:3000)", "kill", True),
        ("git commit -m \"$(cat <<'EOF'\nnpm test; it's done\nEOF\n)\"", "git commit", True),
        ("cat > .env <<EOF\nmake all\nEOF", "cat", True),
        ("sed -i s/a/b/ x.cfg", "sed", True),
        ("source .venv/bin/activate", "source", True),
        ("# Look first\ngit --no-pager log -3 | head", "git log", False),
        ("cd src && grep -rn 'a|b' . 2>/dev/null", "grep", False),
        ("kubectl rollout status deploy/api", "kubectl rollout status", False),
        ("terraform apply --help", "terraform apply --help", False),
        ("kubectl apply -f a.yml --dry-run=client", "kubectl apply --dry-run", False),
        ("helm install db ./chart --version 1.2", "helm install", True),
        ("find . -name '*.py' | xargs -n 1 grep -l heron", "find", False),
    ],
)
def test_a_command_has_one_action_however_it_is_written(command, action, changes):
    for tool, input in [
        ("Bash", command),
        ("sandbox", json.dumps({"cmd": command, "description": "Run it"})),
        ("local_shell", json.dumps({"command": ["bash", "-lc", command]})),
    ]:
        call = calls.parse(tool, input)
        assert (call.action, call.changes_something, call.text) == (action, changes, command)


def test_another_tool_is_its_own_action_and_its_name_says_whether_it_changes_anything():
    looks = ["get_user", "WebFetch", "mcp__crm__list_deals", "TodoWrite", "think"]
    for tool in [*looks, "create_list", "book", "run_query_plan", "Edit"]:
        call = calls.parse(tool, '{"command": "view"}')
        assert (call.action, call.changes_something) == (tool, tool not in looks)
    for input in ("", "[" * 50_000, "'" * 50_000, "null", '{"command": 7}', ";;", "<<a " * 20_000):
        assert calls.parse("Bash", input).action


@pytest.mark.parametrize(
    ("output", "signature"),
    [
        (
            "Exit code 1\n\x1b[31mFAIL\x1b[0m src/a.test.ts\n  Error: connect ECONNREFUSED 127.0.0.1:5433\n  at x.js:1",
            "Error: connect ECONNREFUSED …",
        ),
        (
            "Traceback (most recent call last):\n  f()\nKeyError: 'a'\n\nOSError: [Errno 98] Address in use",
            "OSError: [Errno …] Address in use",
        ),
        ("error: pathspec 'spring' did not match", "error: pathspec '…' did not match"),
        (json.dumps({"exit_code": 2, "stderr": "a\nfatal: bad revision 3f2a1\nb"}), "fatal: bad revision …"),
        ("ok\n" * 20_000 + "It broke:\n  no space\n" + "ok\n" * 9 + "Gave up", "Gave up"),
        ("Error: no seats\n\n<elysium-memory>\n- Error: other\n</elysium-memory>", "Error: no seats"),
        ("Exit code 3", ""),
    ],
    ids=range(7),
)
def test_a_signature_is_the_line_with_the_cause_apart_from_what_varies(output, signature):
    assert errors.parse(calls.parse("Bash", "git checkout spring"), output).signature == signature
