//! The ledger as its writer, its reader, an editor of its file and OpenSSH see it.

mod access;
mod blobs;
mod chain;
mod checkpoint;
mod files;
mod journal;
mod keys;
mod openssh;
mod sample;
mod tampering;
