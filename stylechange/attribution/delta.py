import numpy as np

SMALLEST_VARIANCE = 0.08
RIDGE = 0.15


def evenness(counts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    rates = counts.sum(axis=0) / lengths.sum()
    expected_texts = (1 - np.exp(-np.outer(lengths, rates))).sum(axis=0)
    return np.minimum((counts > 0).sum(axis=0) / np.maximum(expected_texts, 1e-9), 1)


def cosines(documents: np.ndarray, profiles: np.ndarray) -> np.ndarray:
    lengths = np.outer(np.linalg.norm(documents, axis=1), np.linalg.norm(profiles, axis=1))
    return documents @ profiles.T / np.maximum(lengths, 1e-6)


def standard_scale(pieces: np.ndarray) -> np.ndarray:
    variance = (pieces**2).mean(axis=0) - pieces.mean(axis=0) ** 2
    return 1 / np.sqrt(variance + SMALLEST_VARIANCE)


def discriminants(profiles: np.ndarray, pieces: np.ndarray) -> np.ndarray:
    gram = pieces @ pieces.T
    ridge = RIDGE * gram.diagonal().mean() * np.eye(len(pieces), dtype=gram.dtype)
    return profiles - np.linalg.solve(gram + ridge, pieces @ profiles.T).T @ pieces
