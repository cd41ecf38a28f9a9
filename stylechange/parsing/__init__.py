"""Parse a user's file into paragraphs of the author's own prose.

`sources.parse_source` is the entry point. It runs four stages:

1. A module of `formats` parses the file into lines.
2. `lines` joins the lines into paragraphs.
3. `evidence` classifies each paragraph, with `references`, `lists` and `inline`.
4. `outline` groups the paragraphs into sections, and `body` excludes the front and back matter.
"""
