"""The files of `elysium export` and `elysium import`. This runs in the command, and reaches the server by its API."""
