"""Runs a user's code in a child process, which is stopped if it hangs."""

import multiprocessing
import os
import signal
import typing
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any

from iort.core.interruption import end_with_parent
from iort.errors import InputError

START_TIMEOUTS = 6  # allowed for a start, since importing a library or reading weights is slow


class NoReplyError(Exception):
    """The child hung or died."""


@contextmanager
def in_child(work: Callable[..., None], *arguments: Any) -> Iterator[Callable[[float], Any]]:
    """Gives a function that waits so many seconds for what `work` sends next."""
    # Forked, so that it may load what this command line allowed. No user's code has run here.
    context = multiprocessing.get_context("fork")
    inbox, outbox = context.Pipe(duplex=False)
    process = context.Process(target=_serve, args=(outbox, work, arguments))
    process.start()
    outbox.close()

    def receive(timeout_s: float) -> Any:
        if not inbox.poll(timeout_s):
            raise NoReplyError(f"it hung: nothing came in {timeout_s:g} s, so it was stopped")
        try:
            reply = inbox.recv()
        except EOFError:
            process.join(timeout_s)
            raise NoReplyError(f"its process died, with code {process.exitcode}") from None
        if isinstance(reply, InputError):
            raise reply
        return reply

    try:
        yield receive
    finally:
        with suppress(ProcessLookupError):
            os.killpg(typing.cast(int, process.pid), signal.SIGKILL)
        process.kill()
        process.join()
        inbox.close()


def _serve(outbox: Connection, work: Callable[..., None], arguments: tuple[Any, ...]) -> None:
    os.setsid()  # a group of its own, so that whatever it starts is stopped with it
    end_with_parent()
    os.dup2(2, 1)  # what it prints must not spoil --json
    try:
        work(outbox.send, *arguments)
    except InputError as error:
        outbox.send(InputError(str(error)))
