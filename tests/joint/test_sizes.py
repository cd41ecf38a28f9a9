from dataclasses import replace
from unittest.mock import Mock

import pytest

from stylechange import Joint
from stylechange.cli import pan
from stylechange.cli.main import main
from stylechange.joint import sizes


@pytest.mark.parametrize(
    "requested_size, flops, size, expected_message",
    [
        (None, None, "large", "on the GPU"),
        ("small", None, "small", "on the GPU"),
        (None, 1e9, "small", "--size large would take about {minutes:,} min"),
        ("large", 1e9, "large", "will take about {minutes:,} min"),
    ],
)
def test_choose_size_defaults_to_large_only_on_gpu(
    requested_size, flops, size, expected_message, train, monkeypatch
):
    monkeypatch.setattr(sizes, "run_in_worker", lambda function: flops)
    options, message = sizes.choose_size(requested_size, train)
    assert bool(options.get("cross_layers")) == (size == "large")
    assert (
        expected_message.format(minutes=round(sizes.estimate_large_minutes(train, 1e9))) in message
    )


def test_choose_size_adds_encoder_only_with_author_labels(train, monkeypatch):
    monkeypatch.setattr(sizes, "run_in_worker", lambda function: None)
    # In such a corpus, the reader still fills in the authors that follow from the changes.
    changes_only = [train[0], *(replace(d, labels=replace(d.truth, authors=[])) for d in train)]
    assert sizes.choose_size("large", train)[0]["layers"] == 2
    assert sizes.choose_size("large", changes_only)[0]["layers"] == 0


@pytest.mark.parametrize("year, expected_stride", [("2024", None), ("2025", 64)])
def test_train_large_uses_windows_only_for_sentences(
    year, expected_stride, corpus_directory, tmp_path, monkeypatch
):
    create_system = Mock(return_value=Joint(folds=2))
    monkeypatch.setattr(sizes, "run_in_worker", lambda function: 1e9)
    monkeypatch.setattr(pan, "create_system", create_system)
    command = ["train", str(corpus_directory), "-o", str(tmp_path / "model"), "--edition", year]
    assert main([*command, "--system", "joint-neural", "--size", "large"]) == 0
    assert create_system.call_args.kwargs.get("cross_stride") == expected_stride


def test_size_option_requires_joint_neural(corpus_directory, tmp_path, capsys):
    command = ["train", str(corpus_directory), "-o", str(tmp_path / "model"), "--size", "large"]
    assert main([*command, "--system", "joint"]) == 1
    assert "--size is for joint-neural" in capsys.readouterr().err
