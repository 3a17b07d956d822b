"""Least squares with as few of many candidate columns as will do."""

import numpy as np

from hingeline.common.arrays import Floats


def stepwise_regression(candidates: Floats, targets: Floats, tolerance: float) -> dict[int, Floats]:
    """The chosen columns' factors for each column of targets, by their numbers.

    Columns are added by orthogonal forward selection, and then removed one by one. Each that is left lowers the mean
    squared error, summed over the targets, by more than the square of the tolerance.
    """
    sizes = np.linalg.norm(candidates, axis=0) + 1e-300
    columns, least_gain = candidates / sizes, tolerance**2 * len(targets)
    unexplained, correlations = np.ones(len(sizes)), columns.T @ targets
    chosen, basis = list[int](), np.zeros((0, len(targets)))
    while True:
        gains = np.where(unexplained > 1e-8, (correlations**2).sum(axis=1) / np.maximum(unexplained, 1e-8), 0.0)
        if not gains[best := int(gains.argmax())] > least_gain:
            break
        direction = columns[:, best] - (basis @ columns[:, best]) @ basis
        direction /= np.linalg.norm(direction)
        overlaps = direction @ columns
        unexplained -= overlaps**2
        correlations -= np.outer(overlaps, direction @ targets)
        chosen, basis = [*chosen, best], np.vstack([basis, direction])
    while chosen:
        kept = columns[:, chosen]
        inverse = np.linalg.inv(kept.T @ kept)
        factors = inverse @ (kept.T @ targets)
        losses = (factors**2).sum(axis=1) / np.diag(inverse)
        if losses.min() > least_gain:
            return dict(sorted(zip(chosen, factors / sizes[chosen, None], strict=True), key=lambda item: item[0]))
        del chosen[int(losses.argmin())]
    return {}
