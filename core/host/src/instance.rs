//! A fresh instance of a plugin, for one task. After a [`Fault`] it is of no more use.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use cairn_sat::Interrupt;
use wasmtime::component::InstancePre;
use wasmtime::{Store, UpdateDeadline};

use crate::bindings::{analyser, backend, proposer};
use crate::capability::Sandbox;
use crate::tool::Access;
use crate::{Calls, Plugin, analysis, proposal, search};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("it was stopped in the middle of a step")]
    Interrupted,
    #[error("{0}")]
    OutOfResources(&'static str),
    /// The plugin trapped, broke a capability's rules or refused its task.
    #[error("{0}")]
    Broken(String),
}

/// The means by which an instance's owner stops it and learns of its calls.
#[derive(Clone)]
pub struct Tether {
    pub interrupt: Interrupt,
    pub calls: Calls,
    /// The work of the instance's SAT solvers, in literals. It is the same on every machine.
    pub effort: Arc<AtomicU64>,
    /// About how many bytes the instance, its SAT solvers and its circuits hold.
    pub bytes: Arc<AtomicU64>,
}

/// A tether whose calls are made, but whose record nobody keeps.
impl From<Interrupt> for Tether {
    fn from(interrupt: Interrupt) -> Tether {
        Tether { interrupt, calls: Calls::default(), effort: Arc::default(), bytes: Arc::default() }
    }
}

/// What an instance is made from.
pub(crate) struct Code {
    pub linked: InstancePre<Sandbox>,
    pub settings: BTreeMap<String, String>,
    pub toolbox: Option<Access>,
    pub endpoint: Option<Arc<crate::Endpoint>>,
}

pub(crate) struct Instance<World> {
    store: Store<Sandbox>,
    world: World,
}

impl<World> Instance<World> {
    pub(crate) fn new(
        code: &Code,
        tether: Tether,
        bind: fn(&mut Store<Sandbox>, &wasmtime::component::Instance) -> wasmtime::Result<World>,
    ) -> Result<Instance<World>, Fault> {
        let mut store = Store::new(code.linked.engine(), Sandbox::new(tether, code));
        store.limiter(|sandbox| sandbox);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|store| match (store.data().interrupt)() {
            true => Err(Fault::Interrupted.into()),
            false => Ok(UpdateDeadline::Continue(1)),
        });
        let world = code.linked.instantiate(&mut store).and_then(|instance| bind(&mut store, &instance));
        Ok(Instance { world: world.map_err(|cause| fault(&store, &cause))?, store })
    }

    pub(crate) fn call<T>(
        &mut self,
        call: impl FnOnce(&World, &mut Store<Sandbox>) -> wasmtime::Result<T>,
    ) -> Result<T, Fault> {
        call(&self.world, &mut self.store).map_err(|cause| fault(&self.store, &cause))
    }
}

fn fault(store: &Store<Sandbox>, cause: &wasmtime::Error) -> Fault {
    cause.downcast_ref().cloned().unwrap_or_else(|| {
        let note = store.data().last_note.iter().map(|note| format!(", after it noted: {note}"));
        Fault::Broken(format!("{}{}", cause.root_cause(), note.collect::<String>()))
    })
}

fn refused(reason: String) -> Fault {
    Fault::Broken(format!("it refused its task: {}", reason.chars().take(1000).collect::<String>()))
}

pub struct Backend(pub(crate) Instance<backend::Backend>);

impl Backend {
    pub(crate) fn new(code: &Code, tether: Tether) -> Result<Backend, Fault> {
        Instance::new(code, tether, |store, instance| backend::Backend::new(store, instance)).map(Backend)
    }

    pub fn start(plugin: &Plugin, job: &search::Job, tether: Tether) -> Result<Backend, Fault> {
        let mut this = Backend::new(&plugin.code, tether)?;
        this.0.call(|world, store| world.cairn_plugin_search().call_start(store, job))?.map_err(refused)?;
        Ok(this)
    }

    pub fn step(&mut self, work: u32) -> Result<search::Turn, Fault> {
        self.0.call(|world, store| world.cairn_plugin_search().call_step(store, work))
    }

    pub fn stop(&mut self) -> Result<search::Answer, Fault> {
        self.0.call(|world, store| world.cairn_plugin_search().call_stop(store))
    }
}

pub struct Analyser(pub(crate) Instance<analyser::Analyser>);

impl Analyser {
    pub(crate) fn new(code: &Code, tether: Tether) -> Result<Analyser, Fault> {
        Instance::new(code, tether, |store, instance| analyser::Analyser::new(store, instance)).map(Analyser)
    }

    pub fn start(plugin: &Plugin, task: &analysis::Task, tether: Tether) -> Result<Analyser, Fault> {
        let mut this = Analyser::new(&plugin.code, tether)?;
        this.0
            .call(|world, store| world.cairn_plugin_analysis().call_start(store, task))?
            .map_err(refused)?;
        Ok(this)
    }

    /// Runs the analyser for some `work`, and returns whether there is more to do.
    pub fn step(&mut self, work: u32) -> Result<bool, Fault> {
        self.0.call(|world, store| world.cairn_plugin_analysis().call_step(store, work))
    }

    pub fn stop(&mut self) -> Result<String, Fault> {
        self.0.call(|world, store| world.cairn_plugin_analysis().call_stop(store))
    }
}

pub struct Proposer(pub(crate) Instance<proposer::Proposer>);

impl Proposer {
    pub(crate) fn new(code: &Code, tether: Tether) -> Result<Proposer, Fault> {
        Instance::new(code, tether, |store, instance| proposer::Proposer::new(store, instance)).map(Proposer)
    }

    pub fn propose(plugin: &Plugin, request: &proposal::Request, tether: Tether) -> Result<String, Fault> {
        let mut this = Proposer::new(&plugin.code, tether)?;
        this.0
            .call(|world, store| world.cairn_plugin_proposal().call_propose(store, request))?
            .map_err(refused)
    }
}
