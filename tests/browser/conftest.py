import os

import lab_driver
import pytest
from lab_driver import CHROMIUM, lab, offline_page


@pytest.fixture(scope="session")
def chromium():
    """One browser for all tests. A second Playwright cannot start beside it."""
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium on PATH")
    with lab_driver.chromium() as browser:
        yield browser


@pytest.fixture
def page(chromium):
    """A page that fails the test if it tries to reach anything but loopback."""
    with offline_page(browser=chromium) as (page, blocked):
        yield page
    assert blocked == []


@pytest.fixture(scope="session")
def learner_home(tmp_path_factory):
    return tmp_path_factory.mktemp("learner")


@pytest.fixture(scope="session")
def address(chromium, learner_home):
    with lab(learner_home) as address:
        yield address
