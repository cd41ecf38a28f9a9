"""Errors, atomic I/O, caches, parallel jobs, the torch worker and serialization."""
