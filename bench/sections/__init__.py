"""The sections of `python -m bench`. Each starts what it needs and yields its rows."""
