"""The faults that fit the declarations and statements of a module."""

from faults import CLOCK_OR_RESET, STATEMENT, WIDTH, Expressions, Fault
from verilog import Cursor, Token

TYPE_WORDS = ("input", "output", "wire", "reg", "logic", "bit", "signed", "unsigned", "int", "integer", "var")
ASSIGNS = ("=", "<=", "+=", "-=", "|=", "&=", "^=")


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
