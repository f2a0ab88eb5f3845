import numpy as np
import pytest

from strategies.scoring.forecasts import calibration, losses, outcomes, paired


def test_scores_worked_by_hand():
    views = np.array([[0.5, 0.3, 0.2], [0.5, 0.3, 0.2], [np.nan] * 3])
    found = losses(views, outcomes(np.array([[2, 0], [0, 1], [1, 1]])))
    np.testing.assert_allclose(found.brier, [0.38, 0.98, np.nan])
    np.testing.assert_allclose(found.rps, [0.145, 0.445, np.nan])
    np.testing.assert_allclose(found.log_loss, [np.log(2), np.log(5), np.nan])
    np.testing.assert_allclose(found.accuracy, [1, 0, np.nan])


def test_calibration_counts_each_outcome():
    bins = calibration(np.array([[0.55, 0.25, 0.2]] * 2), np.array([0, 1]))
    assert bins == [(pytest.approx(0.225), 0.25, 4), (0.55, 0.5, 2)]


def test_the_paired_interval_covers_when_a_days_matches_err_together():
    random = np.random.default_rng(1)
    days = np.repeat(np.arange(30), 10)
    samples = (random.normal(size=30)[days] + random.normal(size=300) for _ in range(600))
    intervals = [paired(sample, np.zeros(300), days) for sample in samples]
    assert 0.925 < np.mean([each.low < 0 < each.high for each in intervals]) < 0.975
