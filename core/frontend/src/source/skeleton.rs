//! Where each module, block and statement begins and ends. Expressions are not looked into.
//!
//! Any tokens have a skeleton, so that it is slang that names a syntax error. An assertion that is
//! missed here stays as it is written, and is refused later.

use std::ops::Range;

use cairn_sva::token::{Gap, Place, Token, closing};

use super::MAX_NESTING;

pub struct Node {
    pub kind: Kind,
    /// The node's tokens, including its attributes and its label.
    pub range: Range<usize>,
    /// The first token after the attributes and the label.
    pub head: usize,
    pub label: Option<usize>,
    pub children: Vec<Node>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// A module, interface, program, package or checker.
    Unit {
        name: usize,
    },
    /// A block that starts with `begin` or `fork`.
    Block,
    /// A `generate` region, which makes no scope.
    Region,
    /// An `if` or a `case`.
    Choice,
    Loop,
    /// A statement behind `@`, `#` or `wait`.
    Timed,
    Process,
    Subroutine,
    /// A check, with the brackets around its condition. Its children are its action block.
    Check {
        open: usize,
        close: usize,
    },
    /// An item whose children are not known: a property, a clocking block, a class and so on.
    Opaque,
    /// A statement up to a `;`, or a directive.
    Simple,
}

const UNITS: [&str; 6] = ["module", "macromodule", "interface", "program", "package", "checker"];
const OPAQUE: [(&str, &str); 8] = [
    ("property", "endproperty"),
    ("sequence", "endsequence"),
    ("clocking", "endclocking"),
    ("class", "endclass"),
    ("covergroup", "endgroup"),
    ("specify", "endspecify"),
    ("primitive", "endprimitive"),
    ("config", "endconfig"),
];
const ENDS: [&str; 13] = [
    "end",
    "join",
    "join_any",
    "join_none",
    "endcase",
    "endgenerate",
    "endfunction",
    "endtask",
    "endmodule",
    "endinterface",
    "endprogram",
    "endpackage",
    "endchecker",
];

/// The skeleton of a file's tokens, or the position at which they are nested too deep.
pub fn items(tokens: &[Token]) -> Result<Vec<Node>, Place> {
    let mut depth = 0;
    for token in tokens {
        depth = (depth + token.nesting()).max(0);
        if depth > MAX_NESTING as i32 {
            return Err(token.place);
        }
    }
    let (mut reader, mut items) = (Reader { tokens, at: 0, depth: 0 }, Vec::new());
    while reader.at < tokens.len() {
        items.extend(reader.until_end()?);
    }
    Ok(items)
}

/// Whether a statement in a block declares something.
pub fn is_declaration(statement: &[Token]) -> bool {
    const STARTS: [&str; 19] = [
        "typedef",
        "enum",
        "struct",
        "union",
        "const",
        "automatic",
        "static",
        "var",
        "reg",
        "logic",
        "integer",
        "localparam",
        "parameter",
        "bit",
        "byte",
        "shortint",
        "int",
        "longint",
        "string",
    ];
    let mut rest = match statement {
        [package, colons, ty, rest @ ..] if package.is_name() && colons.is("::") && ty.is_name() => rest,
        [ty, rest @ ..] if ty.is_name() => rest,
        _ => return statement[0].is_any(&STARTS),
    };
    while let Some(close) = rest.first().filter(|open| open.is("[")).and_then(|_| closing(rest, 0)) {
        rest = &rest[close + 1..];
    }
    rest.first().is_some_and(Token::is_name)
}

struct Reader<'r> {
    tokens: &'r [Token<'r>],
    at: usize,
    depth: usize,
}

impl Reader<'_> {
    fn word(&self, ahead: usize) -> &str {
        self.tokens.get(self.at + ahead).map_or("", |token| &token.text)
    }

    fn skip(&mut self, count: usize) {
        self.at = (self.at + count).min(self.tokens.len());
    }

    fn eat(&mut self, words: &[&str]) -> bool {
        let is_there = words.contains(&self.word(0));
        self.skip(is_there.into());
        is_there
    }

    fn is_at_end(&self) -> bool {
        self.at == self.tokens.len() || ENDS.contains(&self.word(0))
    }

    /// Skips one token, or all from a bracket to its match.
    fn skip_group(&mut self) {
        let mut depth = 0;
        // A property may have a `case` inside its brackets.
        while !self.is_at_end() || depth > 0 && self.word(0) == "endcase" {
            depth += self.tokens[self.at].nesting();
            self.skip(1);
            if depth <= 0 {
                break;
            }
        }
    }

    fn skip_statement(&mut self) {
        while !self.is_at_end() && !self.eat(&[";"]) {
            self.skip_group();
        }
    }

    fn skip_name(&mut self) {
        self.skip(if self.word(0) == ":" { 2 } else { 0 });
    }

    /// Reads the nodes up to a block's closing word, and takes that word too.
    fn until_end(&mut self) -> Result<Vec<Node>, Place> {
        let mut nodes = Vec::new();
        while !self.is_at_end() {
            nodes.push(self.node()?);
        }
        self.skip(1);
        self.skip_name();
        Ok(nodes)
    }

    /// Reads one node, or none where the block ends too early.
    fn child(&mut self) -> Result<Vec<Node>, Place> {
        if self.is_at_end() { Ok(Vec::new()) } else { Ok(vec![self.node()?]) }
    }

    fn node(&mut self) -> Result<Node, Place> {
        let (start, mut label) = (self.at, None);
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(self.tokens[start].place);
        }
        loop {
            match &self.tokens[self.at..] {
                [open, star, ..] if open.is("(") && star.is("*") && star.gap == Gap::None => {
                    self.skip_group()
                }
                [name, colon, ..] if label.is_none() && name.is_name() && colon.is(":") => {
                    label = Some(self.at);
                    self.skip(2);
                }
                _ => break,
            }
        }
        let head = self.at;
        let (kind, children) = self.body()?;
        self.depth -= 1;
        Ok(Node { kind, range: start..self.at, head: head.min(self.at - 1), label, children })
    }

    fn body(&mut self) -> Result<(Kind, Vec<Node>), Place> {
        let is_prefixed = ["default", "global", "virtual", "interface"].contains(&self.word(0));
        let opaque =
            OPAQUE.iter().find(|(word, _)| *word == self.word(0) || is_prefixed && *word == self.word(1));
        if let Some((_, end)) =
            opaque.filter(|_| self.word(0) != "default" || self.word(3) != ";" || self.word(2) == "@")
        {
            while self.at < self.tokens.len() && !self.eat(&[end]) {
                self.skip(1);
            }
            self.skip_name();
            return Ok((Kind::Opaque, Vec::new()));
        }
        self.eat(&["unique", "unique0", "priority"]);
        Ok(if self.eat(&UNITS) {
            self.eat(&["static", "automatic"]);
            let name = self.at;
            self.skip(1);
            while self.word(0) == "import" {
                self.skip_statement();
            }
            self.skip_statement();
            (Kind::Unit { name }, self.until_end()?)
        } else if self.eat(&["function", "task"]) {
            self.skip_statement();
            (Kind::Subroutine, self.until_end()?)
        } else if self.eat(&["begin", "fork"]) {
            self.skip_name();
            (Kind::Block, self.until_end()?)
        } else if self.eat(&["generate"]) {
            (Kind::Region, self.until_end()?)
        } else if self.eat(&["if"]) {
            (Kind::Choice, self.branches()?)
        } else if self.eat(&["case", "casez", "casex"]) {
            (Kind::Choice, self.arms()?)
        } else if self.eat(&["for", "foreach", "while", "repeat"]) {
            self.skip_group();
            (Kind::Loop, self.child()?)
        } else if self.eat(&["forever", "do"]) {
            (Kind::Loop, self.child()?)
        } else if self.eat(&["@", "#", "wait"]) {
            self.skip_group();
            // A delay may have a fraction, and an event a hierarchical name.
            while self.word(0) == "." {
                self.skip(2);
            }
            (Kind::Timed, self.child()?)
        } else if self.eat(&["always", "always_comb", "always_ff", "always_latch", "initial", "final"]) {
            (Kind::Process, self.child()?)
        } else if self.eat(&["assert", "assume", "cover", "restrict"]) {
            self.check()?
        } else if self.word(0).starts_with('`') {
            self.skip(1);
            (Kind::Simple, Vec::new())
        } else {
            self.skip_statement();
            (Kind::Simple, Vec::new())
        })
    }

    /// Reads the branches of an `if`. A chain of `else if`s is one node, since it may be long.
    fn branches(&mut self) -> Result<Vec<Node>, Place> {
        let mut children = Vec::new();
        loop {
            self.skip_group();
            children.extend(self.child()?);
            if !self.eat(&["else"]) {
                return Ok(children);
            } else if !self.eat(&["if"]) {
                children.extend(self.child()?);
                return Ok(children);
            }
        }
    }

    fn arms(&mut self) -> Result<Vec<Node>, Place> {
        self.skip_group();
        let mut children = Vec::new();
        while !self.is_at_end() {
            let mut colons = u32::from(!self.eat(&["default"]) || self.word(0) == ":");
            while colons > 0 && !self.is_at_end() {
                // In a number, `?` is a digit.
                let before = &self.tokens[self.at - 1];
                let is_digit = self.tokens[self.at].gap == Gap::None && self.is_in_number(before);
                colons =
                    colons + u32::from(self.word(0) == "?" && !is_digit) - u32::from(self.word(0) == ":");
                self.skip_group();
            }
            children.extend(self.child()?);
        }
        self.skip(1);
        Ok(children)
    }

    fn is_in_number(&self, before: &Token) -> bool {
        before.text.starts_with(|first: char| "'?_xXzZ".contains(first) || first.is_ascii_digit())
            && self.tokens[..self.at]
                .iter()
                .rev()
                .take(256)
                .take_while(|it| it.nesting() == 0 && !it.is_any(&[":", ",", ";"]))
                .any(|it| it.text.starts_with('\''))
    }

    fn check(&mut self) -> Result<(Kind, Vec<Node>), Place> {
        self.eat(&["property", "sequence", "final"]);
        self.skip(if self.word(0) == "#" { 2 } else { 0 });
        let open = self.at;
        self.skip_group();
        let close = self.at - 1;
        if close <= open || !self.tokens[open].is("(") || !self.tokens[close].is(")") {
            return Ok((Kind::Simple, Vec::new()));
        } else if self.eat(&[";"]) {
            return Ok((Kind::Check { open, close }, Vec::new()));
        }
        let mut actions = if self.word(0) == "else" { Vec::new() } else { self.child()? };
        if self.eat(&["else"]) {
            actions.extend(self.child()?);
        }
        // With no action and no `;`, it is slang that should say what is missing.
        let is_whole =
            actions.first().is_some_and(|it| matches!(it.kind, Kind::Simple | Kind::Block | Kind::Choice));
        Ok(if is_whole { (Kind::Check { open, close }, actions) } else { (Kind::Opaque, Vec::new()) })
    }
}

impl Node {
    /// The stretches of the node's own tokens that belong to none of its children, such as conditions.
    pub fn gaps(&self) -> impl Iterator<Item = Range<usize>> {
        let starts = [self.head].into_iter().chain(self.children.iter().map(|child| child.range.end));
        let ends = self.children.iter().map(|child| child.range.start).chain([self.range.end]);
        starts.zip(ends).map(|(start, end)| start..end.max(start))
    }

    /// This node and all that are inside it.
    pub fn descendants(&self) -> Vec<&Node> {
        let (mut found, mut next) = (vec![self], 0);
        while let Some(node) = found.get(next) {
            found.extend(&node.children);
            next += 1;
        }
        found
    }
}
