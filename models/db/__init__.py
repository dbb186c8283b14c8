"""Database plumbing: connections, transactions, events, idempotency, paging, migrations and backups."""
