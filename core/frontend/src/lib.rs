//! Project files, RTL, BTOR2 and AIGER to a design.
//!
//! [`gather`] reads the sources from disk, and [`rebuild`] makes a design from those bytes alone, so
//! that an audit can repeat it. [`elaborate`] does both, and adds the files that memories are loaded from.
//!
//! RTL goes through Yosys's slang reader and through no other pass. This crate lowers the netlist
//! itself, and refuses by name whatever it cannot model exactly.

mod ast;
mod btor;
mod edit;
mod error;
mod gather;
mod labels;
mod naming;
mod netlist;
mod project;
mod recipe;
mod request;
mod rtl;
mod source;
mod translate;
mod yosys;

use std::path::PathBuf;

use cairn_model::Design;

pub use edit::{Action, Edit, Selection};
pub use error::{Error, Refusal};
pub use gather::{Fence, Gathered, Python, gather, is_copy_of, is_private_key, limits, tasks};
pub use labels::labelled;
pub use recipe::{AutoCheck, AutoChecks, DeclaredReset, Flavor, Language, Reading, Recipe, Script};
pub use request::{Depth, Request, TargetRequest};
pub use source::{Extent, index};
pub use yosys::abc::Abc;

/// How the description of an unknown ends if it stands for a cut signal.
pub const CUT: &str = ", which is cut";

#[derive(Clone, Debug)]
pub enum Yosys {
    /// The pinned WebAssembly build, fetched on first use and kept under `home`.
    Wasm { home: PathBuf },
    /// A program that has `read_slang`.
    Native(PathBuf),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// The file's path, by which locations name it. It is relative, with `/` and without `..`.
    pub path: String,
    /// The file's bytes as on disk.
    pub bytes: Vec<u8>,
}

/// Text with LF line ends and no BOM. Bytes that are not UTF-8, such as Latin-1 in a comment, are replaced.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

#[derive(Clone, Debug)]
pub struct Elaborated {
    pub design: Design,
    pub selection: TargetRequest,
    /// The sources, including the project file and the included files.
    pub sources: Vec<Source>,
    /// The sources' root folder and those that are not on disk, as in [`Gathered`].
    pub root: PathBuf,
    pub copies: Vec<String>,
    pub recipe: Recipe,
    /// The version and SHA-256 of the Yosys that ran. `None` for BTOR2 and AIGER.
    pub yosys: Option<String>,
    pub warnings: Vec<String>,
}

/// The part of [`Elaborated`] that follows from the sources, the recipe and the build of Yosys.
#[derive(Clone, Debug)]
pub struct Built {
    pub design: Design,
    pub yosys: Option<String>,
    pub warnings: Vec<String>,
}

/// Reads the inputs and makes their design. `progress` hears of slow steps, such as fetching Yosys.
pub fn elaborate(
    request: &Request,
    yosys: &Yosys,
    progress: &mut dyn FnMut(&str),
) -> Result<Elaborated, Error> {
    let (mut gathered, mut loads) = (gather(request)?, gather::Loads::new());
    // Only Yosys knows which calls of `$readmemh` run. It names their files, and then gets those.
    let mut built = loop {
        let missing = match rebuild(&gathered.sources, &gathered.recipe, yosys, progress) {
            Err(Error::Unloaded(missing)) => missing,
            built => break built?,
        };
        let known = loads.len();
        loads.extend(missing.iter().map(|(at, name)| (gathered.root.join(&at.file), name.clone())));
        if loads.len() == known {
            return Err(Error::Unloaded(missing));
        }
        gathered = gather::gather_with(request, &loads)?;
    };
    let Gathered { root, sources, copies, mut recipe, mut selection } = gathered;
    // Only the design shows which texts are labels, and an assumption may need another monitor than an assertion.
    recipe.assumed_assertions = labels::take_assumed(&built.design, &mut selection.assumed);
    let assumed = Vec::from_iter(recipe.assumed_assertions.iter().map(String::as_str));
    let mut others =
        selection.skipped.iter().chain(selection.assertion.iter().filter(|it| !it.contains(['*', '?'])));
    if let Some(name) = others.find_map(|label| labelled(&built.design.symbols, &assumed, label).pop()) {
        return Err(Error::Input(format!(
            "--assume names `{name}`, so it can be neither skipped nor the target"
        )));
    } else if !assumed.is_empty() {
        built = rebuild(&sources, &recipe, yosys, progress)?;
    }
    let Built { design, yosys, warnings } = built;
    Ok(Elaborated { design, selection, sources, root, copies, recipe, yosys, warnings })
}

/// Makes a design without reading the user's files. The same arguments give the same design.
pub fn rebuild(
    sources: &[Source],
    recipe: &Recipe,
    yosys: &Yosys,
    progress: &mut dyn FnMut(&str),
) -> Result<Built, Error> {
    let find = |file: &String| {
        let source = sources.iter().find(|source| source.path == *file);
        source.ok_or_else(|| Error::Input(format!("the recipe names {file}, which is not among the sources")))
    };
    let files = recipe.files.iter().map(find).collect::<Result<Vec<_>, _>>()?;
    match (recipe.language, files.as_slice()) {
        (Language::Btor2 | Language::Aiger, [file]) => {
            Ok(Built { design: btor::read(file, recipe)?, yosys: None, warnings: Vec::new() })
        }
        (Language::Rtl, [_, ..]) => rtl::build(sources, recipe, yosys, progress),
        _ => Err(Error::Input("a recipe names one BTOR2 or AIGER file, or at least one RTL file".into())),
    }
}
