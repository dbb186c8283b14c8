"""The ranking evaluated without a server: the same functions, over notes and posting lists in memory."""
