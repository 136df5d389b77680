//! One line of JSON whose fields keep their order.

use std::fmt;

use serde_json::Value;

#[derive(Default)]
pub struct Record(Vec<String>);

impl Record {
    /// Adds a field, unless its value is empty.
    pub fn with(self, name: &str, value: impl Into<Value>) -> Record {
        let value = value.into();
        let is_empty = value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty);
        self.nest(name, (!is_empty).then_some(value))
    }

    /// Adds a field whose `json` is written as it displays.
    pub fn nest(mut self, name: &str, json: Option<impl fmt::Display>) -> Record {
        self.0.extend(json.map(|json| format!("\"{name}\":{json}")));
        self
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{{{}}}", self.0.join(","))
    }
}
