"""Draw docs/images/validation.png from tests/reference: python -m docs.tools.validation_chart

It needs Matplotlib.
"""

import json
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import hingeline
from tests.support.reference import FOOT, KNOT, POUND_FORCE, SLUG, figures
from tests.support.toys import brick

BLUE, GREY, ORANGE, GREEN = "#1f6fb2", "#9aa5b1", "#d9731a", "#2e8b57"


def plot_brick(axes):
    nasa = figures("nasa_check_cases")
    body, reference = nasa["brick"], np.array(nasa["rates_deg_s"]["tumbling"])
    aircraft = brick(body["mass_slug"] * SLUG, tuple(moment * SLUG * FOOT**2 for moment in body["inertia_slug_ft2"]))
    sim = hingeline.Simulation(aircraft, physics="prop")
    sim.reset(altitude=30_000 * FOOT, rates_body=np.radians(reference[0]), velocity_ned=(0, 0, 0), trim=False)
    times, rates = np.linspace(0, 30, 301), []
    for _ in times:
        rates.append(np.degrees(sim.state.rates_body[0]))
        sim.step(12)
    for name, colour, ours, theirs in zip("pqr", (BLUE, ORANGE, GREEN), np.transpose(rates), reference.T, strict=True):
        axes.plot(times, ours, color=colour, label=name)
        axes.plot(nasa["interval_s"] * np.arange(len(theirs)), theirs, "o", color=colour, markersize=4)
    axes.set(title="NASA's tumbling brick", xlabel="Time, s", ylabel="Body rate, °/s", ylim=(-36, 38))
    axes.legend(ncols=3, loc="lower center", frameon=False)


def plot_cessna(axes):
    command = [sys.executable, "-m", "hingeline", "report", "trainer", "--json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    cessna = figures("cessna_172r")
    book = cessna["handbook"] | cessna["recalled"]
    references = {
        "Stall, clean": ("stall_speed_m_s", book["stall_kt"] * KNOT),
        "Stall, full flap": ("stall_speed_flaps_m_s", book["stall_flaps_kt"] * KNOT),
        "Top speed": ("top_speed_m_s", book["top_speed_kt"] * KNOT),
        "Best climb": ("best_climb_m_s", book["best_climb_ft_min"] * FOOT / 60),
        "Best glide": ("best_glide_ratio", book["best_glide_ratio"]),
        "Take-off roll": ("takeoff_roll_m", book["takeoff_roll_ft"] * FOOT),
        "Ceiling": ("ceiling_m", book["ceiling_ft"] * FOOT),
        "Climb speed": ("best_climb_speed_m_s", book["best_climb_speed_kt"] * KNOT),
    }
    for is_fitted, label, colour in ((True, "fitted", GREY), (False, "not fitted", BLUE)):
        errors = {
            name: 100 * (report["performance"][key] / value - 1)
            for name, (key, value) in references.items()
            if (key in report["fitted"]) == is_fitted
        }
        axes.barh(list(errors), list(errors.values()), color=colour, label=label)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.invert_yaxis()
    axes.set(title="The trainer against the Cessna 172R", xlabel="Error, %", xlim=(-16, 16))
    axes.legend(frameon=False)


def plot_f16_trim(axes):
    table, speeds = figures("f16")["trim"], np.linspace(300, 800, 51)
    trim = hingeline.Simulation(hingeline.load("jet"), len(speeds)).reset(altitude=20, airspeed=speeds * FOOT)
    axes.plot(speeds, np.degrees(trim.alpha), color=BLUE)
    axes.plot(table["airspeed_ft_s"], table["alpha_deg"], "o", color=BLUE, markersize=4)
    axes.set(title="The jet against the F-16: trim", xlabel="Airspeed, ft/s", ylabel="Angle of attack, °")


def plot_f16_thrust(axes):
    table, mach = figures("f16")["thrust"], np.linspace(0, 1, 21)
    sim = hingeline.Simulation(hingeline.load("jet"), len(mach))
    for altitude_ft, reference in zip(table["altitude_ft"], table["dry_lbf"], strict=True):
        sim.reset(altitude=altitude_ft * FOOT + 3, mach=mach, trim=False, throttle=1)
        axes.plot(mach, sim.state.thrust[:, 0] / POUND_FORCE, color=BLUE)
        axes.plot(table["mach"], reference, "o", color=BLUE, markersize=4)
        axes.text(1.03, reference[-1], f"{altitude_ft:,} ft", va="center")
    axes.set(title="The jet against the F-16: dry thrust", xlabel="Mach", ylabel="Thrust, lbf", xlim=(-0.03, 1.25))


if __name__ == "__main__":
    figure, grid = plt.subplots(2, 2, figsize=(10, 7), layout="constrained")
    for axes, plot in zip(grid.flat, (plot_brick, plot_cessna, plot_f16_trim, plot_f16_thrust), strict=True):
        axes.spines[["top", "right"]].set_visible(False)
        plot(axes)
    figure.supxlabel("Lines are Hingeline, and dots are the reference.", fontsize="medium")
    figure.savefig(Path(__file__).parents[1] / "images/validation.png", dpi=90)
