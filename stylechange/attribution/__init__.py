"""Open-set authorship attribution: which known author wrote a document, if any did."""
