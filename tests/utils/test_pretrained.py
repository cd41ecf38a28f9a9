import os
import subprocess
import sys

PROGRAM = """
from stylechange.joint.encoder import get_tokenizer
from stylechange.strom2021.bert import load_bert

for load in load_bert, get_tokenizer:
    try:
        load()
    except OSError as error:
        print(error)
"""


def test_load_tokenizer_rejects_missing_vocabulary(tmp_path):
    environment = os.environ | {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    output = subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment, text=True)
    bert_error, roberta_error = output.splitlines()
    assert "bert-base-cased: the tokenizer's vocabulary is not in" in bert_error
    assert "distilroberta-base: the tokenizer's vocabulary is not in" in roberta_error
