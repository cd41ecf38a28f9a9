"""Loading a pretrained tokenizer, with a check that its vocabulary was found."""

from typing import Any


def load_tokenizer(tokenizer_class: Any, model_name: str, revision: str) -> Any:
    """Load the tokenizer of `model_name` at `revision`.

    Offline and without the vocabulary in its cache, transformers raises no error and returns a
    tokenizer that has only the special tokens. That case raises an `OSError` here.
    """
    tokenizer = tokenizer_class.from_pretrained(model_name, revision=revision)
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise OSError(
            f"{model_name}: the tokenizer's vocabulary is not in the Hugging Face cache and could "
            "not be downloaded; run once with network access and without HF_HUB_OFFLINE"
        )
    return tokenizer
