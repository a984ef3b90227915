"""Suites that run the providers' own SDKs. See tools/sdks.sh."""
