import shutil
import subprocess
import sys

import pytest


@pytest.mark.process
def test_the_migrations_leave_nothing_for_makemigrations_to_propose(request, tmp_path):
    shutil.copytree(request.config.rootpath / "models", tmp_path / "models")
    command = [sys.executable, "-m", "tortoise", "-c", "models.db.connection.AUTHORING", "makemigrations"]
    assert "No changes detected" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
