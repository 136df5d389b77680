//! Candidates that change one operator, constant or signal of an expression.

use cairn_model::symbols::Type;
use cairn_model::syntax::{Item, Kind};
use cairn_sva::leaf;
use cairn_sva::token::tokens;
use cairn_syntax::precedence;

use super::relevance::SUSPECTED;
use super::scope::{Usable, likeness};
use super::site::Fit;
use super::{Change, HOLE, HOLE_BITS, Offers, Reads, Site, by_rank};
use crate::sources::{Literal, is_test};

/// The operators that are mistaken for each other. Swapping two of a family keeps the type of the expression.
const BINARY: [&str; 5] = ["&& ||", "& | ^", "== != < <= > >=", "+ -", "<< >> >>>"];
const TWINS: [[&str; 2]; 4] = [["!=", "=="], ["<", "<="], [">", ">="], [">>", ">>>"]];
const UNARY: [&str; 3] = ["& | ^", "~& ~|", "- ~"];
/// The most other names for one name, on a suspect's line and elsewhere.
const MOST_NAMES: (usize, usize) = (40, 12);
/// The same where each needs an elaboration of its own.
const MOST_CONSTANTS: (usize, usize) = (10, 2);

/// Makes the candidates for one node of an expression.
struct Maker<'m, 's> {
    site: &'m Site<'s>,
    item: Item<'s>,
    operands: &'m [Usable<'s>],
    offers: &'m mut Offers,
}

pub fn offer<'s>(site: &Site<'s>, root: Item<'s>, operands: &[Usable<'s>], offers: &mut Offers) {
    let is_in_index = |it: Item| {
        it.ancestors().any(|of| of.kind == Kind::Select && of.child(0).is_some_and(|base| !base.contains(it)))
    };
    let is_read = |it: Item| site.target() != Some(root) || is_in_index(it);
    for item in
        root.descendants().filter(|&it| !it.is_from_macro && is_read(it) && !site.scope.is_ambient(it))
    {
        // The parts of a replication are no operand of their own.
        if item.kind == Kind::Concatenation && item.parent().is_some_and(|it| it.kind == Kind::Replication) {
            continue;
        }
        let mut maker = Maker { site, item, operands, offers };
        match item.kind {
            Kind::Binary => maker.binary(),
            Kind::Unary => maker.unary(),
            Kind::Literal => maker.literal(),
            Kind::Name if site.scope.is_signal(&item.text) => maker.signal(),
            Kind::Name => maker.constant(),
            _ => None,
        };
        maker.negation();
        maker.offset();
        maker.operand();
    }
}

impl<'s> Maker<'_, 's> {
    fn add(&mut self, template: &'static str, cost: f64, change: Change) -> Option<usize> {
        let (site, module, edit) = (self.site, self.site.scope.module, change.edit.clone());
        let cost = cost + if site.may_empty_range(self.item) { 1.5 } else { 0.0 };
        let place = self.offers.add(template, site.cost + cost, vec![change])?;
        let around = std::iter::once(self.item).chain(self.item.ancestors());
        let around = around.take_while(|it| it.kind.is_expression());
        let around = around
            .filter(|it| it.start as usize <= edit.start && edit.end <= it.end as usize)
            .reduce(|inner, outer| if is_test(inner) { inner } else { outer })?;
        let (old, offset) = (&module.text[edit.start..edit.end], edit.start - around.start as usize);
        let elsewhere =
            (around.size > 0).then(|| format!("{} {offset} {old} {}", module.source(around), edit.text));
        let here =
            (self.item.kind == Kind::Name).then(|| format!("{} {old} {}", site.statement.start, edit.text));
        for key in elsewhere.into_iter().chain(here) {
            self.offers.alike.entry((site.scope.place, key)).or_default().push(place);
        }
        Some(place)
    }

    fn replace(&mut self, template: &'static str, cost: f64, text: String, fit: Fit) -> Option<usize> {
        self.add(template, cost, self.site.replace(self.item, text, fit, &Reads::default()))
    }

    fn source(&self, item: Item) -> &'s str {
        self.site.scope.module.source(item)
    }

    fn binary(&mut self) -> Option<()> {
        let (item, left, right) = (self.item, self.item.child(0)?, self.item.child(1)?);
        let between = self.site.scope.module.text.get(left.end as usize..right.start as usize)?;
        let start =
            left.end as usize + tokens(between, 0).find(|it| it.is(&item.text))?.place.offset as usize;
        let is_kin =
            |family: &str, it: &Item| it.kind == Kind::Binary && family.split(' ').any(|own| own == it.text);
        for family in BINARY.iter().filter(|family| is_kin(family, &item)) {
            // The new operator may bind otherwise than the old one.
            let chain = item.ancestors().take_while(|it| is_kin(family, it)).last().unwrap_or(item);
            for other in family.split(' ').filter(|it| *it != item.text) {
                let is_twin =
                    family.len() < 6 || TWINS.contains(&[other.min(&item.text), other.max(&item.text)]);
                let is_near = other.chars().any(|c| item.text.contains(c));
                let change = self.site.change(
                    chain,
                    start..start + item.text.len(),
                    other.into(),
                    Fit::Same,
                    &Reads::default(),
                );
                self.add(
                    "operator",
                    if is_twin {
                        1.0
                    } else if is_near {
                        1.3
                    } else {
                        1.7
                    },
                    change,
                );
            }
        }
        for kept in
            [left, right].into_iter().filter(|_| ["&&", "||", "&", "|", "^", "+", "-"].contains(&&*item.text))
        {
            let fit = if is_test(item) { Fit::Any } else { Fit::Same };
            self.replace("extra-term", 3.0, self.source(kept).into(), fit);
        }
        Some(())
    }

    fn unary(&mut self) -> Option<()> {
        let (item, operand) = (self.item, self.item.child(0).filter(|&it| !self.site.scope.is_ambient(it))?);
        let family = UNARY.iter().find(|family| family.split(' ').any(|it| it == item.text));
        for other in family.into_iter().flat_map(|it| it.split(' ')).filter(|it| *it != item.text) {
            self.replace("operator", 1.5, format!("{other}{}", self.source(operand)), Fit::Same);
        }
        if ["!", "~", "-"].contains(&&*item.text) {
            let fit = if item.text == "!" { Fit::Any } else { Fit::Same };
            self.replace("negation", 1.0, self.source(operand).into(), fit);
        }
        Some(())
    }

    fn literal(&mut self) -> Option<()> {
        if let Some(other) = [("'0", "'1"), ("'1", "'0")].iter().find(|it| it.0 == self.item.text) {
            return self.replace("constant", 1.2, other.1.into(), Fit::Same).map(drop);
        }
        let literal = Literal::parse(&self.item.text)?;
        let (value, size) = (literal.value, literal.size.unwrap_or(HOLE_BITS));
        let near = [value.checked_add(1), value.checked_sub(1)].map(|it| (it, 1.0));
        let far =
            [value.checked_add(2), value.checked_sub(2), value.checked_mul(2), Some(value / 2), Some(0)];
        let flipped = (0..size).filter(|_| size <= 8).map(|bit| Some(value ^ 1 << bit));
        let is_free = self.site.fixed_around(self.item).is_none() && !self.site.is_constant;
        let others = far.into_iter().chain(flipped).filter(|_| is_free).map(|it| (it, 4.0));
        for (other, cost) in near.into_iter().chain(others) {
            if let Some(text) =
                other.filter(|&it| it != value && self.may_be(it)).and_then(|it| literal.with(it))
            {
                self.replace("constant", cost, text, Fit::Same);
            }
        }
        if is_free && self.site.cost <= SUSPECTED && (4..=HOLE_BITS).contains(&size) {
            let place = self.offers.add(
                "solved-constant",
                self.site.cost + 2.0,
                vec![self.site.replace(self.item, HOLE.into(), Fit::Any, &Reads::default())],
            )?;
            self.offers.candidates[place].hole = Some(literal);
        }
        Some(())
    }

    /// Whether the literal can have a value without turning a range round or emptying it.
    fn may_be(&self, value: u64) -> bool {
        let Some(parent) = self.item.parent() else { return true };
        let bound = |number| parent.child(number).and_then(|it| self.site.scope.module.number(it));
        match (parent.kind, &*parent.text, bound(1), bound(2)) {
            (Kind::Select, ":", Some(left), Some(right)) => {
                let is_left = parent.child(1) == Some(self.item);
                let (high, low) = if is_left { (value as i64, right) } else { (left, value as i64) };
                (high >= low) == (left >= right) || high == low
            }
            (Kind::Select, "+:" | "-:", ..) if parent.child(2) == Some(self.item) => value > 0,
            (Kind::Replication, ..) => value > 0,
            _ => true,
        }
    }

    /// Another member of the same enum, or another parameter of the same type.
    fn constant(&mut self) -> Option<()> {
        let (scope, name) = (self.site.scope, leaf(&self.item.node().text));
        let ty = scope.module.type_of(self.item)?;
        let (mut others, cost): (Vec<String>, _) = match &ty {
            Type::Enum { members, .. } => (members.iter().map(|it| scope.spelling(it)).collect(), 1.0),
            _ => {
                let parameters = scope.module.items(Kind::Parameter).flat_map(Item::children);
                let alike = parameters.filter(|it| {
                    it.kind == Kind::Declarator && scope.module.type_of(*it).as_ref() == Some(&ty)
                });
                (alike.map(|it| it.text.clone()).collect(), 2.5)
            }
        };
        others.retain(|it| leaf(it) != name && scope.is_visible(it, self.site.statement));
        others.sort_by(|a, b| likeness(name, leaf(b)).total_cmp(&likeness(name, leaf(a))));
        // Another parameter in a range or a count seldom gives a design.
        let most = if self.site.fixed_around(self.item).is_some() { 0 } else { self.most_names() };
        for (rank, other) in others.into_iter().take(most).enumerate() {
            self.replace("constant", cost + by_rank(rank), other, Fit::Same);
        }
        Some(())
    }

    fn most_names(&self) -> usize {
        match self.site {
            site if site.is_constant => {
                if site.cost <= SUSPECTED {
                    MOST_CONSTANTS.0
                } else {
                    MOST_CONSTANTS.1
                }
            }
            site if site.cost <= SUSPECTED => MOST_NAMES.0,
            _ => MOST_NAMES.1,
        }
    }

    /// Another signal of the same type.
    fn signal(&mut self) -> Option<()> {
        let (name, ty) = (&self.item.node().text, self.site.scope.module.type_of(self.item)?);
        let alike =
            self.operands.iter().filter(|(it, _)| it.ty == ty && it.text == it.names[0] && it.text != *name);
        let distance =
            |rank: usize, other: &str| 0.08 * by_rank(rank) - strsim::normalized_levenshtein(name, other);
        let mut others = Vec::from_iter(alike.enumerate().map(|(rank, it)| (distance(rank, &it.0.text), it)));
        others.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (rank, (_, (other, reads))) in others.into_iter().take(self.most_names()).enumerate() {
            let change = self.site.replace(self.item, other.text.clone(), Fit::Same, reads);
            self.add("signal", 1.5 + 1.2 * by_rank(rank), change);
        }
        Some(())
    }

    /// The type of the node, if it is a whole operand that reads a signal.
    fn operand_type(&self) -> Option<Type> {
        let (item, parent) = (self.item, self.item.parent()?);
        let is_base = matches!(parent.kind, Kind::Select | Kind::Field) && parent.child(0) == Some(item);
        let is_ambient = item.descendants().any(|it| self.site.scope.is_ambient(it));
        self.site
            .scope
            .module
            .type_of(item)
            .filter(|_| !is_base && !is_ambient && self.site.scope.reads_signals(item))
    }

    fn negation(&mut self) -> Option<()> {
        let (item, parent) = (self.item, self.item.parent()?);
        let is_operand = matches!(
            item.kind,
            Kind::Name | Kind::Select | Kind::Field | Kind::Parentheses | Kind::Concatenation
        );
        let ty = self
            .operand_type()
            .filter(|it| matches!(it, Type::Vector { .. }) && is_operand && parent.kind != Kind::Unary)?;
        let is_bitwise = parent.kind == Kind::Binary && ["&", "|", "^"].contains(&&*parent.text);
        let (sign, cost, fit) = match (ty.width() == 1, self.site.is_condition(item)) {
            (true, is_condition) => (if is_bitwise && is_condition { "~" } else { "!" }, 1.2, Fit::Same),
            (false, true) => ("!", 2.0, Fit::Any),
            (false, false) => ("~", if is_bitwise { 1.5 } else { 3.0 }, Fit::Same),
        };
        self.replace("negation", cost, format!("{sign}{}", self.source(item)), fit).map(drop)
    }

    /// One more or one less, for a value, an index or a side of a comparison.
    fn offset(&mut self) -> Option<()> {
        let (item, parent, module) = (self.item, self.item.parent()?, self.site.scope.module);
        let is_whole = match parent.kind {
            Kind::Binary => is_test(parent) && !self.site.is_condition(item),
            Kind::Select => parent.child(0) != Some(item),
            Kind::Conditional => parent.child(0) != Some(item),
            _ => parent.value() == Some(item),
        };
        let ty = module.type_of(item);
        let is_number = ty.as_ref().is_none_or(|it| matches!(it, Type::Vector { .. }) && it.width() > 1);
        let binds = item.kind != Kind::Binary || precedence(&item.text) >= precedence("+");
        let is_sum = matches!(
            item.kind,
            Kind::Name | Kind::Select | Kind::Field | Kind::Binary | Kind::Parentheses | Kind::Call
        );
        let (one, cost) = if self.site.scope.reads_signals(item) { ("1'b1", 3.0) } else { ("1", 2.2) };
        for sign in ["+", "-"].into_iter().filter(|_| is_whole && is_number && binds && is_sum) {
            let is_range = parent.kind == Kind::Select && !parent.text.is_empty();
            self.replace(
                "missing-term",
                cost + f64::from(u8::from(is_range)),
                format!("{} {sign} {one}", self.source(item)),
                Fit::Any,
            );
        }
        Some(())
    }

    /// Any other operand of about the same width, for a signal, a select, or a constant that is assigned.
    fn operand(&mut self) -> Option<()> {
        let (item, site) = (self.item, self.site);
        let is_value = site.statement.value() == Some(item) || item.parent()?.kind == Kind::Conditional;
        let ty = match item.kind {
            _ if site.is_constant => return None,
            Kind::Name | Kind::Select | Kind::Field if site.scope.reads_signals(item) => {
                self.operand_type()?
            }
            Kind::Name | Kind::Literal if is_value => site.scope.module.type_of(site.target()?)?,
            _ => return None,
        };
        let name =
            item.root().filter(|_| site.scope.reads_signals(item)).or(site.target().and_then(Item::root));
        let name = name.map_or("", |it| &it.node().text);
        let are_vectors = |other: &Type| matches!((&ty, other), (Type::Vector { .. }, Type::Vector { .. }));
        let fits = |other: &Type| {
            *other == ty
                || are_vectors(other) && ty.width().abs_diff(other.width()) <= u64::from(ty.width() > 1)
        };
        let alike = self
            .operands
            .iter()
            .filter(|(it, _)| !it.is_compound && fits(&it.ty) && it.text != self.source(item));
        let mut others = Vec::from_iter(
            alike.enumerate().map(|(rank, it)| (0.1 * by_rank(rank) - likeness(name, it.0.names[0]), it)),
        );
        others.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (rank, (_, (other, reads))) in others.into_iter().take(self.most_names() / 2).enumerate() {
            let fit = if other.ty == ty && site.scope.reads_signals(item) { Fit::Same } else { Fit::Any };
            self.add("signal", 3.0 + by_rank(rank), site.replace(item, other.text.clone(), fit, reads));
        }
        Some(())
    }
}
