"""Inkhorn installed outside the checkout, from a wheel and from a git URL, and the manual's commands."""

import os
import shlex
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

from inkhorn.site.files import read_files
from inkhorn.site.kernels import compiler_folder
from inkhorn.site.wheels import unpack_zip
from tests.support.manual import examples

ROOT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def install(requirement, folder):
    """In a new environment, which borrows only the dependencies from this one. Gives the command."""
    venv.create(folder, symlinks=True)
    run(*PIP, "--python", folder / "bin/python", "install", "--no-deps", "--no-compile", requirement)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(str(Path(pytest.__file__).parents[1]))
    found = run(folder / "bin/python", "-c", "import inkhorn; print(inkhorn.__file__)", cwd=folder)
    assert Path(found.strip()).is_relative_to(folder)
    return folder / "bin/inkhorn"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The project as it is now, committed, beside what a developer's checkout collects."""
    folder = tmp_path_factory.mktemp("repository")
    for name in ("pyapp", "web"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("node_modules"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore", "wheel_backend.py"):
        shutil.copy(ROOT / name, folder)
    (folder / "web/node_modules/stray").mkdir(parents=True)
    (folder / "web/node_modules/stray/index.js").touch()
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "core.hooksPath=none"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
        run(*git, *arguments, cwd=folder)
    return folder


@pytest.fixture(params=["wheel", "git"])
def inkhorn(request, repository, tmp_path, monkeypatch):
    monkeypatch.setenv("INKHORN_ZIG", str(compiler_folder()))  # installing it takes far longer than using it
    if request.param == "git":
        return install(f"git+{repository.as_uri()}", tmp_path / "environment")
    run(*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, repository)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert [name for name in archive.namelist() if "node_modules" in name or name.endswith(".pyc")] == []
        assert not any(name.endswith(("/compile.py", ".c")) for name in archive.namelist())
    return install(wheel, tmp_path / "environment")


def test_the_installed_command_translates_and_builds_the_same_site_as_the_checkout(inkhorn, site, tmp_path):
    # t5-small is stored by now, so the Hub is not asked for a better one.
    assert run(inkhorn, "translate", "--to", "de", input="Good morning.\n", cwd=tmp_path) == "Guten Morgen.\n"

    build, serve = (shlex.split(line) for line in examples("deploying.md", "sh")[0].splitlines())
    assert build[:2] == ["inkhorn", "build"] and serve == ["inkhorn", "serve", "site"]
    run(inkhorn, *build[1:], cwd=tmp_path, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"})

    def contents(folder):
        """The scripts, styles and Python of a site, whatever its models."""
        (worker,) = folder.glob("static/*/engine/worker.js")
        (wheel,) = folder.glob("wheels/inkhorn-*.whl")
        files = read_files(worker.parent.parent, "**/*.js", "**/*.css", "icons/*")
        del files["bridge/site-data.js"]
        files |= read_files(folder, "service-worker.js", "inkhorn.d.ts", "examples/*")
        return files | unpack_zip(wheel.read_bytes())

    built, expected = contents(tmp_path / "site"), contents(site)
    assert [name for name in built.keys() | expected.keys() if built.get(name) != expected.get(name)] == []
    assert list((tmp_path / "site").glob("models/google-t5/t5-small/*.bin"))
