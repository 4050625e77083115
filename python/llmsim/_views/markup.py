"""Fills the HTML templates. Every value is escaped, unless a template marks it as safe."""

import jinja2

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("llmsim._views"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["kind"] = lambda value: type(value).__name__
_TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}


def render(template: str, **values: object) -> str:
    """The file of that name in `templates`, with these values."""
    return _TEMPLATES.get_template(template).render(values)
