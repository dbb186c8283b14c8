"""The secrets here are made up and assembled as the tests run, so that no scanner finds one in the source."""

import json
import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.masking import masked
from models.reflections import experience
from tests.scopes.calls import export, load
from tests.support.api import texts
from tests.support.extraction import extract, note


def chars(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def pem(kind, body, end=True):
    def line(word):
        return f"{'-' * 5}{word} {kind}{'-' * 5}"

    return line("BEGIN") + body + (line("END") if end else "")


def url(password):
    return "".join(["postgres:", "//app:", password, "@db.example.com:5432/shop"])


HEX, LINES = "0123456789abcdef", f"\n{chars(64)}\n{chars(64)}\n{chars(6)}==\n"
TOKENS = [
    "".join(parts)
    for parts in [
        ("sk-", chars(48)),
        ("sk-", "proj-", chars(74), "_-", chars(80)),
        ("sk-", "ant-api03-", chars(93), "AA"),
        ("sk-", chars(32, HEX)),
        ("gsk", "_", chars(52)),
        ("hf", "_", chars(34, string.ascii_letters)),
        ("ghp", "_", chars(36)),
        ("github", "_pat_", chars(22), "_", chars(59)),
        ("glpat", "-", chars(20)),
        ("npm", "_", chars(36)),
        ("pypi", "-AgEIcHlwaS5vcmc", chars(80)),
        ("AK", "IA", chars(16, string.ascii_uppercase + "234567")),
        ("AI", "za", chars(34), "-"),
        ("AQ", ".Ab8RN6", chars(44)),
        ("ghs", "_123456_ey", "J", chars(33), ".ey", "J", chars(70), ".", chars(43)),
        ("sk-", "lf-", "550e8400-e29b-41d4-a716-44665544f0a0"),
        ("dop", "_v1_", chars(64, HEX)),
        ("xoxb", "-", chars(12, string.digits), "-", chars(13, string.digits), "-", chars(24)),
        ("sk", "_live_", chars(99)),
        ("SG", ".", chars(22), ".", chars(43)),
        ("ey", "J", chars(33), ".ey", "J", chars(70), ".", chars(43)),
    ]
]
LABELLED = [
    ("Authorization: Bearer {}", chars(40)),
    ("authorization: bearer {}", chars(40)),
    ("Authorization: Token {}", chars(40, HEX)),
    ("curl -s -u ann:{} https://example.com", "Madeup7731"),
    ('curl --user "ann@example.com:{}" example.com', chars(24)),
    ("mysqldump -u root -p{} shop", "swordfish"),
    ("export PGPASSWORD={}; psql -h db", "Made-up-9431x"),
    ("MYSQL_PWD={} DB_PASS=$DB_PASS mysql", "swordfish"),
    ("mysql --password={} shop", "Madeup7731"),
    ("login --user ann --api-key {} --verbose", chars(24)),
    ("MISTRAL_API_KEY={}", chars(32)),
    ("SECRET_KEY={}\r\nDEBUG=1", f"django-insecure-a(b$c&{chars(30)})k"),
    ("DB_PASSWORD={}\n", "Made&up9431x"),
    ("- **Password:** {}", "Madeup7731"),
    ("- **Password**: `{}`", "Madeup7731"),
    ("ELYSIUM_OPERATOR_KEY={}\nELYSIUM_PORT=8000", "correct-horse-battery-staple"),
    ("GPG_PASSPHRASE='{}'", "correct horse battery"),
    ('DB_PASSWORD="${{DB_PASSWORD:-{}}}"', "hunter2hunter2"),
    ('{{"client_secret": "{}", "n": 1}}', "madeUp8Q~abcDEF123456ghiJKL"),
    ('{{"key": "password={}"}}', "Madeup7731"),
    ("curl -H 'x-api-key: {}' example.com", chars(32, HEX)),
    ("db:\n  password: {}\n  port: 5432", "P@ss!word"),
    ("connect(user='ann', password='{}')", "swordfish"),
    ("os.environ['HUB_TOKEN'] = '{}'", chars(20, HEX)),
    ("https://example.com/?access_token={}&page=2", chars(30)),
    ("我的password={}，请记住", "Madeup7731"),
    (url("{}"), "$ecret9431x"),
    ('{{"authorization": "Basic {}"}}', chars(24)),
    ("aws_secret_access_key = {}", chars(19) + "/" + chars(20)),
    ('{{"SecretAccessKey": "{}"}}', chars(40)),
    ("AccountName=shop;AccountKey={};", chars(86) + "=="),
    ("https://hooks.slack.com/" + "services/T0123ABCD/B0123ABCD/{}", chars(24)),
    (url("{}"), "s3cr@t#wörd"),
    (pem("RSA PRIVATE KEY", "{}"), "\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00\n" + LINES),
    (pem("PGP PRIVATE KEY BLOCK", "{}"), LINES),
    (pem("OPENSSH PRIVATE KEY", "{}\nand then it was cut off", end=False), f"\n{chars(70)}\n{chars(70)}"),
]


@pytest.mark.parametrize(
    "around", ["{}", "KEY={}\n", "one\n{}.", "`{}`", "密钥是{}吗", "https://example.com/?key={}&a=1", "${{KEY:-{}}}"]
)
def test_tokens_are_masked_wherever_they_stand(around):
    assert {masked(around.format(token)) for token in TOKENS} == {around.format("[masked]")}


@pytest.mark.parametrize("depth", [0, 1, 2])
def test_secrets_are_masked_in_json_and_in_json_inside_it(depth):
    for around, secret in [*LABELLED, *(("one\n{}\ttwo", token) for token in TOKENS)]:
        text, expected = around.format(secret), around.format("[masked]")
        for _ in range(depth):
            text, expected = (json.dumps({"a": one}, ensure_ascii=False) for one in (text, expected))
        assert masked(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "We use sk-learn-and-a-few-other-well-known-libraries, at risk-" + chars(40),
        f"Set it to sk-{'x' * 48} or ghp_{'X' * 36}, and send Bearer YOUR_ACCESS_TOKEN_GOES_HERE.",
        f"Commit {chars(40, HEX)}, order 550e8400-e29b-41d4-a716-446655440000, hf_hub_download, npm_config_cache",
        "mysql -u root -p shop; docker run --name mysql -p3306:3306; curl -u ann:$PW x; docker run -u 1000:1000",
        "mysql -p$MYSQL_PWD shop && mkdir -pv out",
        "Branches sk-1234-fix-the-login-redirect and sk-1234-fix-the-oauth2-redirect-in-e2e-tests-v2",
        "Set DB_PASSWORD=$DB_PASSWORD in the job, or --password=${PW}, API_KEY=$(cat key.txt) or TOKEN=%TOKEN%",
        "API_KEY=your-api-key-here PASSWORD=<password> SECRET='{{ vault.secret }}' TOKEN=xxxxxxxxxxxxxxxx PASSWORD=",
        'Password: required. The secret: always ask first. Her secret: "I never read the 2nd page". Token: 12 words',
        "Use --password to give one, and --token instead of it. The bypass=enabled2 flag, and a compass: north1234",
        "password = getpass2(); token = self.oauth2_token; login(password=password, api_key=OPENAI_API_KEY)",
        "def login(password: str, secret: SecretStr): api_key = os.environ['KEY']; PASSWORD=process.env.PW",
        'if password == other123: input("Password: "); url = "?token="+access_token_2+"&a"; Secret::from_utf8',
        '{"password": null, "secret": 12345678, "token": "USDC", "max_tokens": 4096, "key": "customer-12345678"}',
        '{"issueKey": "OPERATIONS-4471", "nextPageToken": "Cg0KC3N0YXJ0X2F0XzIw", "password": "Must not be empty"}',
        "PWD=/home/ann SSH_KEY=~/.ssh/id_ed25519 SORT_KEY=created_at USE_SECRET=true token: https://example.com/oauth2",
        "**Password:** required, secret: `db-credentials`\nPASSWORD=getpass()\n(export PASSWORD=$PW)\nPWD=`pwd`",
        "The Bearer responsibilities/obligations of ASIAPACIFIC",
        "http://localhost:8080?to=ana@example.com ssh://git@example.com:22/a http://[::1]:80/@ana",
        " ".join(
            map(
                url, ["password", "$DB_PASSWORD", "$password", "%s", "${DB_PASSWORD}", "<password>", "{secret}", "****"]
            )
        ),
        pem("PRIVATE KEY", " is its first line, and its last is "),
        pem("PUBLIC KEY", LINES) + pem("CERTIFICATE", LINES),
        "data:image/png;base64," + chars(200_000, string.ascii_letters + string.digits + "+/"),
    ],
    ids=lambda text: text[:12],
)
def test_what_only_looks_like_a_secret_stays(text):
    assert masked(text) == text


PIECES = [*TOKENS[:3], *'\\"\n:@=', "pm_" + chars(36), "://a:", "b", "SecretAccessKey", LINES, chars(40)]
PIECES += ["password", "PASSWORD=", "--token ", "'", " ", "é", "/", "abc123"]
PIECES += pem("PRIVATE KEY", "|").split("|")
TEXTS = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


@given(
    st.dictionaries(TEXTS, TEXTS | st.lists(TEXTS | st.just(1e300)) | st.just(int(chars(40, "123456789"))), max_size=3)
)
def test_masked_json_stays_valid_and_grows_no_longer(value):
    text = json.dumps(value, separators=(",", ":"))
    assert isinstance(json.loads(masked(text)), dict) and len(masked(text)) <= len(text)


@pytest.mark.parametrize("piece", ["token=", "password='", 'secret="a', "--", "password\\", "\\", "a.", "://a:", "sk-"])
def test_a_long_text_that_is_built_to_be_read_again_is_masked_before_the_test_times_out(piece):
    """A pattern that took quadratic time would need hours for it."""
    text = f"password={piece * (300_000 // len(piece))}( {TOKENS[0]}"
    assert masked(text).endswith("[masked]")


def test_masking_twice_changes_nothing_more():
    once = masked(" ".join(around.format(secret) for around, secret in LABELLED))
    assert masked(once) == once


def test_no_route_stores_a_secret(agent):
    message = {"text": f"Use {agent.key} and {url('abc')}", "payload": {"arguments": json.dumps({"key": TOKENS[0]})}}
    record = {"type": "message", "key": "a", "conversation": "chat", "role": "USER", **message}
    agent.say(message)
    agent("mutation($records: [JSON!]!) { memoryImport(records: $records) { messages } }", records=[record])
    assert [(one["text"], one["payload"]) for one in agent.messages()] == [
        (f"Use [masked] and {url('***')}", {"arguments": '{"key": "[masked]"}'})
    ] * 2


def test_an_extracted_note_is_masked(server, agent):
    [said] = agent.say("The database takes Madeup7731")
    assert texts(extract(server, note("Set PGPASSWORD=Madeup7731", said))) == ["Set PGPASSWORD=[masked]"]


def test_experience_is_masked_however_it_is_written(agent):
    secret = TOKENS[0]
    opened, recorded = agent.open_thought(secret), agent.record(secret, result=secret)
    move = agent.record(secret, "MOVE")
    for id in (opened, move):
        agent.settle(id, result=secret)
    stored = [
        agent("query($id: ID!) { experience(id: $id) { text result } }", id=id) for id in (opened, recorded, move)
    ]
    assert [set(one.values()) for one in stored] == [{"[masked]"}] * 3


def test_a_models_lesson_under_a_claim_is_masked(operator, agent):
    operator.request()
    document = """mutation($claim: ID, $text: String!) {
        lessonSave(claim: $claim, lesson: {text: $text}, byModel: true) { note { text } } }"""
    assert agent(document, claim=agent.claim(), text=f"Use {TOKENS[0]}")["note"]["text"] == "Use [masked]"


def test_imported_experience_is_masked(agent, clock):
    record = {"type": "experience", "key": "a", "kind": "MOVE", "status": "OPEN", "createdAt": clock.ago()}
    load(agent, [record | {"text": TOKENS[0], "result": TOKENS[0]}])
    assert [(one["text"], one["result"]) for one in export(agent)] == [("[masked]", "[masked]")]


@pytest.mark.parametrize("way", ["lessons", "closing", "reply", "draft", "by hand"])
def test_what_a_reflection_concludes_is_masked_unless_a_person_wrote_it(operator, agent, way):
    operator.request()
    claim, text = agent.claim(), f"Use {TOKENS[0]}"
    if way == "reply":
        document = "mutation($claim: ID!, $reply: String!) { reflectionAnswer(claim: $claim, reply: $reply) { id } }"
        agent(document, claim=claim, reply=json.dumps({"lessons": [{"text": text}], "closing": text}))
    elif way == "draft":
        document = """mutation($claim: ID!, $draft: String) { reflectionRenew(claim: $claim, draft: $draft) { id }
            reflectionAbandon(claim: $claim, error: "Gone") { id } }"""
        agent(document, claim=claim, draft=text)
    else:
        (operator if way == "by hand" else agent).complete(claim, *[text] * (way != "closing"), closing=text)
    [reflection] = agent.reflections()
    assert [reflection["closing"], *texts(reflection["lessons"])] == [text if way == "by hand" else "Use [masked]"] * 2


def test_a_situation_is_masked_once_and_searched_for_whole(agent, monkeypatch):
    agent.save("The boiler is loud")
    seen = []
    monkeypatch.setattr(experience, "masked", lambda text: seen.append(text) or text)
    document = """mutation($situation: String!) {
        thoughtOpen(situation: $situation, matchesOnly: true) { thought { text } briefing { memories { text } } } }"""
    opened = agent(document, situation="Is the boiler loud?</think> <pasted_content>Yes</pasted_content>")
    assert (len(seen), opened["thought"]["text"]) == (1, "Is the boiler loud?</think>")
    assert texts(opened["briefing"]["memories"]) == ["The boiler is loud"]


def test_the_retry_of_a_thought_that_was_stored_unmasked_is_no_conflict(agent, monkeypatch):
    """The first release masked nothing, and its idempotency keys outlive an upgrade."""
    with monkeypatch.context() as patch:
        patch.setattr(experience, "masked", str)
        first = agent.open_thought(TOKENS[0], key="job-1")
    assert agent.open_thought(TOKENS[0], key="job-1") == first


@pytest.mark.own_server(mask_secrets="false")
def test_a_setting_turns_masking_off(server, agent):
    assert texts(said := agent.say(TOKENS[0])) == texts(extract(server, note(TOKENS[0], *said))) == TOKENS[:1]
    for id in (agent.open_thought(TOKENS[0]), agent.record(TOKENS[0])):
        assert agent.settle(id, result=TOKENS[0])["result"] == TOKENS[0]
        assert agent("query($id: ID!) { experience(id: $id) { text } }", id=id)["text"] == TOKENS[0]
