"""What `make` runs: experiments, their tables and plots, downloads and benchmarks.

This package needs a checkout, and is not in the wheel. See `python -m stylechange.experiments -h`.
"""
