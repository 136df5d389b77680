//! Finds and loads plugins, and gives them what the user has granted.

pub mod choice;
pub mod grants;
pub mod llm_client;
pub mod llm_settings;
pub mod loaded;
pub mod registry;
