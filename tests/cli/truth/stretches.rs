//! Holds a sentence on many cycles to all the changes of its signal in them.

use cairn_model::Bv;

use super::claims::{Claim, Verdict, cut, fill, items, require};
use super::waves::{Place, number};

fn count(words: &str) -> Result<usize, String> {
    let digits = words.strip_suffix(" times").unwrap_or(words);
    let named = ["once", "twice"].iter().position(|it| *it == words).map(|it| it + 1);
    named.or(digits.parse().ok()).ok_or(format!("`{words}` is no count"))
}

impl Claim<'_> {
    /// Each change of a signal in the sentence's cycles, which begin and end with one.
    pub fn changes(&self, place: &Place) -> Result<Vec<(usize, Bv, Bv)>, String> {
        let change =
            |cycle| Ok((cycle, self.waves.value(place, cycle)?, self.waves.value(place, cycle + 1)?));
        let mut changes = (self.first..=self.last).map(change).collect::<Result<Vec<_>, String>>()?;
        changes.retain(|(_, old, new)| old != new);
        let ends = changes.first().zip(changes.last()).map(|(first, last)| (first.0, last.0));
        require(ends == Some((self.first, self.last)), || format!("the changes span {ends:?}"))?;
        Ok(changes)
    }

    pub fn stretch(&self, place: &Place, text: &str) -> Verdict {
        let changes = self.changes(place)?;
        let (values, (text, end)): (Vec<_>, _) =
            (changes.iter().map(|it| &it.2).collect(), cut(text, ", and ends at "));
        let (form, numbers) = (|pattern| fill(pattern, text), |value: &&Bv| number(&place.ty, value));
        let is_counted = |words, found: usize| {
            require(count(words)? == found, || format!("it is {found} and not {words}"))
        };
        let repeats = |round: &[String], times| {
            values
                .iter()
                .zip(round.iter().cycle())
                .try_for_each(|(value, words)| self.means(words, place, value))?;
            require(end.is_some() || values.len() % round.len() == 0, || "it ends otherwise".into())?;
            is_counted(times, values.len() / round.len())
        };
        end.map_or(Ok(()), |end| self.is(place, self.last + 1, end))?;
        if let Some(holes) = form("is set to {}") {
            repeats(&holes[0].split(", then ").map(String::from).collect::<Vec<_>>(), "once")
        } else if let Some(holes) = form("goes to {} and then to {}, {}") {
            repeats(&[holes[0].into(), holes[1].into()], holes[2])
        } else if let Some((round, times)) =
            text.strip_prefix("goes through ").and_then(|it| it.rsplit_once(", "))
        {
            repeats(&items(round), times)
        } else if let Some(holes) =
            form("rises from {} to {} in {} steps").or(form("falls from {} to {} in {} steps"))
        {
            let is_one_way =
                changes.iter().all(|it| (numbers(&&it.1) < numbers(&&it.2)) == text.starts_with("rises"));
            require(is_one_way, || "it goes both ways".into()).and(is_counted(holes[2], changes.len()))?;
            self.is(place, self.first, holes[0]).and(self.is(place, self.last + 1, holes[1]))
        } else if let Some(holes) = form("changes {} between {} and {}") {
            let [least, most] =
                [values.iter().copied().min_by_key(numbers), values.iter().copied().max_by_key(numbers)];
            self.means(holes[1], place, least.unwrap()).and(self.means(holes[2], place, most.unwrap()))?;
            is_counted(holes[0], changes.len())
        } else if let Some(holes) = form("changes {}") {
            is_counted(holes[0], changes.len())
        } else {
            self.counts(place, text.strip_prefix("counts ").ok_or("it is of no known form")?, &changes)
        }
    }

    fn counts(&self, place: &Place, text: &str, changes: &[(usize, Bv, Bv)]) -> Verdict {
        let (text, end) = cut(text, ", and is set to ");
        end.map_or(Ok(()), |end| self.is(place, self.last + 1, end))?;
        let (text, then) = cut(text, ", and then from ");
        let (text, last) = cut(text, ", the last time from ");
        let (text, times) = if last.is_some() { (text, None) } else { cut(text, ", ") };
        let (text, stride) = cut(text, " in steps of ");
        let (stride, after) = cut(stride.unwrap_or("1"), " ");
        let step = |it: &(usize, Bv, Bv)| Some(number(&place.ty, &it.2)? - number(&place.ty, &it.1)?);
        let runs_with = |size: i128| {
            let runs = changes.chunk_by(move |a, b| step(a) == Some(size) && step(b) == Some(size));
            runs.filter(move |run| step(&run[0]) == Some(size)).collect::<Vec<_>>()
        };
        let spans = |words: &str, run: &[(usize, Bv, Bv)]| {
            let (from, to) = words.split_once(" to ").ok_or("it is of no known form")?;
            self.means(from, place, &run[0].1).and(self.means(to, place, &run[run.len() - 1].2))
        };
        let size = count(stride)? as i128;
        if let Some(last) = last {
            let (way, times) = cut(text, " ");
            let runs = runs_with(if way == "down" { -size } else { size });
            require(Ok(runs.len()) == count(times.or(after).unwrap_or("")), || {
                format!("it counts {} times", runs.len())
            })?;
            return spans(last, runs[runs.len() - 1]);
        }
        let first = text.strip_prefix("from ").ok_or("it is of no known form")?;
        let wanted: Vec<_> =
            std::iter::repeat_n(first, count(times.unwrap_or("once"))?).chain(then).collect();
        let holds = |runs: Vec<&[_]>| {
            runs.len() == wanted.len()
                && wanted.iter().zip(runs).all(|(words, run)| spans(words, run).is_ok())
        };
        require(holds(runs_with(size)) || holds(runs_with(-size)), || "it counts otherwise".into())
    }
}
