"""The views, in the order of the page's tabs and of the commands."""

from typing import Any

from kde_core.errors import InputError
from kde_core.report.view import View
from kde_core.views.classify import CLASSIFY_VIEW
from kde_core.views.curves import DENSITY_VIEW, HISTOGRAM_VIEW, RATE_VIEW
from kde_core.views.joint import JOINT_VIEW
from kde_core.views.population import POPULATION_VIEW

VIEWS: dict[str, View[Any]] = {
    view.name: view for view in (DENSITY_VIEW, RATE_VIEW, POPULATION_VIEW, HISTOGRAM_VIEW, JOINT_VIEW, CLASSIFY_VIEW)
}
TABS = {name: view for name, view in VIEWS.items() if view.tab}


def view_named(name: str) -> View[Any]:
    """The view of that name, or an InputError that lists the names."""
    if name not in VIEWS:
        raise InputError(f"There is no view {name[:40]!r}; use one of {', '.join(TABS)}.")
    return VIEWS[name]
