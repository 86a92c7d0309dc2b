"""95% intervals that stay honest for a dozen games."""

from collections.abc import Sequence
from math import sqrt

Z = 1.959963984540054


def wilson(ratio: float, size: float) -> tuple[float, float]:
    if not size:
        return 0.0, 1.0
    centre = ratio + Z * Z / (2 * size)
    spread = Z * sqrt(ratio * (1 - ratio) / size + Z * Z / (4 * size * size))
    scale = 1 + Z * Z / size
    return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)


def f1_interval(games: Sequence[tuple[int, int]]) -> tuple[float, float]:
    """From each game's TP and TP+FP+FN.

    F1 is 2J/(1+J) for J = TP/(TP+FP+FN), which is a proportion, so Wilson applies. One game's decisions rise and fall
    together, though, so the sample size is shrunk by the design effect that the spread between games shows.
    """
    games = [game for game in games if game[1]]
    if not games:
        return 0.0, 1.0
    decided = sum(total for _, total in games)
    jaccard = sum(right for right, _ in games) / decided
    worst = effect = sum(total * total for _, total in games) / decided  # if each game were all right or all wrong
    if len(games) > 1 and 0 < jaccard < 1:
        spread = sum((right - jaccard * total) ** 2 for right, total in games) * len(games) / (len(games) - 1)
        seen = min(worst, max(1, spread / (decided * jaccard * (1 - jaccard))))
        # A spread seen in few games runs too small, so it is averaged with two imagined games of the worst kind.
        informative_games = min(sum(right < total for right, total in games), sum(right > 0 for right, _ in games))
        effect = (informative_games * seen + 2 * worst) / (informative_games + 2)
    low, high = wilson(jaccard, decided / effect)
    return 2 * low / (1 + low), 2 * high / (1 + high)
