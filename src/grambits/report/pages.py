"""Fill in the template of an HTML page, which loads nothing else and runs no script."""

from __future__ import annotations

from grambits.errors import missing_extra
from grambits.report.terminal import cell_text, printable

try:
    from jinja2 import Environment, PackageLoader, StrictUndefined
except ModuleNotFoundError as error:
    raise missing_extra("report", error) from None


def filled(template: str, **values: object) -> str:
    """Return the page that `template` makes of the values. Each template extends page.html."""
    environment = Environment(
        loader=PackageLoader("grambits.report", "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"cell": cell_text, "printable": printable}
    return environment.get_template(template).render(values)
