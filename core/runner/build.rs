//! Names this build by its source code, so that anyone who builds the same code gets the same name.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

/// With the kinds of file that reports are made from.
const SOURCES: [&str; 9] = ["rs", "lock", "wit", "toml", "html", "css", "js", "sh", "md"];

fn main() {
    let root = Path::new("../..");
    let crates = list(&root.join("core")).into_iter().map(|folder| folder.join("src"));
    let mut hasher = Sha256::new();
    for path in crates.chain(["Cargo.lock", "wit"].map(|name| root.join(name))).filter(|path| path.exists()) {
        println!("cargo::rerun-if-changed={}", path.display());
        absorb(&path, &mut hasher);
    }
    println!("cargo::rustc-env=CAIRN_BUILD={}", hex::encode(hasher.finalize()));
}

fn absorb(path: &Path, hasher: &mut Sha256) {
    if path.is_dir() {
        list(path).iter().for_each(|inner| absorb(inner, hasher));
    } else if path.extension().is_some_and(|kind| SOURCES.iter().any(|known| kind == *known)) {
        let text = std::fs::read_to_string(path).expect("a source is text").replace("\r\n", "\n");
        hasher.update(format!("{} {}\n{text}", path.display(), text.len()));
    }
}

fn list(folder: &Path) -> Vec<PathBuf> {
    let files = folder.read_dir().expect("it is a folder").map(|file| file.expect("it can be listed").path());
    let mut paths: Vec<_> = files.collect();
    paths.sort();
    paths
}
