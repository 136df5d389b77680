//! The folder that Yosys sees: the rewritten sources, the files that they load, and the arguments.
//!
//! slang takes a path argument as a list of patterns, so each is given under a name with plain
//! characters only. A `$readmemh` uses the real name from some folder on, so a file with an odd path
//! is copied under each mixture of the two.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::path::{Component, Path, PathBuf};

use cairn_model::symbols::Location;
use cairn_scratch::Scratch;
use cairn_sva::{is_identifier, sized};

use crate::source::{Line, Texts};
use crate::{Error, Recipe};

pub const ARGUMENTS: &str = ".cairn-arguments";

pub struct Workspace<'w> {
    folder: Scratch,
    /// The folders of the rewritten files, relative to `folder`.
    places: BTreeSet<PathBuf>,
    pub texts: &'w Texts,
    /// Each rewritten file with the origins of its lines, by its name without the folder.
    copies: HashMap<String, (String, Vec<Line>)>,
}

impl<'w> Workspace<'w> {
    /// Writes the folder. `rewritten` has a text for each of the recipe's files.
    pub fn new(
        texts: &'w Texts,
        recipe: &Recipe,
        rewritten: Vec<(String, Vec<Line>)>,
    ) -> Result<Self, Error> {
        let folder = Scratch::new("cairn-yosys-").map_err(Error::file("write in", &std::env::temp_dir()))?;
        let mut this = Workspace { folder, places: BTreeSet::new(), texts, copies: HashMap::new() };
        // A recipe may come from somebody else's ledger.
        let inside =
            |path: &str| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        let dirs = recipe.include_dirs.iter().map(String::as_str).filter(|dir| *dir != ".");
        if let Some(path) = texts.all().map(|(path, _)| path).chain(dirs).find(|path| !inside(path)) {
            return Err(Error::Input(format!("{path} is not a path inside the sources' folder")));
        }
        for (path, text) in texts.all().filter(|(path, _)| !recipe.files.iter().any(|file| file == path)) {
            let parts: Vec<_> = path.split('/').collect();
            let mixture = |split: usize| {
                let plain_parts = parts[..split].iter().map(|part| plain(part));
                plain_parts.chain(parts[split..].iter().map(|part| part.to_string())).collect::<PathBuf>()
            };
            let mut copies: Vec<_> = (0..=parts.len()).map(mixture).collect();
            copies.dedup();
            copies.iter().try_for_each(|copy| this.write(copy, text))?;
        }
        let mut paths = Vec::new();
        for (number, (file, (text, lines))) in recipe.files.iter().zip(rewritten).enumerate() {
            let name = format!("cairn-{number}.copy");
            paths.push(Path::new(&plain(file)).with_file_name(&name));
            this.write(&paths[number], &text)?;
            this.places.extend(paths[number].parent().map(Into::into));
            this.copies.insert(name, (text, lines));
        }
        this.write(Path::new(ARGUMENTS), &arguments(recipe, &paths)?)?;
        Ok(this)
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Whether Yosys could find a file of this name that is not in the folder.
    pub fn leads_outside(&self, name: &str) -> bool {
        let Ok(folder) = self.folder().canonicalize() else { return true };
        let starts = self.places.iter().map(|place| folder.join(place)).chain([folder.clone()]);
        starts.flat_map(|start| start.join(name).canonicalize()).any(|real| !real.starts_with(&folder))
    }

    /// The source line behind a line of a copy, as a tool reports it.
    pub fn line(&self, copy: &str, number: u32) -> Option<Line> {
        let (_, lines) = self.copies.get(copy.rsplit('/').next()?)?;
        lines.get(number.checked_sub(1)? as usize).or(lines.last()).copied()
    }

    pub fn text(&self, copy: &str, number: u32) -> Option<&str> {
        self.copies.get(copy.rsplit('/').next()?)?.0.lines().nth(number.checked_sub(1)? as usize)
    }

    /// The source location of a line of a copy, and the hook that the line belongs to.
    pub fn location(&self, copy: &str, number: u32) -> (Location, Option<usize>) {
        match self.line(copy, number) {
            Some(line) => (self.texts.location(line.start), line.hook),
            None => (Location { file: copy.into(), line: number }, None),
        }
    }

    /// Makes an empty file that only the user can read, and opens it.
    pub fn create(&self, name: &str) -> Result<File, Error> {
        self.write(Path::new(name), "")?;
        File::create(self.folder().join(name)).map_err(Error::file("write in", self.folder()))
    }

    fn write(&self, path: &Path, text: &str) -> Result<(), Error> {
        self.folder.write(path, text.as_bytes()).map_err(Error::file("write", &self.folder().join(path)))
    }
}

fn plain(path: &str) -> String {
    let encode = |byte: u8| match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-' | b'.' | b'/' => char::from(byte).to_string(),
        _ => format!("%{byte:02x}"),
    };
    // Three dots are a wildcard.
    path.bytes().map(encode).collect::<String>().replace("..", "%2e%2e")
}

/// A command file for slang, in which a backslash makes any character literal.
fn arguments(recipe: &Recipe, files: &[PathBuf]) -> Result<String, Error> {
    let mut words = Vec::new();
    for (name, value) in &recipe.parameters {
        if !is_identifier(name) {
            return Err(Error::Input(format!("`{name}` is not the name of a parameter")));
        } else if value.contains(['\n', '\r', '\0']) {
            return Err(Error::Input(format!("the value of the parameter `{name}` must be one line")));
        }
        words.extend(["-G".into(), format!("{name}={}", sized(value))]);
    }
    if let Some(top) = &recipe.top {
        if !is_identifier(top) {
            return Err(Error::Input(format!("`{top}` is not the name of a module")));
        }
        words.extend(["--top".into(), top.clone()]);
    }
    words.extend(files.iter().map(|file| format!("./{}", file.display())));
    let escape =
        |c: char| (c.is_ascii() && !c.is_ascii_alphanumeric()).then_some('\\').into_iter().chain([c]);
    Ok(words.iter().flat_map(|word| word.chars().flat_map(escape).chain(['\n'])).collect())
}
