"""Self-contained HTML pages. Every value is escaped, so a user's text stays text."""

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined


def templates_of(package: str) -> Environment:
    """The templates in a package's folder `templates`, which may extend the shared page.html."""
    return Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("patlab._core")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
