"""The subcommands of `elysium`, a module for each area."""
