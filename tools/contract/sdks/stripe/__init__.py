"""Stripe's SDKs for Python and Node, changed in nothing but their base URL."""
