"""The reports of an evaluation and of a reproduction: their tables, and the plots beside them."""

import base64
import json
from collections import Counter
from pathlib import Path

from iort.results.comparison import comparison_text
from iort.results.conclusion import conclusion
from iort.results.folder import EVALUATION_FILE, REPRODUCTION_FILE
from iort.results.report.page import Html, joined, table, tag, verdict_tag, with_code, write_page


def write_evaluation_report(folder: Path) -> Path:
    evaluation = json.loads((folder / EVALUATION_FILE).read_bytes())
    text = comparison_text(evaluation)
    opening = [tag("p", with_code(each)) for each in conclusion(evaluation)]
    opening += [tag("p", note, class_="warning") for note in text.notes]
    rows = (
        [joined(cell, " ", verdict_tag(v)) if v else cell for cell, v in zip(*row, strict=True)]
        for row in zip(text.rows, text.verdicts, strict=True)
    )
    marks = f"Better and worse mark a significant difference from {evaluation['reference']}."
    notes = (tag("p", note, class_="note") for note in (marks, *text.observes))
    return write_page(
        folder,
        evaluation["scenario"],
        text.method,
        tag("section", tag("h2", "Conclusion"), *opening, id="story"),
        tag("section", table(text.titles, rows, id="comparison"), *notes),
        *(_figure(folder, plot) for plot in evaluation["plots"]),
    )


def write_reproduction_report(folder: Path) -> Path:
    reproduction = json.loads((folder / REPRODUCTION_FILE).read_bytes())
    tables = [{"title": "Claims", "rows": reproduction["claims"]}, *reproduction["tables"]]
    return write_page(
        folder,
        f"The {reproduction['paper']} paper, reproduced",
        f"At the {reproduction['budget']} budget. {verdict_counts(reproduction['claims'])}",
        *(_section(each["title"], each["rows"]) for each in tables if each["rows"]),
        *(_figure(folder, figure) for figure in reproduction["figures"]),
    )


def verdict_counts(claims: list[dict[str, str]]) -> str:
    counts = Counter(claim["verdict"] for claim in claims).most_common()
    return f"Verdicts on {len(claims)} claims: " + ", ".join(f"{v} {n}" for v, n in counts) + "."


def _section(title: str, rows: list[dict[str, object]]) -> Html:
    cells = (list(row.values()) for row in rows)
    return tag("section", tag("h2", title), table(list(rows[0]), cells))


def _figure(folder: Path, plot: dict[str, str]) -> Html:
    content = base64.b64encode((folder / Path(plot["file"]).name).read_bytes()).decode()
    return tag("figure", tag("img", src=f"data:image/png;base64,{content}", alt=plot["title"]))
