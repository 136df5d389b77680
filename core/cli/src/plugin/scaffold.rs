//! `cairn plugin new` and `pack`: all that an author needs besides Rust.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cairn_runner::{PluginRegistry, Profile, read_plugin};

use crate::{machine, print};

/// Each file of the SDK, under its path in cairn's own sources.
const SDK: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sdk.rs"));
const MANIFEST: &str = include_str!("manifest.toml");
const TARGET: &str = "wasm32-unknown-unknown";
const COMPONENT: &[u8] = b"\0asm\x0d";
const LONGEST_NAME: usize = 64;

pub fn create(kind: &str, folder: &Path) -> Result<u8> {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    ensure!(
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(is_plain)
            && name.len() <= LONGEST_NAME,
        "the folder names the plugin, so `{name}` must be a letter and then letters, digits, - or _, at most {LONGEST_NAME} in all"
    );
    let is_free = folder.read_dir().map_or(!folder.exists(), |mut files| files.next().is_none());
    ensure!(is_free, "{} already exists; name a new folder", folder.display());

    let source = |path: &str| SDK.iter().find(|(known, _)| *known == path).expect("the SDK has it").1;
    let manifest = MANIFEST.replace("{name}", &name);
    // With cairn's own lock file, the plugin builds with the versions that the SDK is tested with.
    let own = [
        ("Cargo.toml", manifest.as_str()),
        ("Cargo.lock", source("Cargo.lock")),
        ("src/lib.rs", source(&format!("plugins/sdk/examples/{kind}.rs"))),
        (".gitignore", "/target\n"),
    ];
    let sdk = SDK.iter().filter(|(path, _)| *path != "Cargo.lock");
    let sdk = sdk.map(|&(path, text)| (folder.join("sdk").join(path), text));
    for (path, text) in own.into_iter().map(|(path, text)| (folder.join(path), text)).chain(sdk) {
        std::fs::create_dir_all(path.parent().expect("it is in the folder"))
            .and_then(|()| std::fs::write(&path, text))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    print(&format!(
        "{} holds a working {kind}. In that folder:\n  cargo build --release --target {TARGET}\n  \
         cairn plugin pack target/{TARGET}/release/{}.wasm\n  cairn plugin check {name}.wasm\n",
        folder.display(),
        name.replace('-', "_"),
    ))
    .map(|()| 0)
}

/// Makes a component of a module. Nothing is written unless it is a plugin that loads.
pub fn pack(module: &Path, out: Option<PathBuf>) -> Result<u8> {
    let cannot = || format!("cannot pack {}", module.display());
    let bytes = read_plugin(module)?;
    ensure!(!bytes.starts_with(COMPONENT), "{}: it is a component already", cannot());
    let component = cairn_pack::pack(&bytes).with_context(cannot)?;
    let Profile { name, version, hash, .. } =
        PluginRegistry::open(&machine::home()?)?.examine(&component).with_context(cannot)?;
    let out = out.unwrap_or_else(|| format!("{}.wasm", name.replace('/', "_")).into());
    ensure!(
        out.canonicalize().ok() != module.canonicalize().ok(),
        "the component would overwrite its module; give another --out"
    );
    // A hunt that starts meanwhile must not find half a file in the plugin folder.
    let write = || -> std::io::Result<()> {
        let folder = std::path::absolute(&out)?.with_file_name("");
        std::fs::create_dir_all(&folder)?;
        let mut draft = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        draft.write_all(&component)?;
        draft.persist(&out)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", out.display()))?;
    print(&format!("{} is {name} {version}, with SHA-256 {hash}\n", out.display())).map(|()| 0)
}
