"""The commands that need the server's files. `elysium_cli` offers them where the server is installed."""
