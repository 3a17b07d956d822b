"""What each kind of part is like."""

DEFAULT_LIMITS_DEG = {
    "aileron": (-25.0, 25.0),
    "elevator": (-25.0, 25.0),
    "stabilator": (-25.0, 25.0),
    "canard": (-25.0, 25.0),
    "elevon": (-30.0, 30.0),
    "rudder": (-30.0, 30.0),
    "ruddervator": (-30.0, 30.0),
    "flap": (0.0, 40.0),
    "le_flap": (-3.0, 25.0),
    "airbrake": (0.0, 60.0),
    "spoiler": (0.0, 60.0),
    "drag_rudder": (0.0, 50.0),
}
