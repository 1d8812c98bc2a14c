"""Train the blend's network on simulated data, and write its weights into the package.

python -m pip install -r requirements-train.txt
python -m tests.training.train_blend
"""

import argparse
import time
from itertools import pairwise
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import optax

from kde_core.estimators.blend import network
from kde_core.estimators.blend.mesh import NODES
from kde_core.estimators.blend.weights import FILE
from tests.training.examples import examples

SEED = 21
EXAMPLES, CHECKS = 140_000, 2000
STEPS, BATCH = 20_000, 48
PACE, DECAY = 4e-3, 0.02
# The weights of the loss's parts beside the squared error. They were chosen on fresh draws of the same generator.
HELLINGER = 0.25  # Keeps tails and valleys right, where the squared error hardly looks.
BUMPS = 0.6  # On the height of peaks that the truth does not have.
BENDS = 0.06  # On kinks, ripples and cliffs.
BAND = 0.06
RAGGED = 0.002  # On the ups and downs of the band's width.
# How much more a band's miss counts for each unit by which the truth stands above its surroundings. A rate's peaks
# are what it is read for.
AT_PEAKS, AT_RESPONSES = 1.0, 16.0
EASY_ERROR = 2.0  # Over the size: about the relative squared error of a fit with the right formula.
TAIL = 0.025
SURROUNDINGS = np.exp(-0.5 * ((np.arange(NODES)[:, None] - np.arange(NODES)) / 12) ** 2).astype(np.float32)


def first_weights(rng, signs, candidates):
    """Random weights, under which the network is nearly a plain mean of its candidates."""
    wide = network.CHANNELS
    shapes = {"enter": (signs, wide[0]), "leave": (wide[0], candidates + 3), "share": (wide[-1], wide[-1])}
    shapes |= dict.fromkeys(("bottom", "shared"), (3 * wide[-1], wide[-1]))
    for level, (fine, coarse) in enumerate(pairwise(wide)):
        shapes |= {f"halve{level}": (2 * fine, coarse), f"double{level}": (coarse, fine)}
        shapes |= dict.fromkeys((f"down{level}", f"up{level}"), (3 * fine, fine))
    weights = {name: rng.normal(0, shape[0] ** -0.5, shape) for name, shape in shapes.items()}
    weights["leave"] *= 0.05
    weights |= {f"{name}_bias": np.zeros(shape[1]) for name, shape in shapes.items()}
    return {name: jnp.asarray(values, jnp.float32) for name, values in weights.items()}


def bumps(heights):
    """The summed prominence of all peaks but the highest, over the height of that one."""
    rises = jnp.abs(jnp.diff(heights)).sum(axis=-1) + heights[:, 0] + heights[:, -1]
    return rises / (2 * heights.max(axis=-1)) - 1


def band_loss(root, reaches, batch):
    """The pinball loss of both limits, whose minimum lies at the true quantiles; and the share that they cover."""
    truth, lengths, noise = batch["truth"], batch["lengths"], batch["noise"]
    misses = (jnp.sqrt(truth) - root) / noise
    beyond = jnp.stack([-misses, misses], axis=-1) - reaches
    pinball = (jnp.maximum(beyond, 0) / TAIL + reaches).mean(axis=-1)
    around = ((truth * lengths) @ SURROUNDINGS) / (lengths @ SURROUNDINGS)
    standing = jnp.clip(truth / (around + 1e-9) - 1.1, 0, 0.6)
    shares = jnp.sqrt(truth * lengths * NODES) + 0.1
    shares /= shares.sum(axis=-1, keepdims=True)
    stress = jnp.where(batch["events"], AT_RESPONSES, AT_PEAKS)[:, None]
    loss = (shares * (1 + stress * standing) * pinball).sum(axis=-1)
    return loss, (shares * (beyond.max(axis=-1) <= 0)).sum(axis=-1)


def losses(weights, batch):
    """The mean loss of a batch, and the means of its parts."""
    truth, lengths, easy = batch["truth"], batch["lengths"], EASY_ERROR / batch["size"]
    heights = batch["masses"].astype(jnp.float32) / (NODES * lengths[..., None])
    density, reaches = network.blend(weights, batch["evidence"].astype(jnp.float32), heights, lengths)
    root = jnp.sqrt(density + 1e-6 / NODES / lengths)
    squared = ((density - truth) ** 2 * lengths).sum(axis=-1) / ((truth**2 * lengths).sum(axis=-1) + 1e-3)
    hellinger = ((root - jnp.sqrt(truth)) ** 2 * lengths).sum(axis=-1)
    band, covered = band_loss(jax.lax.stop_gradient(root), reaches, batch)
    parts = {
        "squared": jnp.log(squared + easy),
        "hellinger": jnp.log(hellinger + easy / 2),
        "bumps": jnp.sqrt(jnp.maximum(bumps(density) - bumps(truth + 1e-9), 0) + 0.05),
        "bends": jnp.abs(jnp.diff(density, 2)).sum(axis=-1) / density.max(axis=-1),
        "band": band,
        "ragged": jnp.abs(jnp.diff(jnp.log(reaches), axis=1)).sum(axis=(1, 2)),
        "covered": covered,
    }
    parts = {name: part.mean() for name, part in parts.items()}
    shape = HELLINGER * parts["hellinger"] + BUMPS * parts["bumps"] + BENDS * parts["bends"]
    return parts["squared"] + shape + BAND * parts["band"] + RAGGED * parts["ragged"], parts


def random_batch(rng, table):
    """Some examples, half of them mirrored."""
    rows = rng.integers(table["size"].size, size=BATCH)
    batch = {name: part[rows] for name, part in table.items()}
    for part in batch.values():
        if part.ndim > 1:
            part[::2] = part[::2, ::-1].copy()
    return batch


def train(table, checks, steps):
    """The weights after so many steps of Muon (Jordan and others 2024). It prints the loss on ``checks`` as it goes."""
    rng = np.random.default_rng(SEED)
    weights = first_weights(rng, table["evidence"].shape[-1], table["masses"].shape[-1])
    rising, falling = optax.linear_schedule(0, PACE, 100), optax.linear_schedule(PACE, 0, steps * 3 // 4)
    pace = optax.join_schedules([rising, falling], [steps // 4])
    muon = optax.contrib.muon(pace, weight_decay=DECAY, consistent_rms=0.2)
    optimiser = optax.apply_if_finite(optax.chain(optax.clip_by_global_norm(2.0), muon), 100)
    state, start, check = optimiser.init(weights), time.time(), jax.jit(losses)

    @jax.jit
    def step(weights, state, batch):
        gradient, _ = jax.grad(losses, has_aux=True)(weights, batch)
        changes, state = optimiser.update(gradient, state, weights)
        return optax.apply_updates(weights, changes), state

    for done in range(1, steps + 1):
        weights, state = jax.block_until_ready(step(weights, state, random_batch(rng, table)))
        if done % (steps // 10) == 0:
            loss, parts = check(weights, checks)
            listed = ", ".join(f"{name} {part:.3f}" for name, part in parts.items())
            print(f"Step {done}, {time.time() - start:.0f} s: loss {loss:.3f}; {listed}", flush=True)
    return weights


def save(weights, path):
    np.savez_compressed(path, **{name: np.asarray(values, np.float16) for name, values in weights.items()})


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--examples", type=int, default=EXAMPLES)
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--output", type=Path, default=FILE)
    options = parser.parse_args()
    table, checks = examples(options.examples, [SEED, 0]), examples(CHECKS, [SEED, 1])
    save(train(table, checks, options.steps), options.output)


if __name__ == "__main__":
    main()
