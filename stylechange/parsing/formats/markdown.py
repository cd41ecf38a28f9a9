"""Markdown, converted to HTML by markdown-it."""

import html
import re
from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from stylechange.parsing.formats.html import parse_html
from stylechange.parsing.lines import ParsedLines

# YAML or TOML. It opens with a key, unlike text between two rules.
_FRONT_MATTER = re.compile(
    r"\s*(?:---|\+\+\+) *\n(?=\s*(?:[\w-]+ *[:=]|[\[#]))(.*?)\n(?:---|\+\+\+|\.\.\.) *$",
    re.DOTALL | re.MULTILINE,
)
_FORMATTING = re.compile(r"<!--|</?(?:a|b|i|u|em|strong|span|su[bp]|br|code|del|img)\b")
_OPENING_TAG = re.compile(r"(?m)^( {0,3})<(!--|[A-Za-z][A-Za-z0-9]*+)")
_SELF_CLOSING = {"p", "div", "br", "hr", "img", "li", "td", "tr", "http", "https"}


def parse_markdown(text: str, keep_breaks: bool = False) -> ParsedLines:
    """Return the lines of a Markdown text, and no notes.

    Args:
        text: The Markdown.
        keep_breaks: Whether a line break inside a paragraph is kept, as it must be in a text that
            only looks like Markdown, and may have a paragraph on each line.
    """
    # People indent paragraphs more often than code, which `evidence` can tell by its symbols.
    parser = MarkdownIt().enable(["table", "strikethrough"]).disable("code")
    parser.use(footnote_plugin, inline=False, move_to_end=False)
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True)
    # The block rule is quadratic, and may span paragraphs. The inline rule reads `$$` too.
    parser.disable("math_block")
    text = _escape_unclosed_tags(text)
    markup = {
        "softbreak": "<br>" if keep_breaks else " ",
        "hardbreak": "<br>" if keep_breaks else " ",
        "footnote_reference_open": '<div class="footnote">',
        "footnote_reference_close": "</div>",
    }
    for token, tags in markup.items():
        parser.add_render_rule(token, lambda *_, tags=tags: tags)
    parser.add_render_rule("html_inline", _render_inline_tag)
    front = _FRONT_MATTER.match(text)
    if not front:
        return parse_html(parser.render(text))
    body = parser.render(text[front.end() :])
    return parse_html(f'<div class="front-matter">{html.escape(front[1])}</div>{body}')


def _escape_unclosed_tags(text: str) -> str:
    """Escape each tag that starts a line and is never closed, as it would swallow later text."""
    last_offsets = {m[1].lower(): m.start() for m in re.finditer(r"</([A-Za-z0-9]+)", text)}
    last_offsets["!--"] = text.rfind("-->")

    def escape_tag(tag: re.Match[str]) -> str:
        name = tag[2].lower()
        is_closed = name in _SELF_CLOSING or last_offsets.get(name, -1) > tag.start()
        return tag[0] if is_closed else f"{tag[1]}&lt;{tag[2]}"

    return _OPENING_TAG.sub(escape_tag, text)


def _render_inline_tag(renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    """Escape an inline tag unless it is formatting: a stray `<title>` would hide later text."""
    tag = tokens[index].content
    return tag if _FORMATTING.match(tag) else html.escape(tag)
