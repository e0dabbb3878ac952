import shutil

import pytest

import inkhorn
from tests.exports.folders import EXPORTS, exported


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("INKHORN_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def load():
    def load(name, precision="fp32", **options):
        export = EXPORTS[name]
        told = export.over_http if export.on_disk else {}
        return inkhorn.load(exported() / name, precision, **{"threads": 1, **told, **options})

    return load


@pytest.fixture
def copy_of(tmp_path):
    """A folder that the test may change."""
    return lambda name: shutil.copytree(exported() / name, tmp_path / name)
