//! Wraps a plugin's WASM module as a component: `cairn-pack MODULE COMPONENT`.

use anyhow::{Context, Result, bail};

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [module, component] = &arguments[..] else { bail!("usage: cairn-pack MODULE COMPONENT") };
    let bytes = std::fs::read(module).with_context(|| format!("cannot read {module}"))?;
    let wrapped = wit_component::ComponentEncoder::default().validate(true).module(&bytes)?.encode()?;
    std::fs::write(component, wrapped).with_context(|| format!("cannot write {component}"))
}
