//! From a request to sources and a recipe. Nothing else in this crate reads the user's files.

mod disk;
mod fence;
mod flags;
mod included;
mod libraries;
pub mod limits;
mod list;
mod list_options;
mod open_list;
mod private_key;
mod sby;
mod scan;
mod stage;
mod variables;
mod words;

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use cairn_model::symbols::Location;

pub(crate) use disk::without_dots;
use disk::{Disk, relative};
pub use fence::Fence;
use included::{Opened, Search, Seen};
use libraries::Shelf;
use limits::{MAX_INCLUDE_DIRS, MAX_PROJECT_BYTES};
use list::Lists;
pub use private_key::is_private_key;
pub use sby::Python;
use stage::Stage;
pub use stage::is_copy_of;

use crate::project::{self, Settings};
use crate::{Error, Language, Reading, Recipe, Refusal, Request, Source, TargetRequest, decode};

const RTL_EXTENSIONS: [&str; 7] = ["sv", "v", "svh", "vh", "sva", "vlog", "verilog"];

/// The most refusals that are listed, which is more than anybody will mend in one go.
const MOST_REFUSALS: usize = 200;

#[derive(Clone, Debug)]
pub struct Gathered {
    /// The folder that the sources' paths start from.
    pub root: PathBuf,
    pub sources: Vec<Source>,
    /// The sources that are not on disk. Each stands for another under the name that the RTL gives it,
    /// or for a section of a SymbiYosys file: see [`is_copy_of`].
    pub copies: Vec<String>,
    pub recipe: Recipe,
    pub selection: TargetRequest,
}

#[derive(Clone, Copy, PartialEq)]
enum Input {
    Project,
    Sby,
    List,
    Design(Language),
    Foreign(&'static str),
    /// A file that only a simulator has use for. It describes no hardware.
    ForSimulator(&'static str),
    Unknown,
}

/// What the inputs say, before the flags do.
struct Plan {
    settings: Settings,
    language: Language,
    stage: Stage,
    /// The files in the order of reading. Only those of a script have a `Reading`.
    files: Vec<(Seen, Option<Reading>)>,
}

/// The files that memories are loaded from: the absolute path of a source, and a name that it gives.
pub(crate) type Loads = BTreeSet<(PathBuf, String)>;

type Defines = Vec<(String, Option<String>)>;

/// Reads all the sources but the files of memories, since only elaboration shows which of those are loaded.
pub fn gather(request: &Request) -> Result<Gathered, Error> {
    gather_with(request, &Loads::new())
}

/// The tasks of the request's SymbiYosys file. If the request names a task, that is a regular expression for them.
pub fn tasks(request: &Request) -> Result<Vec<String>, Error> {
    check_inside(&request.inputs, &request.fence)?;
    match request.inputs.as_slice() {
        [input] if classify(input) == Input::Sby => {
            sby::task_names(input, request, &mut Disk::new(request.fence.clone())?)
        }
        _ => {
            Err(Error::Input("--all-tasks applies to a SymbiYosys file, which must be the only input".into()))
        }
    }
}

pub(crate) fn gather_with(request: &Request, loads: &Loads) -> Result<Gathered, Error> {
    crate::rtl::on_large_stack(|| read(request, loads))
}

fn read(request: &Request, loads: &Loads) -> Result<Gathered, Error> {
    let mut disk = Disk::new(request.fence.clone())?;
    check_inside(&request.inputs, &request.fence)?;
    let (Plan { settings, language, stage, files }, expanded) = match request.inputs.as_slice() {
        [input] if classify(input) == Input::Sby => (sby::plan(input, request, &mut disk)?, Vec::new()),
        _ => plan(request, &mut disk)?,
    };
    let (mut recipe, selection) = flags::apply(request, &settings, language)?;

    let mut include_dirs = Vec::new();
    for dir in request.include_dirs.iter().chain(&settings.include_dirs) {
        let listed = request.fence.check_inside(dir).and_then(|()| fs::read_dir(dir));
        listed.map_err(Error::file("read the include folder", dir))?;
        include_dirs.push(disk.absolute(dir));
    }
    if include_dirs.len() > MAX_INCLUDE_DIRS {
        return Err(Error::Input(format!("the include folders are over the limit of {MAX_INCLUDE_DIRS}")));
    }
    let (mut readings, mut sources) = (Vec::new(), BTreeSet::new());
    for (seen, reading) in files {
        let source = stage.fetch(&seen.path, &mut disk)?;
        if sources.insert(source.clone()) {
            readings.push((Opened { seen, source }, reading));
        } else if reading.is_some() {
            return Err(Error::Input(format!("the script reads {} twice", source.display())));
        }
    }
    let own_files = readings.len();
    let library_dirs: Rc<[_]> = request.include_dirs.iter().chain(&settings.include_dirs).cloned().collect();
    for path in &settings.libraries.files {
        let source = stage.fetch(path, &mut disk)?;
        if sources.insert(source.clone()) {
            readings.push((
                Opened { seen: Seen { path: path.clone(), include_dirs: library_dirs.clone() }, source },
                None,
            ));
        }
    }
    if language == Language::Rtl {
        let mut search = Search::new(&mut disk, &stage, &mut include_dirs);
        let mut shelf = Shelf::new(&settings.libraries, own_files, library_dirs, recipe.top.as_deref());
        let opened = scan::run(&mut search, &readings, &recipe, &mut shelf)?;
        readings.extend(shelf.taken.into_iter().map(|file| (file, None)));
        for (source, name) in loads {
            if let Some(from) = opened.iter().find(|file| file.source == *source) {
                search.load(from, name)?;
            }
        }
        search.settle()?;
    }

    let root = disk.root();
    for (Opened { source, .. }, reading) in readings {
        recipe.files.push(relative(&source, &root));
        if let (Some(script), Some(reading)) = (&mut recipe.script, reading) {
            script.readings.insert(relative(&source, &root), reading);
        }
    }
    recipe.libraries = recipe.files[own_files..].to_vec();
    recipe.include_dirs = include_dirs.iter().map(|dir| relative(dir, &root)).collect();
    let copies = disk.copies.iter().map(|path| relative(path, &root)).collect();
    let sources = disk.files.into_iter().map(|(path, bytes)| Source { path: relative(&path, &root), bytes });
    let sources: Vec<_> = sources.collect();
    variables::withhold_unused(&mut recipe, &expanded, &sources);
    Ok(Gathered { sources, root, copies, recipe, selection })
}

/// Checks that paths are inside the fence. It must come before any look at them, which would show what exists outside.
fn check_inside(paths: &[PathBuf], fence: &Fence) -> Result<(), Error> {
    paths.iter().try_for_each(|path| fence.check_inside(path).map_err(Error::file("read", path)))
}

/// The plan for a project file, or for files and file lists, and the macros with a variable's value in them.
fn plan(request: &Request, disk: &mut Disk) -> Result<(Plan, Defines), Error> {
    if request.task.is_some() {
        return Err(Error::Input("--task applies to a SymbiYosys file, which must be the only input".into()));
    }
    let (mut settings, mut base, mut inputs) = (Settings::default(), PathBuf::new(), request.inputs.clone());
    let mut project = None;
    if let [input] = request.inputs.as_slice()
        && classify(input) == Input::Project
    {
        let path = if input.is_dir() { input.join("cairn.toml") } else { input.clone() };
        let mut parsed = project::parse(&path, &decode(disk.read(&path, MAX_PROJECT_BYTES)?))?;
        base = path.parent().unwrap_or(&base).into();
        inputs = std::mem::take(&mut parsed.files);
        check_inside(&inputs, &request.fence)?;
        project = Some(parsed);
    }
    let own_lists = project.iter().flat_map(|project| &project.file_lists);
    let language = language(&inputs, !request.file_lists.is_empty() || own_lists.clone().next().is_some())?;

    let mut lists = Lists::new(disk, &mut settings);
    own_lists.into_iter().try_for_each(|list| lists.read(list, &base))?;
    request.file_lists.iter().try_for_each(|list| lists.read(list, Path::new("")))?;
    for input in &inputs {
        match classify(input) {
            Input::List => lists.read(input, &base)?,
            _ => lists.add_file(input),
        }
    }
    let top = request.top.as_ref().or(project.as_ref().and_then(|project| project.top.as_ref()));
    let expanded = lists.finish(top)?;
    check_inside(&request.libraries, &request.fence)?;
    settings.libraries.files.extend(request.libraries.iter().cloned());
    if settings.files.is_empty() {
        return Err(Error::Input("the file lists name no file".into()));
    }
    match (project, &request.fence.earlier) {
        (Some(project), _) => settings = project.over(settings),
        (None, Some((root, _))) => {
            base = root.clone();
            disk.folders.insert(root.clone());
        }
        // Locations then read as the user typed them.
        _ if settings.files.iter().all(|file| disk.absolute(file).starts_with(&disk.cwd)) => {
            disk.folders.insert(disk.cwd.clone());
        }
        _ => {}
    }
    let include_dirs: Rc<[_]> = request.include_dirs.iter().chain(&settings.include_dirs).cloned().collect();
    let seen = |path: &PathBuf| (Seen { path: path.clone(), include_dirs: include_dirs.clone() }, None);
    let (files, stage) =
        (settings.files.iter().map(seen).collect(), Stage::on_disk(&base, request.fence.clone()));
    Ok((Plan { settings, language, stage, files }, expanded))
}

fn classify(path: &Path) -> Input {
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        _ if path.is_dir() => Input::Project,
        "toml" => Input::Project,
        "sby" => Input::Sby,
        "f" | "vc" | "scr" | "flist" | "vf" | "lst" => Input::List,
        rtl if RTL_EXTENSIONS.contains(&rtl) => Input::Design(Language::Rtl),
        "btor" | "btor2" => Input::Design(Language::Btor2),
        "aig" | "aag" => Input::Design(Language::Aiger),
        "vhd" | "vhdl" => Input::Foreign("VHDL"),
        "c" | "cc" | "cpp" | "cxx" | "h" | "hpp" => Input::ForSimulator("C or C++"),
        "vlt" => Input::ForSimulator("Verilator's configuration"),
        _ => Input::Unknown,
    }
}

fn language(files: &[PathBuf], has_lists: bool) -> Result<Language, Error> {
    if files.is_empty() && !has_lists {
        return Err(Error::Input(
            "no input: give a cairn.toml, a SymbiYosys file, RTL, BTOR2 or AIGER".into(),
        ));
    }
    for file in files {
        let why = match classify(file) {
            Input::Design(Language::Rtl) | Input::List => continue,
            Input::Design(language) if files.len() == 1 && !has_lists => return Ok(language),
            Input::Design(language) => format!("a file of {language} must be the only input"),
            Input::Project | Input::Sby => "a project must be the only input".into(),
            Input::Foreign(language) | Input::ForSimulator(language) => {
                format!("{language} is not supported; give Verilog or SystemVerilog")
            }
            Input::Unknown => {
                fs::metadata(file).map_err(Error::file("read", file))?;
                "this is not a project file (.toml, .sby), a file list (.f), RTL (.sv, .v), \
                 BTOR2 (.btor, .btor2) or AIGER (.aig, .aag)"
                    .into()
            }
        };
        return Err(Error::Input(format!("{}: {why}", file.display())));
    }
    Ok(Language::Rtl)
}

/// Parses a macro's definition: `NAME` or `NAME=VALUE`.
fn definition(text: &str) -> (String, Option<String>) {
    text.split_once('=').map_or((text.into(), None), |(name, value)| (name.into(), Some(value.into())))
}

fn fault(path: &Path, line: u32, why: impl Display) -> Error {
    Error::Input(format!("{}:{line}: {why}", path.display()))
}

fn refuse(refusals: &mut Vec<Refusal>, path: &Path, line: u32, what: String) {
    if refusals.len() < MOST_REFUSALS {
        refusals.push(Refusal { at: Some(Location { file: path.display().to_string(), line }), what });
    }
}
