import pytest


@pytest.fixture
def page():
    from tests.system.chromium import offline_page  # a plain install has no playwright

    with offline_page() as page:
        yield page
