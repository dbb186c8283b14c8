"""The GraphQL schema, and the checks that every operation passes through."""
