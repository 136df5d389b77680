//! Reads a sentence of a story or a suspect, and holds all that it says to the trace. A sentence of any form that is
//! not known here is wrong, so no value goes unchecked.

use std::cell::Cell;

use cairn_model::symbols::{Constant, Symbols};
use cairn_model::{Bv, Model};

use super::waves::{Place, Waves};

pub type Verdict = Result<(), String>;

pub struct Claim<'c> {
    pub waves: &'c Waves,
    pub first: usize,
    pub last: usize,
    /// The full names of the signals that the sentence says it has, and the text of its source line.
    pub signals: Vec<&'c str>,
    pub line: &'c str,
    /// How many values have been compared.
    pub values: &'c Cell<usize>,
    pub scope: String,
}

/// What stands for each `{}` of a pattern, if the text has that form.
pub fn fill<'t>(pattern: &str, text: &'t str) -> Option<Vec<&'t str>> {
    let mut fixed = pattern.split("{}");
    let (mut rest, mut holes) = (text.strip_prefix(fixed.next()?)?, Vec::new());
    let mut fixed = fixed.peekable();
    while let Some(next) = fixed.next() {
        let hole;
        (hole, rest) =
            if fixed.peek().is_some() { rest.split_once(next)? } else { (rest.strip_suffix(next)?, "") };
        holes.push(hole);
    }
    rest.is_empty().then_some(holes)
}

/// Splits a text at some words, if it has them.
pub fn cut<'t>(text: &'t str, words: &str) -> (&'t str, Option<&'t str>) {
    text.split_once(words).map_or((text, None), |(before, after)| (before, Some(after)))
}

/// The items of `a, b and c`. A struct's value is one item.
pub fn items(text: &str) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    for piece in text.replace(" and ", ", ").split(", ") {
        match items.last_mut().filter(|last| last.contains('{') && !last.contains('}')) {
            Some(open) => *open += &format!(", {piece}"),
            None => items.push(piece.into()),
        }
    }
    items
}

pub fn require(holds: bool, what: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(what()) }
}

impl Claim<'_> {
    pub fn check(mut self, text: &str) -> Verdict {
        let mut text = text.strip_suffix('.').ok_or("it has no full stop")?.to_string();
        require(!text.contains(['$', '\\']), || "it has an internal name".into())?;
        if let Some([scope, rest]) = fill("In {}, {}", &text).as_deref() {
            (self.scope, text) = (format!("{scope}."), rest.to_string());
        }
        if ["The ", "An ", "A "].iter().any(|word| text.starts_with(word)) {
            text[..1].make_ascii_lowercase();
        }
        let (text, remark) = cut(&text, ". ");
        let (text, outcome) = cut(text, ", so ");
        let (text, each) = cut(text, ", each time with ");
        let (head, facts) = cut(text, ", with ");
        let mut known = Vec::new();
        for group in facts.into_iter().flat_map(|it| it.split(", and with ")) {
            let (group, when) = cut(group, " as sampled in ");
            let values = self.facts(group, when.map_or(Ok(self.last), |when| self.moment(when))?)?;
            known.extend(values.into_iter().filter(|_| when.is_none()));
        }
        self.head(head, &known)?;
        outcome.map_or(Ok(()), |outcome| self.statement(outcome))?;
        if let Some(facts) = each {
            let changes = self.changes(&self.place(cut(head, " ").0)?)?;
            changes.iter().try_for_each(|(cycle, ..)| self.facts(facts, *cycle).map(drop))?;
        }
        remark.map_or(Ok(()), |remark| self.remark(remark, &self.place(cut(head, " ").0)?, &known))
    }

    fn moment(&self, words: &str) -> Result<usize, String> {
        let unit = if self.waves.symbols().steps.is_some() { "step " } else { "cycle " };
        words.strip_prefix(unit).and_then(|it| it.parse().ok()).ok_or(format!("`{words}` is no {unit}"))
    }

    fn place(&self, name: &str) -> Result<Place, String> {
        self.waves.place(&format!("{}{name}", self.scope))
    }

    pub fn means(&self, words: &str, place: &Place, value: &Bv) -> Verdict {
        self.values.set(self.values.get() + 1);
        let is_meant = self.waves.means(words, &place.ty, value, &place.signal);
        require(is_meant, || format!("{} has 'h{value:x} and not {words}", place.signal))
    }

    pub fn is(&self, place: &Place, cycle: usize, words: &str) -> Verdict {
        self.means(words, place, &self.waves.value(place, cycle)?).map_err(|it| format!("in {cycle}, {it}"))
    }

    fn facts(&self, facts: &str, cycle: usize) -> Result<Vec<(String, Constant)>, String> {
        let fact = |fact: &String| {
            let (name, value) = fact.split_once(" = ").ok_or(format!("`{fact}` gives no value"))?;
            let (place, full) = (self.place(name)?, format!("{}{name}", self.scope));
            require(self.signals.contains(&full.as_str()), || format!("{full} is not among the signals"))?;
            self.is(&place, cycle, value)?;
            Ok((full, Constant { value: self.waves.value(&place, cycle)?, ty: place.ty }))
        };
        items(facts).iter().map(fact).collect()
    }

    fn head(&self, head: &str, known: &[(String, Constant)]) -> Verdict {
        let is_check = |name: &str| {
            self.waves.symbols().assertions.iter().any(|it| it.name == format!("{}{name}", self.scope))
        };
        let form = |pattern| fill(pattern, head);
        if let Some(holes) = form("{} fails").or(form("{} is met")) {
            require(is_check(holes[0]) && self.first + 1 == self.waves.cycles(), || {
                "no such check ends there".into()
            })
        } else if let Some(holes) = form("an attempt of {} is under way") {
            require(is_check(holes[0]), || "there is no such check".into())
        } else if let Some(holes) = form("the condition is {}") {
            self.condition(holes[0].parse().map_err(|_| "it is neither true nor false")?, known)
        } else if let Some(holes) = form("the branch for {} == {} is {}") {
            let is_equal = self.is(&self.place(holes[0])?, self.last, holes[1]).is_ok();
            require(holes[2] == if is_equal { "taken" } else { "not taken" }, || {
                "the branch is otherwise".into()
            })
        } else if [
            "a branch of the case is taken",
            "a branch of the case is not taken",
            "the line is evaluated",
        ]
        .contains(&head)
        {
            Ok(())
        } else {
            self.statement(head.strip_prefix("the assignment has no effect, and ").unwrap_or(head))
        }
    }

    /// Works out the line's own condition, if it has just one and the sentence gives all that it reads.
    fn condition(&self, stated: bool, known: &[(String, Constant)]) -> Verdict {
        let [_, rest] = self.line.split("if (").collect::<Vec<_>>()[..] else { return Ok(()) };
        let is_closed =
            |&(end, _): &(usize, &str)| rest[..end].matches('(').count() == rest[..end].matches(')').count();
        let Some((end, _)) = rest.match_indices(')').find(is_closed) else { return Ok(()) };
        let scope =
            known.first().and_then(|(name, _)| name.rfind('.').map(|end| &name[..=end])).unwrap_or("");
        let all =
            self.waves.symbols().constants.iter().chain(known.iter().map(|(name, value)| (name, value)));
        let constants =
            all.filter_map(|(name, value)| Some((name.strip_prefix(scope)?.to_string(), value.clone())));
        let (mut model, symbols) =
            (Model::default(), Symbols { constants: constants.collect(), ..Symbols::default() });
        let node = cairn_sva::parse(&rest[..end]).and_then(|it| it.value(&mut model, &symbols));
        let Some(value) = node.ok().and_then(|node| model.as_const(node)) else { return Ok(()) };
        self.values.set(self.values.get() + 1);
        require(value.is_zero() != stated, || format!("`{}` is otherwise", &rest[..end]))
    }

    /// Checks a sentence that begins with a signal.
    fn statement(&self, text: &str) -> Verdict {
        let (name, rest) = text.split_once(' ').ok_or("it is of no known form")?;
        let (place, now, form) = (self.place(name)?, self.first, |pattern| fill(pattern, rest));
        let (model, symbols) = (&self.waves.record.problem().design.model, self.waves.symbols());
        let state = model.as_state(self.waves.signal(&place).node).map(|it| model.states()[it]);
        if self.first < self.last {
            self.stretch(&place, rest)
        } else if let Some(holes) = form("starts at {} by chance: it has no initial value") {
            require(now == 0 && state.is_none_or(|it| it.init.is_none()), || {
                "it has an initial value".into()
            })?;
            self.is(&place, 0, holes[0])
        } else if let Some(holes) = form("starts at {}, its initial value") {
            require(now == 0 && state.is_none_or(|it| it.init.is_some()), || {
                "it has no initial value".into()
            })?;
            self.is(&place, 0, holes[0])
        } else if let Some(holes) = form("is reset to {}") {
            require(symbols.reset().is_some_and(|it| now < it.cycles as usize), || {
                "there is no reset then".into()
            })?;
            self.is(&place, now + 1, holes[0])
        } else if let Some(holes) = form("goes from {} to {}").or(form("wraps from {} to {}")) {
            self.is(&place, now, holes[0]).and(self.is(&place, now + 1, holes[1]))
        } else if let Some(holes) = form("stays {}") {
            self.is(&place, now, holes[0]).and(self.is(&place, now + 1, holes[0]))
        } else if let Some(holes) = form("is set to {}") {
            self.is(&place, now + 1, holes[0])
        } else if let Some(holes) = form("is {}, as the stimulus says").or(form("is {}")) {
            self.is(&place, now, holes[0])
        } else {
            Err("it is of no known form".into())
        }
    }

    fn remark(&self, remark: &str, place: &Place, known: &[(String, Constant)]) -> Verdict {
        if remark == "The upper bits are cut off" {
            let cut = self.waves.value(place, self.last)?;
            let wider = known.iter().map(|(_, it)| &it.value).filter(|it| it.width() > cut.width());
            return require(
                wider.clone().count() == 0
                    || wider.into_iter().any(|it| it.to_big().bits() > cut.width().into()),
                || "no bit is lost".into(),
            );
        }
        let holes =
            fill("This overwrites the entry from {}, which {}", remark).ok_or("it is of no known form")?;
        let (written, old) = (self.moment(holes[0])?, self.waves.value(place, self.last)?);
        let since = (0..=self.last).rev().find(|&cycle| self.waves.value(place, cycle).as_ref() != Ok(&old));
        self.values.set(self.values.get() + 1);
        require(["nothing has read", "the check expects"].contains(&holes[1]), || {
            "it is of no known form".into()
        })?;
        // One field of an entry may have had its value for longer.
        let is_field = place.ty.width()
            < self.waves.record.problem().design.model.width(self.waves.signal(place).node).into();
        require(since == Some(written) || is_field && since < Some(written) && written < self.last, || {
            format!("the entry is from {since:?}")
        })
    }
}
