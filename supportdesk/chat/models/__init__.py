from supportdesk.chat.models.privacy import Leftover, MaskedNumber, Retention
from supportdesk.chat.models.threads import Conversation, SearchWords, Status, Turn
from supportdesk.chat.models.workspace import DailyQuality, Helpdesk, Review, SavedPrompt

__all__ = [
    "Conversation",
    "DailyQuality",
    "Helpdesk",
    "Leftover",
    "MaskedNumber",
    "Retention",
    "Review",
    "SavedPrompt",
    "SearchWords",
    "Status",
    "Turn",
]
