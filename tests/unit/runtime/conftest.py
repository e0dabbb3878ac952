import pytest

from tests.support.node_bridge import node_bridge


@pytest.fixture(scope="session")
def javascript(tmp_path_factory):
    with node_bridge(tmp_path_factory.mktemp("scripts")) as evaluate:
        yield evaluate
