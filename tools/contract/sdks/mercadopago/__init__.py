"""Mercado Pago's official SDKs, changed in nothing but where they point."""
