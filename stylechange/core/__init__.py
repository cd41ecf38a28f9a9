"""Documents, labels, pairs, metrics and the base classes of systems."""
