import numpy as np

from stylechange.core.documents import Document
from stylechange.zlatkova2018.readers import CNN, BagOfWords, encode_documents, tokenize_document
from stylechange.zlatkova2018.system import Zlatkova2018


def test_encode_documents_matches_keras():
    assert tokenize_document(Document("1", ["Café; don't."])) == ["cafe", "don't"]
    documents = [Document("1", ["To be, or not"]), Document("2", ["be be be be"])]
    assert encode_documents(documents, ["be", "to"], 3).tolist() == [[2, 1, 0], [1, 1, 1]]


def test_cnn_unlabeled_texts_extend_vocabulary_without_changing_weights(train, validation):
    unseen = [Document("1", ["Xylophones resound."])]
    train_only, leaky = (CNN(32, networks=1, epochs=1).fit(train, texts) for texts in ((), unseen))
    assert leaky.words_ == f"{train_only.words_} xylophones resound"
    assert (leaky.members_[0]["head.0.weight"] == train_only.members_[0]["head.0.weight"]).all()
    assert leaky.probabilities(unseen) != train_only.probabilities(unseen)


def test_networks_save_under_released_names(train, validation, tmp_path):
    system = Zlatkova2018(experts=[CNN(32, networks=1, epochs=1), BagOfWords()]).fit(train)
    system.save(tmp_path)
    loaded = Zlatkova2018.load(tmp_path)
    np.testing.assert_allclose(
        loaded.multi_author_probabilities(validation), system.multi_author_probabilities(validation)
    )
    cnn, baseline = loaded.experts
    assert vars(cnn).keys() == {"length", "networks", "epochs", "words_", "members_"}
    layers = "embedding filters.1 filters.3.W1 filters.3.W2 head.0 head.3 head.6"
    assert {name.rpartition(".")[0] for name in cnn.members_[0]} == set(layers.split())
    assert vars(baseline).keys() == {"words_", "idf_", "weights_"}
    assert baseline.weights_.keys() == {"0.weight", "0.bias", "3.weight", "3.bias"}
