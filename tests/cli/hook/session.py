import json

from tests.cli.hook.recorded import EVENTS

SCOPE = "repo:example.com/acme/billing"


class Session:
    """Sends the recorded events as Claude Code would, for a session in this folder."""

    def __init__(self, command, folder, id):
        self.command, self.conversation, self.transcript = command, f"claude-code:{id}", folder / f"{id}.jsonl"
        self.fields = {"session_id": id, "cwd": str(folder), "transcript_path": str(self.transcript)}

    def event(self, name, **fields):
        return json.dumps(EVENTS[name] | {"last_assistant_message": None} | self.fields | fields)

    def run(self, name, *options, **fields):
        return self.command("hook", "--timeout", 50, *options, stdin=self.event(name, **fields))

    def __call__(self, name, **fields):
        """The context that the hook adds."""
        result = self.run(name, **fields)
        assert not result.stderr
        if not result.stdout:
            return None
        ((key, output),) = json.loads(result.stdout).items()
        assert (key, output["hookEventName"]) == ("hookSpecificOutput", name)
        assert len(output["additionalContext"].encode("utf-16-le")) // 2 < 10_000
        return output["additionalContext"]

    def ask(self, prompt):
        return self("UserPromptSubmit", prompt=prompt)

    def write(self, *lines):
        with self.transcript.open("ab") as file:
            file.writelines(lines)
