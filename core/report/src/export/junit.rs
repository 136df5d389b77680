//! `junit.xml`, for regression systems. An inconclusive target is skipped, and never passes.

use std::collections::BTreeSet;

use cairn_hunt::{Antecedent, Verdict};

use crate::document::html;
use crate::findings::{Property, Report};

/// Escapes text for XML, which cannot hold U+FFFE or U+FFFF.
fn escape(text: &str) -> String {
    html::escape(text).replace(['\u{fffe}', '\u{ffff}'], " ")
}

/// A case's name, with a number after it if another case has it.
fn unique(name: &str, taken: &mut BTreeSet<String>) -> String {
    let mut names = [name.to_string()].into_iter().chain((2..).map(|number| format!("{name} ({number})")));
    names.find(|name| taken.insert(name.clone())).expect("the names have no end")
}

impl Report<'_> {
    /// The class of every case. With the task in it, the files of several tasks can be merged.
    fn junit_class(&self) -> String {
        let task = self.hunt.design.recipe["script"]["task"].as_str().map(|task| format!(".{task}"));
        format!("{}{}", self.top().unwrap_or("model"), task.unwrap_or_default())
    }

    pub(crate) fn junit(&self) -> String {
        let test = |it: &Property| (it.check.name.clone(), it.conclusion.verdict, self.verdict_detail(it));
        let mut properties: Vec<_> = self.properties().iter().map(test).collect();
        let headline = self.headline();
        if properties.is_empty() {
            let name = match &self.hunt.design.target[..] {
                [only] => only.clone(),
                _ => format!("any {}", self.property_kind()),
            };
            properties.push((name, self.hunt.conclusion().verdict, headline.clone()));
            // An assertion whose antecedent was not seen is a test of its own, so that it does not pass with the rest.
            for (index, _) in self.antecedents().filter(|it| it.1 != Antecedent::Seen) {
                let (name, own) = (&self.hunt.design.target[index], self.hunt.conclusion_of(index));
                properties.retain(|test| test.0 != *name || test.1 == own.verdict);
                if properties.iter().all(|test| test.0 != *name) {
                    properties.push((name.clone(), own.verdict, own.reason.to_string()));
                }
            }
        }
        let element = |verdict| match verdict {
            Verdict::Proved | Verdict::Covered | Verdict::BoundedPass => None,
            Verdict::FailureConfirmed | Verdict::Uncoverable => Some("failure"),
            Verdict::Inconclusive => Some("skipped"),
        };
        let (class, mut taken) = (escape(&self.junit_class()), BTreeSet::new());
        let lines = properties.iter().map(|(name, verdict, detail)| {
            let words = escape(&format!("{verdict}: {detail}"));
            let child = match element(*verdict) {
                Some(element) => format!("<{element} message=\"{words}\">{words}</{element}>"),
                None => format!("<system-out>{words}</system-out>"),
            };
            let name = unique(&escape(name), &mut taken);
            format!("<testcase classname=\"{class}\" name=\"{name}\">{child}</testcase>\n")
        });
        let number = |wanted| properties.iter().filter(|test| element(test.1) == Some(wanted)).count();
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n\
             <testsuite name=\"cairn\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\" time=\"{:.3}\">\n\
             {}<system-out>{}</system-out>\n</testsuite>\n</testsuites>\n",
            properties.len(),
            number("failure"),
            number("skipped"),
            self.hunt.elapsed_ms() as f64 / 1000.0,
            lines.collect::<String>(),
            escape(&headline)
        )
    }
}
