"""Samples an aircraft's panels into a `CoefficientModel`.

In attached flow each coefficient is a short polynomial, whose terms are chosen by stepwise regression. That is all that
a step in ordinary flight evaluates. Tables then add what the polynomial lacks past the stall, and at large sideslip or
deflection. Mach number, flaps, airbrake, gear and the ground each add a table of changes to the polynomial's terms.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, product

import numpy as np
from msgspec import structs
from numpy.typing import ArrayLike

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.coefficients import (
    BODY_COEFFICIENTS,
    CoefficientModel,
    CoefficientTerm,
    DeflectionMix,
    body_coefficients,
    lift_and_drag,
    tabulated,
)
from hingeline.aircraft.compressibility import scheduled_mach_numbers
from hingeline.common.arrays import Bools, Floats
from hingeline.common.regression import stepwise_regression
from hingeline.dynamics.airframe.deflections import control_parts, deflections_at, mean_of, mix_of, mixed_values
from hingeline.dynamics.constants import Airframe
from hingeline.dynamics.table_aero import MAX_SLIPSTREAM
from hingeline.physics.atmosphere import SEA_LEVEL_SOUND_SPEED
from hingeline.rig.mixing import Inputs
from hingeline.simulation.wind_tunnel import Measurements, WindTunnel

_Monomial = tuple[str, ...]
_LONGITUDINAL, _LATERAL = [0, 2, 4], [1, 3, 5]
# A term that explains less than this share of a coefficient's spread is left out. A fast aircraft cruises at a much
# smaller lift than that spread, and the slopes with Mach number act on its phugoid.
_TOLERANCE, _FAST_TOLERANCE, _MACH_TOLERANCE = 0.009, 0.0025, 0.002
_LEAST_SPREAD = np.array([0.01, 0.005, 0.1, 0.002, 0.02, 0.001])

# The polynomial is fitted within these limits.
_STALL_MARGIN, _MAX_BETA, _MAX_DEFLECTION, _SMALL_DEFLECTION = np.radians([3.0, 8.0, 7.0, 3.0]).tolist()
_MAX_RATES = {"p": 0.04, "q": 0.012, "r": 0.05, "alphadot": 0.012}
_USUAL_SLIPSTREAM = 0.9
_MANOEUVRE_SPEED = 1.5  # times the speed of the sampling

# The tables' breakpoints.
_PAST_ATTACHED = np.radians([0, 1.5, 3, 4.5, 6, 8, 10, 13, 17])
_LARGE_ALPHAS = np.radians([35, 45, 55, 70, 90, 110, 135, 160, 170, 180])
_BETAS, _DEFLECTIONS = np.radians([8, 14, 22, 35, 60, 90]), np.radians([7, 11, 15, 20, 26, 35, 45, 60, 90])
_RATES = {"p": (0.05, 0.15, 0.4, 1.0), "q": (0.03, 0.15), "r": (0.1, 0.3, 0.8)}
_HEIGHTS = np.array([0.03, 0.06, 0.1, 0.15, 0.22, 0.35, 0.6, 1.2, 3.0])


def sampled_model(aircraft: Aircraft, airframe: Airframe) -> CoefficientModel:
    sampler = _Sampler(aircraft, airframe)
    sampler.add_stall_and_large_motions()
    if sampler.is_fast:
        corners = np.array(scheduled_mach_numbers(airframe.fuselage.critical_mach))  # of the panels' own schedule
        speeds = np.union1d(corners, (corners[1:] + corners[:-1]) / 2) * SEA_LEVEL_SOUND_SPEED
        speeds = speeds[(speeds > 1.1 * sampler.airspeed) & (speeds < (2.0 + airframe.is_agile) * airframe.top_speed)]
        sampler.add_changes("mach", "airspeed", np.append(sampler.airspeed, speeds))
    if "flap" in sampler.model.deflections:
        sampler.add_changes("flap", "flaps", np.linspace(0.0, 1.0, 5))
    sampler.add_changes("airbrake", "airbrake", np.linspace(0.0, 1.0, 3))
    if airframe.gear_retracts:
        sampler.add_changes("gear", "gear", np.array([0.0, 1.0]))
    sampler.add_changes("height", "height", _HEIGHTS[::-1])
    return sampler.model


def _deflections(aircraft: Aircraft) -> dict[str, DeflectionMix]:
    """The mean and the half difference of each control's two sides. Flaps, slats and airbrakes go by their levers."""
    mixes, parts = dict[str, DeflectionMix](), aircraft.parts
    controls = {tuple(numbers): name for name, numbers in control_parts(aircraft).items()}
    for numbers, name in controls.items():
        if parts[numbers[0]].kind == "drag_rudder":  # each side opens alone
            mixes |= {f"{parts[number].name}_angle": mean_of(aircraft, [number]) for number in numbers}
            continue
        if parts[numbers[0]].kind not in ("flap", "le_flap", "spoiler", "airbrake"):
            mixes[f"{name}_mean"] = mean_of(aircraft, numbers)
        if numbers[1:] and parts[numbers[0]].kind != "le_flap":
            mixes[f"{name}_difference"] = mix_of(aircraft, {numbers[0]: 0.5, numbers[1]: -0.5})
    for name, kind in (("flap", "flap"), ("slat", "le_flap")):
        if of_kind := [number for numbers in controls for number in numbers if parts[number].kind == kind]:
            mixes[name] = mean_of(aircraft, of_kind)
    return mixes


def _travels(aircraft: Aircraft, airframe: Airframe, mixes: Mapping[str, DeflectionMix]) -> dict[str, Floats]:
    """The lowest and highest value of each deflection that the stick or a variant's own axis moves much."""
    pitch, roll, yaw = np.array(list(product((-1.0, 1.0), repeat=3))).T
    values = mixed_values(airframe.parts, Inputs(pitch=pitch, roll=roll, yaw=yaw))
    for part, moving in zip(aircraft.parts, airframe.parts, strict=True):
        if part.kind == "other":
            values[:, moving.number] = np.where(pitch > 0, moving.mixing.high, moving.mixing.low)
    found = {
        name: np.array([min(x.min(), 0.0), max(x.max(), 0.0)])
        for name, x in deflections_at(aircraft, mixes, values).items()
    }
    return {name: ends for name, ends in found.items() if np.ptp(ends) > 2 * _SMALL_DEFLECTION}


def _is_straight(count: int) -> Bools:
    """Which trials have no rotation or sideslip. They count for more, so that the terms left out do not bias a trim."""
    return np.equal(np.arange(count) % 5, 0)


def _both_ways(sizes: ArrayLike) -> Floats:
    return np.union1d(np.negative(sizes), sizes)


class _Sampler:
    """Each method adds terms to `model`, for what those before it left unexplained."""

    def __init__(self, aircraft: Aircraft, airframe: Airframe) -> None:
        mixes = _deflections(aircraft)
        self._tunnel, self._travels = WindTunnel(aircraft, airframe, mixes), _travels(aircraft, airframe, mixes)
        self.airspeed, self.is_fast = 1.4 * airframe.stall_speed, airframe.is_compressible
        self._gear = float(not airframe.gear_retracts)
        self._has_slipstream = any(engine.has_propeller for engine in airframe.engines)
        (low, high), (_, high_with_flaps) = self._stall_alphas(0.0), self._stall_alphas(1.0)
        full_flap = float(self._measure({"flaps": 1.0}).variables.get("flap", [0.0])[0])
        attached = max(low + _STALL_MARGIN, 0.6 * low), max(high - _STALL_MARGIN, 0.5 * high)
        self.model = CoefficientModel(
            deflections=mixes,
            sizes=(airframe.wing_area, airframe.span, airframe.chord),
            alpha_range=attached,
            max_beta=_MAX_BETA,
            min_airspeed=0.5 * airframe.stall_speed,
            stall_alphas=(low, high),
            stall_per_flap=(high_with_flaps - high) / full_flap if full_flap else 0.0,
        )
        below, above = (
            np.append(near := edge + _PAST_ATTACHED, [far for far in _LARGE_ALPHAS if far > near[-1] + 0.05])
            for edge in (-attached[0], attached[1])
        )
        self._outer_alphas, self._inner_alphas = np.union1d(-below, above), np.linspace(*attached, 4)

        self._monomials, self._trials = self._plan_trials(airframe)
        self._clean = self._measure(self._trials)
        self._spread = np.maximum(self._clean.coefficients.std(axis=0), _LEAST_SPREAD)
        drag = lift_and_drag(self._clean.coefficients, self._trials["alpha"])[1]
        self._spread[0] = np.clip(
            np.median(drag), _LEAST_SPREAD[0], self._spread[0]
        )  # a glider's is a small part of CX
        fitted = self._fit(self._clean, self._clean.coefficients, _FAST_TOLERANCE if self.is_fast else _TOLERANCE)
        self._add(CoefficientTerm(name, times, (value,)) for (name, times), value in fitted.items())

    def add_stall_and_large_motions(self) -> None:
        deflections = {
            name: np.unique(np.clip(_both_ways(_DEFLECTIONS), *ends).round(6)) for name, ends in self._travels.items()
        }
        large = {"beta": _both_ways(_BETAS)} | deflections
        stalled = large | {name: _both_ways([0.0, *sizes]) for name, sizes in _RATES.items()}
        stalled |= {
            name: np.unique(np.clip(_both_ways([0.0, 0.25, 1.6]), *ends)) for name, ends in self._travels.items()
        }
        stalled |= {"beta": _both_ways([0.0, *_BETAS])}
        stalled |= {"slipstream": np.array([0.0, 0.5, 1.5, MAX_SLIPSTREAM])} if self._has_slipstream else {}
        is_separated = ~np.isin(self._outer_alphas, self.model.alpha_range)
        self._add_table({"alpha": self._outer_alphas}, is_separated)
        for name, points in large.items():
            is_large = np.abs(points) > (_MAX_BETA if name == "beta" else _MAX_DEFLECTION) + 1e-5
            self._add_table({name: points, "alpha": self._inner_alphas}, is_large[:, None])
        for name, points in stalled.items():
            self._add_table({"alpha": self._outer_alphas, name: points}, np.outer(is_separated, points != 0.0))

    def add_changes(self, variable: str, control: str, settings: Floats) -> None:
        """For each of a control's settings after the first, which changes nothing. It sets that variable."""
        tables: dict[tuple[str, _Monomial], Floats] = defaultdict(lambda: np.zeros(len(settings)))
        points = self._measure({control: settings}).variables[variable]
        order = np.argsort(points)
        if np.diff(points[order]).min(initial=1.0) < 1e-6:
            return
        clean_error = self._clean.coefficients - body_coefficients(self.model, self._clean.variables)
        for number, setting in enumerate(settings[1:], 1):
            found = self._measure(self._trials | {control: setting})
            change = found.coefficients - body_coefficients(self.model, found.variables) - clean_error
            tolerance = _MACH_TOLERANCE if variable == "mach" else _TOLERANCE
            for key, value in self._fit(found, change, tolerance).items():
                tables[key][number] = value
        if not tables:
            return
        self._add(tabulated(*key, {variable: points[order]}, values[order]) for key, values in tables.items())
        is_separated = ~np.isin(self._outer_alphas, self.model.alpha_range)
        is_kept = np.outer(order != 0, is_separated)
        self._add_table({variable: points[order], "alpha": self._outer_alphas}, is_kept, {control: settings[order]})

    def _measure(self, asked: Mapping[str, ArrayLike]) -> Measurements:
        return self._tunnel.measure({"airspeed": self.airspeed, "gear": self._gear} | dict(asked))

    def _add(self, terms: Iterable[CoefficientTerm]) -> None:
        self.model = structs.replace(self.model, terms=(*self.model.terms, *terms))

    def _stall_alphas(self, flaps: float) -> tuple[float, float]:
        """Either side of the longest stretch in which the panels are not stalled."""
        alphas = np.radians(np.linspace(-30.0, 45.0, 751))
        is_stalled = self._measure({"alpha": alphas, "flaps": flaps}).stalled
        ends = np.concatenate([alphas[:1], alphas[is_stalled], alphas[-1:]])
        widest = int(np.diff(ends).argmax())
        return min(float(ends[widest]), -0.05), max(float(ends[widest + 1]), 0.05)

    def _plan_trials(self, airframe: Airframe) -> tuple[list[_Monomial], dict[str, ArrayLike]]:
        """The polynomial's candidate terms, and random conditions in which a few variables at a time are not 0."""
        limits = {name: (-size, size) for name, size in ({"beta": _MAX_BETA} | _MAX_RATES).items()}
        limits |= {name: (-_SMALL_DEFLECTION, _SMALL_DEFLECTION) for name in self.model.deflections if name != "flap"}
        limits |= {
            name: tuple(np.clip(ends, -_MAX_DEFLECTION, _MAX_DEFLECTION)) for name, ends in self._travels.items()
        }
        curved = ["beta", *self._travels]
        factors = [(name,) for name in limits] + [(name, name) for name in curved]
        factors += [("beta", name) for name in limits if name != "beta"]
        factors += [pair for pair in combinations(self._travels, 2) if len({x.rpartition("_")[0] for x in pair}) == 1]
        monomials = [("alpha",) * power for power in range(6)]
        monomials += [("alpha",) * power + factor for factor in factors for power in range(4 - len(factor))]
        if self.is_fast:  # the cross-flow drag of a long fuselage
            monomials.append(("abs_beta", "beta"))
        if airframe.has_vortex_lift:
            monomials += [("abs_alpha", *factor) for factor in (("alpha",), *factors) if not factor[1:]]
        linear = [(), ("alpha",), ("alpha", "alpha"), *((name,) for name in limits)]
        if self._has_slipstream:
            monomials += [("slipstream",) * power + factor for factor in linear for power in (1, 2)]
            limits["slipstream"] = (0.0, _USUAL_SLIPSTREAM)
        monomials += [(*factor, "per_airspeed") for factor in linear if not self.is_fast]

        random, count, (low, high) = np.random.default_rng(0), 4 * len(monomials) + 600, self.model.alpha_range
        trimming = {"slipstream", *(name for name in self._travels if name.endswith("_mean"))}
        trials: dict[str, ArrayLike] = {
            name: random.uniform(*ends, count)
            * (random.random(count) < 0.5)
            * (~_is_straight(count) | (name in trimming))
            for name, ends in limits.items()
        }
        # Two trials in three are spread as steady flight is: from zero lift up, and mostly at small angles.
        lowest, shares = min(max(airframe.derivatives.zero_lift_alpha, low), 0.0), random.random(count)
        is_steady = np.arange(count) % 3 > 0
        trials["alpha"] = np.where(is_steady, lowest + (high - lowest) * shares**2, low + (high - low) * shares)
        if not self.is_fast:
            trials["airspeed"] = 1.0 / random.uniform(1.0 / airframe.top_speed, 1.0 / airframe.stall_speed, count)
        return monomials, trials

    def _fit(self, found: Measurements, wanted: Floats, tolerance: float) -> dict[tuple[str, _Monomial], float]:
        """Each chosen term's value, by its coefficient and its factors."""
        x, is_stalled = found.variables, found.stalled | self._clean.stalled
        # At high speed a large alpha would break the aircraft, so those trials count for less.
        usable = np.maximum(self.model.alpha_range[1] * (_MANOEUVRE_SPEED * self.airspeed / x["airspeed"]) ** 2, 0.06)
        weights = np.where(is_stalled, 0.02, 1.0) / (1.0 + (x["alpha"] / usable) ** 2)
        weights = (weights / np.sqrt(np.mean(weights**2)) * np.where(_is_straight(len(weights)), 3.0, 1.0))[:, None]
        candidates = np.array([_product(x, times) for times in self._monomials]).T * weights
        fitted = {}
        for half in (_LONGITUDINAL, _LATERAL):
            targets = (wanted / self._spread * weights)[:, half]
            for column, factors in stepwise_regression(candidates, targets, tolerance).items():
                for row, factor in zip(half, factors * self._spread[half], strict=True):
                    fitted[BODY_COEFFICIENTS[row], self._monomials[column]] = float(factor)
        return fitted

    def _add_table(self, axes: Mapping[str, Floats], is_kept: ArrayLike, controls: Mapping[str, Floats] = {}) -> None:
        """A table of what the model still lacks. `controls` sets its first variable, if that cannot be asked for."""
        asked = {**controls, **dict(list(axes.items())[len(controls) :])}
        grid = np.meshgrid(*asked.values(), indexing="ij")
        found = self._measure({name: values.ravel() for name, values in zip(asked, grid, strict=True)})
        lacking = (found.coefficients - body_coefficients(self.model, found.variables)).reshape(*grid[0].shape, 6)
        for half in (_LONGITUDINAL, _LATERAL):
            is_large = np.abs(lacking / self._spread)[..., half].max(axis=-1) > _TOLERANCE
            if (is_used := is_large & is_kept).any():
                self._add(tabulated(BODY_COEFFICIENTS[row], (), axes, lacking[..., row] * is_used) for row in half)


def _product(variables: Mapping[str, Floats], names: Sequence[str]) -> Floats:
    return np.asarray(math.prod((variables[name] for name in names), start=np.ones_like(variables["alpha"])))
