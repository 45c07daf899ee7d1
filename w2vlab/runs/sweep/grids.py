"""From a grid and seeds, as given in Python or as typed, to a list of trials."""

import itertools
import math
import numbers
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from w2vlab.errors import InputError
from w2vlab.runs.sweep.trials import Trial
from w2vlab.training import Settings

MOST_RUNS = 5000

Grid = Mapping[str, Iterable[Any]]


def parse_grid(axes: Iterable[tuple[str, str]]) -> dict[str, list[Any]]:
    """Settings with their values as typed, such as ("window", "2, 5")."""
    grid = {}
    for typed, text in axes:
        name = typed.strip().replace("-", "_")
        if name in grid:
            raise InputError(f"{name} is in the grid twice. Give all its values together.")
        grid[name] = checked_values(name, map(_parsed, text.replace(",", " ").split()))
    return grid


def _parsed(word: str) -> Any:
    for kind in int, float:
        with suppress(ValueError):
            return kind(word)
    return {"true": True, "false": False}.get(word.lower(), word.lower())


def expand(
    grid: Grid, seeds: int | Iterable[int], first_seed: int
) -> tuple[dict[str, list[Any]], list[Trial]]:
    """The checked grid, and a trial for each of its points and seeds. A grid may give the seeds."""
    if not isinstance(grid, Mapping):
        raise InputError('The grid must map settings to values, as in {"window": [2, 5]}.')
    axes = {name: checked_values(name, values) for name, values in grid.items()}
    chosen = axes.pop("seed", None) or seed_list(seeds, first_seed)
    if (count := math.prod(map(len, axes.values())) * len(chosen)) > MOST_RUNS:
        raise _too_many(count)
    trials = [
        Trial(dict(zip(axes, point, strict=True)) | {"seed": seed})
        for seed in chosen
        for point in itertools.product(*axes.values())
    ]
    return axes, trials


def seed_list(seeds: int | Iterable[int], first: int) -> list[int]:
    """The seeds as they are listed, or else that many, counted from `first`."""
    if isinstance(seeds, Iterable) and not isinstance(seeds, str):
        return checked_values("seed", seeds)
    if isinstance(seeds, bool) or not isinstance(seeds, numbers.Integral) or seeds < 1:
        raise InputError(f"seeds cannot be {seeds!r}. Give a count from 1, or a list of seeds.")
    if seeds > MOST_RUNS:
        raise _too_many(int(seeds))
    return checked_values("seed", range(first, first + int(seeds)))


def checked_values(name: str, given: Any) -> list[Any]:
    """The distinct values for one setting, each checked and as a plain Python value."""
    if name == "workers":
        raise InputError(
            "workers changes only the speed, never a result. Leave it out of the grid."
        )
    several = isinstance(given, Iterable) and not isinstance(given, str)
    values = list(itertools.islice(given, MOST_RUNS + 1)) if several else [given]
    if not values:
        raise InputError(f"There are no values for {name}. Give at least one.")
    if len(values) > MOST_RUNS:
        raise _too_many(len(values))
    if name == "name" or str(name).startswith("_"):
        raise InputError(f"There is no setting {name!r}.")
    checker, checked = Settings(), []
    for value in values:
        setattr(checker, str(name), value)
        checked.append(getattr(checker, name))
    return list(dict.fromkeys(checked))


def _too_many(count: int) -> InputError:
    return InputError(
        f"That makes at least {count:,} runs, and a sweep holds at most {MOST_RUNS:,}. "
        "Use fewer values or seeds."
    )
