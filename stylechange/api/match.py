"""The return type of `compare`."""

from dataclasses import InitVar, dataclass, field

from stylechange.api.analysis import Analysis
from stylechange.attribution.distances import Distances, compute_distances
from stylechange.attribution.markers import Marker
from stylechange.attribution.review import Attribution
from stylechange.attribution.rolling import AuthorScores
from stylechange.attribution.segmentation import AttributedSpan
from stylechange.attribution.validation import CrossValidation


@dataclass(frozen=True, kw_only=True)
class Match(Analysis):
    """The output of `compare`. Print it, end a notebook cell with it, or call `html` or `plot`.

    Attributes:
        status: "ok"; "too_short"; "not_english" if the known texts are English or the document
            has no spaces between words; or "other_language". Unless it is "ok", the model did not
            run: the ranking is empty, and every name is None.
        paragraphs: Every block of the document, verbatim.
        ranking: Each candidate's name and probability for the whole document, most probable
            first. The name None is an author outside the known set.
        names: The most probable name for each paragraph, which is that of its span.
        stretches: The spans attributed to one name, in order.
        markers_for: The n-grams that contributed most to the top known author's score, counted in
            that author's spans if there are any.
        markers_against: The n-grams that lowered that score most.
        scores: Each known author's log likelihood ratio, for the document and along it.
        cross_validation: The leave-one-out results on the known texts.
        evidence: Whether the model read each paragraph.
        words_read: The number of words that the model read.
        words_left_out: The number of excluded words, by reason.
        left_out: The reason why each paragraph was excluded, or None if it is evidence.
        notes: Warnings about the document or the known texts.
    """

    names: list[str | None] = field(repr=False)
    ranking: list[tuple[str | None, float]] = field(default_factory=list)
    stretches: list[AttributedSpan] = field(default_factory=list)
    markers_for: list[Marker] = field(default_factory=list, repr=False)
    markers_against: list[Marker] = field(default_factory=list, repr=False)
    scores: AuthorScores | None = field(default=None, repr=False)
    cross_validation: CrossValidation | None = field(default=None, repr=False)
    scored: InitVar[Attribution | None] = None

    def __post_init__(self, scored: Attribution | None) -> None:
        vars(self)["_attribution"] = scored  # Not a field, so that `asdict` returns plain data.

    @property
    def attribution(self) -> Attribution | None:
        """The model and its inputs, for `review_claim`. None unless `status` is "ok"."""
        return vars(self)["_attribution"]

    @property
    def distances(self) -> Distances | None:
        """The distances among the document and the known texts. None unless `status` is "ok"."""
        return compute_distances(self.attribution) if self.attribution else None

    @property
    def nearest(self) -> tuple[str, float]:
        """The name and probability of the most probable known author."""
        return next((name, probability) for name, probability in self.ranking if name is not None)
