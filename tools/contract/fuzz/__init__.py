"""Schemathesis on each OpenAPI document."""
