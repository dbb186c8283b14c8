"""mem0, the peer that the benchmarks run beside Elysium, in an environment and a process of its own."""
