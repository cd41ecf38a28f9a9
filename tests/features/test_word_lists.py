from stylechange.features.word_lists import load_word_list, load_word_pairs


def test_word_lists_have_no_duplicates():
    assert (
        len(load_word_list("function_words")) == len(set(load_word_list("function_words"))) == 358
    )
    left, right = load_word_pairs("spellings")
    assert not set(left) & set(right)
