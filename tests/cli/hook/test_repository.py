import pytest

from elysium_cli.hook.repository import remote_name, scope_of
from models import bounds
from tests.cli.hook.recorded import git, repository

ADDRESSES = {
    "github.com/acme/billing": [
        "git@github.com:acme/billing.git",
        "github.com:acme/billing",
        "https://github.com/Acme/Billing/",
        "https://ann:p@ss/w:rd@github.com/acme/billing.git",
        "https://token@www.github.com:443/acme/billing.git?token=secret",
        "ssh://git@ssh.github.com:443/acme/billing.git",
        "git+ssh://git@github.com/acme/billing.git/",
        "gcrypt::https://ann:secret@github.com/acme/billing",
    ],
    "gitlab.com/acme/team/billing": ["git@gitlab.com:acme/team/billing.git", "https://gitlab.com/acme/team/billing"],
    "dev.azure.com/acme/shop/billing": [
        "git@ssh.dev.azure.com:v3/acme/shop/billing",
        "https://acme@dev.azure.com/acme/shop/_git/billing",
    ],
    "git.acme.test/shop/billing": [
        "ssh://git@git.acme.test:7999/shop/billing.git",
        "https://git.acme.test/scm/shop/billing.git",
    ],
    "[::1]/srv/billing": ["ssh://git@[::1]:22/srv/billing", "git@[::1]:/srv/billing.git"],
    None: ["", "/srv/git/billing.git", "../billing", "./a:b", "file:///srv/billing", "https://ann:secret@"],
}


@pytest.mark.parametrize("name", ADDRESSES)
def test_every_address_of_a_repository_gives_its_name_without_credentials(name):
    assert {url: remote_name(url) for url in ADDRESSES[name]} == dict.fromkeys(ADDRESSES[name], name)


def test_subfolders_and_worktrees_have_the_scope_of_their_repository(tmp_path):
    main = repository(tmp_path / "billing")
    (main / "db").mkdir()
    (tmp_path / "link").symlink_to(main)
    git(main, "commit", "--allow-empty", "--message", "Start")
    git(main, "worktree", "add", tmp_path / "feature")

    def scopes():
        return {scope_of(folder) for folder in (main, main / "db", tmp_path / "feature", tmp_path / "link")}

    assert scopes() == {f"folder:{main.resolve()}"}
    git(main, "remote", "add", "mirror", "git@example.com:ann/billing.git")
    assert scopes() == {"repo:example.com/ann/billing"}
    git(main, "config", "url.https://example.com/.insteadOf", "short:")
    git(main, "remote", "add", "origin", "short:acme/billing")
    assert scopes() == {"repo:example.com/acme/billing"}


def test_without_a_repository_or_without_git_the_scope_is_the_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    assert scope_of(tmp_path) == f"folder:{tmp_path.resolve()}"
    monkeypatch.setenv("PATH", str(tmp_path))
    assert scope_of(tmp_path) == f"folder:{tmp_path.resolve()}"


def test_any_folder_gives_a_valid_scope_of_its_own(tmp_path):
    names = ["x" * 220 + "a", "x" * 220 + "b", "two\nlines", "twolines", "caf\udce9"]
    assert len({bounds.scope(scope_of(tmp_path / name)) for name in names}) == len(names)
