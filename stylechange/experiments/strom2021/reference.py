"""Reference implementations of Strøm's two views, which tests and `make bench` compare ours with.

The plain ones work as the paper's code does, one paragraph and one sentence at a time, straight
through the libraries. To be fair to them, each paragraph is tokenised and tagged only once. The
stock one is how a practised user of transformers would run BERT.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from textblob.en import parser

from stylechange.features.readability import apply_legacy_sentence_rule
from stylechange.features.tokenization import PARTS_OF_SPEECH, PUNKT, TREEBANK
from stylechange.pan.readability_reference import compute_textstat_measures
from stylechange.strom2021.features import (
    CONTRACTED,
    EXPANDED,
    FUNCTION_WORDS,
    LEXICAL_VARIANTS,
    PHRASES,
    PUNCTUATION_MARKS,
)
from stylechange.strom2021.sentences import list_sentences
from stylechange.strom2021.stores import EMBEDDING_DIM

REFERENCE_BATCH_SIZE = 32  # The default of sentence-transformers.


def _extract_reference_row(paragraph: str) -> list[float]:
    sentences = [TREEBANK.tokenize(sentence) for sentence in PUNKT.tokenize(paragraph)]
    tokens = [token for sentence in sentences for token in sentence]
    tags = Counter(tag for sentence in sentences for _, tag in parser.find_tags(sentence))
    words, text = Counter(tokens), apply_legacy_sentence_rule(paragraph)
    return [
        len(sentences),
        len({"<long>" if len(token) > 20 else token for token in tokens}),
        *(sum(min(len(sentence) // 10, 5) == tens for sentence in sentences) for tens in range(6)),
        *(sum(tags[tag] for tag in part) for part in PARTS_OF_SPEECH.values()),
        sum(len(token) >= 8 for token in tokens),
        sum(2 <= len(token) <= 4 for token in tokens),
        sum(token.isupper() for token in tokens),
        sum(token[0].isupper() and not token.isupper() for token in tokens),
        *[words.get(word, 0) for word in FUNCTION_WORDS],
        *[paragraph.count(phrase) for phrase in PHRASES],
        *(
            sum(words[word] for word in variants & words.keys())
            for variants in LEXICAL_VARIANTS.values()
        ),
        *(sum(paragraph.count(form) for form in variants) for variants in (CONTRACTED, EXPANDED)),
        *(paragraph.count(mark) for mark in PUNCTUATION_MARKS),
        *compute_textstat_measures(text),
    ]


def extract_reference_features(paragraphs: Sequence[str]) -> np.ndarray:
    """Extract features directly with NLTK, TextBlob and textstat; shape (paragraph_count, 478)."""
    return np.array([_extract_reference_row(paragraph) for paragraph in paragraphs], np.float32)


def embed_paragraphs_reference(paragraphs: Sequence[str]) -> np.ndarray:
    """Embed `paragraphs` in this process, one sentence per forward pass."""
    import torch  # Only here, since it must stay out of any process that runs LightGBM.

    from stylechange.strom2021.bert import MAX_TOKENS, load_bert

    tokenizer, model = load_bert()
    vectors = np.zeros((len(paragraphs), EMBEDDING_DIM), np.float32)
    with torch.inference_mode():
        for vector, paragraph in zip(vectors, paragraphs):
            for sentence in list_sentences(paragraph):
                token_ids = tokenizer.encode(sentence, verbose=False)[:MAX_TOKENS]
                inputs = torch.tensor([token_ids], device=model.device)
                layers = model(inputs, output_hidden_states=True).hidden_states
                vector += torch.cat(layers[-4:]).sum(dim=(0, 1)).cpu().numpy()
    return vectors


def embed_sentences_stock(sentences: Sequence[str]) -> np.ndarray:
    """Embed `sentences` in this process, in length-sorted batches of 32."""
    import torch

    from stylechange.strom2021.bert import MAX_TOKENS, load_bert
    from stylechange.utils.precision import uses_bfloat16

    tokenizer, model = load_bert()
    token_ids = [ids[:MAX_TOKENS] for ids in tokenizer(list(sentences), verbose=False)["input_ids"]]
    order = np.argsort([-len(ids) for ids in token_ids])
    vectors = np.empty((len(sentences), EMBEDDING_DIM), np.float32)
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16, enabled=uses_bfloat16()):
        for start in range(0, len(order), REFERENCE_BATCH_SIZE):
            batch = order[start : start + REFERENCE_BATCH_SIZE]
            inputs = tokenizer.pad(
                {"input_ids": [token_ids[i] for i in batch]}, return_tensors="pt"
            )
            layers = model(**inputs.to(model.device), output_hidden_states=True).hidden_states
            states = sum(layers[-4:]) * inputs["attention_mask"].unsqueeze(-1)
            vectors[batch] = states.sum(dim=1).cpu().numpy()
    return vectors


def compute_cosines(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Compute the cosine similarity of each row of `a` with the same row of `b`."""
    a, b = a.astype(float), b.astype(float)
    return (a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1)
