import gc
import os
import sys

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

for name in ("COMPMATH_CLASSES", "COMPMATH_LANG", "FORCE_COLOR", "COLUMNS"):
    os.environ.pop(name, None)
os.environ["LANGUAGE"] = "en"  # the system's, which commands speak
gc.set_threshold(50_000)


@pytest.fixture
def english(monkeypatch):
    """The English edition, for tests that read a lab's refusals."""
    monkeypatch.setenv("COMPMATH_LANG", "en")


def pytest_collection_finish():
    """Thousands of tests and their modules live to the end: the collector need not search them."""
    gc.freeze()


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="on Linux, a skipped test fails")


def _fail_if_skipped(report, config):
    if report.skipped and config.getoption("--no-skips") and sys.platform == "linux":
        report.outcome, report.longrepr = "failed", f"skipped under --no-skips: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _fail_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _fail_if_skipped((yield), collector.config)
