"""AVL's files for one small aircraft, built in code."""

from tests.support.aerofoils import selig

HEADER = "Test plane\n#Mach\n0.0\n0 0 0.0\n0.5 0.25 2.0 | Sref Cref Bref\n0.08 0 0\n0.03 ! CDp\n"
AILERON = "CONTROL\naileron -1 0.75 0 0 0 -1\n"
MASS = "Lunit = 1 m\nMunit = 1 kg\n# mass x y z Ixx Iyy Izz\n2.0 0.08 0 0 0.3 0.1 0.39\n"


def surface(name, sections, keywords=""):
    """Each section is x, y, z, chord and incidence, and then any lines that follow it."""
    lines = (f"SECTION\n{' '.join(map(str, section[:5]))}\n{''.join(section[5:])}" for section in sections)
    return f"SURFACE\n{name}\n8 1.0\n{keywords}{''.join(lines)}"


NACA = "NACA\n2412\n"
RIGHT_HALF = [(0, 0, 0, 0.3, 2, NACA), (0, 0.5, 0, 0.25, 2, NACA, AILERON), (0.05, 1, 0.05, 0.2, 0, NACA, AILERON)]
DUPLICATE = "YDUPLICATE\n0.0\n"
WING = surface("Wing", RIGHT_HALF, DUPLICATE)
ELEVATOR, RUDDER = "CONTROL\nelevator 1 0.6 0 1 0 1\n", "CONTROL\nrudder 1 0.6 0 0 1 1\n"
TAIL = surface("Tail", [(0.9, 0, 0, 0.15, 0, ELEVATOR), (0.9, 0.3, 0, 0.15, 0, ELEVATOR)], DUPLICATE)
FIN = surface("Fin", [(0.9, 0, 0, 0.2, 0, RUDDER), (0.95, 0, 0.25, 0.15, 0, RUDDER)])
BODY = "BODY\nPod\n12 1.0\nSCALE\n1.3 1 1\nTRANSLATE\n-0.3 0 0\nBFILE\npod.dat\n"
PLANE = HEADER + WING + TAIL + FIN + BODY


def avl_file(folder, text=PLANE, mass=MASS):
    (folder / "pod.dat").write_text(selig(camber=0.0))
    (folder / "plane.mass").unlink(missing_ok=True)
    if mass:
        (folder / "plane.mass").write_text(mass)
    (folder / "plane.avl").write_text(text)
    return folder / "plane.avl"
