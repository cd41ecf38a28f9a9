"""Zlatkova et al.'s PAN 2018 system, which tells whether a document has several authors.

Saved models name the classes in `boosting`, `committees`, `edges`, `readers` and `tfidf`, and hold
their attributes. Renaming any of these would prevent saved models from loading.
"""
