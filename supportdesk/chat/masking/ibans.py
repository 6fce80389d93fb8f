import re
from collections.abc import Iterator
from functools import cache

from stdnum import numdb
from stdnum.iso7064 import mod_97_10

from supportdesk.chat.masking.spans import GAP, Span, compact

OPENING = re.compile(rf"(?i)(?:(?<![a-z0-9])|(?<=iban))(?=([a-z]){GAP}([a-z]){GAP}\d{GAP}\d)")


@cache
def _whole(country: str) -> re.Pattern[str] | None:
    """Each country's IBANs have one length and one layout of letters and digits."""
    layout = numdb.get("iban").info(country)[0][1].get("bban")  # such as "4!a6!n8!n"
    if not layout:
        return None
    classes = {"n": r"\d", "a": "[a-z]", "c": r"[a-z\d]"}
    fields = re.findall(r"(\d+)!([nac])", f"1!a2!n{layout}")
    return re.compile("[a-z]" + "".join(f"(?:{GAP}{classes[kind]}){{{size}}}" for size, kind in fields), re.IGNORECASE)


def find(text: str) -> Iterator[Span]:
    for opening in OPENING.finditer(text):
        pattern = _whole((opening[1] + opening[2]).upper())
        if pattern and (found := pattern.match(text, opening.start())):
            number = compact(found[0]).upper()
            if mod_97_10.is_valid(number[4:] + number[:4]):
                yield Span(found.start(), found.end(), "IBAN", number[-4:])
