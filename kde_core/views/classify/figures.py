"""The figure of a classifier: decision regions over two features, or the class densities of one."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from kde_core.arrays import Floats, subset
from kde_core.classify.classifier import Classifier, classifier
from kde_core.figure import INK, Axis, Figure, Layer, Line, Panel, Points, Regions
from kde_core.figure.layers import fitted_axis, rug
from kde_core.figure.palette import dash_of
from kde_core.joint.contours import rings_above
from kde_core.joint.density import bulk
from kde_core.report.model import DrawnGroup
from kde_core.views.joint.figures import Framing, profile, scatter, thinned
from kde_core.views.looks import Looks
from kde_core.wording import listing

NODES = 72
MOST_ROWS = 2000  # That the map is learned from.
SURE = 0.9


def result_figure(model: object) -> Figure | None:
    """The figure over the features that separate the classes best."""
    return decision_figure(model, ranked_features(model)[:2]) if isinstance(model, Classifier) else None


def ranked_features(model: Classifier) -> list[int]:
    """The features in use, by their place among those: best first, by the variance between classes over the total."""
    means = np.array([density.points.mean(axis=0) for density in model.densities])
    within = model.counts @ np.array([density.points.var(axis=0) for density in model.densities])
    between = model.counts @ (means - np.average(means, axis=0, weights=model.counts)) ** 2
    order: list[int] = np.argsort(within / (within + between), kind="stable").tolist()
    return sorted(order[:2]) + order[2:]


def decision_figure(
    model: Classifier,
    features: Sequence[int],
    unlabelled: Floats | None = None,
    frame: Framing = lambda axis, _: axis,
    looks: Looks | None = None,
) -> Figure:
    """Regions over two of the features in use, or densities over one. ``unlabelled`` rows hold all the features."""
    members = [density.points[:, features] for density in model.densities]
    names = [model.features[feature] for feature in features]
    others = np.empty((0, len(features))) if unlabelled is None else unlabelled[:, model.used[features]]
    others = others[~np.isnan(others).any(axis=1)]
    others = others[subset(len(others), 500)]
    axes = [
        frame(_axis(name, [part[:, k] for part in members], others[:, k]), "y" if k else "x")
        for k, name in enumerate(names)
    ]
    places = {str(name): place for place, name in enumerate(model.classes)}
    groups = looks.groups if looks else [DrawnGroup(name, name, place) for name, place in places.items()]
    drawn = {places[group.name]: group for group in groups}
    if len(features) == 1:
        return _densities(model, axes[0], drawn, frame)
    total = int(model.counts.sum())
    flat = model if list(features) == [0, 1] and len(model.names) == 2 and total <= MOST_ROWS else None
    if flat is None:
        parts = [part[subset(len(part), max(50, MOST_ROWS * len(part) // total))] for part in members]
        codes = np.repeat(np.arange(len(members)), [len(part) for part in parts])
        bandwidth = (
            model.densities[0].covariance[np.ix_(features, features)] if model.method == "typed" else model.method
        )
        flat = classifier(np.concatenate(parts), codes, bandwidth=bandwidth, priors=model.priors)
    layers = _regions(flat, [drawn[place].color for place in places.values()], *axes)
    layers += [scatter(members[place], group.color, total, group.label) for place, group in drawn.items()]
    labels = [group.label for group in groups]
    if len(others):
        layers.append(Points(others[:, 0], others[:, 1], 8, "diamond", name="Unlabelled", color=INK))
    alone = " from these two features alone" if len(model.used) > 2 else ""
    summary = (
        f"Decision regions of {listing(labels)} over {names[0]} and {names[1]}, with the labelled rows. Each colour "
        f"marks where a class is the likeliest{alone}, and is stronger "
        f"where its probability exceeds {SURE:.0%} near the data.{thinned(total)}"
    )
    return Figure("main", f"Decision regions{alone}", summary, (Panel(axes[0], axes[1], tuple(layers)),), aspect=0.68)


def _axis(name: str, members: list[Floats], others: Floats) -> Axis:
    """An axis that holds the bulk of every class, and the unlabelled rows that lie near."""
    low, high = np.array([bulk(values) for values in members]).T
    least, most = low.min(), high.max()
    near = others[np.abs(others - (least + most) / 2) < most - least]
    least, most = near.min(initial=least), near.max(initial=most)
    margin = 0.08 * (most - least) or abs(most) or 1.0
    return Axis(name, float(least - margin), float(most + margin))


def _regions(model: Classifier, colors: Iterable[int], across: Axis, up: Axis) -> list[Layer]:
    x, y = (np.linspace(axis.low, axis.high, NODES) for axis in (across, up))
    nodes = np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1).reshape(-1, 2)
    found = model.classify(nodes)
    near = 1.0 - found.remoteness.reshape(NODES, NODES)
    # Log odds are nearly straight between nodes, so borders drawn from them are smooth.
    probabilities = np.maximum(found.probabilities.T, 1e-300).reshape(-1, NODES, NODES)
    ordered = np.sort(probabilities, axis=0)
    second, first, losers = ordered[-2], ordered[-1], ordered[:-1].sum(axis=0)
    layers: list[Layer] = []
    for color, own in zip(colors, probabilities, strict=True):
        lead: Floats = np.log(own / np.where(own == first, second, first))
        odds = np.log(own / np.where(own == first, losers, 1 - own))
        sure: Floats = np.minimum(odds - np.log(SURE / (1 - SURE)), 20 * near)
        for inside in (lead, sure):
            layers.append(Regions(rings_above(x, y, inside, [0])[0], color=color, opacity=0.11))
    return layers


def _densities(model: Classifier, axis: Axis, drawn: Mapping[int, DrawnGroup], frame: Framing) -> Figure:
    """The classes are ``drawn`` in this order, and keyed by their place in the model."""
    lines, rugs = [], []
    for lane, (place, group) in enumerate(drawn.items()):
        density, prior = model.densities[place], model.priors[place]
        x, y = profile(density, 0, axis)
        lines.append(Line(x, prior * y, dash_of(group.color), name=group.label, color=group.color))
        rugs.append(rug(np.sort(density.points[:, 0]), axis, lane, color=group.color))
    panels = (
        Panel(axis, frame(fitted_axis("Density \N{MULTIPLICATION SIGN} prior", lines), "y"), tuple(lines)),
        Panel(axis, Axis("", 0, len(drawn), ticks=()), tuple(rugs), row=1),
    )
    names = listing([group.label for group in drawn.values()])
    summary = f"The density of {names} over {axis.label}, each times its prior. The highest curve is predicted."
    return Figure("main", "Class densities", summary, panels, rows=(1.0, min(0.05 * len(drawn), 0.4)))
