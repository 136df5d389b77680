//! `cairn context`, and the notes that a user adds to it.

use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};
use cairn_hunt::words::plain;
use cairn_runner::{HuntReader, Text};

use crate::arguments::Context;
use crate::output::print;

const LARGEST_NOTE: u64 = 4 << 20;

pub fn run(Context { dir, tokens, signals, event, json }: &Context) -> Result<u8> {
    let reader = HuntReader::open(dir)?;
    let prompt = event.map_or_else(|| reader.prompt(*tokens, signals), |event| reader.sent(event))?;
    if *json {
        return print(&format!("{:#}\n", serde_json::to_value(prompt)?)).map(|()| 0);
    }
    eprintln!("template {}, about {} tokens", plain(&prompt.template), prompt.tokens);
    let results = prompt
        .calls
        .iter()
        .map(|call| format!("\n# The server's answer, model-written and unchecked\n{}\n", call["result"]));
    let all = format!("{}\n{}{}", prompt.instructions, prompt.text, results.collect::<String>());
    // A ledger from someone else may hold anything.
    print(&all.replace(|c: char| c.is_control() && c != '\n', " ")).map(|()| 0)
}

/// Reads the notes of `--spec` and `--describe`. The ledger gets a file's name, and not where this user keeps it.
pub fn notes(files: &[PathBuf], description: Option<&str>) -> Result<Vec<Text>> {
    let read = |path: &PathBuf| {
        let mut bytes = Vec::new();
        let real = crate::machine::fence(None)?.admit(path)?;
        let length = std::fs::File::open(real)?.take(LARGEST_NOTE + 1).read_to_end(&mut bytes)?;
        ensure!(length as u64 <= LARGEST_NOTE, "it is over the limit of {} MiB", LARGEST_NOTE >> 20);
        ensure!(!cairn_frontend::is_private_key(&bytes), "it has a private key in it");
        let text: String = encoding_rs::UTF_8.decode(&bytes).0.into();
        ensure!(!text.contains('\0') && !text.starts_with("%PDF"), "it is no plain text");
        Ok(Text { name: path.file_name().unwrap_or_default().to_string_lossy().into(), text })
    };
    let files = files.iter().map(|path| read(path).with_context(|| format!("cannot use {}", path.display())));
    let description = description.map(|text| Ok(Text { name: "description".into(), text: text.into() }));
    description.into_iter().chain(files).collect()
}
