"""How compiled code reads Python's objects: they are packed into words, which numba types then stand for.

An attrs object becomes a pointer to its fields, of 8 bytes each. A sequence becomes a pointer to its length
and the address of its items. An `array` is not copied, so Python sees what the kernel writes to it.

So `frame.slots[0].secret` reads the same in Python and in the kernel, where every argument is one word and
nothing is allocated or reference-counted. Memory is safe for three reasons:

- Only numbers can be assigned, so no pointer changes once it is packed.
- `Packed` keeps alive all that the words point to.
- No index is out of range. That includes NONE, which Python would take for the last item. The kernel checks
  each one if NUMBA_BOUNDSCHECK=1, as it is in the tests. Otherwise it does not: it takes a fifth longer.
"""

# mypy: disable-error-code="misc, untyped-decorator"

import operator
import struct
from array import array
from functools import cache
from typing import Any, get_origin

import attrs
from llvmlite import ir
from numba import extending, types
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AttributeTemplate

# Packing

WORD_SIZE = 8


@cache
def fields_of(cls: type) -> dict[str, Any]:
    """Each field's annotation, in the order that they are laid out."""
    return {field.name: field.type for field in attrs.fields(attrs.resolve_types(cls))}


def is_frozen(annotation: Any) -> bool:
    """attrs makes only its frozen classes hashable."""
    return attrs.has(annotation) and annotation.__hash__ is not None


@cache
def is_constant_tuple(annotation: Any) -> bool:
    return get_origin(annotation) is tuple and is_frozen(annotation.__args__[0])


class Packed:
    """A tuple of frozen objects, such as a task's nodes, is packed once for all that share `constants`."""

    def __init__(self, root: object, annotation: Any, constants: dict[int, "Packed"] | None = None) -> None:
        self._constants = constants
        self._root = root  # keeps the arrays alive, and the ids below unique
        self._words = array("q")
        self._pointers: list[int] = []
        self._places: dict[int, int] = {}
        start = self._place(root, annotation)
        base = self._words.buffer_info()[0]
        for pointer in self._pointers:
            self._words[pointer] = base + WORD_SIZE * self._words[pointer]
        self.address = base + WORD_SIZE * start

    def _reserve(self, words: int) -> int:
        self._words.extend([0] * words)
        return len(self._words) - words

    def _point(self, at: int, to: int) -> None:
        self._words[at] = to
        self._pointers.append(at)

    def _write(self, at: int, value: Any, annotation: Any) -> None:
        if annotation is int or annotation is bool:
            self._words[at] = value
        elif annotation is float:
            (self._words[at],) = struct.unpack("q", struct.pack("d", value))
        elif self._constants is not None and is_constant_tuple(annotation):
            if id(value) not in self._constants:
                self._constants[id(value)] = Packed(value, annotation)
            self._words[at] = self._constants[id(value)].address
        else:
            self._point(at, self._place(value, annotation))

    def _place(self, value: Any, annotation: Any) -> int:
        if id(value) not in self._places:
            place = self._object if isinstance(annotation, type) else self._sequence
            self._places[id(value)] = place(value, annotation)
        return self._places[id(value)]

    def _object(self, value: object, cls: type) -> int:
        fields = fields_of(cls)
        start = self._reserve(len(fields))
        for at, (name, annotation) in enumerate(fields.items(), start):
            self._write(at, getattr(value, name), annotation)
        return start

    def _sequence(self, items: Any, annotation: Any) -> int:
        start = self._reserve(2)
        self._words[start] = len(items)
        if isinstance(items, array):
            self._words[start + 1] = items.buffer_info()[0]
            return start
        self._point(start + 1, self._reserve(len(items)))
        if annotation.__args__[0] in (int, bool):
            self._words[start + 2 :] = array("q", items)
            return start
        for at, item in enumerate(items, start + 2):
            self._write(at, item, annotation.__args__[0])
        return start


# numba's view of the words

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


def checked_index(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """The comparison is unsigned, so a negative index is out of range too."""
    index = context.cast(builder, args[1], signature.args[1], types.int64)
    if context.enable_boundscheck:
        outside = builder.icmp_unsigned(">=", index, load(context, builder, args[0], 0, types.int64))
        with builder.if_then(outside, likely=False):
            context.call_conv.return_user_exc(builder, IndexError, ("a kernel index is out of range",))
    return index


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
    return load(context, builder, block, *field_of(owner, name), is_frozen(owner.cls))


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
    index = checked_index(context, builder, signature, args)
    return load_item(context, builder, signature.args[0], args[0], index)


@extending.lower_builtin(operator.setitem, Items, types.Integer, types.Any)
def set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = signature.args[0].item
    index = checked_index(context, builder, signature, args)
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
