"""The numbers that slopes may be taken by, apart from states and controls, and where the step reads each."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

import numpy as np
from msgspec import structs

from hingeline.aircraft.aircraft import Aircraft
from hingeline.aircraft.coefficients import CoefficientModel, CoefficientTerm
from hingeline.common.arrays import Floats
from hingeline.common.errors import HingelineError, suggestion
from hingeline.compiler.schemas import pack, placed_fields, slots_of
from hingeline.dynamics.airframe.table_figures import table_slopes
from hingeline.dynamics.airframe.tables import with_tables
from hingeline.dynamics.compiled import CompiledModel, KernelArguments, parameters_of
from hingeline.dynamics.constants import Airframe
from hingeline.physics.vectors import Vec3
from hingeline.simulation.compiling import coefficient_model

MOST_PARAMETERS = 500
_NOT_ZERO = 1e-30  # a coefficient of 0 has no place among the constants


class StepParameter(NamedTuple):
    name: str
    value: float
    place: str
    """The kernel's argument that it changes: "data", "parameters" or "airframe"."""
    slopes: dict[int, float]
    """Of each row or slot there."""


def chosen_parameters(
    aircraft: Aircraft, compiled: CompiledModel, names: Sequence[str], uses_grids: bool
) -> tuple[list[StepParameter], CompiledModel, KernelArguments]:
    """A vector or a table gives one for each of its numbers. Also the model to differentiate, and its constants, with a
    place for each parameter. If it `uses_grids`, those hold the tables that are not parameters.
    """

    def with_model(airframe: Airframe, model: CoefficientModel) -> Airframe:
        return with_tables(airframe, aircraft, model, True, lambda term: uses_grids and term_name(term) not in names)

    if tables := coefficient_model(aircraft) if compiled.airframe.tables.replaces_panels else None:
        compiled = CompiledModel(with_model(compiled.airframe, tables), compiled.physics, compiled.longest_step)
    constants = compiled.kernel(64)[1]
    known = dict(_of_external(compiled)) | dict(_of_flight_model(compiled, constants.parameters))
    if wanted := [name for name in names if name not in known]:
        terms = {term_name(term): number for number, term in enumerate(tables.terms if tables else ())}
        if not tables or (missing := [name for name in wanted if name not in terms]):
            name = missing[0] if tables else wanted[0]
            remedy = suggestion(name, [*known, *terms]) + (
                "" if tables else ' Only an aircraft on tables has coefficients: pass physics="tables".'
            )
            raise HingelineError(f"There is no parameter '{name}'. {remedy}")
        chosen = {name: terms[name] for name in wanted}
        packed, coefficients = _of_coefficients(aircraft, compiled.airframe, tables, chosen, with_model)
        known, constants = known | coefficients, constants._replace(airframe=packed)
    return [parameter for name in names for parameter in known[name]], compiled, constants


def term_name(term: CoefficientTerm) -> str:
    """Such as Cm_0, Cm_q, or Cm_q(alpha) for a table."""
    return f"{term.coefficient}_{'_'.join(term.times) or 0}" + f"({', '.join(term.over)})" * bool(term.over)


def _numbered(name: str, count: int) -> list[str]:
    return [f"{name}[{n}]" for n in range(count)] if count > 1 else [name]


def _of_external(compiled: CompiledModel) -> Iterator[tuple[str, list[StepParameter]]]:
    for name, _, first, rows in compiled.fields[0]:
        yield (
            name,
            [StepParameter(each, 0.0, "data", {row: 1.0}) for row, each in enumerate(_numbered(name, rows), first)],
        )


def _of_flight_model(compiled: CompiledModel, packed: Floats) -> Iterator[tuple[str, list[StepParameter]]]:
    public = {field.name for field in fields(compiled.physics) if field.init}
    model: Any = type(compiled.physics)
    for name, (kind, first) in placed_fields(parameters_of(model)).items():
        if name in public and kind not in (bool, int):
            start, count = (
                (first, slots_of(kind)) if kind in (float, Vec3) else packed.view(np.int64)[first : first + 2]
            )
            slots = enumerate(_numbered(name, count), start)
            yield name, [StepParameter(each, float(packed[n]), "parameters", {int(n): 1.0}) for n, each in slots]


def _of_coefficients(
    aircraft: Aircraft,
    airframe: Airframe,
    tables: CoefficientModel,
    terms: dict[str, int],
    with_model: Callable[[Airframe, CoefficientModel], Airframe],
) -> tuple[Floats, dict[str, list[StepParameter]]]:
    """The packed constants are linear in each coefficient, so one change of it gives their slopes exactly."""
    if (count := sum(len(tables.terms[number].values) for number in terms.values())) > MOST_PARAMETERS:
        raise HingelineError(f"Those tables have {count} numbers. Take slopes by up to {MOST_PARAMETERS} at a time.")
    values = {number: [x or _NOT_ZERO for x in tables.terms[number].values] for number in terms.values()}
    alpha = airframe.derivatives.zero_lift_alpha

    def packed() -> Floats:
        changed = (structs.replace(t, values=tuple(values.get(n, t.values))) for n, t in enumerate(tables.terms))
        model, derivatives = structs.replace(tables, terms=tuple(changed)), airframe.derivatives
        if aircraft.description.has_own_tables:  # the integrator takes its implicit damping from them
            new, old = (table_slopes(aircraft, airframe, each, alpha).damping for each in (model, tables))
            derivatives = derivatives._replace(damping=derivatives.damping + new - old)
        return pack(Airframe, with_model(airframe._replace(derivatives=derivatives), model))

    base, found = packed(), dict[str, list[StepParameter]]()
    for name, number in terms.items():
        for n, each in enumerate(_numbered(name, len(values[number]))):
            value = values[number][n]
            values[number][n] += (change := float(np.copysign(1.0, value)))
            moved, values[number][n] = packed(), value
            slots = np.flatnonzero(moved.view(np.int64) != base.view(np.int64)).tolist()
            slopes = {slot: float(moved[slot] - base[slot]) * change for slot in slots}
            found.setdefault(name, []).append(StepParameter(each, tables.terms[number].values[n], "airframe", slopes))
    return base, found
