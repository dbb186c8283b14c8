"""What the sections share: servers, clients, filled stores, timings and the table."""
