//! A node of the index, with the way to those around it.

use std::fmt;
use std::ops::{Deref, Range};

use super::{Kind, Node, Tree};

#[derive(Clone, Copy)]
pub struct Item<'t> {
    tree: &'t Tree,
    index: usize,
}

impl<'t> Item<'t> {
    pub(super) fn new(tree: &'t Tree, index: usize) -> Item<'t> {
        Item { tree, index }
    }

    /// The outermost nodes of a stretch of a tree.
    pub(super) fn siblings(tree: &'t Tree, mut rest: Range<usize>) -> impl Iterator<Item = Item<'t>> {
        std::iter::from_fn(move || {
            let item = Item::new(tree, rest.next()?);
            rest.start += item.size as usize;
            Some(item)
        })
    }

    /// The node, for as long as its tree lives.
    pub fn node(self) -> &'t Node {
        &self.tree.0[self.index]
    }

    pub fn parent(self) -> Option<Item<'t>> {
        (self.up > 0).then(|| Item::new(self.tree, self.index - self.up as usize))
    }

    /// The parent, its parent and so on.
    pub fn ancestors(self) -> impl Iterator<Item = Item<'t>> {
        std::iter::successors(self.parent(), |it| it.parent())
    }

    /// The nearest node of a kind that is this one or around it.
    pub fn within(self, kind: Kind) -> Option<Item<'t>> {
        std::iter::once(self).chain(self.ancestors()).find(|it| it.kind == kind)
    }

    pub fn children(self) -> impl Iterator<Item = Item<'t>> {
        Item::siblings(self.tree, self.index + 1..self.index + 1 + self.size as usize)
    }

    pub fn child(self, number: usize) -> Option<Item<'t>> {
        self.children().nth(number)
    }

    /// This node and all that is in it, in the order of the text.
    pub fn descendants(self) -> impl Iterator<Item = Item<'t>> {
        (self.index..=self.index + self.size as usize).map(move |index| Item::new(self.tree, index))
    }

    /// Whether another node is this one or in it.
    pub fn contains(self, other: Item) -> bool {
        std::ptr::eq(self.tree, other.tree)
            && (self.index..=self.index + self.size as usize).contains(&other.index)
    }

    /// Whether the node can be read alone: a statement, an item of a module, a branch or a connection.
    pub fn is_statement(self) -> bool {
        !self.kind.is_expression()
            && !matches!(self.kind, Kind::Declarator | Kind::Member | Kind::Range | Kind::Event)
    }

    /// The name that an expression selects from: `q` for `q[i].tag`.
    pub fn root(self) -> Option<Item<'t>> {
        let inner = |it: &Item<'t>| it.child(0).filter(|_| matches!(it.kind, Kind::Select | Kind::Field));
        std::iter::successors(Some(self), inner).last().filter(|it| it.kind == Kind::Name)
    }

    /// The names that an assignment assigns, or a declarator itself if it has a value. Other nodes have none.
    pub fn targets(self) -> Vec<Item<'t>> {
        let (mut open, mut targets) = (Vec::new(), Vec::new());
        match self.kind {
            Kind::Assignment => open.extend(self.child(0)),
            Kind::Declarator => targets.extend(self.value().map(|_| self)),
            _ => {}
        }
        while let Some(part) = open.pop() {
            match part.root() {
                Some(name) => targets.push(name),
                None => open.extend(part.children()),
            }
        }
        targets.reverse();
        targets
    }

    /// The value of an assignment, a declarator, a member, an override or a connection.
    pub fn value(self) -> Option<Item<'t>> {
        match self.kind {
            Kind::Assignment => self.child(1),
            Kind::Declarator | Kind::Member | Kind::Override | Kind::Connection => {
                self.children().last().filter(|it| it.kind.is_expression())
            }
            _ => None,
        }
    }

    /// The names that are read in this node: all but those that are assigned.
    pub fn reads(self) -> Vec<Item<'t>> {
        let targets: Vec<Item> = self.descendants().flat_map(Item::targets).collect();
        self.descendants().filter(|it| it.kind == Kind::Name && !targets.contains(it)).collect()
    }

    /// The expressions that decide whether a statement runs, from the inside out: conditions, labels and selectors.
    pub fn conditions(self) -> Vec<Item<'t>> {
        let deciding = self.ancestors().filter(|it| matches!(it.kind, Kind::If | Kind::Branch | Kind::Case));
        let heads = deciding.flat_map(|it| it.children().filter(|child| child.kind.is_expression()));
        heads.filter(|head| !head.contains(self)).collect()
    }
}

impl Deref for Item<'_> {
    type Target = Node;

    fn deref(&self) -> &Node {
        self.node()
    }
}

impl PartialEq for Item<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.tree, other.tree) && self.index == other.index
    }
}

/// The node and its descendants, as in `(Binary + (Name a) (Literal 1))`.
impl fmt::Debug for Item<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "({:?}{}{}", self.kind, if self.text.is_empty() { "" } else { " " }, self.text)?;
        self.children().try_for_each(|child| write!(f, " {child:?}"))?;
        write!(f, ")")
    }
}
