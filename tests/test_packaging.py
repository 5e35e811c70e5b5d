import json
import subprocess
import sys
import tomllib
import xml.etree.ElementTree as ElementTree

from iort import __version__
from iort.studies.installation import uncompiled_modules


def test_the_wheel_simulates_with_no_ros_gazebo_torch_or_compiler(repository, tmp_path):
    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, capture_output=True, text=True, env={"CC": "/bin/false"}
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    # Built from an sdist, so this also shows that the presets' symlink survives one.
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, repository)
    (wheel,) = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "zipfile", "--extract", wheel, tmp_path)
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['rclpy', 'gz', 'torch', 'iort_bringup']));"
        "import iort.cli.main as m; assert m.__file__.startswith(sys.argv.pop()); m.main()"
    )
    for preset in ("disaster", "warehouse", "warehouse_wifi"):
        arguments = ["simulate", preset, "--duration", "1", "--json", str(tmp_path)]
        summary = json.loads(run(sys.executable, "-E", "-c", program, *arguments))
        assert summary["slots"] == 10
    first = "from iort.studies.installation import examine; print(*itertools.islice(examine(), 2))"
    assert "many times slower" in run(sys.executable, "-E", "-c", f"import itertools; {first}")


def test_pip_and_colcon_compile_the_same_modules(repository):
    listed = tomllib.loads((repository / "pyproject.toml").read_text())["tool"]["setuptools"]
    sources = {repository / module["sources"][0] for module in listed["ext-modules"]}
    assert sources == {types.with_suffix(".py") for types in repository.glob("src/iort/**/*.pxd")}
    assert uncompiled_modules() == []


def test_every_package_has_the_same_version(repository):
    for manifest in repository.glob("src/*/package.xml"):
        assert ElementTree.parse(manifest).findtext("version") == __version__
    for setup in repository.glob("src/*/setup.py"):
        assert f'version="{__version__}"' in setup.read_text()
