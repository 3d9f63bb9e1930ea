"""The pytest plugin: the `question` mark, and the `student`, `reference` and `rng` fixtures.

pytest loads it in every project that shares this environment, so it imports nothing until asked.
"""

from typing import TYPE_CHECKING, Any, Protocol

import pytest

if TYPE_CHECKING:
    from numpy.random import Generator


class FixtureValues(Protocol):
    """What the three fixtures hand out. A `Suite` is one, and so is the plugin for plain pytest."""

    student: Any

    @property
    def reference(self) -> Any: ...

    def rng(self, item: pytest.Item) -> "Generator": ...


FIXTURE_VALUES = pytest.StashKey[FixtureValues]()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "question(name): the question that this case belongs to")


def _values(request: pytest.FixtureRequest) -> FixtureValues:
    if FIXTURE_VALUES not in request.config.stash:
        pytest.fail("Run this suite with `grader check` or `grader verify`.", pytrace=False)
    return request.config.stash[FIXTURE_VALUES]


@pytest.fixture(scope="session")
def student(request: pytest.FixtureRequest) -> Any:
    """Stands for the submission: `student.mse(theta, X, y)`."""
    return _values(request).student


@pytest.fixture(scope="session")
def reference(request: pytest.FixtureRequest) -> Any:
    """The solution module. Hidden suites only."""
    return _values(request).reference


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> "Generator":
    """A NumPy generator seeded from the case's id and, in hidden suites, the salt."""
    return _values(request).rng(request.node)
