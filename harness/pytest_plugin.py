"""`pytest --golf [COURSE]` makes each entry a test. Unasked, this imports nothing of the judge."""

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("golf").addoption(
        "--golf",
        nargs="?",
        const="",
        metavar="COURSE",
        help="judge each entry of a golf course (default: the nearest one) as a test",
    )
    parser.getgroup("golf").addoption(
        "--golf-sandbox", default="auto", metavar="TIER", help="as golf's --sandbox"
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("golf") is not None:
        from harness.pytest_items import GolfSession

        config.pluginmanager.register(GolfSession(config), "golf-session")
