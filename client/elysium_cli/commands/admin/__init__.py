"""The commands that run a server and set up its agents."""
