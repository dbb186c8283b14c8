"""The briefing that opens a thought."""
