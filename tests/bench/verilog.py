"""The tokens of a SystemVerilog file. The benchmark has its own, so that it shares no blind spot with cairn."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

TOKEN = re.compile(
    r"""(?P<blank>\s+|//[^\n]*|/\*.*?\*/|\(\*(?!\)).*?\*\))
      | `define(?:\\\n|[^\n])* | `(?:include|timescale|default_nettype|undef)[^\n]*
      | "(?:\\.|[^"\\])*"
      | \d*'[sS]?[bodhBODH]\s*[0-9a-fA-FxXzZ?_]+ | '[01xXzZ] | \d[\d_]*
      | [`$]?[A-Za-z_][\w$]*
      | <<<|>>>|===|!==|<<|>>|<=|>=|==|!=|&&|\|\||\*\*|\+\+|--|::|\+:|-:|~&|~\||~\^|\^~|[-+|&^]=|\.\*|'\{|'\(
      | .""",
    re.VERBOSE | re.DOTALL,
)
OPENERS, CLOSERS = ("(", "[", "{", "'(", "'{"), (")", "]", "}")


@dataclass(frozen=True)
class Token:
    text: str
    start: int
    end: int
    line: int

    @property
    def is_name(self) -> bool:
        return self.text[:1].isalpha() or self.text[:1] == "_"


def tokens(source: str) -> Iterator[Token]:
    line = 1
    for found in TOKEN.finditer(source):
        if not found["blank"]:
            yield Token(found[0], found.start(), found.end(), line)
        line += found[0].count("\n")


def active(source: str, defines: Collection[str]) -> list[Token]:
    """The tokens in the branches of `ifdef` that these macros choose, without directives and calls of macros."""
    kept: list[Token] = []
    # For each open `ifdef`: whether its current branch is chosen, and whether any was.
    branches: list[tuple[bool, bool]] = []
    rest = list(tokens(source))[::-1]
    while rest:
        token = rest.pop()
        if token.text in ("`ifdef", "`ifndef"):
            chosen = (rest.pop().text in defines) == (token.text == "`ifdef")
            branches.append((chosen, chosen))
        elif token.text in ("`elsif", "`else"):
            holds, was_chosen = token.text == "`else" or rest.pop().text in defines, branches[-1][1]
            branches[-1] = (holds and not was_chosen, holds or was_chosen)
        elif token.text == "`endif":
            branches.pop()
        elif token.text.startswith("`"):
            if rest and rest[-1].text == "(" and rest[-1].start == token.end:
                drop_group(rest)
        elif all(chosen for chosen, _ in branches):
            kept.append(token)
    return kept


def drop_group(reversed_tokens: list[Token]) -> None:
    depth = 0
    while reversed_tokens:
        text = reversed_tokens.pop().text
        depth += (text in OPENERS) - (text in CLOSERS)
        if depth == 0:
            return


def modules(found: list[Token]) -> dict[str, list[Token]]:
    """The tokens of each module, from behind its name to `endmodule`."""
    starts = [at for at, token in enumerate(found) if token.text == "module"]
    ends = [at for at, token in enumerate(found) if token.text == "endmodule"]
    return {
        found[start + 1].text: found[start + 2 : end + 1] for start, end in zip(starts, ends, strict=True)
    }


class Cursor:
    def __init__(self, found: list[Token]) -> None:
        self.tokens, self.at = found, 0

    @property
    def next(self) -> Token:
        return self.tokens[self.at]

    @property
    def last(self) -> Token:
        return self.tokens[self.at - 1]

    def take(self) -> Token:
        self.at += 1
        return self.last

    def accept(self, *texts: str) -> bool:
        fits = self.next.text in texts
        self.at += fits
        return fits

    def skip_group(self) -> None:
        """Passes one token, or a bracket with all that is in it."""
        if self.take().text in OPENERS:
            while not self.accept(*CLOSERS):
                self.skip_group()

    def skip_past(self, text: str) -> None:
        while not self.accept(text):
            self.skip_group()
