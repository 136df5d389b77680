//! Makes the index of the sources. The skeleton cuts them into statements, and `cairn-syntax` parses each.

mod place;

use std::collections::BTreeSet;
use std::path::Path;

use cairn_model::symbols::Symbols;
use cairn_model::syntax::{Kind, Syntax};
use cairn_syntax::{Draft, Parser, Piece};

use super::site::Site;
use super::skeleton::Kind as Bone;
use super::{Program, Texts};
use crate::rtl::on_large_stack;
use crate::{Language, Recipe, Source};

/// Which units of the sources are indexed.
#[derive(Clone, Copy)]
pub enum Extent<'e> {
    Everything,
    /// The units that a design has lines of.
    Modelled(&'e Symbols),
    /// Those, and the packages.
    WithPackages(&'e Symbols),
}

/// The index of some sources. It is empty if they are no RTL, or cannot be preprocessed.
pub fn index(sources: &[Source], recipe: &Recipe, extent: Extent) -> Syntax {
    if recipe.language != Language::Rtl {
        return Syntax::default();
    }
    let texts = Texts::new(sources);
    let make = || {
        let (program, mut parser) = (Program::as_written(&texts, recipe)?, Parser::default());
        let (lines, mut roots) = (modelled_lines(&texts, extent), place::Roots::default());
        for site in program.outermost() {
            let is_package = site.first().is("package") && matches!(extent, Extent::WithPackages(_));
            let is_needed = lines.as_ref().is_none_or(|lines| has_any(site, &texts, lines));
            if is_needed || is_package || site.unit_name().is_none() {
                let drafts = drafts(&mut parser, site, false);
                drafts.into_iter().for_each(|draft| roots.add(&texts, site.tokens, draft));
            }
        }
        Ok(roots.syntax(&texts))
    };
    on_large_stack(make).unwrap_or_default()
}

/// The lines that a design has, each with the number of its file.
fn modelled_lines(texts: &Texts, extent: Extent) -> Option<BTreeSet<(u32, u32)>> {
    let (Extent::Modelled(symbols) | Extent::WithPackages(symbols)) = extent else { return None };
    let checks = symbols.assertions.iter().chain(&symbols.assumptions).map(|check| &check.at);
    let places = symbols.signals.values().map(|signal| &signal.at).chain(checks).flatten();
    let places = Vec::from_iter(BTreeSet::from_iter(places.chain(symbols.origins.iter().map(|it| &it.1))));
    let files = places.chunk_by(|a, b| a.file == b.file);
    let files = files.filter_map(|places| Some((texts.find(Path::new(&places[0].file))?, places)));
    Some(files.flat_map(|(file, places)| places.iter().map(move |at| (file, at.line))).collect())
}

fn has_any(site: Site, texts: &Texts, lines: &BTreeSet<(u32, u32)>) -> bool {
    site.whole().chunk_by(|a, b| a.place.file == b.place.file && a.place.offset <= b.place.offset).any(
        |run| {
            let [first, last] =
                [&run[0], &run[run.len() - 1]].map(|it| (it.place.file, texts.line(it.place).0));
            lines.range(first..=last).next().is_some()
        },
    )
}

/// The nodes for an item or a statement: one, or those in a `generate` region.
fn drafts(parser: &mut Parser, site: Site, is_procedural: bool) -> Vec<Draft> {
    let (bone, word) = (site.node.kind, &*site.first().text);
    let is_within = is_procedural || matches!(bone, Bone::Process | Bone::Subroutine | Bone::Check { .. });
    let mut inner: Vec<Draft> = site.children().flat_map(|child| drafts(parser, child, is_within)).collect();
    let own = site.node.head..site.node.range.end;
    let draft = |kind, text: &str, children| Draft { kind, text: text.into(), tokens: own.clone(), children };
    let mut whole = match bone {
        Bone::Region => return inner,
        Bone::Block => {
            let label = site.own().get(1..3).filter(|it| it[0].is(":")).map(|it| site.node.head + it.len());
            draft(Kind::Block, label.or(site.node.label).map_or("", |at| &site.tokens[at].text), inner)
        }
        Bone::Process => {
            let is_timed = |it: &mut Draft| it.kind == Kind::Statement && it.text == "@";
            draft(Kind::Process, word, inner.pop_if(is_timed).map_or(inner, |timed| timed.children))
        }
        Bone::Check { .. } | Bone::Opaque => draft(Kind::Check, word, with_names(site, inner)),
        Bone::Unit { .. } | Bone::Subroutine => {
            let mut header = header(parser, site).unwrap_or_default();
            let name = header.iter().position(|it| it.kind == Kind::Subroutine).map(|at| header.remove(at));
            header.extend(inner);
            match site.unit_name() {
                Some(name) => draft(Kind::Unit, name, header),
                None => draft(Kind::Subroutine, &name.map(|it| it.text).unwrap_or_default(), header),
            }
        }
        Bone::Choice | Bone::Loop | Bone::Timed | Bone::Simple => {
            let piece = if is_procedural || bone != Bone::Simple { Piece::Statement } else { Piece::Item };
            match parser.parse(piece, site.tokens, own.clone(), &mut inner) {
                None => draft(Kind::Unparsed, word, with_names(site, inner)),
                Some(mut parts)
                    if bone != Bone::Timed && parts.len() == 1 && !parts[0].kind.is_expression() =>
                {
                    parts.remove(0)
                }
                Some(parts) => draft(Kind::Statement, word, parts),
            }
        }
    };
    if !is_procedural && matches!(whole.kind, Kind::If | Kind::Case | Kind::Loop) {
        generate(&mut whole, word);
    }
    whole.tokens = site.node.range.clone();
    vec![whole]
}

/// Marks a construct among a module's items as a generate construct, with each `else if` that it has.
fn generate(draft: &mut Draft, word: &str) {
    (draft.kind, draft.text) = (Kind::Generate, word.into());
    draft.children.iter_mut().filter(|it| it.kind == Kind::If).for_each(|it| generate(it, word));
}

/// What the header of a unit or a subroutine declares.
fn header(parser: &mut Parser, site: Site) -> Option<Vec<Draft>> {
    let end = site.closing_word()?;
    let header = site.node.head..site.node.children.first().map_or(end, |first| first.range.start);
    parser.parse(Piece::Header(&site.tokens[end].text), site.tokens, header, &mut Vec::new())
}

/// The inner statements of a node that is not parsed, among the names that it mentions.
fn with_names(site: Site, mut inner: Vec<Draft>) -> Vec<Draft> {
    let is_name = |&at: &usize| site.tokens[at].is_name() && !(at > 0 && site.tokens[at - 1].is("."));
    inner.extend(site.node.gaps().flatten().filter(is_name).map(|at| Draft {
        kind: Kind::Name,
        text: site.tokens[at].text.trim_start_matches('\\').into(),
        tokens: at..at + 1,
        children: Vec::new(),
    }));
    inner.sort_by_key(|it| it.tokens.start);
    inner
}
