"""The Tortoise tables, with a module for each area. `models.db.connection` lists them.

Table classes have comments and no docstrings: Tortoise copies a docstring into the migration's SQL, unescaped.
"""
