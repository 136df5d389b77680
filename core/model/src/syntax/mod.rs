//! The index of the sources: where each statement and expression is written. No verdict rests on it.
//!
//! Offsets count bytes of a source's decoded text, which has LF line ends and no BOM. Lines count from 1.

mod item;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::symbols::Location;
pub use item::Item;

/// The tree of each source file that is indexed, by its path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Syntax(pub BTreeMap<String, Tree>);

/// The nodes of one file, each before its descendants. Included text is in the tree of the file that has it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tree(pub Vec<Node>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Row", into = "Row")]
pub struct Node {
    pub kind: Kind,
    /// A name, keyword or operator, as each [`Kind`] says. An escaped name has no backslash.
    pub text: String,
    pub start: u32,
    pub end: u32,
    pub first_line: u32,
    pub last_line: u32,
    /// How many nodes back the parent is, or 0 for none.
    pub up: u32,
    /// The number of descendants.
    pub size: u32,
    /// Whether the node lies in the text of a macro, or begins or ends amid one. Its span then takes in the whole call.
    pub is_from_macro: bool,
}

/// A node as it is sent, without the names of its fields.
type Row = (Kind, String, [u32; 6], bool);

/// The kinds of node. Each comment gives the node's text, and then its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A module, interface, package, program or checker. Its name; its parameters, ports and items.
    Unit,
    /// `parameter` or `localparam`; packed ranges, and declarators.
    Parameter,
    /// `input`, `output`, `inout`, `ref`, `typedef`, `genvar` or nothing; packed ranges, members, the declarations
    /// of a struct's fields, and declarators.
    Declaration,
    /// The declared name; unpacked ranges, and the initial value if there is one.
    Declarator,
    /// The name of an enum's member; its value if one is written.
    Member,
    /// A dimension with its brackets. Nothing; its two bounds, or its size.
    Range,
    /// The name of the module; overrides and instances.
    Instantiation,
    /// The parameter's name, or nothing if it goes by position; its value.
    Override,
    /// The instance's name; ranges and connections.
    Instance,
    /// The port's name, `*`, or nothing if it goes by position; what it is connected to, also for a bare `.name`.
    Connection,
    /// Nothing; an instantiation.
    Bind,
    /// `assign`, `initial`, `final` or a kind of `always`; the events and the statement, or the assignments.
    Process,
    /// `posedge`, `negedge`, `edge` or nothing; an expression.
    Event,
    /// The name of a function or task; its declarations and statements.
    Subroutine,
    /// `if`, `case` or `for` among a module's items; the children of an `If`, a `Case` or a `Loop`.
    Generate,
    /// The label or nothing; the items or statements between `begin` and `end`.
    Block,
    /// Nothing; the condition, a statement, and the statement after `else` if there is one.
    If,
    /// `case`, `casez` or `casex`; the selector and the branches.
    Case,
    /// `default` or nothing; the labels and a statement.
    Branch,
    /// The keyword; whatever the header has, and last the body.
    Loop,
    /// The operator; the target, and the value unless the operator is `++` or `--`. As a statement it has its `;`.
    Assignment,
    /// `assert`, `assume`, `cover`, `restrict`, `property`, `sequence` or the like; the names that it mentions.
    Check,
    /// Any other statement or item. Its first word; the expressions and statements in it.
    Statement,
    /// An item that the parser cannot read. Its first word; the names that it mentions.
    Unparsed,
    /// The name, with its package if one is written; none. This and all later kinds are expressions.
    Name,
    /// The name after a dot; what comes before the dot.
    Field,
    /// Nothing, `:`, `+:` or `-:`; what is selected from, and one or two indices.
    Select,
    /// The literal without spaces; none.
    Literal,
    /// The operator; the operand.
    Unary,
    /// The operator; the two operands.
    Binary,
    /// Nothing; the condition and the two arms.
    Conditional,
    /// Nothing; the parts.
    Concatenation,
    /// Nothing; the count and a concatenation.
    Replication,
    /// The function's name; the arguments.
    Call,
    /// Nothing; the operand.
    Cast,
    /// Nothing; the expression inside.
    Parentheses,
    /// Any other expression, such as an assignment pattern. `inside` or nothing; the expressions in it.
    Expression,
}

impl Kind {
    pub fn is_expression(self) -> bool {
        self >= Kind::Name
    }
}

impl Syntax {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The tree of a file. It is empty if the file is not indexed.
    pub fn file(&self, path: &str) -> &Tree {
        static EMPTY: Tree = Tree(Vec::new());
        self.0.get(path).unwrap_or(&EMPTY)
    }

    pub fn statement_at(&self, at: &Location) -> Option<Item<'_>> {
        self.file(&at.file).statement_at(at.line)
    }

    /// A module or the like by its name, with the path of its file.
    pub fn unit(&self, name: &str) -> Option<(&str, Item<'_>)> {
        self.0.iter().find_map(|(path, tree)| {
            tree.roots().find(|it| it.kind == Kind::Unit && it.text == name).map(|it| (path.as_str(), it))
        })
    }
}

impl Tree {
    /// All the nodes, in the order of the text.
    pub fn items(&self) -> impl DoubleEndedIterator<Item = Item<'_>> {
        (0..self.0.len()).map(|index| Item::new(self, index))
    }

    pub fn roots(&self) -> impl Iterator<Item = Item<'_>> {
        Item::siblings(self, 0..self.0.len())
    }

    /// The nodes that have a part on a line, each before its descendants.
    pub fn items_on(&self, line: u32) -> impl Iterator<Item = Item<'_>> {
        let mut next = 0;
        std::iter::from_fn(move || {
            while !self.0.get(next)?.has_line(line) {
                next += 1 + self.0[next].size as usize;
            }
            next += 1;
            Some(Item::new(self, next - 1))
        })
    }

    pub fn unit_at(&self, line: u32) -> Option<Item<'_>> {
        self.items_on(line).find(|it| it.kind == Kind::Unit)
    }

    /// The innermost statement, declaration or connection at a line. Of several, it is the last.
    pub fn statement_at(&self, line: u32) -> Option<Item<'_>> {
        self.items_on(line).filter(|it| it.is_statement()).last()
    }

    /// The assignments to a variable, and its declarator if that has a value, in all the units of the file.
    pub fn assignments<'t>(&'t self, variable: &str) -> impl Iterator<Item = Item<'t>> {
        self.items().filter(move |it| it.targets().iter().any(|target| target.text == variable))
    }

    /// The assignments to a variable in the unit that has a given line, such as that of its declaration.
    pub fn assignments_near<'t>(&'t self, variable: &str, line: u32) -> impl Iterator<Item = Item<'t>> {
        let unit = self.unit_at(line);
        self.assignments(variable).filter(move |it| it.within(Kind::Unit) == unit)
    }

    /// The names and fields on a line, from left to right.
    pub fn names_on(&self, line: u32) -> Vec<Item<'_>> {
        let is_name = |it: &Item| matches!(it.kind, Kind::Name | Kind::Field) && it.last_line == line;
        let mut names: Vec<Item> = self.items_on(line).filter(is_name).collect();
        names.sort_by_key(|it| it.end);
        names
    }
}

impl Node {
    pub fn has_line(&self, line: u32) -> bool {
        (self.first_line..=self.last_line).contains(&line)
    }

    pub fn span(&self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl From<Row> for Node {
    fn from((kind, text, [start, end, first_line, last_line, up, size], is_from_macro): Row) -> Node {
        Node { kind, text, start, end, first_line, last_line, up, size, is_from_macro }
    }
}

impl From<Node> for Row {
    fn from(it: Node) -> Row {
        (it.kind, it.text, [it.start, it.end, it.first_line, it.last_line, it.up, it.size], it.is_from_macro)
    }
}
