"""Every single fault that can be planted in a module."""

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
TYPE_WORDS = ("input", "output", "wire", "reg", "logic", "bit", "signed", "unsigned", "int", "integer", "var")
ASSIGNS = ("=", "<=", "+=", "-=", "|=", "&=", "^=")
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
                self.drop(left_end.end if left_end.line == operator.line else operator.start, operator, self.last)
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


class Module(Expressions):
    """Reads the items and statements of a module. It passes over checks, and the heads of generate blocks."""

    def read(self) -> list[Fault]:
        while self.accept("import"):
            self.skip_past(";")
        if self.accept("#"):
            self.skip_group()
        if self.accept("("):
            while self.last.text != ")":
                self.declaration()
        while not self.accept("endmodule"):
            self.item()
        return self.faults

    def item(self) -> None:
        if self.accept("always", "always_ff", "always_comb", "always_latch"):
            line = self.last.line
            if self.accept("@"):
                self.skip_group()
            self.statement(line)
        elif self.accept("assign"):
            while self.last.text != ";":
                self.assignment()
        elif self.accept("if", "for", ":"):
            self.skip_group()
        elif self.accept("initial"):
            before = len(self.faults)
            self.statement(self.last.line)
            del self.faults[before:]
        elif self.accept("function", "task"):
            line = self.last.line
            self.skip_past(";")
            while not self.accept("endfunction", "endtask"):
                self.statement(line)
        elif not self.accept("begin", "end", "else", "generate", "endgenerate", ";"):
            self.declaration_or_instance()

    def declaration_or_instance(self) -> None:
        first = self.next.text
        end = next(at for at in range(self.at, len(self.tokens)) if self.tokens[at].text == ";")
        texts = [token.text for token in self.tokens[self.at : end]]
        if "enum" in texts[:2]:
            self.enumeration()
        elif first in ("typedef", "import", "genvar", "parameter", "assert", "assume", "cover"):
            self.skip_past(";")
        elif first in (*TYPE_WORDS, "localparam") or texts[-1] != ")":
            self.declaration()
        else:
            self.instance()

    def enumeration(self) -> None:
        is_typedef = self.accept("typedef")
        while not self.accept("{"):
            self.take()
        first = self.next.text
        while self.last.text != "}":
            self.types[self.next.text] = f"member of {first}"
            self.members.add(self.next.text)
            while not self.accept(",", "}"):
                self.skip_group()
        while not self.accept(";"):
            if self.take().is_name and not is_typedef:
                self.types[self.last.text] = f"enum of {first}"

    def declaration(self) -> None:
        """Reads up to the semicolon, or in a list of ports up to the next direction or the end."""
        is_constant, shape = self.accept("localparam"), ""
        while self.next.text in (*TYPE_WORDS, "[") or self.is_at_type_name():
            start = self.at
            self.skip_group()
            if self.tokens[start].text == "[" and self.next.text != "[" and not is_constant:
                self.narrow(self.tokens[start + 1 : self.at - 1])
            shape += "".join(it.text for it in self.tokens[start : self.at] if it.text not in TYPE_WORDS)
        while True:
            name, start = self.take(), self.at
            while self.next.text == "[":
                self.skip_group()
            dimensions = "".join(it.text for it in self.tokens[start : self.at])
            if self.accept("="):
                self.expression()
            if not is_constant and not CLOCK_OR_RESET.search(name.text):
                self.types[name.text] = f"{shape} {dimensions}".rstrip()
            if self.take().text != "," or self.next.text in ("input", "output"):
                return

    def is_at_type_name(self) -> bool:
        ahead = Cursor(self.tokens)
        ahead.at = self.at + 1
        while ahead.next.text == "[":
            ahead.skip_group()
        return self.next.text == "::" or self.next.is_name and (ahead.next.is_name or ahead.next.text == "::")

    def narrow(self, bounds: list[Token]) -> None:
        if len(bounds) < 3 or [it.text for it in bounds[-2:]] != [":", "0"]:
            return
        top = bounds[-3]
        if len(bounds) == 3 and top.text.isdigit():
            self.note(WIDTH, top, top, [str(int(top.text) - 1)] * (top.text != "0"))
        elif top.text.isdigit() and bounds[-4].text == "-":
            self.note(WIDTH, top, top, [str(int(top.text) + 1)])
        else:
            self.note(WIDTH, top, top, [f"{top.text}-1"])

    def instance(self) -> None:
        self.take()
        if self.accept("#"):
            self.skip_group()
        self.skip_past("(")
        while not self.accept(")"):
            if self.accept("."):
                self.take()
                self.selections()
            elif not self.accept(",", ".*"):
                self.expression()
        self.take()

    def statement(self, branch_line: int, is_alone: bool = True) -> None:
        self.accept("unique", "priority")
        first = self.next
        if self.accept("begin"):
            self.label()
            while not self.accept("end"):
                self.statement(branch_line, is_alone=False)
            self.label()
        elif self.accept("if"):
            self.unary()
            self.statement(first.line)
            if self.accept("else"):
                self.statement(self.last.line)
        elif self.accept("case", "casez", "casex"):
            self.case()
        elif self.accept("for"):
            self.skip_group()
            self.statement(first.line)
        elif self.is_at_assignment():
            self.assignment()
            if first.line == self.last.line:
                lines = tuple(dict.fromkeys((first.line, branch_line)))
                self.faults.append(Fault(STATEMENT, first.start, self.last.end, ";" * is_alone, lines))
        else:
            self.skip_past(";")

    def label(self) -> None:
        if self.accept(":"):
            self.take()

    def case(self) -> None:
        self.take()
        self.bracket()
        while not self.accept("endcase"):
            line = self.next.line
            while not self.accept(":"):
                self.expression()
                self.accept(",")
            self.statement(line)

    def is_at_assignment(self) -> bool:
        ahead = Cursor(self.tokens)
        ahead.at = self.at
        while ahead.next.text not in (*ASSIGNS, ";"):
            ahead.skip_group()
        return ahead.next.text != ";" and self.next.text not in TYPE_WORDS

    def assignment(self) -> None:
        while not self.accept(*ASSIGNS):
            if self.take().text == "[":
                self.bracket()
        self.expression()
        self.take()
