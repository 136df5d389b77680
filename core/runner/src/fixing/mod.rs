//! What the search for patches needs: the front end and fresh hunts, and the questions to an LLM.

pub mod adviser;
pub mod lab;
