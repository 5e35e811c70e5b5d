"""The frame of every report. Only `Html` goes in unescaped, so users' text stays text."""

import html
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from iort.core.files import whole_file
from iort.core.version import __version__
from iort.errors import InputError

REPORT_FILE = "report.html"
ASSETS = Path(__file__).parent / "assets"
_NO_NETWORK = (
    "default-src 'none'; img-src data: blob:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
)


class Html(bytes):
    """Markup that is safe as it stands, in UTF-8: as a string it would take twice the memory."""


def tag(name: str, /, *content: object, **attributes: object) -> Html:
    """`class_` and `data_key` become `class` and `data-key`."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{html.escape(str(value))}"'
        for key, value in attributes.items()
    )
    closing = "" if name in ("img", "meta") else f"</{name}>"
    return Html(b"".join([_encoded(f"<{name}{written}>"), *_parts(content), closing.encode()]))


def joined(*content: object) -> Html:
    return Html(b"".join(_parts(content)))


def with_code(text: str) -> Html:
    """What stands between backticks is set as code."""
    parts = text.split("`")
    return joined(*(tag("code", each) if index % 2 else each for index, each in enumerate(parts)))


def verdict_tag(verdict: int) -> Html:
    """The word for a verdict of 1 or -1, and nothing for 0."""
    word = "better" if verdict > 0 else "worse"
    return tag("span", word, class_=word) if verdict else Html()


def _parts(content: Iterable[object]) -> Iterator[bytes]:
    return (c if isinstance(c, Html) else _encoded(html.escape(str(c))) for c in content)


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")  # a command line can hold what is not Unicode


def asset(name: str) -> Html:
    return Html((ASSETS / name).read_bytes())


def data_block(name: str, data: Any) -> Html:
    text = json.dumps(data, allow_nan=False).replace("<", "\\u003c")  # so it cannot end the script
    return tag("script", Html(text.encode()), type="application/json", id=name)


def table(headings: Sequence[object], rows: Iterable[Sequence[object]], **attributes: str) -> Html:
    head = tag("thead", tag("tr", *(tag("th", each) for each in headings)))
    body = tag("tbody", *(tag("tr", *(tag("td", each) for each in row)) for row in rows))
    return tag("div", tag("table", head, body, **attributes), class_="scrolls")


def write_page(folder: Path, title: str, subtitle: str, *body: Html) -> Path:
    """Writes `report.html`. An earlier report stays until the new one is complete."""
    path = folder / REPORT_FILE
    if path.exists() and path.stat().st_size and not _is_ours(path):
        raise InputError(f"{path}: was not made by iort. Move it away to make room for the report.")
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", http_equiv="Content-Security-Policy", content=_NO_NETWORK),
        tag("meta", name="generator", content=f"iort {__version__}"),
        tag("title", title),
        tag("style", asset("page.css")),
    )
    header = tag("header", tag("h1", title), tag("p", subtitle))
    page = tag("html", head, tag("body", header, *body), lang="en")
    with whole_file(path) as file:
        file.writelines([b"<!doctype html>\n", page])
    return path


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        return b'<meta name="generator" content="iort ' in file.read(1000)
