//! The copy of the sources that Yosys sees, and the arguments that name them.
//!
//! slang takes a path argument as a list of patterns, so each is given under a name with plain
//! characters only. An `include` uses the real name from some folder on, so a file with an odd path
//! is also copied under each mixture of the two.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use cairn_model::symbols::Location;
use tempfile::TempDir;

use crate::gather::without_dots;
use crate::naming::is_identifier;
use crate::{Error, Recipe, Source, decode};

pub const ARGUMENTS: &str = ".cairn-arguments";

pub struct Workspace {
    folder: TempDir,
    /// Each copy's source, as a key of `texts`.
    originals: BTreeMap<PathBuf, String>,
    texts: BTreeMap<String, String>,
}

impl Workspace {
    pub fn new(sources: &[Source], recipe: &Recipe) -> Result<Workspace, Error> {
        let folder = tempfile::tempdir().map_err(Error::file("write in", &std::env::temp_dir()))?;
        let mut this = Workspace { folder, originals: BTreeMap::new(), texts: BTreeMap::new() };
        // A recipe may come from somebody else's ledger.
        let inside =
            |path: &str| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        let dirs = recipe.include_dirs.iter().filter(|dir| *dir != ".");
        if let Some(path) = sources.iter().map(|source| &source.path).chain(dirs).find(|path| !inside(path)) {
            return Err(Error::Input(format!("{path} is not a path inside the sources' folder")));
        }
        for source in sources {
            let text = decode(&source.bytes);
            let parts: Vec<_> = source.path.split('/').collect();
            for split in 0..=parts.len() {
                let plain_parts = parts[..split].iter().map(|part| plain(part));
                let copy: PathBuf =
                    plain_parts.chain(parts[split..].iter().map(|part| part.to_string())).collect();
                if this.originals.insert(copy.clone(), source.path.clone()).is_none() {
                    this.write(&copy, &text)?;
                }
            }
            this.texts.insert(source.path.clone(), text);
        }
        for dir in &recipe.include_dirs {
            let dir = this.copy_of(dir);
            fs::create_dir_all(&dir).map_err(Error::file("create", &dir))?;
        }
        this.write(Path::new(ARGUMENTS), &arguments(recipe)?)?;
        Ok(this)
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn copy_of(&self, path: &str) -> PathBuf {
        self.folder().join(plain(path))
    }

    /// The user's name for a path that a tool reports, if it is one of the sources.
    pub fn original(&self, copy: &Path) -> Option<&str> {
        let copy = copy.strip_prefix(self.folder()).or(copy.strip_prefix("/")).unwrap_or(copy);
        self.originals.get(&without_dots(copy)).map(String::as_str)
    }

    pub fn location(&self, copy: &str, line: u32) -> Location {
        Location { file: self.original(Path::new(copy)).unwrap_or(copy).into(), line }
    }

    /// The text that the tools saw, by the user's name for it.
    pub fn text(&self, file: &str) -> Option<&str> {
        self.texts.get(file).map(String::as_str)
    }

    pub fn texts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.texts.iter().map(|(file, text)| (file.as_str(), text.as_str()))
    }

    fn write(&self, path: &Path, text: &str) -> Result<(), Error> {
        let path = self.folder().join(path);
        let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text));
        written.map_err(Error::file("write", &path))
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

/// Macros that are defined before any source is read.
pub fn defines(recipe: &Recipe) -> BTreeMap<&str, &str> {
    let mut defines = BTreeMap::from([("FORMAL", "1")]);
    defines
        .extend(recipe.defines.iter().map(|(name, value)| (name.as_str(), value.as_deref().unwrap_or("1"))));
    defines
}

/// An unsized number has 32 bits, so a larger one gets a size that holds it.
fn sized(value: &str) -> String {
    let digits = value.strip_prefix('-').unwrap_or(value);
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    match value.parse::<i64>() {
        Ok(number) if number.unsigned_abs() >= 1 << 31 => format!("64'sh{number:x}"),
        Err(_) if is_number => value.replace(digits, &format!("{}'sd{digits}", 4 * digits.len())),
        _ => value.into(),
    }
}

/// A command file for slang, in which a backslash makes any character literal.
fn arguments(recipe: &Recipe) -> Result<String, Error> {
    let mut words = Vec::new();
    let parameters =
        recipe.parameters.iter().map(|(name, value)| ("-G", "parameter", name.as_str(), value.as_str()));
    let defines = defines(recipe).into_iter().map(|(name, value)| ("-D", "macro", name, value));
    for (flag, what, name, value) in parameters.chain(defines) {
        if !is_identifier(name) {
            return Err(Error::Input(format!("`{name}` is not the name of a {what}")));
        } else if value.contains(['\n', '\r', '\0']) {
            return Err(Error::Input(format!("the value of the {what} `{name}` must be one line")));
        }
        words.extend([flag.into(), format!("{name}={}", sized(value))]);
    }
    if let Some(top) = &recipe.top {
        if !is_identifier(top) {
            return Err(Error::Input(format!("`{top}` is not the name of a module")));
        }
        words.extend(["--top".into(), top.clone()]);
    }
    words.extend(recipe.include_dirs.iter().flat_map(|dir| ["-I".into(), format!("./{}", plain(dir))]));
    words.extend(recipe.files.iter().map(|file| format!("./{}", plain(file))));
    let escape =
        |c: char| (c.is_ascii() && !c.is_ascii_alphanumeric()).then_some('\\').into_iter().chain([c]);
    Ok(words.iter().flat_map(|word| word.chars().flat_map(escape).chain(['\n'])).collect())
}
