"""Tokenization, normalization, n-grams, TF-IDF, stylometric rates and readability."""
