//! Names this build by its source code, so that anyone who builds the same code gets the same name, and notes
//! its commit and compiler.

use std::path::{Path, PathBuf};
use std::process::Command;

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

    let git = |arguments: &[&str]| output(Command::new("git").current_dir(root).args(arguments));
    // A copy of the sources may lie in somebody else's repository.
    if let Some(commit) = git(&["rev-parse", "HEAD"]).filter(|_| root.join(".git").exists()) {
        let changes = git(&["status", "--porcelain", "core", "wit", "Cargo.lock", "plugins/dist"]);
        println!(
            "cargo::rustc-env=CAIRN_COMMIT={commit}{}",
            if changes.as_deref() == Some("") { "" } else { "+" }
        );
    }
    let compiler = output(Command::new(std::env::var_os("RUSTC").expect("cargo sets it")).arg("--version"));
    println!("cargo::rustc-env=CAIRN_COMPILER={}", compiler.expect("the compiler tells its version"));
}

fn output(command: &mut Command) -> Option<String> {
    let output = command.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().into())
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
