//! Which checks a label means.

use cairn_model::Design;
use cairn_model::symbols::{Interface, Symbols};
use cairn_sva::temporal::{self, Directive};
use wildmatch::WildMatch;

/// Those of `names` that a label means. A label with no path, or with the end of one, means every check that has it,
/// and a path may start with the top module. If no check has the label as it stands, `*` and `?` are wildcards. They
/// reach into the path only if the label has a dot.
pub fn labelled<'n>(symbols: &Symbols, names: &[&'n str], label: &str) -> Vec<&'n str> {
    let top = if let Interface::Rtl { top, .. } = &symbols.interface { top.as_str() } else { "" };
    let those = |fits: &dyn Fn(&str) -> bool| -> Vec<&'n str> {
        let is_meant = |name: &&str| {
            let path = format!(".{top}.{name}");
            fits(&path) || path.rsplit_once('#').is_some_and(|(path, _)| fits(path))
        };
        names.iter().copied().filter(is_meant).collect()
    };
    let (label, ending) = (label.trim(), format!(".{}", label.trim()));
    let exact = those(&|path| path.ends_with(&ending));
    if !exact.is_empty() || !label.contains(['*', '?']) {
        exact
    } else if label.contains('.') {
        let pattern = WildMatch::new(&format!("*{ending}"));
        those(&|path| pattern.matches(path))
    } else {
        let pattern = WildMatch::new(label);
        those(&|path| path.rsplit('.').next().is_some_and(|last| pattern.matches(last)))
    }
}

/// Takes the labels of assertions out of `assumed`, and gives those assertions' names. A text that is also a predicate
/// on the design stays one.
pub(crate) fn take_assumed(Design { model, symbols }: &Design, assumed: &mut Vec<String>) -> Vec<String> {
    let omitted =
        symbols.omissions.iter().filter(|it| !it.is_assumption && !it.is_wanted).map(|it| &it.check);
    let assertions = symbols.assertions.iter().chain(omitted).filter(|check| !check.is_cover);
    let names: Vec<&str> = assertions.map(|check| check.name.as_str()).collect();
    let mut taken = Vec::new();
    assumed.retain(|text| {
        let meant = labelled(symbols, &names, text);
        let is_predicate = meant.is_empty()
            || temporal::state(text, Directive::Assume, None, &mut model.clone(), symbols).is_ok();
        taken.extend(meant.into_iter().filter(|_| !is_predicate));
        is_predicate
    });
    names.into_iter().filter(|name| taken.contains(name)).map(Into::into).collect()
}
