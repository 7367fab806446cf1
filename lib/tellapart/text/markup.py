"""Blanking out what is no language: markup, code, addresses, mentions and identifiers."""

import re
from functools import cache

# Each alternative begins at a word's start or at a sign, and is possessive, to take linear time.
_NOISE = r"""
    <(?:
        (?P<raw>script|style|code|pre)\b[^<>]*+>(?:[^<]++|<(?!/?(?P=raw)\b))*+</(?P=raw)>
      | !--(?:[^<-]++|-(?!->))*+-->
      | [/!?]?[a-z][^<>]*+>
    )
  | ```[^`]*+``` | `[^`\n]++`(?![a-z])
  | \]\([^()\s]*+[^()\n]*+\) | \[/?(?:url|img|quote|color|size|[biu])(?:=[^\[\]]*+)?\]
  | \{\{[^{}]*+\}\} | \{[a-z_0-9]++\} | \\[a-z]++ | \x1b\[[0-9;]*+m
  | (?<![a-z0-9_.+%/=\\-])(?:
        (?:(?:https?|ftp|file)://|www\.|mailto:|data:|[a-z]:\\|~?/(?=[\w.-]++/))[^\s<>"，。、）]*+
      | [a-z0-9_.+%-]*+@[a-z0-9_][a-z0-9_.@-]*+
      | (?=[a-z0-9_./-]{1,200}?[a-z0-9]\.
           (?-i:com|org|net|edu|gov|info|io|co\.[a-z]{2}|[a-z]{2}(?=/)|html?|php|pdf|jpe?g|png|txt|docx?|xlsx?|csv|json|py|js|exe|zip)
           (?![^\W_]))[a-z0-9_./?=&%#-]++
      | (?=[a-z+/-]*+[0-9_=])[a-z0-9+/=_-]{16,}+(?![^\W_])
      | [a-z0-9]++(?:_++[a-z0-9]++)++
    )
"""
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,9});")
_INVISIBLE = "\u200b"


@cache
def _noise() -> re.Pattern[str]:
    return re.compile(_NOISE, re.VERBOSE | re.IGNORECASE)


def blank_markup(text: str) -> str:
    """The text with its noise blanked and its entities decoded. Every character keeps its place."""
    text = _noise().sub(_blank, text)
    return _ENTITY.sub(_decode, text) if "&" in text else text


def _blank(found: re.Match[str]) -> str:
    return " " * (found.end() - found.start())


def _decode(found: re.Match[str]) -> str:
    from html import unescape  # its table of names takes long to load

    char = unescape(found[0])
    return (char if len(char) == 1 else " ").ljust(len(found[0]), _INVISIBLE)
