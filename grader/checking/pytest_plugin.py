"""pytest's entry point. It lets a plain `python -m pytest` run an assignment's suites.

pytest loads it in every project that shares this environment, so it does nothing unless a test
has a `question` mark.
"""

import pytest

pytest_plugins = ["grader.judge.fixtures"]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if any(item.get_closest_marker("question") for item in items):
        from grader.checking.under_pytest import UnderPytest

        config.pluginmanager.register(UnderPytest(config))
