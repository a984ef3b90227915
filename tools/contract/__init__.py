"""Checks of Umavez from outside, with the tools that its users have. docs/testing.md describes them."""
