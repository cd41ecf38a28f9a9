from hypothesis import given
from hypothesis import strategies as st

from stylechange.core.documents import Document
from stylechange.pan.overlap import count_shared_sentences

SENTENCE = "This sentence, number {}, is long enough to be counted."


@given(st.lists(st.lists(st.integers(0, 6), min_size=1, max_size=4), min_size=1, max_size=6))
def test_count_shared_sentences_counts_only_other_documents(sentence_ids):
    documents = [Document("1", [" ".join(map(SENTENCE.format, own))]) for own in sentence_ids]
    for index, (reused, total) in enumerate(count_shared_sentences(documents, documents)):
        others = {n for own in sentence_ids[:index] + sentence_ids[index + 1 :] for n in own}
        assert (reused, total) == (
            sum(n in others for n in sentence_ids[index]),
            len(sentence_ids[index]),
        )
