import pytest
from hypothesis import given
from hypothesis import strategies as st

from hingeline.rig.kinds import parse_name

NAMES = {
    "nozzle_pitch": ["Nozzle_Pitch_L"],
    "nozzle_yaw": ["nozzle yaw"],
    "nozzle_petal": ["Petal_07", "Nozzle_Flap_3"],
    "drag_rudder": ["Drag_Rudder", "SplitRudder", "deceleron", "Clamshell_Upper"],
    "elevon": ["CTRL_Elevon_Inner_L", "elevons"],
    "stabilator": ["Stabilator", "taileron.R", "All_Moving_Tail", "Pendelruder"],
    "canard": ["Canard", "foreplane"],
    "aileron": [
        "lhobaileron",
        "Flaperon",
        "ailL",
        "AILERONL",
        "Querruder_links",
        "alerón",
        "alettone_dx",
        "myjetaileron",
        "leftaileron",
        "alerion",
        "flapperon",
    ],
    "elevator": [
        "Elevator.001",
        "elev_r",
        "profondeur",
        "Höhenruder",
        "timon_de_profundidad",
        "equilibratore",
        "profundor",
        "gouverne_prof",
        "eleveator",
    ],
    "rudder": ["RRudder", "gouverne de direction", "Seitenruder", "timón", "timone", "leme", "gouverne_dir"],
    "ruddervator": ["Ruddervator_L", "V_Tail_Rudder"],
    "le_flap": ["LE_Flap", "LEFlap", "Leading_Edge_Flap", "lef_l", "lhobslat_a", "Vorflügel", "bec_G", "KruegerFlap"],
    "flap": ["Left_Flap", "Middle_Flap", "leftflap", "lhibflapa", "voletD", "Landeklappe", "ipersostentatore"],
    "airbrake": ["Air_Brake", "speed_brake_ratio", "LH.uSpdBrk", "aérofrein", "Bremsklappe", "aerofreno"],
    "spoiler": ["SpoilerL3", "rhibspoilera.001", "Störklappe"],
    "gear_door": ["Gear_Door", "lhgearibdoor"],
    "gear_lever": ["GearLever"],
    "gear": ["Main_Gear_L", "Fahrwerk"],
    "stick_pitch": ["Stick_Pitch"],
    "stick_roll": ["StickRoll"],
    "pedal": ["Rudder_Pedal", "rudderpedals"],
    "throttle_lever": ["Throttle"],
    "propeller": ["prop1", "hélice", "eng2fanb", "slowprop", "bolG"],
    "wheel": ["nosewheel", "Gear_Wheel", "roueG", "Tyre"],
    "other": ["Gear_Steering", "cowlflaps", "ReverserFlap", "intakeflap"],
    None: [
        "Left",
        "translate",
        "tail",
        "rail",
        "detail",
        "Fail",
        "radar",
        "property",
        "Spitfire",
        "",
        "elevated",
        "ailettes",
        "Bolt",
    ],
}


@pytest.mark.parametrize(("name", "kind"), [(name, kind) for kind, names in NAMES.items() for name in names])
def test_a_name_gives_its_kind(name, kind):
    assert parse_name(name).kind == kind


SIDES = {
    "left": ["Flap_L", "LeftFlap", "Port_Flap", "lhflap", "flap gauche"],
    "right": ["Flap_R", "Right flap", "Starboard_Flap", "FlapStbd"],
    "centre": ["Flap_C", "Centre_Flap"],
    None: ["Flap", "Lower_Flap", "Flap_Support", "CTRL_Rudder"],
}


@pytest.mark.parametrize(("name", "side"), [(name, side) for side, names in SIDES.items() for name in names])
def test_a_name_gives_its_side(name, side):
    assert parse_name(name).side == side


@given(st.text(max_size=300))
def test_any_noise_before_a_name_leaves_it_a_part(noise):
    assert parse_name(f"{noise}_7_aileron").mentions("aileron")
