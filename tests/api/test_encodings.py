"""The files of the data folder are UTF-8. Other bytes get a message, and are never guessed at."""

import pytest
from click.testing import CliRunner

from api.server.folder import Folder
from elysium_cli import main
from models.errors import StartupError


def test_a_key_file_saved_with_a_byte_order_mark_is_read(tmp_path):
    folder = Folder(tmp_path)
    folder.key_file.write_bytes("secret\r\n".encode("utf-8-sig"))
    assert folder.read(folder.key_file) == "secret"


def test_a_key_file_that_is_not_utf8_is_named_and_can_be_replaced(tmp_path):
    folder = Folder(tmp_path)
    folder.write(folder.url_file, "http://127.0.0.1:1")
    folder.key_file.write_bytes("secret".encode("utf-16"))
    with pytest.raises(StartupError, match=r"operator\.key is not UTF-8"):
        folder.read(folder.key_file)
    result = CliRunner().invoke(
        main, ["status", "--data-dir", tmp_path], env={"ELYSIUM_KEY": None, "ELYSIUM_URL": None}
    )
    assert result.exit_code == 2 and "operator.key is not UTF-8" in result.stderr
    folder.write(folder.key_file, "new")
    assert folder.read(folder.key_file) == "new"
