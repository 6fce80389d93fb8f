"""Secrets that can be told by their own shape, or by what stands before them."""

import re
from collections.abc import Iterator

from supportdesk.chat.masking.spans import Span

BY_SHAPE = re.compile(
    r"""(?x) -----BEGIN[A-Z ]{0,20}PRIVATE\ KEY[A-Z ]{0,10}----- [\s\S]*? (-----END[A-Z ]{0,40}-----|\Z)
    | (?<![\w-]) (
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
_SAYS = r"""["']?[ \t]{0,3}(?::[ \t]{0,3}\r?\n|[:=]|\b(?:is|was|es|era)\b:?)[ \t]{0,3}["']?"""
# The group of each is the secret.
BY_LABEL = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        # A digit or a symbol inside tells a password from "the password is wrong".
        r"(?:password|passwd|passcode|pwd|contraseña|secret|api[ _-]?key|(?:access|auth|api)[ _-]?token)"
        rf"""{_SAYS}(?!https?:|\[)(?=[^\s"']{{0,60}}(?:\d|[!@#$%^&*+_]\w))([^\s"']{{5,}}[^\s"'.,;])""",
        r"\b(?:cvv2?|cvc2?|security code|código de seguridad)\W{0,3}(?:(?:is|es)\W{1,3})?(\d{3,4})\b",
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
