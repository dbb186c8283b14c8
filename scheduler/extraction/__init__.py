"""Drawing notes from messages: the prompt, and reading the reply."""
