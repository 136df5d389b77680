//! The commands that the program runs on a hunt, one in each file.

pub mod fix;
pub mod hunt;
pub mod inbox;
pub mod like;
pub mod reader;
pub mod replay;
pub mod resume;
pub mod verify;
pub mod why;
