"""The GraphQL schema, a module an area. A resolver authorises, calls one rule and shapes the answer."""
