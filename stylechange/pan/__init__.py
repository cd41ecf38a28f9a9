"""PAN's editions, file formats, corpora and submissions, and synthetic corpora."""
