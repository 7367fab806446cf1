"""Blanking out what is no language: markup, code, addresses, mentions and identifiers."""

import re
from functools import cache

# Repeats are possessive or bounded, so that no text takes more than linear time.
_MARKUP = r"""
    <(?:
        (?P<raw>script|style|code|pre)\b[^<>]*+>(?:[^<]++|<(?!/?(?P=raw)\b))*+</(?P=raw)>
      | !--(?:[^<-]++|-(?!->))*+-->
      | [/!?]?[a-z][^<>]*+>
    )
  | ```[^`]*+``` | `(?<![a-z]`)[^`\n]++`
  | \]\([^()\n]*+\) | \[/?(?:url|img|quote|color|size|[biu])(?:=[^\[\]]*+)?\]
  | \{\{[^{}]*+\}\} | \{[a-z_0-9]++\} | \x1b\[[0-9;]*+m
"""
_MARKUP_SIGN = re.compile(r"[<`\]{\x1b]")
_ENDINGS = r"""(?-i:
    com|org|net|edu|gov|info|io|co\.[a-z]{2}|[a-z]{2}(?=/)|(?<=[a-z]{4}\.)[a-z]{2}
    |html?|php|pdf|jpe?g|png|txt|docx?|xlsx?|csv|json|py|js|exe|zip
)(?![^\W_])"""
_ADDRESS = rf"""
    (?<![a-z0-9_.+%/=\\-])(?:
        (?:(?:https?|ftp|file)://|www\.|mailto:|data:[a-z]++/|[a-z]:\\|~?/(?=[\w.-]++/))
        [^\s<>"，。、）]*+
      | [a-z0-9_.+%-]*+@[a-z0-9_][a-z0-9_.@-]*+
      | (?=[a-z0-9_./-]{{0,200}}?[a-z0-9]\.{_ENDINGS})[a-z0-9_./?=&%\#-]++
      | (?=[a-z+/-]*+[0-9=])[a-z0-9+/=_-]{{16,}}+(?![^\W_])
      | [a-z0-9]++(?:_++[a-z0-9]++)++
    )
  | (?<![\w:])(?:[0-9a-f]{{0,4}}:){{2,7}}[0-9a-f]{{1,4}}(?!\w)  # IPv6 and hardware addresses
  | (?<!\S):[dpos](?!\w) | \\[a-z]++  # emoticons and TeX
"""
# Searching for these is ten times as fast, and every address has one. It runs to the next space.
_ADDRESS_SIGN = rf"""
    [@/\\_=.:]
    (?:(?<![./:]) | (?<=:)[a-fops] | (?<=/)(?=[\w.+-]*/|[\w+]{{8}})
      | (?<=www\.) | (?<=\.){_ENDINGS})\S*
"""
_ENTITY = re.compile(r"&(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z][a-zA-Z0-9]{1,9});")
_INVISIBLE = "\u200b"


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE | re.IGNORECASE)


def sign_places(text: str) -> list[int]:
    """Where `blank_markup` may find something. This is many times as fast, on many texts joined."""
    signs = (_MARKUP_SIGN, _compiled(_ADDRESS_SIGN), _ENTITY)
    return sorted(found.start() for sign in signs for found in sign.finditer(text))


def blank_markup(text: str) -> str:
    """The text with its noise blanked and its entities decoded. Every character keeps its place."""
    if _MARKUP_SIGN.search(text):
        text = _compiled(_MARKUP).sub(_blank, text)
    parts, done = [], 0
    for sign in _compiled(_ADDRESS_SIGN).finditer(text):
        start = max(text.rfind(" ", done, sign.start()), done)
        parts += [text[done:start], _compiled(_ADDRESS).sub(_blank, text[start : sign.end()])]
        done = sign.end()
    text = "".join(parts) + text[done:]
    return _ENTITY.sub(_decode, text) if "&" in text else text


def _blank(found: re.Match[str]) -> str:
    return " " * (found.end() - found.start())


def _decode(found: re.Match[str]) -> str:
    from html import unescape  # its table of names takes long to load

    char = unescape(found[0])
    return (char if len(char) == 1 else " ").ljust(len(found[0]), _INVISIBLE)
