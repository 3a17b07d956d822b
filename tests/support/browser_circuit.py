"""A test pilot with a person's limits: it reads the panel, reacts late, and cannot tap a key briefly."""

import math
from itertools import repeat

from numpy import clip

GLANCE_S = 0.3
"""It acts on what it saw at the glance before."""
TAP_S = 0.1
M_S_PER_KT, M_PER_FT, M_PER_NM = 0.514444, 0.3048, 1852
_TURN_BANK_DEG = 25
_FLARE_S = 5
_THRESHOLD_NORTH_M, _AIM_NORTH_M, _FAR_END_NORTH_M = -45, 255, 3355


class CircuitPilot:
    """Flies a left-hand circuit in calm air. Until the runway's guide shows, it finds its way by dead reckoning."""

    def __init__(self, stall_kt, circuit_ft=300, final_m=1300, firmness=1.0):
        self.approach_kt, self.circuit_ft, self.final_m = 1.3 * stall_kt, circuit_ft, final_m
        self.firmness = firmness
        self.leg = "take-off"
        self._north_m = self._east_m = self._pitch_deg = self._pull = self._torque_deg = 0.0
        self._power = 50.0
        self._seen, self._before, self._owed_s = {}, {}, {}

    def fly(self, panel):
        """A generator of key presses, each as seconds by key. `panel()` gives the instruments that show."""
        self._seen = self._before = latest = panel()
        legs = {
            "take-off": self._take_off(),
            "crosswind": self._turn(to_deg=180),
            "downwind": self._downwind(),
            "base": self._turn(to_deg=20),
            "final": self._final(),
            "flare": self._flare(),
            "roll-out": self._roll_out(),
        }
        for leg, presses in legs.items():
            self.leg = leg
            for keys in presses:
                yield {key: seconds for key, seconds in keys.items() if seconds}
                self._before, self._seen, latest = self._seen, latest, panel()
                self._reckon()

    def _reckon(self):
        heading = math.radians(self._seen["heading"])
        self._north_m += self._speed_m_s * math.cos(heading) * GLANCE_S
        self._east_m += self._speed_m_s * math.sin(heading) * GLANCE_S
        if self._seen.get("distance"):
            self._north_m = _THRESHOLD_NORTH_M - self._seen["distance"] * M_PER_NM
        if "localiser" in self._seen:
            self._east_m = math.tan(math.radians(self._seen["localiser"])) * (_FAR_END_NORTH_M - self._north_m)

    def _take_off(self):
        self._parked_ft = self._seen["altitude"]
        while self._seen["airspeed"] < 0.85 * self.approach_kt:
            yield {"Space": GLANCE_S} | self._steer(0)
        self._pitch_deg = 10
        while self._seen["altitude"] < 0.3 * self.circuit_ft:
            yield self._hold_pitch(self._pitch_deg) | self._head(0)

    def _turn(self, to_deg):
        while abs(_off(self._seen["heading"], to_deg)) > 20:
            yield self._cruise() | self._hold_bank(-_TURN_BANK_DEG)

    def _downwind(self):
        while self._north_m > -self.final_m:
            radius_m = self._speed_m_s**2 / (9.81 * math.tan(math.radians(_TURN_BANK_DEG)))
            yield self._cruise() | self._head(180 + clip(15 * (self._east_m / radius_m + 2), -20, 20))
        yield self._cruise() | {"KeyF": TAP_S}

    def _final(self):
        while self._wheels_m > _FLARE_S * self._glide_sink_m_s:
            high_m = math.radians(self._seen.get("glidepath", 0)) * (_AIM_NORTH_M - self._north_m)
            sink_m_s = self._glide_sink_m_s + clip(0.12 * high_m, -1.5, 1.5)
            yield self._hold_climb(-sink_m_s) | self._hold_speed(self.approach_kt) | self._head(self._to_centreline())

    def _flare(self):
        """The nose comes up as the power goes, without waiting for the sink to show."""
        power, entry_m = self._seen["throttle"], self._wheels_m
        while "sink" not in self._seen:
            left = clip(self._wheels_m / entry_m, 0, 1)
            pull = self._hold_climb(-max(self._wheels_m / _FLARE_S, 0.6), 3 * (1 - left))
            yield pull | self._set_power(power * left) | self._head(self._to_centreline())

    def _roll_out(self):
        while self._seen["airspeed"] > 0.1:
            yield {"KeyV": GLANCE_S} | self._steer(self._to_centreline())
        yield from repeat({"KeyV": GLANCE_S}, 3)

    @property
    def _speed_m_s(self):
        return self._seen["airspeed"] * M_S_PER_KT

    @property
    def _glide_sink_m_s(self):
        return math.radians(3) * self._speed_m_s

    @property
    def _wheels_m(self):
        return (self._seen["altitude"] - self._parked_ft) * M_PER_FT

    def _to_centreline(self):
        return clip(-math.degrees(self._east_m / (0.27 * max(self._speed_m_s, 22) ** 2)), -30, 30)

    def _cruise(self):
        climb_m_s = clip(0.15 * (self.circuit_ft - self._seen["altitude"]) * M_PER_FT, -3, 3)
        return self._hold_climb(climb_m_s) | self._hold_speed(1.15 * self.approach_kt)

    def _hold_climb(self, wanted_m_s, extra_deg=0):
        short_deg = math.degrees((wanted_m_s - self._seen["climb"] * M_PER_FT / 60) / self._speed_m_s)
        self._pitch_deg += 0.15 * short_deg * GLANCE_S
        return self._hold_pitch(self._pitch_deg + 0.5 * short_deg + extra_deg)

    def _hold_pitch(self, wanted_deg):
        """A pull that goes on is trimmed out."""
        short_deg = wanted_deg - self._soon("pitch", 0.2)
        keys = self._tap("KeyW", "KeyS", clip(0.03 * short_deg, -0.2, 0.2))
        self._pull += 0.12 * clip(short_deg, -3, 3)
        if abs(self._pull) > 1:
            keys["KeyX" if self._pull > 0 else "KeyZ"], self._pull = TAP_S, 0
        return keys

    def _hold_speed(self, wanted_kt):
        slow = 1 - self._seen["airspeed"] / wanted_kt
        self._power = clip(self._power + 25 * slow * GLANCE_S, 0, 100)
        return self._set_power(self._power + 400 * slow)

    def _set_power(self, percent):
        return self._tap("KeyV", "Space", 0.012 * (clip(percent, 0, 100) - self._seen["throttle"]))

    def _head(self, wanted_deg):
        return self._hold_bank(clip(_off(wanted_deg, self._soon("heading", 0.3)), -_TURN_BANK_DEG, _TURN_BANK_DEG))

    def _hold_bank(self, wanted_deg):
        """The propeller's torque needs a steady nudge, which it learns."""
        short_deg = wanted_deg - self._soon("bank", 0.6)
        self._torque_deg += 0.15 * clip(short_deg, -3, 3) * GLANCE_S
        return self._tap("KeyA", "KeyD", 0.02 * (short_deg + self._torque_deg))

    def _steer(self, wanted_deg):
        return self._tap("KeyQ", "KeyE", 0.04 * _off(wanted_deg, self._soon("heading", 0.8)))

    def _soon(self, name, ahead_s):
        return self._seen[name] + _off(self._seen[name], self._before[name]) * ahead_s / GLANCE_S

    def _tap(self, less, more, seconds):
        """A small error earns a tap now and then."""
        owed_s = clip(self._owed_s.get(more, 0) + self.firmness * seconds, -GLANCE_S, GLANCE_S)
        tap_s = round(owed_s / TAP_S) * TAP_S
        self._owed_s[more] = owed_s - tap_s
        return {more if tap_s > 0 else less: abs(tap_s)}


def _off(degrees, from_degrees):
    return (degrees - from_degrees + 180) % 360 - 180


def ticks_of(presses):
    """Splits a glance where keys come up: the seconds of each part, and the keys that are down in it."""
    taps = {key: round(seconds / TAP_S) for key, seconds in presses.items()}
    start = 0
    for end in sorted({*taps.values(), round(GLANCE_S / TAP_S)}):
        yield (end - start) * TAP_S, {key for key, count in taps.items() if count >= end}
        start = end
