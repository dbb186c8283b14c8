"""The made-up month of `elysium demo`."""
