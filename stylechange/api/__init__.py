"""`detect`, `compare`, `load_model` and their results."""
