"""Style change detection: whether a document has several authors, where they change, and who.

Every public name is here. Each is imported at its first use, so that `import stylechange` is
instant and needs none of the optional libraries.
"""

lazy from stylechange.api.comparison import compare, compare_all
lazy from stylechange.api.detection import detect
lazy from stylechange.api.match import Match
lazy from stylechange.api.models import load_model
lazy from stylechange.api.result import Result
lazy from stylechange.core.documents import Document, Labels
lazy from stylechange.core.metrics import pan_scores
lazy from stylechange.core.predictions import Passage, Verdict
lazy from stylechange.core.systems import System
lazy from stylechange.features.stylometry import habit_rates
lazy from stylechange.joint.neural import JointNeural
lazy from stylechange.joint.system import Joint
lazy from stylechange.pan.corpora import read_corpus, write_corpus
lazy from stylechange.pan.overlap import overlap
lazy from stylechange.pan.synthetic import build_corpus, sample_corpus, sample_texts, split_texts
lazy from stylechange.pooled.splicing import build_mix
lazy from stylechange.pooled.system import JointPooled
lazy from stylechange.strom2021.classifiers import table1
lazy from stylechange.strom2021.samples import View
lazy from stylechange.strom2021.system import Strom2021
lazy from stylechange.utils.errors import InputError
lazy from stylechange.zlatkova2018.system import Zlatkova2018

__version__ = "0.8.1"

__all__ = [
    "detect",
    "Result",
    "compare",
    "compare_all",
    "Match",
    "load_model",
    "InputError",
    "System",
    "Verdict",
    "Passage",
    "Strom2021",
    "Zlatkova2018",
    "Joint",
    "JointNeural",
    "JointPooled",
    "Document",
    "Labels",
    "read_corpus",
    "write_corpus",
    "sample_corpus",
    "sample_texts",
    "split_texts",
    "build_corpus",
    "build_mix",
    "pan_scores",
    "overlap",
    "table1",
    "View",
    "habit_rates",
]
