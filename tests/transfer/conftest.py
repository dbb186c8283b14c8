import io
import json
from contextlib import closing
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from click.testing import CliRunner

from elysium_cli import main
from elysium_cli.transfer.errors import FileRefused
from elysium_cli.transfer.formats import Format
from elysium_cli.transfer.readers import files
from elysium_cli.transfer.readers.collector import Options
from elysium_cli.transfer.spool import Spool
from models.errors import ServiceError
from models.transfer import checks, records

NOW = datetime(2026, 6, 1, tzinfo=UTC)
FORMAT = Format.of(records.VERSION, records.NoteRecord.model_json_schema())


class Command:
    """`elysium import` and `elysium export`, with one client's key."""

    def __init__(self, api, folder):
        self.api, self.folder = api, folder

    def run(self, *arguments, input=None):
        variables = {"ELYSIUM_URL": str(self.api.http.base_url), "ELYSIUM_KEY": self.api.key}
        variables |= {"ELYSIUM_AGENT": None, "ELYSIUM_SCOPE": None}
        return CliRunner().invoke(main, list(map(str, arguments)), input, variables, catch_exceptions=False)

    def export(self, *flags):
        result = self.run("export", *flags)
        assert result.exit_code == 0, result.stderr
        return result.stdout_bytes

    def records(self, type=None):
        """The export, without the ids."""
        records = [json.loads(line) for line in self.export().splitlines()]
        return [
            {name: value for name, value in record.items() if name != "id"}
            for record in records
            if type in (None, record["type"])
        ]

    def attempt(self, content, *flags):
        file = self.folder / "file"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return self.run("import", file, *flags)

    def load(self, content, *flags):
        result = self.attempt(content, "--json", *flags)
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    def refusal(self, content, *flags):
        before = self.export()
        result = self.attempt(content, *flags)
        assert result.exit_code == 2, result.output
        assert self.export() == before
        return result.stderr


@pytest.fixture
def command(tmp_path):
    return lambda api: Command(api, tmp_path)


@pytest.fixture
def cli(command, agent):
    return command(agent)


@pytest.fixture
def other(command, operator):
    """The commands of a second agent."""
    return command(operator.new_agent("other"))


@pytest.fixture
def read():
    """The records that the import command would send for a file, as the server's check of each record reads them."""

    def read(content, name="", **options):
        source = io.BytesIO(content.encode() if isinstance(content, str) else content)
        with closing(Spool()) as spool:
            files.read_file(source, name, Options(FORMAT, NOW, **options), spool)
            found = []
            for position, place, record in spool.to_send():
                try:
                    found.append(checks.checked(record, NOW, ZoneInfo("UTC")).plain())
                except ServiceError as error:
                    spool.add_error(f"{place}: {error}", position)
            if spool.errors():
                raise FileRefused("\n".join(spool.errors()))
            return found

    return read


@pytest.fixture
def refusal(read):
    """The errors for which the import command would refuse a file."""

    def refusal(content):
        with pytest.raises(FileRefused) as refused:
            read(content)
        return str(refused.value)

    return refusal
