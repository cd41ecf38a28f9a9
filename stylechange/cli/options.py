"""The options that `detect` and `compare` share. Each command forwards them to `Batch`."""

from argparse import ArgumentParser


def add_batch_arguments(parser: ArgumentParser) -> None:
    """Add the input and output options. Paths stay strings, since a trailing slash matters."""
    add = parser.add_argument
    add(
        "paths",
        metavar="FILE|DIRECTORY",
        nargs="*",
        help="documents or a .zip; - is standard input",
    )
    add("--json", dest="as_json", action="store_true", help="print a line of JSON for each file")
    add("--html", metavar="OUT", help="write a page; for several files, a directory with an index")
    add("--csv", metavar="OUT", help="write a table, with a row for each file")
    add(
        "--overwrite",
        action="store_true",
        help="also replace .html and .csv files that this command did not write",
    )
