"""Imports httpx without its own command line, for which it would load click and rich wherever they are installed."""

import sys
from importlib import import_module

if "httpx" not in sys.modules:
    sys.modules["httpx._main"] = None  # type: ignore[assignment]
    import_module("httpx")
    del sys.modules["httpx._main"]
