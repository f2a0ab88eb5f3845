"""Templates to HTML. A page carries its own style, and its policy lets nothing else in."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bot.reports import formats
from bot.reports.exports import replacing

_FILTERS = ("number", "money", "gain", "share", "signed", "interval")


@cache
def asset(package: str, name: str) -> Markup:
    return Markup(files(package).joinpath("templates", name).read_text("utf-8"))


def allowing(text: str) -> str:
    """The source by which a content security policy allows this inline text and no other."""
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


@cache
def environment(package: str) -> Environment:
    """The templates of a package, in its `templates` folder, over the shared ones."""
    loader = ChoiceLoader([PackageLoader(package), PackageLoader("bot.reports")])
    found = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    style = asset("bot.reports", "style.css")
    if files(package).joinpath("templates", "extra.css").is_file():
        style += asset(package, "extra.css")
    policy = f"default-src 'none'; style-src {allowing(style)}; img-src data:; base-uri 'none'"
    found.globals |= {"style": style, "policy": policy, "notices": ()}
    found.filters |= {name: getattr(formats, name) for name in _FILTERS}
    return found


def write_page(path: Path, package: str, template: str, **values: Any) -> None:
    """One self-contained file."""
    page = environment(package).get_template(template).render(values)
    with replacing(path) as file:
        file.write(page)
