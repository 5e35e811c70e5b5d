"""The `iort` command: its subcommands, and how their failures reach the user."""

import errno
import os
import pkgutil
import sys
from typing import Any

import click

from iort.core.version import __version__
from iort.errors import InputError, RunError, likely_fix

_SECTIONS = {
    "Simulate": ("init", "simulate", "run", "attach", "watch", "report"),
    "Compare policies": ("check", "evaluate", "train", "reproduce", "allocate"),
    "Map a site": ("calibrate", "coverage"),
    "Deploy": ("station", "robot", "status", "arm", "disarm", "stop", "clear"),
    "Troubleshoot": ("doctor",),
}
_ROS_COMMANDS = ("run", "attach", "watch", *_SECTIONS["Deploy"])
_COMMANDS = [name for names in _SECTIONS.values() for name in names]
_LONGEST_HELP = 100
_NEEDS_ROS = (
    "needs iort's ROS packages. In a clone, put `scripts/env` before the command, "
    "or build with colcon and source install/setup.bash."
)
_OLDEST_PYTHON = (3, 11)
_NEEDS_PYTHON = (
    "iort needs Python 3.11 or newer, so ROS 2 Humble is too old. Use Jazzy on Ubuntu 24.04, or "
    "the images in docker/."
)
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in _COMMANDS:
            ctx.fail(f"No such command '{cmd_name}'. {likely_fix(cmd_name, _COMMANDS)}")
        module = "iort_bringup.commands" if cmd_name in _ROS_COMMANDS else f"iort.cli.{cmd_name}"
        try:
            return pkgutil.resolve_name(f"{module}:{cmd_name}")
        except ModuleNotFoundError as error:
            if error.name != "iort_bringup":
                raise
            return _missing(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for title, names in _SECTIONS.items():
            rows = [
                (name.ljust(width), self.get_command(ctx, name).get_short_help_str(_LONGEST_HELP))
                for name in names
            ]
            with formatter.section(title):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            if sys.version_info[:2] < _OLDEST_PYTHON:  # pip checks this, and colcon does not
                raise InputError(_NEEDS_PYTHON)
            return super().invoke(ctx)
        except (InputError, RunError) as error:
            click.echo(f"Error: {error}", err=True)
            sys.exit(2 if isinstance(error, InputError) else 1)
        except OSError as error:
            if error.errno not in _DISK_FULL:
                raise
            click.echo(f"Error: {error.filename or 'cannot write'}: {error.strerror}.", err=True)
            sys.exit(1)


def _missing(name: str) -> click.Command:
    @click.command(name, help="(Needs ROS.)", context_settings={"ignore_unknown_options": True})
    @click.argument("arguments", nargs=-1)
    def refuse(arguments: tuple[str, ...]) -> None:
        raise InputError(f"`iort {name}` {_NEEDS_ROS}")

    return refuse


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="iort")
def main() -> None:
    """Simulate and run robot fleets that depend on a radio network.

    Most commands take a SCENARIO: a YAML file, or a preset such as disaster, warehouse,
    warehouse_wifi or disaster_lte. Try `iort simulate disaster`.
    """
    # The arrays are small: more threads only spin, and take the core that Gazebo needs.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
