"""Fitting and scoring `compare`."""
