"""What a running server holds, whichever interface is in use: settings, services, authentication, logs and metrics."""
