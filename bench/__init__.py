"""Benchmarks of a release build. docs/performance.md explains the method."""
