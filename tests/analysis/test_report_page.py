"""The page's charts against the report's own figures, and the page as a document."""

import math
import re
from dataclasses import replace as with_fields
from functools import cache
from html.parser import HTMLParser

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import hingeline
from hingeline.analysis.charts import lift_peaks
from hingeline.analysis.report import report
from hingeline.analysis.report_page import charts, report_page
from hingeline.analysis.svg import Chart, ChartAxis, Curve, Marker, figure
from hingeline.analysis.three_view import three_view
from hingeline.gltf.read import read_bytes
from tests.support.gltf_files import textured
from tests.support.toys import G, brick, builtin, glider, surface


@cache
def reported(name):
    return report(builtin(name))


@cache
def chart_of(name):
    return {chart.title: chart for group in charts(builtin(name), reported(name)).values() for chart in group}


class Parsed(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.words = set(), set(), []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.words.append(data)


def corners(element):
    return np.array(re.findall(r"(-?[\d.]+),(-?[\d.]+)", element.get("d")), float)


@pytest.mark.parametrize("name", ["trainer", "jet"])
def test_the_climb_and_glide_curves_give_the_reports_figures(name):
    ours, climb, glide = reported(name).performance, chart_of(name)["Climb"].lines[0], chart_of(name)["Glide polar"]
    assert np.nanmax(climb.y) == pytest.approx(ours.best_climb_m_s, rel=0.02)
    assert climb.x[climb.y >= 0].max() == pytest.approx(ours.top_speed_m_s, rel=1e-3)
    clean, flap, _ = glide.lines
    assert np.nanmax(np.sqrt(clean.x**2 - clean.y**2) / -clean.y) == pytest.approx(ours.best_glide_ratio, rel=1e-3)
    slowest = [line.x[np.isfinite(line.y)].min() for line in (clean, flap)]
    assert slowest == pytest.approx([ours.stall_speed_m_s, ours.stall_speed_flaps_m_s])
    for mark in glide.marks:
        assert np.interp(mark.x, clean.x, clean.y) == pytest.approx(mark.y, rel=1e-3)


def test_the_climb_falls_with_height_toward_the_ceiling():
    peaks = [np.nanmax(line.y) for line in chart_of("trainer")["Climb"].lines]
    assert len(peaks) == 4 and peaks == sorted(peaks, reverse=True) and peaks[-1] > 0.5


@pytest.mark.parametrize("name", ["trainer", "jet"])
def test_the_lift_curve_and_polar_pass_through_the_trim_with_the_reports_slope(name):
    found, lift, polar = reported(name), chart_of(name)["Lift curve"].lines[0], chart_of(name)["Drag polar"].lines[0]
    below, at, above = np.interp(found.condition.alpha_deg + np.array([-0.25, 0, 0.25]), lift.x, lift.y)
    assert at == pytest.approx(found.derivatives["CL"], rel=0.01)
    assert (above - below) / math.radians(0.5) == pytest.approx(found.derivatives["CL_alpha"], rel=0.03)
    assert polar.x[np.abs(polar.y - at).argmin()] == pytest.approx(found.derivatives["CD"], rel=0.03)


def test_the_clean_lift_curve_has_the_slats_out_by_the_stall_as_the_flown_aircraft_has():
    found, peak = reported("jet"), chart_of("jet")["Lift curve"].marks[0]
    at_stall = 2 * found.mass_kg * G / (1.225 * found.performance.stall_speed_m_s**2 * found.geometry.wing_area_m2)
    assert at_stall < peak.y


def test_the_lift_curve_goes_through_the_stall_that_gives_the_stall_speed():
    found, chart = reported("trainer"), chart_of("trainer")["Lift curve"]
    speeds = found.performance.stall_speed_m_s, found.performance.stall_speed_flaps_m_s
    for line, peak, speed in zip(chart.lines, chart.marks[:2], speeds, strict=True):
        trimmed = 2 * found.mass_kg * G / (1.225 * speed**2 * found.geometry.wing_area_m2)
        assert trimmed < peak.y < 1.12 * trimmed  # trimming costs the tail's download
        assert peak.y == line.y.max() and np.interp(chart.x.high, line.x, line.y) < 0.8 * peak.y


def test_the_roots_are_the_reports_modes():
    modes, chart = reported("trainer").modes, chart_of("trainer")["Roots"]
    roots = {mark.label: complex(mark.x, mark.y) for mark in chart.marks}
    assert len(chart.marks) == 8
    for name in ("Short period", "Phugoid", "Dutch roll"):
        mode, root = getattr(modes, name.lower().replace(" ", "_")), roots[name]
        assert (abs(root), -root.real / abs(root)) == pytest.approx((mode.frequency_rad_s, mode.damping))
    assert [-1 / roots["Roll"], -1 / roots["Spiral"]] == pytest.approx(
        [modes.roll.time_constant_s, modes.spiral.time_constant_s]
    )


def test_the_three_views_share_a_scale_and_show_a_planks_neutral_point_at_the_quarter_chord():
    aircraft = glider(surface([((0, 0, 0), 1.0), ((0, 4, 0), 1.0)]), centre=(0.1, 0, 0))
    views = three_view(aircraft.description, report(aircraft)).findall(".//svg[@role]")
    above, front, side = (np.vstack([corners(e) for e in view.findall(".//path[@class='edge']")]) for view in views)
    metre = np.ptp(above[:, 0]) / 8
    assert [np.ptp(above[:, 1]), np.ptp(front[:, 0]), np.ptp(side[:, 0])] == pytest.approx(
        [metre, 8 * metre, metre], abs=0.2
    )
    points = [re.findall(r"[\d.]+", g.get("transform"))[1] for g in views[0].findall("g[@transform]")]
    assert (np.array(points, float) - above[:, 1].min()) / metre == pytest.approx([0.1, 0.25], abs=0.02)


@pytest.mark.parametrize(
    "aircraft",
    [brick(), glider(surface([((0, 0, 0), 1.0), ((0, 4, 0), 1.0)]), centre=(0.6, 0, 0))],
    ids=["no wing", "unstable"],
)
def test_an_aircraft_that_cannot_fly_still_gets_a_page_that_says_so(aircraft):
    text = report_page(aircraft, report(aircraft))
    assert "cannot fly steadily" in text and ">Climb<" not in text
    assert not re.search(r"\b(nan|inf|None)\b", text)


def test_an_unstable_aircrafts_growing_root_is_named():
    aircraft = glider(surface([((0, 0, 0), 1.0), ((0, 4, 0), 1.0)]), centre=(0.4, 0, 0))
    found = report(aircraft)
    fastest = max(charts(aircraft, found)["Stability"][0].marks, key=lambda mark: mark.x)
    assert found.static_margin < 0 and fastest.x > 0
    assert fastest.label == "Pitch divergence"
    text = report_page(aircraft, found)
    assert "m ahead of it" in text and "is behind the neutral point" in text


def test_the_page_tells_fitted_from_predicted():
    words = "|".join(
        word.strip() for word in Parsed(report_page(builtin("trainer"), reported("trainer"))).words if word.strip()
    )
    assert re.search(r"Top speed\|[^|]+\|[^|]+\|fitted\|the handbook has 63\.3 m/s", words)
    assert re.search(r"Ceiling\|[^|]+\|[^|]+\|predicted\|the handbook has 4,115 m", words)


def test_names_and_notes_stay_text_and_nothing_comes_from_elsewhere():
    name, note, trainer = '</title><img src="x"> & Ærø', "<script>1</script>", builtin("trainer")
    aircraft = with_fields(trainer, description=replace(trainer.description, name=name), notes=(note,))
    text = report_page(aircraft, report(aircraft))
    parsed = Parsed(text)
    assert name in parsed.words and note in parsed.words
    assert not parsed.tags & {"script", "img", "link", "a", "iframe", "use", "image"}
    assert not parsed.attributes & {"src", "href", "xlink:href"}
    assert not re.search(r"url\(|@import|https?:", text)


@given(st.floats(-1e4, 1e4), st.floats(1e-3, 1e5))
def test_ticks_are_few_even_and_cover_the_range(low, extent):
    ticks = ChartAxis("", low, low + extent).ticks()
    assert 3 <= len(ticks) <= 9 and np.diff(ticks) == pytest.approx(ticks[1] - ticks[0])
    assert ticks[0] <= low + 1e-6 * extent and ticks[-1] >= low + extent * (1 - 1e-6)


def test_a_line_is_drawn_where_the_axes_say_and_breaks_at_a_gap():
    line = Curve("", np.arange(5.0), np.array([0, 1, np.nan, 3, 4]))
    drawn = figure(Chart("", "", ChartAxis("x", 0, 4), ChartAxis("y", 0, 4), [line], [Marker("middle", 2, 2)]))
    curve, frame = drawn.find(".//path[@class='curve first']"), drawn.find(".//rect[@class='frame']")
    left, top, width, height = (float(frame.get(key)) for key in ("x", "y", "width", "height"))
    assert curve.get("d").count("M") == 2
    assert corners(curve)[[0, -1]].tolist() == [[left, top + height], [left + width, top]]
    assert [float(drawn.find(".//circle").get(key)) for key in ("cx", "cy")] == [left + width / 2, top + height / 2]


@pytest.mark.parametrize(
    ("corners_deg", "lifts", "peak_deg"),
    [
        ([0, 18, 20, 25, 27], [0.8, 2.0, 1.9, 2.2, 1.1], 25),
        ([0, 18, 20, 25, 27], [0.8, 2.0, 1.8, 1.9, 1.1], 18),
        ([0, 10, 14], [0.0, 0.7, 0.5], 10),
    ],
)
def test_the_highest_stall_is_marked_and_a_flat_plates_maximum_is_none(corners_deg, lifts, peak_deg):
    alphas_deg = np.arange(-10.0, 60.1, 0.25)
    flat_plate = 1.1 * np.sin(np.radians(2 * alphas_deg))
    lift = np.where(alphas_deg <= corners_deg[-1], np.interp(alphas_deg, corners_deg, lifts), flat_plate)
    (peak,), last_deg = lift_peaks([lift], 3.0)
    assert (alphas_deg[peak], last_deg) == (peak_deg, peak_deg + 10)


def test_an_airliners_lift_curves_are_marked_at_their_highest(shared):
    aircraft = hingeline.load(shared / "models/amvlab_a380/A380_nologo.glb")
    curve = charts(aircraft, report(aircraft))["Lift and drag"][0]
    assert [mark.y for mark in curve.marks[:2]] == [line.y[line.x <= curve.x.high].max() for line in curve.lines]


def test_the_page_names_files_without_their_folders_and_has_no_control_characters(tmp_path):
    aircraft = with_fields(builtin("trainer"), sources=(tmp_path / "plane.toml",))
    note = f"{tmp_path / 'plane.toml'}: mass_kg was changed.\x9b\x7f"
    text = report_page(aircraft, replace(reported("trainer"), notes=(note,)))
    assert "<li>plane.toml: mass_kg was changed.  </li>" in text and tmp_path.name not in text


@pytest.mark.parametrize(
    "uri", ["/home/ann/skin.png", "C:\\Users\\ann\\skin.png", "file:///C:/Users/ann's/skin.png", "/ann/a b/skin.png"]
)
def test_the_page_does_not_tell_where_the_artist_kept_a_texture(uri):
    notes = [str(warning) for warning in read_bytes(textured(uri).glb(), "plane.glb").warnings]
    assert "ann" in notes[0]
    words = Parsed(report_page(builtin("trainer"), replace(reported("trainer"), notes=tuple(notes)))).words
    [shown] = (text for text in words if "skin.png" in text)
    assert "ann" not in shown
