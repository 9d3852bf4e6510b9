"""Game records: small JSON files that replay a game exactly and tell it as events."""

from chicago_env.events import Event
from chicago_env.records.cards import card_record
from chicago_env.records.dice import dice_record
from chicago_env.records.record import Record

__all__ = ["Event", "Record", "card_record", "dice_record"]
