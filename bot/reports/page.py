"""The report as one self-contained page."""

from pathlib import Path
from typing import Any

from bot.config.web import Web
from bot.reports import plots, tables
from bot.reports.figures import Report
from bot.reports.rendering import write_page


def write_html(report: Report, path: Path, web: Web | None = None) -> None:
    write_page(path, "bot.reports", "report.html", **page_values(report, web or Web()))


def page_values(report: Report, web: Web) -> dict[str, Any]:
    """What the templates of the report need, here and on the dashboard."""
    zone, notices = web.timezone, report.notices
    return {"report": report, "notices": notices, "zone": zone, "plots": plots, "tables": tables}
