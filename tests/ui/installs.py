"""The last commit, installed as users install it, trains the demo in a browser.

These checks download packages, so only `make check-installs` runs them. PYTHONS lists the
interpreters to try, the oldest first.
"""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.ui.conftest import serving
from w2vlab import Run

ROOT = Path(__file__).parents[2]
PYTHONS = [shutil.which(name) or name for name in os.environ.get("PYTHONS", "python3").split()]
CONDA_PYTHONS = "3.11", "3.14"  # Our oldest, and the newest for which conda-forge builds Numba.
UV = sys.executable, "-m", "uv"
# Root may write anywhere, so it hands the read-only install to another user.
UNPRIVILEGED = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] * (os.geteuid() == 0)


def run(*command):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout


def version(python):
    return run(python, "-c", "import sys; print('%d.%d' % sys.version_info[:2])").strip()


each_python = pytest.mark.parametrize("python", PYTHONS, ids=version)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    run("git", "clone", "--quiet", ROOT, folder)
    return folder


@pytest.fixture(scope="module")
def wheel(clone, tmp_path_factory):
    """Built from the source archive, which lies beside it."""
    folder = tmp_path_factory.mktemp("dist")
    run(*UV, "build", clone, "--out-dir", folder)
    return next(folder.glob("*.whl"))


@pytest.fixture
def prefix(monkeypatch):
    """Where to install. Its parent is the working folder, which any user may enter."""
    with tempfile.TemporaryDirectory() as folder, monkeypatch.context() as patch:
        Path(folder).chmod(0o755)
        patch.chdir(folder)
        for name in "W2VLAB_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR":
            patch.delenv(name, raising=False)
        yield Path(folder, "install")


def install(wheel, python, prefix, *options):
    run(*UV, "venv", "--python", python, prefix)
    # Links would share their permissions with uv's cache.
    run(*UV, "pip", "install", "--link-mode=copy", "--python", prefix, *options, wheel)


def train_the_demo(page, prefix, user=()):
    """As someone with an empty home folder. Returns that folder."""
    print(run(prefix / "bin/python", "-VV"))
    print(run(*UV, "pip", "freeze", "--python", prefix / "bin/python"))
    home = prefix.with_name("home")
    home.mkdir(exist_ok=True)
    home.chmod(0o777)
    program = *user, prefix / "bin/w2vlab"
    with serving("serve", "--no-show", "--port", "{port}", program=program, HOME=str(home)) as url:
        page.goto(url)
        page.get_by_role("button", name="Train", exact=True).click(timeout=30_000)
        expect(page.get_by_text(re.compile(r"Finished \d+ epochs"))).to_be_visible()
        history = Run(max(home.rglob("run.json"), key=os.path.getmtime).parent).state().history
        page.wait_for_plotted("loss", len(history))
        assert [row["loss"] for row in history] in page.plotted("loss")
        assert history[-1]["accuracy"] > 0.5
        page.get_by_role("tab", name="Probe").click()
        expect(page.get_by_text("woman − man + king")).to_be_visible()
        page.goto("about:blank")
    return home


def test_the_wheel_and_its_source_hold_the_package_and_no_more(clone, wheel):
    package = set(run("git", "-C", clone, "ls-files", "w2vlab").split())
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == package
    with tarfile.open(next(wheel.parent.glob("*.tar.gz"))) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    about = {"pyproject.toml", "PKG-INFO", "README.md", "CHANGELOG.md", ".gitignore"}
    assert names == package | about


@each_python
def test_from_a_wheel(page, wheel, python, prefix):
    install(wheel, python, prefix)
    train_the_demo(page, prefix)


@each_python
def test_from_a_git_url(page, clone, python, prefix):
    run(python, "-m", "venv", prefix)
    run(prefix / "bin/pip", "install", f"git+{clone.as_uri()}")
    train_the_demo(page, prefix)


@pytest.mark.parametrize("pin", ["unpinned", *CONDA_PYTHONS])
def test_from_the_conda_environment(page, clone, pin, prefix):
    conda = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
    assert conda, "This check needs micromamba, mamba or conda on PATH"
    recipe = shutil.copytree(clone, prefix.with_name("checkout")) / "environment.yml"
    if pin != "unpinned":
        recipe.write_text(re.sub(r"python>=\S+", f"python={pin}", recipe.read_text()))
    run(conda, "env", "create", "--yes", "--file", recipe, "--prefix", prefix)
    train_the_demo(page, prefix)


def test_with_the_lowest_dependencies(page, clone, prefix):
    install(
        f"--requirement={clone}/pyproject.toml", PYTHONS[0], prefix, "--resolution=lowest-direct"
    )
    run(*UV, "pip", "install", "--python", prefix, "--no-deps", clone)
    train_the_demo(page, prefix)


@each_python
def test_read_only_and_compiled_once(page, wheel, python, prefix):
    """Under root, the interpreter has to be one that other users may run."""
    install(wheel, python, prefix)
    run("chmod", "-R", "a+rX,a-w", prefix)
    assert subprocess.run([*UNPRIVILEGED, "test", "-w", prefix]).returncode == 1

    def kernels_after_a_start():
        home = train_the_demo(page, prefix, UNPRIVILEGED)
        return {path: path.stat().st_mtime_ns for path in home.rglob("*.nb[ci]")}

    compiled = kernels_after_a_start()
    assert compiled
    assert kernels_after_a_start() == compiled
