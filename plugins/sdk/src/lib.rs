//! Write a cairn plugin as one trait: implement [`Backend`], [`Analyser`] or [`Proposer`], and name
//! the type in [`backend!`], [`analyser!`] or [`proposer!`].

pub mod adviser;
pub mod analyser;
pub mod backend;
mod capability;
pub mod explainer;
mod instance;
pub mod proposer;
pub mod tool;

pub use adviser::Adviser;
pub use analyser::Analyser;
pub use backend::Backend;
pub use capability::{SWITCH, Setting, is_on, note, setting, simulator, solver};
pub use explainer::Explainer;
pub use proposer::Proposer;
pub use {cairn_exchange as exchange, cairn_model as model, cairn_sva as sva};

/// The generated bindings. They are public for the macros alone.
#[doc(hidden)]
#[allow(unsafe_code)]
pub mod bindings {
    pub mod backend {
        wit_bindgen::generate!({
            path: "../../wit/0.1.0",
            world: "backend",
            pub_export_macro: true,
            export_macro_name: "export_backend",
            default_bindings_module: "cairn_sdk::bindings::backend",
        });
    }

    pub mod analyser {
        wit_bindgen::generate!({
            path: "../../wit/0.1.0",
            world: "analyser",
            pub_export_macro: true,
            export_macro_name: "export_analyser",
            default_bindings_module: "cairn_sdk::bindings::analyser",
            with: {
                "cairn:plugin/types@0.1.0": super::backend::cairn::plugin::types,
                "cairn:plugin/log@0.1.0": super::backend::cairn::plugin::log,
                "cairn:plugin/settings@0.1.0": super::backend::cairn::plugin::settings,
                "cairn:plugin/sat@0.1.0": super::backend::cairn::plugin::sat,
                "cairn:plugin/sim@0.1.0": super::backend::cairn::plugin::sim,
                "cairn:plugin/tool@0.1.0": super::backend::cairn::plugin::tool,
            },
        });
    }

    pub mod proposer {
        wit_bindgen::generate!({
            path: "../../wit/0.1.0",
            world: "proposer",
            pub_export_macro: true,
            export_macro_name: "export_proposer",
            default_bindings_module: "cairn_sdk::bindings::proposer",
            with: {
                "cairn:plugin/types@0.1.0": super::backend::cairn::plugin::types,
                "cairn:plugin/log@0.1.0": super::backend::cairn::plugin::log,
                "cairn:plugin/settings@0.1.0": super::backend::cairn::plugin::settings,
                "cairn:plugin/sat@0.1.0": super::backend::cairn::plugin::sat,
                "cairn:plugin/sim@0.1.0": super::backend::cairn::plugin::sim,
                "cairn:plugin/tool@0.1.0": super::backend::cairn::plugin::tool,
            },
        });
    }

    pub use backend::cairn::plugin::{log, sat, settings, sim, types};

    /// The name and version of the crate that holds a plugin.
    pub trait Packaged {
        const NAME: &str;
        const VERSION: &str;

        fn manifest(settings: &[crate::Setting]) -> types::Manifest {
            let settings = settings.iter().map(|&(key, choices)| types::Setting {
                key: key.into(),
                choices: choices.iter().map(|&choice| choice.into()).collect(),
            });
            types::Manifest {
                name: Self::NAME.into(),
                version: Self::VERSION.into(),
                settings: settings.collect(),
            }
        }
    }

    /// Carries a plugin's type into the bindings.
    pub struct Exported<P>(std::marker::PhantomData<P>);
}

#[doc(hidden)]
#[macro_export]
macro_rules! export {
    ($world:ident, $export:ident, $plugin:ty) => {
        $crate::export!($world, $export, $plugin, bindings);
    };
    ($world:ident, $export:ident, $plugin:ty, $carrier:ident) => {
        impl $crate::bindings::Packaged for $plugin {
            const NAME: &str = env!("CARGO_PKG_NAME");
            const VERSION: &str = env!("CARGO_PKG_VERSION");
        }

        // The names of a component's exports are no symbols for a native linker.
        #[cfg(target_arch = "wasm32")]
        #[allow(unsafe_code)]
        const _: () = {
            type Exported = $crate::$carrier::Exported<$plugin>;
            $crate::bindings::$world::$export!(Exported);
        };
    };
}

/// Makes a type that implements [`Backend`] this crate's plugin.
#[macro_export]
macro_rules! backend {
    ($plugin:ty) => {
        $crate::export!(backend, export_backend, $plugin);
    };
}

/// Makes a type that implements [`Analyser`] this crate's plugin.
#[macro_export]
macro_rules! analyser {
    ($plugin:ty) => {
        $crate::export!(analyser, export_analyser, $plugin);
    };
}

/// Makes a type that implements [`Explainer`] this crate's plugin.
#[macro_export]
macro_rules! explainer {
    ($plugin:ty) => {
        $crate::export!(analyser, export_analyser, $plugin, explainer);
    };
}

/// Makes a type that implements [`Proposer`] this crate's plugin.
#[macro_export]
macro_rules! proposer {
    ($plugin:ty) => {
        $crate::export!(proposer, export_proposer, $plugin);
    };
}

/// Makes a type that implements [`Adviser`] this crate's plugin.
#[macro_export]
macro_rules! adviser {
    ($plugin:ty) => {
        $crate::export!(proposer, export_proposer, $plugin, adviser);
    };
}
