import os
import shutil

from bench import page


def launch(playwright):
    """The headless shell is preferred, since the full Chromium spends a second on the window of each new context."""
    shell = not os.environ.get("CHROMIUM") and shutil.which("chromium-headless-shell")
    return playwright.chromium.launch(executable_path=shell) if shell else page.launch(playwright)
