//! `junit.xml`, for regression systems. An inconclusive target is skipped, and never passes.

use cairn_hunt::{Antecedent, Verdict};

use crate::document::html;
use crate::findings::{Property, Report};

/// Escapes text for XML, which cannot hold U+FFFE or U+FFFF.
fn escape(text: &str) -> String {
    html::escape(text).replace(['\u{fffe}', '\u{ffff}'], " ")
}

impl Report<'_> {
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
            Verdict::Proved | Verdict::Covered => None,
            Verdict::FailureConfirmed | Verdict::Uncoverable => Some("failure"),
            Verdict::Inconclusive => Some("skipped"),
        };
        let class = escape(self.top().unwrap_or("model"));
        let lines = properties.iter().map(|(name, verdict, detail)| {
            let words = escape(&format!("{verdict}: {detail}"));
            let child = element(*verdict).map(|element| format!("<{element} message=\"{words}\"/>"));
            let (name, child) = (escape(name), child.unwrap_or_default());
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
