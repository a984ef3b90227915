"""Schemathesis on all four documents."""
