"""Helpers for any test: the real data, and the command line as a user runs it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
REAL_DATA = Path(os.environ.get("TEAMSHEET_TEST_DATA", ROOT.parent / "shared"))


def real(relative):
    """A path to third-party data. Without it a test is skipped, except in CI."""
    path = REAL_DATA / relative
    if not path.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no real data at {path}")
    return path


def command(*arguments):
    return [sys.executable, "-m", "bot", *map(str, arguments)]


def teamsheet(*arguments, ok=True, env=None, timeout=300):
    done = subprocess.run(
        command(*arguments),
        capture_output=True,
        encoding="utf-8",
        cwd=ROOT,
        env=os.environ | (env or {}),
        timeout=timeout,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert (done.returncode == 0) == ok, done.stdout + done.stderr
    return done


def teamsheet_json(*arguments, **options):
    return json.loads(teamsheet(*arguments, "--json", **options).stdout)
