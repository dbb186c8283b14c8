"""Work that the server does by itself: wake-ups, leases and model-run reflections."""
