"""Erasing a note, an experience, messages or a scope, and with them the text that was derived from them."""
