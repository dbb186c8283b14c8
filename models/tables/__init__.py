"""Tortoise tables, a module an area. `models.db.connection` lists them.

Table classes have comments and no docstrings: Tortoise copies a docstring into the migration's SQL, unescaped.
"""
