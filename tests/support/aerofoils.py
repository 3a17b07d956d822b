"""Aerofoils' files, built in code."""

import numpy as np


def parabolic_sides(camber=0.04, thickness=0.1):
    """The upper and lower sides' points, from the leading edge, about a parabolic mean line."""
    x = (1 - np.cos(np.linspace(0, np.pi, 41))) / 2
    mean, half = 4 * camber * x * (1 - x), 1.299 * thickness * np.sqrt(x) * (1 - x)
    return np.column_stack([x, mean + half]), np.column_stack([x, mean - half])


def lines_of(rows):
    return "".join(" ".join(f"{value:.6f}" for value in row) + "\n" for row in rows)


def selig(camber=0.04, thickness=0.1):
    upper, lower = parabolic_sides(camber, thickness)
    return "Parabola 4 10\n" + lines_of([*upper[::-1], *lower[1:]])


def xfoil_polar(reynolds=0.2, max_lift=1.2, drag=0.01, mach=0.0, last_deg=16):
    """Cl = 6 sin(alpha + 3°) within -0.5 and `max_lift`, Cd = drag (1 + 2 (Cl - 0.4)²) and Cm = -0.07."""
    alpha = np.arange(-12, last_deg, 0.25)
    linear = 6 * np.sin(np.radians(alpha + 3))
    cl = 2 * np.clip(linear, -0.5, max_lift) - linear
    cd = drag * (1 + 2 * (linear - 0.4) ** 2)
    return (
        f"XFOIL Version 6.99\n\n Calculated polar for: Test\n\n 1 1 Reynolds number fixed   Mach number fixed\n\n"
        f" Mach = {mach:.3f}     Re = {reynolds:.3f} e 6     Ncrit = 9.000\n\n"
        " alpha CL CD CDp CM Top_Xtr Bot_Xtr\n ------ ---- ---- ---- ---- ---- ----\n"
    ) + lines_of(np.column_stack([alpha, cl, cd, cd / 2, 0 * cl - 0.07, 0 * cl + 1, 0 * cl + 1]))


def wing_file(folder, aerofoil, tip="", chord_m=0.2, mass_kg=25, **files):
    """A rectangular wing 200 chords long. `a_dat="..."` writes a.dat beside it."""
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_text(text, encoding="utf-8")
    (path := folder / "wing.toml").write_text(
        f"""name = "Wing"
        mass = {{ mass_kg = {mass_kg}, centre_m = [{chord_m / 4}, 0, 0], inertia_kg_m2 = [900, 10, 905] }}
        [[surfaces]]
        name = "wing"
        role = "wing"
        {aerofoil and "aerofoil = "}{aerofoil}
        sections = [
            {{ leading_edge_m = [0, 0, 0], chord_m = {chord_m} }},
            {{ leading_edge_m = [0, {100 * chord_m}, 0], chord_m = {chord_m}{tip and ", aerofoil = "}{tip} }},
        ]"""
    )
    return path
