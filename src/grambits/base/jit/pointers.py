"""Give a kernel bare pointers in place of arrays: they are smaller, and indexed with no check."""

from __future__ import annotations

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.datamodel.models import PointerModel, PrimitiveModel
from numba.extending import intrinsic, lower_builtin, register_model


class _Records(types.CPointer):  # type: ignore[misc]
    """Numba's own pointer cannot give a record by reference, as in `items[3].symbol = 7`."""


class _Reference(types.Record):  # type: ignore[misc]
    """Numba's own record cannot be part of a tuple that a function returns."""


register_model(_Records)(PointerModel)


@register_model(_Reference)
class _ReferenceModel(PrimitiveModel):  # type: ignore[misc]
    def __init__(self, models: Any, kind: Any) -> None:
        super().__init__(models, kind, ir.ArrayType(ir.IntType(8), kind.size).as_pointer())


@lower_builtin(operator.getitem, _Records, types.Integer)  # type: ignore[untyped-decorator]
def _record_at(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.gep(arguments[0], [arguments[1]])


def _bare(kind: Any) -> Any:
    if isinstance(kind, types.Record):
        fields = [(name, field._asdict()) for name, field in kind.fields.items()]
        return _Reference(fields, kind.size, kind.aligned)
    if not isinstance(kind, types.Array):
        return kind
    return (_Records if isinstance(kind.dtype, types.Record) else types.CPointer)(kind.dtype)


@intrinsic  # type: ignore[untyped-decorator]
def pointers(_: Any, fields: Any) -> Any:
    """Return the same named tuple, with a pointer in place of each array."""
    result = types.NamedTuple([_bare(kind) for kind in fields], fields.instance_class)

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = cgutils.unpack_tuple(builder, arguments[0])
        for index, kind in enumerate(fields):
            if isinstance(kind, types.Array):
                values[index] = context.make_array(kind)(context, builder, values[index]).data
        return context.make_tuple(builder, result, values)

    return result(fields), build
