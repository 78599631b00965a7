import pytest

from tests.site.reading import Published


@pytest.fixture
def publish(folder):
    """Builds the site of `folder` whatever the doctor says."""
    return lambda **options: Published.of(folder, **options)
