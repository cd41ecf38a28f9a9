"""The base class of `Result` and `Match`: the fields that parsing fills, and the output methods."""

from dataclasses import dataclass, field
from typing import Any, Self

from stylechange.parsing.blocks import ParsedDocument, Status
lazy from stylechange.reporting import dispatch  # The only import from a higher layer.


@dataclass(frozen=True, kw_only=True)
class Analysis:
    """The analysis of one document. Each subclass documents the fields."""

    status: Status
    paragraphs: list[str] = field(repr=False)
    evidence: list[bool] = field(repr=False)
    words_read: int
    words_left_out: dict[str, int]
    left_out: list[str | None] = field(repr=False)
    notes: list[str]

    @classmethod
    def from_parsed(cls, parsed: ParsedDocument, **fields: Any) -> Self:
        """Create an instance from the parsing fields of `parsed` and the subclass's `fields`."""
        return cls(
            status=parsed.status,
            paragraphs=[block.text for block in parsed.blocks],
            evidence=[block.is_evidence for block in parsed.blocks],
            words_read=parsed.words_read,
            words_left_out=parsed.words_left_out,
            left_out=[block.left_out.value if block.left_out else None for block in parsed.blocks],
            notes=parsed.notes,
            **fields,
        )

    def verdict(self) -> tuple[str, str]:
        """Return the report's headline and its summary sentence."""
        return dispatch.build_verdict(self)

    def report(self) -> dispatch.Report:
        """Return the content that the text, the HTML page and the plot all render."""
        return dispatch.build_report(self)

    def html(self, title: str = "Your document") -> str:
        """Return a self-contained HTML page, with this `title`, that holds the whole text."""
        return dispatch.render_page(self.report(), title)

    def plot(self, kind: str = "authors") -> dispatch.Figure:
        """Return a matplotlib figure.

        Args:
            kind: "authors" for the author of each paragraph. A `Match` also has "scores", for the
                top authors' scores along the document, and "dendrogram".
        """
        return dispatch.plot_report(self.report(), kind)

    def __str__(self) -> str:
        return dispatch.render_text(self.report())

    def _repr_html_(self) -> str:
        return dispatch.render_fragment(self.report())
