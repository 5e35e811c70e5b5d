import json
import subprocess
import sys
import xml.etree.ElementTree as ElementTree

from iort import __version__


def test_the_wheel_simulates_with_no_ros_gazebo_or_torch(repository, tmp_path):
    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, env={})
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
    for preset in ("disaster", "warehouse"):
        arguments = ["simulate", preset, "--duration", "1", "--json", str(tmp_path)]
        summary = json.loads(run(sys.executable, "-E", "-c", program, *arguments))
        assert summary["slots"] == 10


def test_every_package_has_the_same_version(repository):
    for manifest in repository.glob("src/*/package.xml"):
        assert ElementTree.parse(manifest).findtext("version") == __version__
    for setup in repository.glob("src/*/setup.py"):
        assert f'version="{__version__}"' in setup.read_text()
