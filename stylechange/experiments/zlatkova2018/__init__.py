"""The experiments of `make reproduce-2018`: the paper's tables, and the cause of its 20 points."""
