"""Level stakes: the plainest way to measure a model's picks."""

from strategies.staking.offers import Slate


def level(slate: Slate) -> list[float]:
    """One unit on every offer."""
    return [float(slate.unit)] * len(slate.offers)
