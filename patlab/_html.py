"""Self-contained HTML pages. Every value is escaped, so a user's text stays text."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_TEMPLATES = Environment(
    loader=PackageLoader("patlab", "_templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **values: Any) -> str:
    """Fill in a template from patlab/_templates."""
    return _TEMPLATES.get_template(template).render(**values)
