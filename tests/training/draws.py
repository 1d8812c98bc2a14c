"""Data as people have them, drawn from random truths and prepared as the library prepares any data."""

import numpy as np

from kde_core.observations.dataset import SampleInput, sample_dataset, trial_dataset
from tests.training.truths import log_uniform, pick, random_density, random_rate


def draw_values(rng, size):
    """A truth and a sample of it, perhaps rounded, weighted or told its bounds."""
    truth = random_density(rng)
    values, weights = truth.sample(size, rng), None
    ends = truth.edges[[0, -1]]
    # An end can be a known bound if the data come close to it.
    close = np.abs(truth.quantile([0.02, 0.98]) - ends) < np.ptp(truth.quantile([0.2, 0.8])) / 2
    told = close & (rng.uniform() < 0.35) & (rng.uniform(size=2) < 0.8)
    bounds = tuple(np.where(told, ends, None))
    if rng.uniform() < 0.15:
        step = np.ptp(truth.quantile([0.16, 0.84])) * log_uniform(rng, 0.01, 0.25)
        values = np.clip(step * np.round(values / step), *np.where(told, ends, [-np.inf, np.inf]))
    elif rng.uniform() < 0.05:
        weights = rng.gamma(log_uniform(rng, 1, 5), size=size)
    return truth, sample_dataset(SampleInput(values, weights), bounds)


def spike_trains(rng, truth, trials, events, burst):
    """Trials that hold so many ``events`` between them on average, in bursts of a mean size; 1 for none."""
    interval = log_uniform(rng, 0.0005, 0.006)
    gains = rng.gamma(shape := pick(rng, {1e6: 2, log_uniform(rng, 4, 40): 1}), 1 / shape, trials)
    counts = rng.poisson(gains * events / trials / burst)
    sizes = rng.geometric(1 / burst, counts.sum()) if rng.uniform() < 0.5 else 1 + rng.poisson(burst - 1, counts.sum())
    places = np.arange(sizes.sum()) - (sizes.cumsum() - sizes / 2 - 0.5).repeat(sizes)
    times = truth.sample(sizes.size, rng).repeat(sizes) + interval * places * rng.uniform(0.7, 1.3, places.size)
    trial_of = np.arange(trials).repeat(counts).repeat(sizes)
    return np.split(1 - np.abs(1 - np.abs(times)), trial_of.searchsorted(np.arange(1, trials)))


def draw_events(rng, size):
    """A rate and trials of it: Poisson, or in bursts if there are enough trials to tell those from the rate."""
    truth, trials = random_rate(rng), int(log_uniform(rng, 3, 100))
    burst = rng.uniform(1.3, 5) if trials >= 5 and rng.uniform() < 0.4 else 1
    return truth, trial_dataset(spike_trains(rng, truth, trials, size * burst**0.5, burst), (0, 1))


def draw(rng):
    """A truth and prepared data, of a size from a handful to where the network hands over."""
    events = rng.uniform() < 0.3
    sizes = {(3, 15): 0.5, (15, 150): 2 if events else 5, (150, 1500): 5 if events else 4, (1500, 10_000): 1.3}
    return (draw_events if events else draw_values)(rng, int(log_uniform(rng, *pick(rng, sizes))))
