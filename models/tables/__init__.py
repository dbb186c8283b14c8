"""The Tortoise tables, with a module for each area. `models.db.connection` lists them.

A table has its class's name in lower case, unless `Meta` gives another.
Table classes have comments and no docstrings: Tortoise copies a docstring into the migration's SQL, unescaped.
"""
