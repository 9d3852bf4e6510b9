"""The figures that earlier releases got wrong, which `reproduce` leaves out."""

from typing import Any

_SWEEP_INTERVALS = (
    "a sweep's intervals and leads are now worked out otherwise, so they were not compared"
)
_TRIAL_INTERVALS = "trials now have their sequential test's intervals, so those were not compared"
_FORFEITED_POINTS = (
    "the points and cards drawn now count a forfeited game's last round, so they were not compared"
)


def comparable_part(
    results: dict[str, Any], is_first_release: bool
) -> tuple[dict[str, Any], list[str]]:
    """The results without the figures that their release got wrong, and what those are."""
    if results.get("kind") == "sweep" and results["version"] < 3:
        return {"standings": _without_intervals(results["standings"], "rival", "group")}, [
            _SWEEP_INTERVALS
        ]
    if (
        results.get("kind") == "tune"
        and results["sequential"]
        and "stopped_after" not in results["best"]
    ):
        return results | _without_intervals({key: results[key] for key in ("best", "trials")}), [
            _TRIAL_INTERVALS
        ]
    if is_first_release and results.get("forfeited"):
        rows = [_without(row, "mean_points", "mean_cards_drawn") for row in results.get("why", ())]
        return results | {"why": rows}, [_FORFEITED_POINTS]
    return results, []


def _without_intervals(node: Any, *left_out: str) -> Any:
    if isinstance(node, dict):
        kept = _without(node, "ci95", "points_ci95", *left_out)
        return {key: _without_intervals(value, *left_out) for key, value in kept.items()}
    return [_without_intervals(one, *left_out) for one in node] if isinstance(node, list) else node


def _without(row: dict[str, Any], *left_out: str) -> dict[str, Any]:
    return {key: value for key, value in row.items() if key not in left_out}
