//! The real name that an unknown one probably meant.

/// The longest name that gets a suggestion. Edit distance is quadratic, and nobody mistypes a name this long.
const LONGEST: usize = 256;

/// The most plausible of `names`: the same but for letter case, then the same leaf in another
/// scope, then a few slips of the keyboard away.
pub fn nearest<'a>(name: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > LONGEST {
        return None;
    }
    let wanted = name.to_lowercase();
    let scored = names.into_iter().filter_map(|real| {
        let lower = real.to_lowercase();
        let leaf_slips = slips(leaf(&wanted), leaf(&lower))?;
        let distance = strsim::osa_distance(&wanted, &lower);
        // One slip in the right scope is likelier than the right leaf in a wrong one.
        let cost = 2 * leaf_slips + if distance > leaf_slips { 3 } else { 0 };
        Some((cost, distance, real != name, real))
    });
    scored.min().map(|(.., real)| real)
}

/// The last name of a path, without its scope or package.
pub fn leaf(name: &str) -> &str {
    let last = name.rsplit('.').next().unwrap_or(name);
    last.rsplit("::").next().unwrap_or(last)
}

/// The edit distance, if it is small for a name of this length.
fn slips(wanted: &str, real: &str) -> Option<usize> {
    let allowed = (wanted.len().max(real.len()) / 3).min(3);
    let comparable = wanted.len().abs_diff(real.len()) <= allowed;
    comparable.then(|| strsim::osa_distance(wanted, real)).filter(|&slips| slips <= allowed)
}
