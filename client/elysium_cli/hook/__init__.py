"""Claude Code's hooks. They run on every prompt, so these modules stay quick to import."""
