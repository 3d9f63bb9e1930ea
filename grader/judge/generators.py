"""Seeds, saves and restores the random generators that a suite's cases share."""

import hashlib
import pickle
import random
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

# `random` and `numpy.random` stand for their global generators.
GLOBAL = (random, np.random)


def number(*parts: str) -> int:
    """A seed made from these words."""
    digest = hashlib.blake2b("\0".join(parts).encode(errors="replace"), digest_size=16).digest()
    return int.from_bytes(digest, "little")


def seed(generator: Any, *parts: str) -> None:
    """Seed one of the global generators."""
    whole = number("global", *parts)
    if generator is random:
        random.seed(whole)
    else:
        np.random.seed(np.random.SeedSequence(whole).generate_state(4))


def is_generator(value: object) -> bool:
    """Whether it holds random state. A NumPy `Generator` leaves that to its `BitGenerator`."""
    kinds = random.Random, np.random.RandomState, np.random.BitGenerator
    return issubclass(type(value), kinds) and type(value) is not random.SystemRandom


def save(generators: Iterable[Any]) -> bytes:
    return pickle.dumps([_state(generator) for generator in generators])


def load(generators: Iterable[Any], saved: bytes) -> None:
    for generator, state in zip(generators, pickle.loads(saved), strict=True):
        if isinstance(generator, np.random.BitGenerator):
            generator.state = state
        elif hasattr(generator, "set_state"):
            generator.set_state(state)
        else:
            generator.setstate(state)


class FixtureDraws:
    """Makes a fixture that cases share draw the same random numbers each time it is set up.

    Plain pytest sets such a fixture up once, but here it is set up again for each question.
    """

    def __init__(self) -> None:
        self.generators: list[Any] = []
        # The generators' state when each fixture was last set up.
        self.began: dict[str, bytes] = {}
        # The state to use for each fixture that plain pytest would have set up for an earlier case.
        self.inherited: dict[str, bytes] = {}

    @contextmanager
    def setting_up(self, fixture: str) -> Iterator[None]:
        now = self.began[fixture] = save(self.generators)
        if fixture not in self.inherited:
            yield
            return
        load(self.generators, self.inherited[fixture])
        try:
            yield
        finally:
            load(self.generators, now)


def _state(generator: Any) -> Any:
    if isinstance(generator, np.random.BitGenerator):
        return generator.state
    if hasattr(generator, "get_state"):
        return generator.get_state(legacy=False)
    return generator.getstate()
