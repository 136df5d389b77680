//! A person's hints, from `--waypoints`, `--via` and `--helper`.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cairn_exchange::Candidate;
use cairn_hunt::{Evidence, Offer};
use serde_json::Value;

const LARGEST: u64 = 1 << 20;

/// Gathers the hints. Those from flags get ids that `hunt` does not have yet.
pub fn gather(
    file: Option<&Path>,
    via: &[String],
    helpers: &[String],
    hunt: &Evidence,
) -> Result<Vec<Offer>> {
    let read =
        |path: &Path| read(path).with_context(|| format!("cannot read the waypoints in {}", path.display()));
    let mut hints = file.map(read).transpose()?.unwrap_or_default();
    let id = |stem: &str, number: u64| {
        let ids = hunt.graph.waypoints().filter_map(|(_, known)| known.candidate().id.strip_prefix(stem));
        let taken = ids.filter_map(|number| number.parse::<u32>().ok()).max().unwrap_or(0);
        format!("{stem}{}", u64::from(taken) + number)
    };
    hints.extend((1..).zip(via).map(|(number, predicate)| {
        Offer::from(Candidate {
            id: id("via-", number),
            predicate: predicate.clone(),
            after: (number > 1).then(|| id("via-", number - 1)).into_iter().collect(),
            rationale: "Given with --via.".into(),
            ..Candidate::default()
        })
    }));
    hints.extend((1..).zip(helpers).map(|(number, invariant)| {
        Offer::from(Candidate {
            id: id("helper-", number),
            predicate: cairn_hunt::breach_of(invariant),
            unreachable: true,
            rationale: "Given with --helper.".into(),
            ..Candidate::default()
        })
    }));
    Ok(hints)
}

/// Reads a list of candidates, an object with that list as `waypoints` or `candidates`, or one candidate.
fn read(path: &Path) -> Result<Vec<Offer>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(LARGEST + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= LARGEST, "it is over the limit of {} MiB", LARGEST >> 20);
    let json: Value = serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0).context("it is not JSON")?;
    let list = json.get("waypoints").or(json.get("candidates")).unwrap_or(&json);
    Ok(list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice).iter().map(Offer::from).collect())
}
