"""The GraphQL types and inputs, with the resolvers of their fields."""
