"""The tables, and the rules that change them."""
