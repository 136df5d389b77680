//! The wasmtime engine, and the cache of what it has compiled.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};
use wasmtime::component::{Component, HasSelf, Linker};
use wasmtime::{Config, Engine};

use crate::bindings::backend::Backend;
use crate::bindings::proposer::cairn::plugin::http;
use crate::capability::Sandbox;

/// How often a running plugin is asked whether it should stop.
const TICK: Duration = Duration::from_millis(5);

pub struct Host {
    pub(crate) linker: Linker<Sandbox>,
    cache: PathBuf,
}

impl Host {
    /// A host that keeps compiled plugins in the folder `cache`, which only this user may write to.
    pub fn new(cache: &Path) -> wasmtime::Result<Host> {
        let mut config = Config::new();
        config.epoch_interruption(true).cranelift_nan_canonicalization(true).wasm_relaxed_simd(false);
        let engine = Engine::new(&config)?;
        let ticking = engine.weak();
        std::thread::spawn(move || {
            while ticking.upgrade().map(|engine| engine.increment_epoch()).is_some() {
                std::thread::sleep(TICK);
            }
        });
        // All three worlds have these imports, and a proposer has one more.
        let mut linker = Linker::new(&engine);
        Backend::add_to_linker::<_, HasSelf<_>>(&mut linker, |sandbox| sandbox)?;
        http::add_to_linker::<_, HasSelf<_>>(&mut linker, |sandbox| sandbox)?;
        Ok(Host { linker, cache: cache.to_path_buf() })
    }

    pub(crate) fn compile(&self, bytes: &[u8]) -> wasmtime::Result<Component> {
        let engine = self.linker.engine();
        let mut build = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut build);
        let path = self.cache.join(format!("{}-{:016x}", hex::encode(Sha256::digest(bytes)), build.finish()));
        // SAFETY: only `keep` writes such a file, whole and under a name that is never written with other bytes.
        #[allow(unsafe_code)]
        if let Ok(component) = unsafe { Component::deserialize_file(engine, &path) } {
            return Ok(component);
        }
        let component = Component::new(engine, bytes)?;
        // Without a cache, the next start is slower and no more.
        self.keep(&path, &component.serialize()?).ok();
        Ok(component)
    }

    fn keep(&self, path: &Path, compiled: &[u8]) -> std::io::Result<()> {
        std::fs::create_dir_all(&self.cache)?;
        let mut draft = tempfile::NamedTempFile::new_in(&self.cache)?;
        draft.write_all(compiled)?;
        draft.as_file().sync_all()?;
        draft.persist(path)?;
        Ok(())
    }
}
