//! Text within a budget of tokens.

/// Estimates the tokens of a text with no LLM's vocabulary. It errs on the high side for code, whose names and
/// punctuation make many short tokens. A text's estimate is the sum of its lines' estimates.
pub fn tokens(text: &str) -> u32 {
    let class = |byte: &u8| (byte.is_ascii_lowercase(), byte.is_ascii_uppercase(), *byte == b' ');
    let runs = text.as_bytes().chunk_by(|a, b| class(a) == class(b));
    let sum: usize = runs
        .map(|run| match class(&run[0]) {
            (true, ..) => run.len().div_ceil(5),
            (_, true, _) => run.len().div_ceil(3),
            (.., true) => (run.len() - 1).div_ceil(8),
            _ => run.len(),
        })
        .sum();
    sum.try_into().unwrap_or(u32::MAX)
}

/// One line of at most so many characters, with single spaces.
pub fn clip(text: &str, most: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let mut chars = words.flat_map(|word| [' '].into_iter().chain(word.chars())).skip(1);
    let line: String = chars.by_ref().take(most).collect();
    if chars.next().is_some() { line + "..." } else { line }
}

pub struct Page {
    pub text: String,
    /// The tokens that are left.
    pub room: u32,
}

impl Page {
    pub fn new(room: u32) -> Page {
        Page { text: String::new(), room }
    }

    /// Adds whole lines if they fit, and says whether they did.
    pub fn add(&mut self, lines: &str) -> bool {
        self.reserve(tokens(lines) + 1).then(|| self.text.extend([lines, "\n"])).is_some()
    }

    /// Takes room for lines that are written later, and says whether they fit.
    pub fn reserve(&mut self, tokens: u32) -> bool {
        self.room.checked_sub(tokens).map(|left| self.room = left).is_some()
    }

    /// Adds the first lines that fit in `share` tokens, and says how many it leaves out. Gives how many it took.
    pub fn list(&mut self, heading: &str, lines: impl ExactSizeIterator<Item = String>, share: u32) -> usize {
        const TAIL: u32 = 12;
        let (count, mut part) = (lines.len(), Page::new(share.min(self.room).saturating_sub(TAIL)));
        if count == 0 || !part.add(heading) {
            return 0;
        }
        let taken = lines.take_while(|line| part.add(line)).count();
        self.add(part.text.trim_end());
        if taken < count {
            self.add(&format!("and {} more", count - taken));
        }
        taken
    }
}
