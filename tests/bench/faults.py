"""The kinds of fault, and those that fit an expression."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from verilog import CLOSERS, Cursor, Token

OPERATOR, CONSTANT, WIDTH, TERM, STATEMENT, SIGNAL, NEGATION = KINDS = (
    "operator",
    "constant",
    "width",
    "dropped-term",
    "dropped-statement",
    "wrong-signal",
    "negation",
)
LEVELS = "|| ; && ; | ; ^ ~^ ^~ ; & ; == != === !== ; < <= > >= inside ; << >> <<< >>> ; + - ; * / % ; **"
PRECEDENCE = {operator: level for level, row in enumerate(LEVELS.split(";")) for operator in row.split()}
MISTAKEN_BINARY = {
    "&&": "||",
    "||": "&&",
    "&": "|",
    "|": "& ^",
    "^": "| &",
    "==": "!= >= <=",
    "!=": "== > <",
    "<": "<= >",
    "<=": "< ==",
    ">": ">= <",
    ">=": "> ==",
    "+": "-",
    "-": "+",
    "<<": ">>",
    ">>": "<<",
    ">>>": ">>",
}
MISTAKEN_UNARY = {"&": "| ^", "|": "& ^", "^": "| &", "~&": "~|", "~|": "~&", "-": "~"}
JOINS_TERMS = ("&&", "||", "&", "|", "^", "+", "-")
CLOCK_OR_RESET = re.compile(r"(^|_)(clk|rst|reset|resetn)(_|$)", re.IGNORECASE)
NUMBER = re.compile(r"(?:(\d*)('[sS]?)([bodh])(\s*))?([\da-f_]+)", re.IGNORECASE)
BIT = ""


@dataclass(frozen=True)
class Fault:
    kind: str
    start: int
    end: int
    text: str
    # The changed line comes first.
    lines: tuple[int, ...]

    def planted_in(self, source: str) -> str:
        return source[: self.start] + self.text + source[self.end :]


def near_numbers(literal: str) -> list[str]:
    """The literals that are one more and one less, in the same form."""
    if literal in ("'0", "'1"):
        return ["'1" if literal == "'0" else "'0"]
    found = NUMBER.fullmatch(literal)
    if not found:
        return []
    size, _, base, _, digits = found.groups("")
    radix, form = {"b": (2, "b"), "o": (8, "o"), "h": (16, "x")}.get(base.lower(), (10, "d"))
    digits = digits.replace("_", "")
    value, places = int(digits, radix), 1 if radix == 10 else len(digits)
    values = [it for it in (value - 1, value + 1) if 0 <= it < 2 ** int(size or 32)]
    return [f"{literal[: found.start(5)]}{it:0{places}{form}}" for it in values]


class Expressions(Cursor):
    """Reads expressions, and notes the faults that fit them."""

    def __init__(self, found: list[Token]) -> None:
        super().__init__(found)
        self.faults: list[Fault] = []
        # The declared type of each signal, as text. A member of an enum has its first member's name there.
        self.types: dict[str, str] = {}
        self.members: set[str] = set()

    def note(self, kind: str, first: Token, last: Token, texts: list[str]) -> None:
        if first.line == last.line:
            self.faults += [Fault(kind, first.start, last.end, text, (first.line,)) for text in texts]

    def expression(self) -> None:
        self.binary(0)
        if self.accept("?"):
            self.expression()
            self.take()
            self.expression()

    def binary(self, lowest: int) -> None:
        first, is_first = self.next, True
        self.unary()
        while PRECEDENCE.get(self.next.text, -1) >= lowest:
            left_end, operator, right = self.last, self.take(), self.next
            self.binary(PRECEDENCE[operator.text] + 1)
            self.note(OPERATOR, operator, operator, MISTAKEN_BINARY.get(operator.text, "").split())
            if operator.text in JOINS_TERMS:
                self.drop(
                    left_end.end if left_end.line == operator.line else operator.start, operator, self.last
                )
                if is_first and operator.text != "-":
                    self.drop(first.start, first, operator, right)
            is_first = False

    def drop(self, start: int, first: Token, last: Token, behind: Token | None = None) -> None:
        if first.line == last.line:
            end = behind.start if behind and behind.line == last.line else last.end
            self.faults.append(Fault(TERM, start, end, "", (first.line,)))

    def unary(self, is_negated: bool = False) -> None:
        if self.accept("!", "~"):
            if not CLOCK_OR_RESET.search(self.next.text):
                self.note(NEGATION, self.last, self.last, [""])
            self.unary(is_negated=True)
        elif self.accept("+", "~^", *MISTAKEN_UNARY):
            self.note(OPERATOR, self.last, self.last, MISTAKEN_UNARY.get(self.last.text, "").split())
            self.unary()
        else:
            self.primary(is_negated)

    def primary(self, is_negated: bool) -> None:
        token = self.take()
        if token.text in ("(", "{", "'{"):
            self.bracket()
        elif token.is_name:
            self.name(token, is_negated)
        elif self.next.text not in ("'(", "{"):
            self.note(CONSTANT, token, token, near_numbers(token.text))
        self.selections()

    def selections(self) -> None:
        while self.accept("[", "(", "'(", "{", ".", "::"):
            if self.last.text in (".", "::"):
                self.take()
            else:
                self.bracket()

    def bracket(self) -> None:
        is_selection, start, before = self.last.text == "[", self.at, len(self.faults)
        while not self.accept(*CLOSERS):
            self.expression()
            self.accept(",", ":", "+:", "-:")
        if is_selection and not any(it.text in self.types for it in self.tokens[start : self.at]):
            # A fixed index is mistaken by one. Other changes mostly take it out of range.
            self.faults[before:] = [it for it in self.faults[before:] if it.kind == CONSTANT]

    def name(self, token: Token, is_negated: bool) -> None:
        kind = self.types.get(token.text)
        if kind is None:
            return
        alike = [name for name, other in self.types.items() if other == kind and name != token.text]
        mistaken = get_close_matches(token.text, alike, n=2, cutoff=0)
        self.note(CONSTANT if token.text in self.members else SIGNAL, token, token, mistaken)
        if kind == BIT and not is_negated:
            self.note(NEGATION, token, token, [f"!{token.text}"])
