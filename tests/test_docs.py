import re
from dataclasses import fields

import pytest
import typer
from pydantic import BaseModel

from benchmarks.breadth import COMMANDS
from bot.cli.app import app
from bot.config.section import Section
from bot.config.settings import Config  # noqa: F401  (it brings in every section)
from strategies.registry import MODELS, model_class
from strategies.staking.registry import RULES
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text("utf-8") for page in PAGES)
CODE = " ".join(re.findall(r"```.*?```|`[^`]+`", MANUAL, re.DOTALL))


def commands(command, path=()):
    yield " ".join(path), command
    for name, below in getattr(command, "commands", {}).items():
        yield from commands(below, (*path, name))


def sections(kind: type[BaseModel] = Section):
    for below in kind.__subclasses__():
        yield below
        yield from sections(below)


def undocumented(names):
    return sorted({n for n in names if not re.search(rf"(?<![\w-]){re.escape(n)}(?![\w-])", CODE)})


EVERY = dict(commands(typer.main.get_command(app)))


def test_every_command_is_shown():
    assert undocumented(f"teamsheet {name}" for name in EVERY if name) == []


def test_every_option_is_mentioned():
    options = (o for command in EVERY.values() for each in command.params for o in each.opts)
    assert undocumented(option for option in options if option.startswith("--")) == []


def test_every_setting_is_mentioned():
    names = [name for section in sections() for name in section.model_fields]
    names += [field.name for model in MODELS for field in fields(model_class(model)) if field.init]
    assert undocumented([*names, *MODELS, *RULES]) == []


def test_every_command_is_timed():
    assert [name for name in EVERY if not any(line.startswith(name) for line in COMMANDS)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in slugs, f"{target}#{anchor}"
