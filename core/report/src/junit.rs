//! `junit.xml`, for regression systems. An inconclusive target is skipped, and never passes.

use cairn_hunt::{Antecedent, Verdict};

use crate::Report;

/// XML has no way to write these two.
fn escape(text: &str) -> String {
    crate::html::escape(text).replace(['\u{fffe}', '\u{ffff}'], " ")
}

impl Report<'_> {
    pub(crate) fn junit(&self) -> String {
        let rows = self.rows().into_iter();
        let mut cases: Vec<_> =
            rows.map(|it| (it.check.name.clone(), it.conclusion.verdict, it.detail())).collect();
        let headline = self.headline();
        if cases.is_empty() {
            let name = match &self.state.design.target[..] {
                [only] => only.clone(),
                _ => format!("any {}", self.kind()),
            };
            cases.push((name, self.state.conclusion().verdict, headline.clone()));
            // Those that are not seen to be checked have cases of their own, so that they do not pass with the rest.
            for (place, _) in self.antecedents().filter(|it| it.1 != Antecedent::Seen) {
                let (name, own) = (&self.state.design.target[place], self.state.conclusion_of(place));
                cases.retain(|case| case.0 != *name || case.1 == own.verdict);
                cases.extend(
                    cases.iter().all(|case| case.0 != *name).then(|| (name.clone(), own.verdict, own.reason)),
                );
            }
        }
        let element = |verdict| match verdict {
            Verdict::Proved | Verdict::Covered => None,
            Verdict::FailureConfirmed | Verdict::Uncoverable => Some("failure"),
            Verdict::Inconclusive => Some("skipped"),
        };
        let class = escape(self.top().unwrap_or("model"));
        let lines = cases.iter().map(|(name, verdict, detail)| {
            let words = escape(&format!("{verdict}: {detail}"));
            let news = element(*verdict).map(|element| format!("<{element} message=\"{words}\"/>"));
            format!(
                "<testcase classname=\"{class}\" name=\"{}\">{}</testcase>\n",
                escape(name),
                news.unwrap_or_default()
            )
        });
        let number = |wanted| cases.iter().filter(|case| element(case.1) == Some(wanted)).count();
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n\
             <testsuite name=\"cairn\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\" time=\"{:.3}\">\n\
             {}<system-out>{}</system-out>\n</testsuite>\n</testsuites>\n",
            cases.len(),
            number("failure"),
            number("skipped"),
            self.state.elapsed_ms() as f64 / 1000.0,
            lines.collect::<String>(),
            escape(&headline)
        )
    }
}
