"""Moving a memory between agents: the records that it travels as, writing them, and reading them out."""
