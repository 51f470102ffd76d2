"""numba types that give packed words the attributes, indexing and loops of the objects they came from.

So `frame.slots[0].secret` reads the same in Python and in the kernel, where every argument is one word and
nothing is allocated or reference-counted. Only numbers can be assigned. Indexes are not checked; the
tests run the same code as plain Python, where they are.
"""

# mypy: disable-error-code="misc, untyped-decorator"

import operator
from typing import Any, get_origin

from llvmlite import ir
from numba import extending, types
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AttributeTemplate

from dlgkit.learning.packing import fields_of

WORD = ir.IntType(64)
NUMBERS = {int: types.int64, bool: types.int64, float: types.float64}


class Object(types.Type):
    def __init__(self, cls: type) -> None:
        self.cls = cls
        super().__init__(f"{cls.__module__}.{cls.__name__}")


class Items(types.IterableType):
    def __init__(self, item: Any, frozen: bool) -> None:
        self.item, self.frozen = item, frozen
        super().__init__(f"{'tuple' if frozen else 'list'}[{item}]")

    @property
    def iterator_type(self) -> "Cursor":
        return Cursor(self)


class Cursor(types.SimpleIteratorType):
    def __init__(self, items: Items) -> None:
        self.items = items
        super().__init__(f"iter({items})", items.item)


def numba_type(annotation: Any) -> Any:
    if annotation in NUMBERS:
        return NUMBERS[annotation]
    if isinstance(annotation, type):
        return Object(annotation)
    return Items(numba_type(annotation.__args__[0]), get_origin(annotation) is tuple)


extending.register_model(Object)(extending.models.OpaqueModel)
extending.register_model(Items)(extending.models.OpaqueModel)


@extending.register_model(Cursor)
class CursorModel(extending.models.StructModel):
    def __init__(self, manager: Any, cursor: Cursor) -> None:
        super().__init__(
            manager, cursor, [("items", cursor.items), ("next", types.EphemeralPointer(types.int64))]
        )


def word_at(context: Any, builder: Any, block: Any, index: Any, kind: Any) -> Any:
    words = builder.bitcast(block, context.get_value_type(kind).as_pointer())
    return builder.gep(words, [WORD(index) if isinstance(index, int) else index], inbounds=True)


def load(context: Any, builder: Any, block: Any, index: Any, kind: Any, frozen: bool = True) -> Any:
    """Saying what cannot change lets LLVM keep it in a register across every store."""
    value = builder.load(word_at(context, builder, block, index, kind))
    if frozen or not isinstance(kind, types.Number):
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def load_item(context: Any, builder: Any, items: Items, header: Any, index: Any) -> Any:
    return load(
        context, builder, load(context, builder, header, 1, types.voidptr), index, items.item, items.frozen
    )


def field_of(owner: Object, name: str) -> tuple[int, Any]:
    fields = fields_of(owner.cls)
    return list(fields).index(name), numba_type(fields[name])


@extending.infer_getattr
class Fields(AttributeTemplate):
    key = Object

    def generic_resolve(self, owner: Object, name: str) -> Any:
        return field_of(owner, name)[1] if name in fields_of(owner.cls) else None


@extending.lower_getattr_generic(Object)
def get_field(context: Any, builder: Any, owner: Object, block: Any, name: str) -> Any:
    frozen = owner.cls.__hash__ is not None  # attrs makes only its frozen classes hashable
    return load(context, builder, block, *field_of(owner, name), frozen)


@extending.lower_setattr_generic(Object)
def set_field(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    index, kind = field_of(signature.args[0], name)
    value = context.cast(builder, args[1], signature.args[1], kind)
    builder.store(value, word_at(context, builder, args[0], index, kind))


@extending.type_callable(len)
def type_length(context: Any) -> Any:
    return lambda items: types.int64 if isinstance(items, Items) else None


@extending.type_callable(operator.getitem)
def type_get_item(context: Any) -> Any:
    return lambda items, index: items.item if isinstance(items, Items) else None


@extending.type_callable(operator.setitem)
def type_set_item(context: Any) -> Any:
    return lambda items, index, value: types.none if isinstance(items, Items) and not items.frozen else None


@extending.lower_builtin(len, Items)
def length(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return load(context, builder, args[0], 0, types.int64)


@extending.lower_builtin(operator.getitem, Items, types.Integer)
def get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    index = context.cast(builder, args[1], signature.args[1], types.int64)
    return load_item(context, builder, signature.args[0], args[0], index)


@extending.lower_builtin(operator.setitem, Items, types.Integer, types.Any)
def set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = signature.args[0].item
    index = context.cast(builder, args[1], signature.args[1], types.int64)
    target = word_at(context, builder, load(context, builder, args[0], 1, types.voidptr), index, kind)
    builder.store(context.cast(builder, args[2], signature.args[2], kind), target)
    return context.get_dummy_value()


@extending.lower_builtin("getiter", Items)
def start_loop(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    cursor = context.make_helper(builder, signature.return_type)
    with builder.goto_entry_block():
        counter = builder.alloca(WORD)
    builder.store(WORD(0), counter)
    cursor.items, cursor.next = args[0], counter
    return cursor._getvalue()


@extending.lower_builtin("iternext", Cursor)
@iternext_impl(RefType.UNTRACKED)
def continue_loop(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    cursor = context.make_helper(builder, signature.args[0], args[0])
    index = builder.load(cursor.next)
    more = builder.icmp_signed("<", index, load(context, builder, cursor.items, 0, types.int64))
    result.set_valid(more)
    with builder.if_then(more):
        result.yield_(load_item(context, builder, signature.args[0].items, cursor.items, index))
        builder.store(builder.add(index, WORD(1)), cursor.next)


def object_at(cls: type) -> Any:
    """A compiled function from a packed object's address to the object."""

    def convert(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], context.get_value_type(signature.return_type))

    return extending.intrinsic(lambda context, address: (Object(cls)(types.int64), convert))
