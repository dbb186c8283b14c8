"""Learning from tool calls, without a model: what failed, how often, and what fixed it."""
