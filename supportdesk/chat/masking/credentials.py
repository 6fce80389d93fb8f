"""Secrets that can be told by their own shape, or by what stands before them."""

import re
from collections.abc import Iterator

from supportdesk.chat.masking.spans import Span

BY_SHAPE = re.compile(
    r"""(?x) (?<![\w-]) (
        sdesk_[\w-]{30,}                              # our own API tokens
      | sk-(?=[\w-]{0,80}\d)[\w-]{32,}                # OpenAI, Anthropic
      | ([sr]k_(live|test)|whsec)_\w{16,}             # Stripe
      | (AKIA|ASIA)[A-Z0-9]{16}\b                     # AWS
      | gh[pousr]_\w{30,} | github_pat_\w{30,} | glpat-[\w-]{20,} | npm_\w{36}
      | xox[abeprs]-[\w-]{10,}                        # Slack
      | AIza[\w-]{35}                                 # Google
      | SG\.[\w-]{20,}\.[\w-]{30,}                    # SendGrid
      | shp(at|ca|pa|ss)_\w{32}                       # Shopify
      | [\w~.-]{3}\dQ~[\w~.-]{31,34}                  # Entra client secrets
      | eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*            # JSON web tokens
    )""",
    re.ASCII,
)
_SPACES = r"(?:[^\S\r\n]|[\u200b\u2060\ufeff])*+"
_LABEL = (
    r"(?=[pcsa_])(?:pass(?:word|wd|code|phrase)|pwd|contraseña|secret(?:[ _-]?key(?:_base)?)?"
    r"|(?:api|private|secret[ _-]?access)[ _-]?key|(?:access|auth|api)[ _-]?token|(?-i:_(?:KEY|TOKEN|PASS)))"
    r"""[*_`"']{0,3}+"""  # the end of its quotes or emphasis
)
_VERB = r"\b(?:is|was|es|era)\b"
_COLON = rf"[:=\uff1a](?:[*_`]{{1,3}}(?=\s))?{_SPACES}(?:\r?\n(?:>|{_SPACES})*+)?"
_CHARACTER = r"""(?:[^\s"']|["'](?=[^\s"',;.)}\]>/]))"""  # a quote is part of a password unless it ends the value
_SYMBOL = "[!@#$%^&*+_]"
_DIGIT_OR_INNER_SYMBOL = rf"(?={_CHARACTER}{{0,60}}?(?:\d|{_SYMBOL}\w))"
_REMARK = (
    r"[*_]{0,2}(?:wrong|incorrect|invalid|expired|required|changed|forgotten|urgent|please|thanks)[*_!.,;]{0,9}(?!\S)"
)
# The surer the sign that a value follows, the less the value has to look like a password.
_PASSWORD = rf"""(?x: {_LABEL} (?:
      (?: = | {_SPACES}={_SPACES}(?=["']) ) ["']?+
    | {_SPACES} (?:{_VERB}{_SPACES})? {_COLON} ["']?+ (?={_CHARACTER}{{0,60}}?(?:\d|{_SYMBOL}))
    | {_SPACES} {_VERB} {_SPACES} ["']?+ {_DIGIT_OR_INNER_SYMBOL}
    ) (?!https?:|\[|{_REMARK}) (?=(?:{_CHARACTER}){{5}}[.,;]{{0,9}}[^\s"'.,;]) ({_CHARACTER}+(?<![.,;])) )"""
_NUMBER = r"(?:[ _-]?(?:number|code|num|no)\b)"
_FILLER = r"(?:[^\w\s]{0,4}+\s*+){0,3}+"
_IS = rf"(?:{_VERB}{_FILLER})"
_CODE = (
    r"(?=[csp])(?<![^\W_])(?:"
    rf"(?:cv[vc]2?|security\scode|código\sde\sseguridad){_NUMBER}?{_FILLER}{_IS}?"
    # "Pin 2027 to the top" names no PIN.
    rf"|(?:(?-i:PIN)|pin(?={_NUMBER}|\W{{0,9}}?(?:[:=]|{_VERB}))){_NUMBER}?{_FILLER}{_IS}?(?=\d{{4,8}}\b(?![-/]\d))"
    r")(\d{3,8})\b"
)
# The group of each is the secret.
BY_LABEL = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        _PASSWORD,
        _CODE,
        r"\b(?:AccountKey|SharedAccessKey|sig)=([\w+/%=]{20,})",
        r"\b(?:Bearer|Authorization: ?Basic) (?=[\w.~+/-]{0,60}\d)([\w.~+/-]{16,}=*)",
        r"://[^\s/:@]{0,100}:([^\s/@]{1,200})@",
    )
]


def find(text: str) -> Iterator[Span]:
    for found in BY_SHAPE.finditer(text):
        yield Span(*found.span(), "secret")
    for pattern in BY_LABEL:
        for found in pattern.finditer(text):
            yield Span(*found.span(1), "secret")
