"""The scope of a project: its repository's remote, or else its folder."""

import hashlib
import os
import re
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

MAX_SCOPE = 200
# What GitHub, GitLab, Bitbucket and Azure DevOps put in only one of a repository's SSH and HTTPS addresses.
_HOST_EXTRAS = r"^(?:ssh|altssh|www)\.(?=.+\.)|:\d*$"
_PATH_EXTRAS = r"^(?:v3|scm)/(?=.+/)|(?<=/)_git/|\.git$"


def scope_of(folder: Path) -> str:
    """The folder's scope, which is the same for every subfolder, worktree and clone of a repository."""
    remotes = dict(re.findall(r"^(.+)\t(.+) \(fetch\)", _git(folder, "remote", "--verbose"), re.MULTILINE))
    if remote := remote_name(remotes.get("origin") or next(iter(remotes.values()), "")):
        return _fitted(f"repo:{remote}")
    # Worktrees have the main checkout's `.git` in common.
    root = (folder / _git(folder, "rev-parse", "--git-common-dir")).resolve()
    return _fitted(f"folder:{root.parent if root.name == '.git' else root}")


def remote_name(url: str) -> str | None:
    """The host and the path, such as `github.com/acme/billing`. A remote on this machine has none."""
    # `helper::` names the program that git reaches the address with, and `host:path` is git's short form of a URL.
    url = re.sub(r"^([^/]+):(?!//)", r"ssh://\1/", re.sub(r"^\w+::", "", url.lower()))
    # Everything up to the last `@` is a credential, whatever it holds.
    parts = urlsplit(re.sub(r"://.*@", "://", url))
    path = re.sub(_PATH_EXTRAS, "", parts.path.strip("/"))
    return f"{re.sub(_HOST_EXTRAS, '', parts.netloc)}/{path}" if parts.netloc and path else None


def _git(folder: Path, *arguments: str) -> str:
    """What git prints, which is nothing outside a repository or on a machine without git."""
    try:
        ran = subprocess.run(["git", *arguments], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return ""
    return os.fsdecode(ran.stdout).removesuffix("\n")


def _fitted(name: str) -> str:
    """Shortens and cleans a name that no scope may have, and adds a hash to keep it apart from others."""
    if len(name) <= MAX_SCOPE and name.isprintable():
        return name
    suffix = "#" + hashlib.sha256(os.fsencode(name)).hexdigest()[:12]
    return "".join(filter(str.isprintable, name))[: MAX_SCOPE - len(suffix)] + suffix
