from stylechange.zlatkova2018.boosting import Boosted


def test_boosted_unlabeled_texts_change_other_predictions(train, validation):
    train_only, leaky = (
        Boosted(leaf=5, units=["word"]).fit(train, texts) for texts in ((), validation[:6])
    )
    assert (train_only.probabilities(validation[6:]) != leaky.probabilities(validation[6:])).any()
