"""The figures that the first release got wrong, which `reproduce` leaves out."""

from typing import Any

_SWEEP_INTERVALS = (
    "a sweep's intervals and leads now count both seeds and deals, so they were not compared"
)
_FORFEITED_POINTS = (
    "the points and cards drawn now count a forfeited game's last round, so they were not compared"
)


def comparable_part(results: dict[str, Any]) -> tuple[dict[str, Any], list[str]]:
    """The first release's results without the figures that it got wrong, and what those are."""
    if results.get("kind") == "sweep" and results["version"] == 1:
        rows = [_without(row, "ci95") for row in results["standings"]]
        return {"standings": rows}, [_SWEEP_INTERVALS]
    if results.get("forfeited"):
        rows = [_without(row, "mean_points", "mean_cards_drawn") for row in results.get("why", ())]
        return results | {"why": rows}, [_FORFEITED_POINTS]
    return results, []


def _without(row: dict[str, Any], *left_out: str) -> dict[str, Any]:
    return {key: value for key, value in row.items() if key not in left_out}
