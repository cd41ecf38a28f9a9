from pathlib import Path

import pytest

from stylechange.pan.synthetic import sample_texts


@pytest.fixture
def classroom(tmp_path, monkeypatch):
    """Write a class to `known` and `new`. Only `academic` submits an outsider's essay."""
    monkeypatch.chdir(tmp_path)
    texts = sample_texts()
    files = {"known/formal.txt": texts["formal"][:14]}
    for name in ["chatty", "academic", "storyteller", "rambler"]:
        files |= {f"known/{name}/a.txt": texts[name][:7], f"known/{name}/b.md": texts[name][7:14]}
    for name in ["formal", "chatty", "academic", "storyteller", "rambler"]:
        files[f"new/{name}-essay.txt"] = texts["excited" if name == "academic" else name][14:]
    for path, paragraphs in files.items():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text("\n\n".join(paragraphs), "utf-8")
