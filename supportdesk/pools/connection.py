from django.conf import settings

from supportdesk.foundry.client import Foundry
from supportdesk.foundry.stream import Deadlines


def connect_to_foundry() -> Foundry:
    deadlines = Deadlines(settings.FIRST_EVENT_SECONDS, settings.SILENCE_SECONDS)
    return Foundry(settings.AZURE_CREDENTIAL, deadlines, settings.FOUNDRY_HEADERS)
