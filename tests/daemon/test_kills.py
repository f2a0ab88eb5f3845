import re
import subprocess
import sys

import pytest

from tests.support import ROOT


@pytest.mark.skipif(sys.platform != "linux", reason="it forks and sends SIGKILL")
def test_killing_the_daemon_at_random_moments_harms_no_ledger():
    command = [sys.executable, "-m", "benchmarks.kills", "--kills", "6"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=ROOT, timeout=300)

    assert done.returncode == 0, done.stdout + done.stderr
    runs = re.findall(r"(\d+) kills, (\d+) bets, faults: none", done.stdout)
    assert [int(kills) >= 3 for kills, _ in runs] == [False, True, True]
    assert all(int(bets) for _, bets in runs)
