//! Bytes that are named by their hash and stored once, compressed.

use std::io::Read;

use flate2::Compression;
use flate2::bufread::{ZlibDecoder, ZlibEncoder};
use rusqlite::{Connection, OptionalExtension};

use crate::{Error, Hash};

/// The most plain bytes in a blob, which bounds what a hostile ledger can make a reader inflate.
pub const MAX_BLOB: usize = 512 << 20;

/// A compressed blob, as stored in its row.
#[derive(Clone, Debug)]
pub(crate) struct Packed {
    pub hash: Hash,
    size: i64,
    data: Vec<u8>,
}

impl Packed {
    /// Compresses a blob. `hash` must be the hash of `bytes`.
    pub fn new(hash: Hash, bytes: &[u8], level: Compression) -> Result<Packed, Error> {
        if bytes.len() > MAX_BLOB {
            return Err(Error::BlobTooLarge(bytes.len()));
        }
        let mut data = Vec::new();
        ZlibEncoder::new(bytes, level).read_to_end(&mut data).expect("memory can be read");
        Ok(Packed { hash, size: bytes.len() as i64, data })
    }

    /// Decompresses the blob, and checks its size and hash.
    pub fn unpack(&self) -> Result<Vec<u8>, Error> {
        let bad = |reason: &str| Error::BadBlob { hash: self.hash, reason: reason.to_string() };
        if !(0..=MAX_BLOB as i64).contains(&self.size) {
            return Err(bad("its stated size is outside the limit"));
        }
        let mut bytes = Vec::new();
        let mut inflated = ZlibDecoder::new(&self.data[..]).take(self.size as u64 + 1);
        inflated.read_to_end(&mut bytes).map_err(|_| bad("it is not a zlib stream"))?;
        if bytes.len() as i64 != self.size || !inflated.get_ref().get_ref().is_empty() {
            return Err(bad("it is not of its stated size"));
        }
        if Hash::of(&bytes) != self.hash {
            return Err(bad("its bytes have another hash"));
        }
        Ok(bytes)
    }
}

/// Stores a blob, unless it is stored already.
pub(crate) fn insert(database: &Connection, blob: &Packed) -> rusqlite::Result<()> {
    let name = blob.hash.to_string();
    if !database.prepare_cached("SELECT 1 FROM blobs WHERE hash = ?")?.exists([&name])? {
        let mut insert = database.prepare_cached("INSERT INTO blobs (hash, size, data) VALUES (?, ?, ?)")?;
        insert.execute((name, blob.size, &blob.data))?;
    }
    Ok(())
}

pub(crate) fn select(database: &Connection, hash: &Hash) -> Result<Packed, Error> {
    let mut select = database.prepare_cached("SELECT size, data FROM blobs WHERE hash = ?")?;
    let row = select.query_row([hash.to_string()], |row| Ok((row.get(0)?, row.get(1)?))).optional()?;
    row.map(|(size, data)| Packed { hash: *hash, size, data }).ok_or(Error::MissingBlob(*hash))
}
