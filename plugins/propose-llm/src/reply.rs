//! Finds the candidates in what an LLM wrote, which may be wrapped in prose or cut off.

use std::collections::BTreeMap;

use cairn_sdk::exchange::{Advice, Context, Remarks};
use serde::Deserialize;
use serde_json::Value;

const FIELDS: [&str; 4] = ["critique", "candidates", "inspect", "changes"];
/// The most opening brackets that are tried as the start of JSON.
const MOST_STARTS: usize = 2000;
const MOST_CANDIDATES: usize = 32;

/// The last whole reply, since drafts come before it, or else every whole candidate.
pub fn find(text: &str) -> Option<Advice> {
    let (mut rest, mut whole, mut loose) = (text.rsplit("</think>").next().unwrap_or(text), None, Vec::new());
    for _ in 0..MOST_STARTS {
        let Some(start) = rest.find(['{', '[']) else { break };
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let value = values.next().and_then(Result::ok);
        rest = &rest[start + if value.is_some() { values.byte_offset() } else { 1 }..];
        match value {
            Some(reply) if reply["candidates"].is_array() => whole = Some(reply),
            Some(Value::Array(items)) => loose.extend(items),
            other => loose.extend(other),
        }
    }
    loose.retain(|value| {
        value.get("id").is_some() && value.get("predicate").or(value.get("invariant")).is_some()
    });
    let Some(reply) = whole else {
        return (!loose.is_empty()).then(|| Advice { candidates: loose, ..Advice::default() });
    };
    let list = |name: &str| reply[name].as_array().into_iter().flatten();
    let fields = reply.as_object().into_iter().flat_map(|fields| fields.keys());
    let remarks = Remarks {
        critique: reply["critique"].as_str().unwrap_or_default().into(),
        inspect: list("inspect").filter_map(|name| Some(name.as_str()?.into())).collect(),
        wishes: list("changes").filter_map(|wish| Deserialize::deserialize(wish).ok()).collect(),
        ignored: fields.filter(|name| !FIELDS.contains(&name.as_str())).cloned().collect(),
    };
    Some(Advice { candidates: list("candidates").cloned().collect(), remarks, ..Advice::default() })
}

/// Puts each candidate behind those that it comes after, and numbers an id that is taken: a repair often
/// keeps the id of what it repairs.
pub fn link(candidates: &mut Vec<Value>, context: &Context) {
    let mut left: Vec<Value> = candidates.drain(..).take(MOST_CANDIDATES).collect();
    let mut taken: Vec<String> = context.waypoints.iter().map(|known| known.candidate.id.clone()).collect();
    let mut renamed: BTreeMap<String, String> = BTreeMap::new();
    while !left.is_empty() {
        let waits = |it: &Value| {
            let follows =
                |id: &Value| it["after"] == *id || it["after"].as_array().is_some_and(|all| all.contains(id));
            left.iter().any(|other| other["id"] != it["id"] && follows(&other["id"]))
        };
        let mut candidate = left.remove(left.iter().position(|it| !waits(it)).unwrap_or(0));
        let after = match candidate.get_mut("after") {
            Some(Value::Array(all)) => all.iter_mut().collect(),
            one => Vec::from_iter(one),
        };
        for id in after {
            if let Some(new) = id.as_str().and_then(|old| renamed.get(old)) {
                *id = new.as_str().into();
            }
        }
        if let Some(Value::String(id)) = candidate.get_mut("id") {
            let mut choices = [id.clone()].into_iter().chain((2..).map(|number| format!("{id}.{number}")));
            let free = choices.find(|choice| !taken.contains(choice)).expect("the numbers have no end");
            taken.push(free.clone());
            renamed.insert(std::mem::replace(id, free.clone()), free);
        }
        candidates.push(candidate);
    }
}
