from django.utils.translation import gettext as _


class Refused(Exception):
    """A request that we decline, with a stable code for programs and a sentence for people."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class NotFound(Refused):
    """One answer for what is missing and what is someone else's, so that neither can be told from the other."""

    def __init__(self, message: str = "") -> None:
        super().__init__("not_found", message or _("That does not exist, or is not yours."))
