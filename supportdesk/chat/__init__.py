"""Conversations, their turns, the queue, and the engine that runs it."""
