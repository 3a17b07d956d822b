"""The report as one self-contained HTML page."""

import re
from importlib.metadata import version
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

from hingeline.aircraft.aircraft import Aircraft
from hingeline.analysis.charts import aerodynamic_charts, climb_chart, glide_chart, root_charts
from hingeline.analysis.report import (
    Report,
    ReportRow,
    evaluator_for,
    flight_model_note,
    report_tables,
    stability_summary,
    trim_cruise,
)
from hingeline.analysis.svg import Chart, figure, tag
from hingeline.analysis.three_view import three_view
from hingeline.dynamics.models.base import Physics
from hingeline.simulation.linear import linearise

_CONTENT_SECURITY_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
# The folders of a quoted absolute path, such as that of a texture on the artist's own computer.
_QUOTED_FOLDER = re.compile(r"""(['"])(?:file:|[a-z]:)?[/\\](?:(?!\1).)*[/\\]""", re.IGNORECASE)


def charts(aircraft: Aircraft, report: Report, physics: Physics | None = None) -> dict[str, list[Chart]]:
    """The charts, by the title of their section."""
    evaluator, figures = evaluator_for(aircraft, physics), report.performance
    _, flying = trim_cruise(evaluator, report.condition.altitude_m, report.condition.airspeed_m_s)
    return {
        "Performance": [chart for chart in (climb_chart(figures, evaluator), glide_chart(figures, evaluator)) if chart],
        "Lift and drag": aerodynamic_charts(aircraft, report, evaluator, flying),
        "Stability": root_charts(linearise(evaluator, flying, 0), report.modes),
    }


def report_page(aircraft: Aircraft, report: Report, physics: Physics | None = None) -> str:
    """`physics` is the one that the report was made with."""
    style = (files(__package__) / "report_page.css").read_text(encoding="utf-8")
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_CONTENT_SECURITY_POLICY),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", f"{report.name}: flight report"),
        tag("style", style),
    )
    header = tag("header", tag("p", "Flight report"), tag("h1", report.name))
    footer = tag("footer", f"Made by Hingeline {version('hingeline')}. Not for planning a real flight.")
    body = tag("body", header, tag("main", *_sections(aircraft, report, physics)), footer)
    return "<!doctype html>\n" + tostring(tag("html", head, body, lang="en"), "unicode", method="html") + "\n"


def _sections(aircraft: Aircraft, report: Report, physics: Physics | None) -> list[Element]:
    drawn = {title: [figure(chart) for chart in group] for title, group in charts(aircraft, report, physics).items()}
    tabled = {title: _table_block(title, rows) for title, rows in report_tables(report).items()}

    def take(*first_words: str) -> list[Element]:
        return [tabled.pop(title) for title in list(tabled) if title.startswith(first_words)]

    notes, warnings = [], []
    if report.notes:
        items = (tag("li", *_flags_as_code(_without_folders(note, aircraft))) for note in report.notes)
        notes.append(tag("div", tag("h3", "Notes"), tag("ul", *items, class_="notes")))
    if report.condition.trim_failure:
        words = "It cannot fly steadily at this height and speed, so the modes and derivatives are only a guide."
        warnings.append(tag("p", words, class_="warning wide"))
    if report.static_margin is not None and report.static_margin < 0:
        words = "The centre of mass is behind the neutral point. Any stability in pitch below comes from augmentation."
        warnings.append(tag("p", words, class_="warning wide"))
    warnings.append(
        tag("p", stability_summary(report), class_="warning wide" if report.unstable_axes else "aside wide")
    )
    width = "wide" if len(drawn["Performance"]) > 1 else "half"
    picture = three_view(aircraft.description, report)
    trim = [tag("div", *take("Trim"), class_="wide")] if report.control_laws else take("Trim")
    sections = {
        "Airframe": [
            *(tag("p", note, class_="warning wide") for note in [flight_model_note(report)] if note),
            *([] if picture is None else [tag("div", picture, class_="wide")]),
            *take("Aircraft", "Fitted"),
            *notes,
        ],
        "Performance": [
            *(tag("div", table, _origin_note(report), class_=width) for table in take("Performance")),
            *drawn["Performance"],
            *take("Range"),
        ],
        "Lift and drag": drawn["Lift and drag"],
        "Stability": [*warnings, *trim, *take("Modes"), *drawn["Stability"], *tabled.values()],
    }
    return [
        tag("section", tag("h2", title), tag("div", *blocks, class_="blocks"))
        for title, blocks in sections.items()
        if blocks
    ]


def _origin_note(report: Report) -> Element:
    if report.fitted:
        words = "The fitted factors were chosen to meet the figures marked fitted, so only the others test the model."
    else:
        words = "Nothing was fitted to a handbook: every figure is predicted from the shape, mass and engines."
    return tag("p", words, class_="aside")


def _table_block(title: str, rows: list[ReportRow]) -> Element:
    if title.startswith("Derivatives"):
        pairs = (
            tag("div", tag("dt", *_subscripted(row.label)), tag("dd", _with_minus_sign(row.value))) for row in rows
        )
        return tag("div", tag("h3", title), tag("dl", *pairs), class_="wide")
    if title.startswith("Fitted"):
        rows = [row._replace(detail=f"bounds {row.detail}") for row in rows]
    return tag("div", tag("h3", title.replace("Performance at", "At")), tag("table", *map(_table_row, rows)))


def _table_row(row: ReportRow) -> Element:
    cells = [
        tag("th", row.label, scope="row"),
        tag("td", _with_minus_sign(row.value), class_="value"),
    ]
    if row.remark and not row.origin:
        return tag("tr", *cells, tag("td", row.remark, colspan="2", class_="source"))
    cells.append(tag("td", _with_minus_sign(row.detail)))
    if row.origin:
        origin, _, published = row.origin.partition("; ")
        words = "; ".join(filter(None, [published, row.remark]))
        cells += [tag("td", tag("span", origin, class_=f"origin {origin}"), " ", words, class_="source")]
    return tag("tr", *cells)


def _without_folders(note: str, aircraft: Aircraft) -> str:
    """Reduce paths to file names: the page is sent to others, and a folder's name can tell who made it."""
    for path in sorted(aircraft.sources, key=lambda path: -len(str(path))):
        note = note.replace(str(path), path.name)
    return _QUOTED_FOLDER.sub(r"\1", note)


def _flags_as_code(note: str) -> list[str | Element]:
    pieces = re.split(r"(?<!\S)(--[a-z][a-z-]*)", note)
    return [tag("code", piece) if number % 2 else piece for number, piece in enumerate(pieces)]


def _with_minus_sign(figure: str) -> str:
    return figure.replace("-", "−")


def _subscripted(name: str) -> tuple[str | Element, ...]:
    """A derivative's name, such as Cm_alpha, as textbooks print it."""
    subscript = name[1:].replace("_alpha", "α").replace("_beta", "β").replace("_", "")
    return "C", tag("sub", subscript)
