//! The `sim` capability: an instance's circuits, with a limit on their size.

use std::sync::atomic::Ordering;

use cairn_sim::{Circuit, Refusal, Vectors};
use wasmtime::Result;
use wasmtime::component::{Resource, ResourceTable};

use crate::Fault;
use crate::bindings::backend::cairn::plugin::sim;
use crate::capability::Sandbox;

/// What one instance's circuits may take together, and what an empty one counts for.
const MOST_BYTES: usize = 1 << 30;
const CIRCUIT_BYTES: usize = 1 << 12;

#[derive(Default)]
pub struct Circuits {
    table: ResourceTable,
    bytes: usize,
}

/// `CAIRN_VECTORS=off` keeps to the instructions that every processor has. That changes only the speed.
fn vectors() -> Vectors {
    let is_off = std::env::var_os("CAIRN_VECTORS").is_some_and(|it| it.eq_ignore_ascii_case("off"));
    if is_off { Vectors::BASELINE } else { Vectors::widest() }
}

fn fault(refusal: Refusal) -> wasmtime::Error {
    match refusal {
        Refusal::TooLarge => Fault::OutOfResources("its circuits are too large").into(),
        Refusal::Misuse(_) => refusal.into(),
    }
}

impl Sandbox {
    /// A circuit, unless the plugin is to stop. Its own code notices that only in loops and as functions begin.
    fn circuit(&mut self, circuit: &Resource<Circuit>) -> Result<&mut Circuit> {
        self.heed_interrupt()?;
        Ok(self.circuits.table.get_mut(circuit)?)
    }

    fn heed_interrupt(&self) -> Result<()> {
        if (self.interrupt)() { Err(Fault::Interrupted.into()) } else { Ok(()) }
    }
}

impl sim::Host for Sandbox {}

impl sim::HostCircuit for Sandbox {
    fn new(&mut self, stages: Vec<Vec<u32>>, visible: Vec<u32>, replicas: u32) -> Result<Resource<Circuit>> {
        self.heed_interrupt()?;
        let room = MOST_BYTES.saturating_sub(self.circuits.bytes);
        let circuit = Circuit::new(stages, &visible, replicas, vectors(), room).map_err(fault)?;
        let bytes = CIRCUIT_BYTES + circuit.bytes();
        self.circuits.bytes += bytes;
        self.bytes.fetch_add(bytes as u64, Ordering::Relaxed);
        Ok(self.circuits.table.push(circuit)?)
    }

    fn set(&mut self, circuit: Resource<Circuit>, literals: Vec<u32>, values: Vec<u64>) -> Result<()> {
        self.circuit(&circuit)?.set(literals, &values).map_err(fault)
    }

    fn run(&mut self, circuit: Resource<Circuit>, stage: u32) -> Result<()> {
        self.circuit(&circuit)?.run(stage).map_err(fault)
    }

    fn get(&mut self, circuit: Resource<Circuit>, literals: Vec<u32>) -> Result<Vec<u64>> {
        self.circuit(&circuit)?.get(literals).map_err(fault)
    }

    fn any(&mut self, circuit: Resource<Circuit>, literals: Vec<u32>) -> Result<Vec<u64>> {
        self.circuit(&circuit)?.any(literals).map_err(fault)
    }

    fn numbers(&mut self, circuit: Resource<Circuit>, literals: Vec<u32>) -> Result<Vec<u64>> {
        self.circuit(&circuit)?.numbers(literals).map_err(fault)
    }

    fn drop(&mut self, circuit: Resource<Circuit>) -> Result<()> {
        let bytes = CIRCUIT_BYTES + self.circuits.table.delete(circuit)?.bytes();
        self.circuits.bytes -= bytes;
        self.bytes.fetch_sub(bytes as u64, Ordering::Relaxed);
        Ok(())
    }
}
