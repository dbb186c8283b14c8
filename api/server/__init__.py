"""The core that all interfaces share: settings, services, authentication, logs and metrics."""
