"""Environments for Chicago: the card game of draw poker and tricks, and the dice game."""

from chicago_env.cards.aec import cards_env
from chicago_env.cards.batch import BatchEnv, Step
from chicago_env.cards.hands import hand_category, hand_strength
from chicago_env.cards.rules import Rules
from chicago_env.cards.view import View

__all__ = ["BatchEnv", "Rules", "Step", "View", "cards_env", "hand_category", "hand_strength"]
