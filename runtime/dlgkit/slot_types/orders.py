"""Orders. Their items are made of other slots, so `nlu/orders` reads them and `nlg/item_names` names them."""

import datetime as dt
from collections.abc import Hashable

from dlgkit.slot_types import Phrase, TypeHandler
from dlgkit_dsl.model.types import OrderType, Row


class OrderHandler(TypeHandler[OrderType]):
    def show(self, value: Row, now: dt.datetime) -> str:
        return str(value[OrderType.KIND]).replace("_", " ")

    @property
    def look(self) -> Hashable:
        return self.type

    def question(self, label: str) -> Phrase:
        return Phrase("order_ask")

    def refusal(self, now: dt.datetime) -> Phrase:
        return Phrase("order_too_long", {"most": str(OrderType.MOST_ITEMS)})
