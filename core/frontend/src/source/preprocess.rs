//! Compiler directives (IEEE 1800, clause 22). Those that are about more than text are passed on.

use std::collections::BTreeMap;
use std::iter::Peekable;
use std::path::Path;

use cairn_sva::is_identifier;
use cairn_sva::token::{Gap, Place, Token};

use super::macros::Macros;
use super::{HOOK, MAX_NESTING, MAX_TOKENS, Texts, hot_comments, too_deep};
use crate::{Error, Reading, Recipe};

/// The directives that are passed on, each with the most tokens that belong to it on its line.
const PASSED_ON: [(&str, usize); 8] = [
    ("`timescale", usize::MAX),
    ("`default_nettype", 1),
    ("`resetall", 0),
    ("`unconnected_drive", 1),
    ("`nounconnected_drive", 0),
    ("`begin_keywords", 1),
    ("`end_keywords", 0),
    ("`pragma", usize::MAX),
];

/// Whether a token of the preprocessor's output is a macro that is not defined.
pub fn is_unknown_macro(token: &Token) -> bool {
    token.text.starts_with('`') && !token.text.contains(' ')
}

type Tokens<'t> = Peekable<Box<dyn Iterator<Item = Token<'t>> + 't>>;

/// A function from the number of an including file and the name that it gives to the number of the included file.
type Finder<'t> = Box<dyn FnMut(u32, &str) -> Option<u32> + 't>;

/// The open files and expansions, the innermost last.
#[derive(Default)]
pub struct Input<'t>(Vec<Tokens<'t>>);

impl<'t> Input<'t> {
    pub fn peek(&mut self) -> Option<&mut Token<'t>> {
        while self.0.last_mut()?.peek().is_none() {
            self.0.pop();
        }
        self.0.last_mut()?.peek_mut()
    }

    pub fn take(&mut self) -> Option<Token<'t>> {
        self.peek()?;
        self.0.last_mut()?.next()
    }

    pub fn push(&mut self, tokens: impl Iterator<Item = Token<'t>> + 't) {
        self.0.push((Box::new(tokens) as Box<dyn Iterator<Item = _>>).peekable());
    }

    fn rest_of_line(&mut self, most: usize) -> Vec<Token<'t>> {
        let next = || self.0.last_mut()?.next_if(|token| token.gap < Gap::Line);
        std::iter::from_fn(next).take(most.min(MAX_TOKENS)).collect()
    }
}

/// An open `` `ifdef ``.
struct Condition {
    place: Place,
    is_active: bool,
    /// Whether no later branch can be taken.
    is_spent: bool,
}

pub struct Preprocessor<'t> {
    texts: &'t Texts,
    recipe: &'t Recipe,
    macros: Macros<'t>,
    input: Input<'t>,
    finder: Finder<'t>,
    /// How a script reads the file at hand.
    reading: Option<&'t Reading>,
}

impl<'t> Preprocessor<'t> {
    /// A preprocessor that looks for included files among `texts`.
    pub fn new(texts: &'t Texts, recipe: &'t Recipe) -> Result<Preprocessor<'t>, Error> {
        Preprocessor::with_finder(texts, recipe, |from, name| {
            let own = Path::new(texts.path(from)).parent();
            let mut folders = own.into_iter().chain(recipe.include_dirs.iter().map(Path::new));
            folders.find_map(|folder| texts.find(&folder.join(name))).or_else(|| texts.find(Path::new(name)))
        })
    }

    pub fn with_finder(
        texts: &'t Texts,
        recipe: &'t Recipe,
        finder: impl FnMut(u32, &str) -> Option<u32> + 't,
    ) -> Result<Preprocessor<'t>, Error> {
        let (macros, finder) = (Macros::new(texts), Box::new(finder));
        let mut this = Preprocessor { texts, recipe, macros, input: Input::default(), finder, reading: None };
        let mut defines = BTreeMap::from([("FORMAL", "1")]);
        defines.extend(
            recipe.defines.iter().map(|(name, value)| (name.as_str(), value.as_deref().unwrap_or("1"))),
        );
        defines.into_iter().try_for_each(|(name, value)| this.set(name, Some(value))).map(|()| this)
    }

    fn set(&mut self, name: &str, value: Option<&'t str>) -> Result<(), Error> {
        if !is_identifier(name) {
            return Err(Error::Input(format!("`{name}` is not the name of a macro")));
        } else if value.is_some_and(|value| value.contains(['\n', '\r', '\0'])) {
            return Err(Error::Input(format!("the value of the macro `{name}` must be one line")));
        }
        self.macros.set(name, value);
        Ok(())
    }

    /// Reads one of the recipe's files.
    pub fn file(&mut self, path: &str) -> Result<Vec<Token<'t>>, Error> {
        let file = self.texts.find(Path::new(path));
        let file = file.ok_or_else(|| Error::Input(format!("{path} is not among the sources")))?;
        self.read(file, self.recipe.script.as_ref().and_then(|script| script.readings.get(path)))
    }

    /// Preprocesses one file. Macros carry on from one file to the next.
    pub fn read(&mut self, file: u32, reading: Option<&'t Reading>) -> Result<Vec<Token<'t>>, Error> {
        self.reading = reading;
        if let Some(reading) = reading {
            self.set("FORMAL", reading.is_formal.then_some("1"))?;
            self.set("SYNTHESIS", (!reading.is_formal).then_some("1"))?;
            reading.defines.iter().try_for_each(|(name, value)| self.set(name, value.as_deref()))?;
        }
        self.open(file);
        let (mut output, mut conditions) = (Vec::new(), Vec::<Condition>::new());
        let (mut follows_directive, mut is_off) = (false, false);
        while let Some(mut token) = self.input.take() {
            self.macros.spend(1, token.place)?;
            let is_active = conditions.last().is_none_or(|condition| condition.is_active);
            let is_directive = token.text.starts_with('`');
            if token.is_any(&["`ifdef", "`ifndef", "`elsif", "`else", "`endif"]) {
                self.branch(&token, &mut conditions)?;
            } else if is_active && token.is_any(&[hot_comments::OFF, hot_comments::ON]) {
                is_off = token.is(hot_comments::OFF);
            } else if !is_active || is_off && !self.acts_while_off(&token) {
                // Its text may have an `endif of its own.
                self.input.rest_of_line(if token.is("`define") { usize::MAX } else { 0 });
            } else if is_directive {
                output.extend(self.directive(token)?);
            } else if token.text.trim_start_matches('\\').starts_with(HOOK) {
                let what = format!("names that start with `{HOOK}` are cairn's own");
                return Err(self.texts.fault(token.place, what));
            } else {
                token.gap = token.gap.max(if follows_directive { Gap::Seam } else { Gap::None });
                output.push(token);
            }
            follows_directive =
                is_directive || self.input.0.last_mut().is_some_and(|inner| inner.peek().is_none());
        }
        conditions.pop().map_or(Ok(output), |open| Err(self.texts.fault(open.place, "this has no `endif")))
    }

    /// Whether a directive acts under `translate_off`, which Yosys obeys only after its preprocessor has run.
    fn acts_while_off(&self, token: &Token) -> bool {
        self.reading.is_some_and(|it| it.is_by_yosys) && token.is_any(&["`define", "`undef", "`include"])
    }

    fn open(&mut self, file: u32) {
        let text = self.texts.from(Place { file, offset: 0 });
        self.input.push(hot_comments::with_marks(text, file, self.reading));
    }

    fn name(&mut self, directive: &Token) -> Result<Token<'t>, Error> {
        let name = self.input.take().filter(|name| is_identifier(name.text.trim_start_matches('\\')));
        name.ok_or_else(|| {
            self.texts.fault(directive.place, format!("{} needs the name of a macro", directive.text))
        })
    }

    fn branch(&mut self, token: &Token, conditions: &mut Vec<Condition>) -> Result<(), Error> {
        let is_met = token.is_any(&["`else", "`endif"]) || {
            let name = self.name(token)?;
            self.macros.has(&name.text) != token.is("`ifndef")
        };
        if token.text.starts_with("`if") {
            let is_spent = conditions.last().is_some_and(|outer| !outer.is_active);
            conditions.push(Condition { place: token.place, is_active: false, is_spent });
        }
        match conditions.last_mut() {
            None => {
                return Err(self.texts.fault(token.place, format!("{} has no `ifdef before it", token.text)));
            }
            Some(_) if token.is("`endif") => drop(conditions.pop()),
            Some(open) => {
                (open.is_active, open.is_spent) = (is_met && !open.is_spent, is_met || open.is_spent)
            }
        }
        Ok(())
    }

    /// Gives one token for a directive that is passed on, and for a macro that is not defined.
    fn directive(&mut self, token: Token<'t>) -> Result<Option<Token<'t>>, Error> {
        if self.input.0.len() > MAX_NESTING {
            return Err(too_deep(self.texts, token.place));
        } else if let Some((_, most)) = PASSED_ON.iter().find(|(name, _)| token.is(name)) {
            let line = self.input.rest_of_line(*most);
            let rest = self.macros.expand_all(line, 0)?;
            if token.is("`pragma") && rest.first().is_some_and(|first| first.is("protect")) {
                let what = "encrypted code, after `pragma protect".into();
                let at = Some(self.texts.location(token.place));
                return Err(Error::Refused(vec![crate::Refusal { at, what }]));
            }
            let is_needed = !token.is_any(&["`timescale", "`pragma"]);
            // Yosys would obey an `include here, and read a file that is no source.
            if let Some(inner) = rest.iter().find(|inner| is_needed && inner.is("`include")) {
                let what = format!("{} cannot be part of {}", inner.text, token.text);
                return Err(self.texts.fault(token.place, what));
            }
            return Ok(is_needed.then(|| {
                Token::new(format!("{} {}", token.text, cairn_sva::token::join(&rest)), token.place)
            }));
        }
        match &*token.text {
            "`define" => {
                let (name, line) = (self.name(&token)?, self.input.rest_of_line(usize::MAX));
                self.macros.define(&name, line)?;
            }
            "`undef" => {
                let name = self.name(&token)?;
                self.macros.set(&name.text, None);
            }
            // Yosys would make a black box of a cell.
            "`celldefine" | "`endcelldefine" => {}
            "`undefineall" => self.macros.clear(),
            "`line" => drop(self.input.rest_of_line(3)),
            "`include" => self.include(&token)?,
            name if self.macros.has(&name[1..]) => {
                let expansion = self.macros.expand(&token, &mut self.input, 0)?;
                self.input.push(expansion.into_iter());
            }
            _ => return Ok(Some(token)),
        }
        Ok(None)
    }

    fn include(&mut self, token: &Token) -> Result<(), Error> {
        let mut name = self.input.take();
        if let Some(call) =
            name.take_if(|name| name.text.strip_prefix('`').is_some_and(|name| self.macros.has(name)))
        {
            name = self.macros.expand(&call, &mut self.input, 0)?.pop();
        }
        let Some(name) = name.as_ref().and_then(|name| name.text.strip_prefix('"')?.strip_suffix('"')) else {
            return Err(self.texts.fault(token.place, "`include needs the name of a file in quotes"));
        };
        let file = (self.finder)(token.place.file, name);
        if file.is_none() && name == "uvm_macros.svh" {
            return Ok(());
        }
        let advice =
            "is not found; it must be a relative path, from this file's folder or from one that -I names";
        let missing = || self.texts.fault(token.place, format!("the included file `{name}` {advice}"));
        self.open(file.ok_or_else(missing)?);
        Ok(())
    }
}
