"""The order in which clients try replicas for a match, by the formula of docs/api.md."""

from typing import Sequence, TypeVar

T = TypeVar("T")


def listed_for(match_id: str, preferred: Sequence[T]) -> list[T]:
    """How to list replicas, so that the match's calls try them in the order of `preferred`."""
    def score(position: int) -> int:
        mixed = (int(match_id[:8], 16) + position * 0x9E3779B9) % 2**32
        for _ in range(2):
            mixed = (mixed ^ (mixed >> 16)) * 0x45D9F3B % 2**32
        return mixed

    ranked = sorted(range(len(preferred)), key=score, reverse=True)
    return [preferred[ranked.index(position)] for position in range(len(preferred))]
