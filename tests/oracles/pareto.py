"""Dominance from its definition."""

import numpy as np


def dominates(points):
    """Element [i, j] tells whether row i dominates row j."""
    return (points[:, None] <= points).all(axis=2) & (points[:, None] < points).any(axis=2)


def ranks_by_peeling(points):
    beats = dominates(points)
    ranks = np.full(len(points), -1)
    while (left := ranks < 0).any():
        ranks[left & ~beats[left].any(axis=0)] = ranks.max() + 1
    return ranks
