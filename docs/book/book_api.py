"""A Sphinx extension that writes the API page from the docstrings of the public names."""

import inspect
from pathlib import Path
from typing import get_args, get_type_hints

import stylechange

RESULT_TYPES = (stylechange.Result, stylechange.Match)
UNDOCUMENTED_MEMBERS = ["from_parsed"]


def find_package_types(annotation):
    """Yield the classes of this package that occur in a type `annotation`."""
    if inspect.isclass(annotation) and annotation.__module__.startswith("stylechange."):
        yield annotation
    for argument in get_args(annotation):
        yield from find_package_types(argument)


def find_field_types(result_type):
    """Yield the classes of this package that `result_type`'s fields and properties hold."""
    annotations = list(get_type_hints(result_type).values())
    for name, member in vars(result_type).items():
        if isinstance(member, property) and name != "attribution":  # That one is internal.
            annotations.append(get_type_hints(member.fget)["return"])
    for annotation in annotations:
        yield from find_package_types(annotation)


def format_directive(name, value):
    """Return the autodoc directive for the function or class `value`, importable as `name`."""
    if not inspect.isclass(value):
        return f".. autofunction:: {name}\n"
    # The class docstring has the fields, which autodoc would otherwise list a second time.
    fields = [field for base in value.__mro__ for field in inspect.get_annotations(base)]
    excluded = ", ".join([*UNDOCUMENTED_MEMBERS, *fields])
    options = f"   :members:\n   :exclude-members: {excluded}\n"
    if value in RESULT_TYPES:  # Users never construct these, so the signature is left empty.
        return f".. autoclass:: {name}()\n{options}   :inherited-members:\n"
    return f".. autoclass:: {name}\n{options}"


def write_api_page(app):
    """Write `api.rst`: every public name, and then the types of the results' fields."""
    public = {f"stylechange.{name}": getattr(stylechange, name) for name in stylechange.__all__}
    field_types = {
        f"{field_type.__module__}.{field_type.__name__}": field_type
        for result_type in RESULT_TYPES
        for field_type in find_field_types(result_type)
        if field_type not in public.values()
    }
    blocks = [
        "The API\n=======\n\nImport each of these names from ``stylechange``.\n",
        *map(format_directive, public, public.values()),
        "Types of fields\n---------------\n\nResults hold these. Their module paths can change.\n",
        *map(format_directive, field_types, field_types.values()),
    ]
    Path(app.srcdir, "api.rst").write_text("\n".join(blocks), "utf-8")


def setup(app):
    app.setup_extension("sphinx.ext.autodoc")
    app.setup_extension("sphinx.ext.napoleon")
    app.connect("builder-inited", write_api_page)
