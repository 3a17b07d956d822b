"""The same surface in other triangles."""

import numpy as np

from hingeline.common.geometry import area_vectors


def remeshed(triangles, rng, rounds=3):
    """With diagonals turned, some places divided far more finely than others, and all in another order."""
    triangles = retriangulated(triangles, rng)
    for _ in range(rounds):
        along = triangles.mean(axis=1) @ rng.normal(size=3)
        chosen = (along >= np.median(along)) | (rng.random(len(triangles)) < 0.3)
        triangles = np.concatenate([triangles[~chosen], subdivided(triangles[chosen], rng)])
    return _rolled(rng.permutation(triangles), rng)


def subdivided(triangles, rng):
    """Each in four, through a point on each edge."""
    a, b, c = triangles.transpose(1, 0, 2)
    shares = rng.uniform(0.25, 0.75, (3, len(triangles), 1))
    ab, bc, ca = (start + share * (end - start) for start, end, share in zip((a, b, c), (b, c, a), shares, strict=True))
    return np.concatenate([np.stack(each, axis=1) for each in ((a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca))])


def retriangulated(triangles, rng):
    """Half of the flat, convex quadrilaterals get their other diagonal."""
    triangles, waiting, turned = triangles.copy(), {}, set()
    for row, corners in enumerate(triangles.tolist()):
        for first in range(3):
            a, b, c = (tuple(corners[(first + step) % 3]) for step in range(3))
            other, d = waiting.get((b, a), (None, None))
            waiting[a, b] = row, c
            if other is None or other == row or turned & {row, other} or rng.random() < 0.5:
                continue
            pair = np.array([[a, d, c], [d, b, c]])
            normals = area_vectors(np.concatenate([pair, triangles[[row, other]]]))
            lengths = np.linalg.norm(normals, axis=1)
            if (normals @ normals[0] > (1 - 1e-12) * lengths * lengths[0]).all():
                triangles[[row, other]] = pair
                turned |= {row, other}
    return triangles


def _rolled(triangles, rng):
    first = rng.integers(3, size=(len(triangles), 1))
    return triangles[np.arange(len(triangles))[:, None], (first + np.arange(3)) % 3]
