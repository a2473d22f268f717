"""The geometry of a chart of stacked bars. A template draws it as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass

from fixbook.curation.desk import Day


@dataclass(frozen=True)
class Bar:
    """Its measures are percentages of the plot."""

    series: str
    day: Day
    count: int
    left: float
    top: float
    width: float
    height: float


@dataclass(frozen=True)
class Chart:
    ceiling: int
    bars: list[Bar]
    totals: dict[str, int]


def stacked(days: Sequence[Day], series: Sequence[str]) -> Chart:
    """`series` are fields of `Day`, from the bottom up."""
    ceiling = _round_up(max(sum(getattr(day, name) for name in series) for day in days))
    slot = 100 / len(days)
    bars = []
    for position, day in enumerate(days):
        top = 100.0
        for name in series:
            if count := getattr(day, name):
                height = 100 * count / ceiling
                top -= height
                bars.append(Bar(name, day, count, (position + 0.12) * slot, top, 0.76 * slot, height))
    return Chart(ceiling, bars, {name: sum(getattr(day, name) for day in days) for name in series})


def _round_up(number: int) -> int:
    """A round number whose half is whole."""
    unit = 10 ** (len(str(number)) - 1)
    return int(next(step * unit for step in (2, 4, 6, 8, 10) if step * unit >= number))
