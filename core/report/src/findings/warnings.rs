//! Warnings that differ only in their places and names, as one line.

use cairn_hunt::words::plain;

/// The most lines of warnings that stand beside a verdict.
const MOST: usize = 8;

/// The first of each kind of warning, with the number of the others.
pub fn grouped(warnings: impl IntoIterator<Item = (String, String)>) -> Vec<String> {
    let mut groups: Vec<(String, String, usize)> = Vec::new();
    for (kind, warning) in warnings {
        match groups.iter_mut().find(|group| group.0 == kind) {
            Some(group) => group.2 += 1,
            None => groups.push((kind, warning, 0)),
        }
    }
    let line =
        |(_, first, others)| if others == 0 { first } else { format!("{first} (and {others} more like it)") };
    groups.into_iter().map(line).collect()
}

/// As [`grouped`], but only the first few lines.
pub fn brief(warnings: impl IntoIterator<Item = (String, String)>) -> Vec<String> {
    let mut lines = grouped(warnings);
    if lines.len() > MOST {
        let more = lines.split_off(MOST - 1).len();
        lines.push(format!("{more} more kinds of warning, which result.json and `cairn targets` list"));
    }
    lines
}

/// Each warning with its kind: its words without any place, number or quoted name.
pub fn with_kinds(warnings: &[String]) -> impl Iterator<Item = (String, String)> {
    warnings.iter().map(|warning| (kind(warning), warning.clone()))
}

pub fn kind(warning: &str) -> String {
    let text = plain(warning);
    let is_place =
        |(place, _): &(&str, &str)| place.rsplit_once(':').is_some_and(|it| it.1.parse::<u32>().is_ok());
    let text = text.split_once(": ").filter(is_place).map_or(text.as_str(), |(_, rest)| rest);
    text.split(['`', '\'']).step_by(2).flat_map(str::chars).filter(|c| !c.is_ascii_digit()).collect()
}

#[test]
fn warnings_of_one_kind_are_one_line_and_the_kinds_are_few() {
    let alike = ["a.sv:3: `x` is unused", "my b.sv:14:2: `y` is unused", "a.sv:5: port 'p' has 3 bits"]
        .map(String::from);
    assert_eq!(grouped(with_kinds(&alike)), ["a.sv:3: `x` is unused (and 1 more like it)", &alike[2]]);
    let unlike: Vec<String> = ('a'..='z').map(String::from).collect();
    let lines = brief(with_kinds(&unlike));
    assert_eq!((lines.len(), &lines[MOST - 1][..13]), (MOST, "19 more kinds"));
}
