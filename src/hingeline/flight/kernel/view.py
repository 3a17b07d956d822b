"""Makes the `Craft` that the laws see, out of pointers into a batch and into a thread's scratch block.

The block starts with the rows of `SCRATCH_SCHEMAS`, and ends with room for a spare copy of the tile.
"""

from collections.abc import Sequence
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from hingeline.flight.airframe.tables import Airframe
from hingeline.flight.craft import Air, Command, Craft, Flows, Surroundings
from hingeline.flight.kernel.tile import Rows
from hingeline.physics.compiled.columns import Columns, RowList, is_list
from hingeline.physics.compiled.constants import INDEX, Constants, Items, fields_of
from hingeline.physics.compiled.lanes import TILE_BITS
from hingeline.physics.compiled.rows import Access, rows_from

SCRATCH_SCHEMAS = (Air, Command, Flows)
SCRATCH_STRIDE = TILE_BITS // 64


def tile_viewer(model_type: Any, kept_schemas: Sequence[type], bits: int) -> Any:
    """Its `rows` holds, for each schema in turn, its first row and then the first row of each of its lists in it."""
    working, schemas = Access(TILE_BITS // bits, bits), [*kept_schemas, *SCRATCH_SCHEMAS]
    shared = Constants(Airframe, bits), Constants(Surroundings), Items(float)
    craft_type = types.NamedTuple([*shared, *(Columns(schema, working) for schema in schemas)], Craft)
    rows_type = types.BaseTuple.from_types([RowList(float, working._replace(bits=64)), RowList(float, working)], Rows)
    result = types.Tuple([model_type, craft_type, rows_type, rows_type])

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data, scratch, rows, parameters, airframe, world, heights = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, values, strict=True)
            if isinstance(kind, types.Array)
        )

        def struct(*members: Any) -> Any:
            return cgutils.make_anonymous_struct(builder, members)

        row_count, column_count = cgutils.unpack_tuple(builder, data.shape, 2)
        kept, worked = (data.data, column_count, values[1]), (scratch.data, INDEX(SCRATCH_STRIDE), INDEX(0))
        views, table = [], rows.data
        for schema in schemas:
            view = struct(*(worked if schema in SCRATCH_SCHEMAS else kept), builder.gep(table, [INDEX(1)]))
            views.append(rows_from(builder, view, builder.load(table)))
            table = builder.gep(table, [INDEX(1 + sum(map(is_list, fields_of(schema).values())))])
        field = struct(heights.data, heights.nitems)
        craft = context.make_tuple(builder, craft_type, [airframe.data, world.data, field, *views])
        spare_start = builder.sub(scratch.nitems, builder.mul(row_count, INDEX(working.width)))
        spare = builder.gep(scratch.data, [spare_start]), INDEX(working.width), INDEX(0)
        blocks = [context.make_tuple(builder, rows_type, [struct(*block)] * 2) for block in (kept, spare)]
        return context.make_tuple(builder, result, [parameters.data, craft, *blocks])

    return intrinsic(lambda _typing, a, b, c, d, e, f, g, h: (result(a, b, c, d, e, f, g, h), emit))
