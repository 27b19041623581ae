import ast
import subprocess
import sys
import zipfile
from importlib.metadata import Distribution, packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from textcnn import paths

TEST_TOOLS = {"pytest", "playwright", "hypothesis", "hatchling", "jupyterlab", "selenium"}
# Each is a requirement of the library through which we meet it.
BROUGHT_ALONG = {"starlette", "tqdm", "traitlets", "ipython"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The wheel, unpacked."""
    from hatchling.builders.wheel import WheelBuilder

    folder = tmp_path_factory.mktemp("wheel")
    [wheel] = WheelBuilder(str(paths.ROOT)).build(directory=str(folder), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(folder / "site")
    return folder / "site"


@pytest.fixture(scope="module")
def required(site):
    requirements = map(Requirement, Distribution.at(next(site.glob("*.dist-info"))).requires)
    return {canonicalize_name(each.name): each.specifier for each in requirements}


def listed_in(name):
    for line in (paths.ROOT / name).read_text(encoding="utf-8").splitlines():
        if line.startswith("-r "):
            yield from listed_in(line.removeprefix("-r "))
        elif not line.startswith("#"):
            yield canonicalize_name(Requirement(line).name)


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (each.name.partition(".")[0] for each in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_the_wheel_carries_the_app_and_finds_it_from_any_folder(site):
    command = [sys.executable, "-c", "from textcnn import paths; print(paths.ROOT)"]
    root = subprocess.check_output(command, cwd=site, text=True).strip()

    app = site / "textcnn" / "_app"
    assert app.samefile(root)
    for pattern in ("app.py", ".streamlit/*", "pages/*.py", "assets/**/*.*"):
        wanted = {path.relative_to(paths.ROOT) for path in paths.ROOT.glob(pattern)}
        assert wanted == {path.relative_to(app) for path in app.glob(pattern)} != set()


def test_the_wheel_requires_no_test_tool_and_a_clone_gets_everything(required):
    assert not TEST_TOOLS & set(required)
    assert TEST_TOOLS | set(required) <= set(listed_in("requirements.txt"))


def test_the_wheel_requires_all_that_the_package_imports(required):
    modules = {name for file in paths.ROOT.glob("textcnn/**/*.py") for name in imported_by(file)}
    owners = packages_distributions()
    libraries = modules & set(owners) - {"textcnn", *sys.stdlib_module_names}
    needed = {canonicalize_name(owners[module][0]) for module in libraries}
    assert "torch" in needed
    assert sorted(needed - set(required) - BROUGHT_ALONG) == ["gensim"]  # which has a command


def test_versions_that_fail_or_are_untried_are_ruled_out(required):
    assert "1.0.1" not in required["huggingface-hub"]  # its download has no tqdm_class
    assert "1.70.0" not in required["streamlit"]
