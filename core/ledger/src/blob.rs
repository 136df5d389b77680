//! Bytes that are named by their hash and stored once, compressed.

use std::io::Read;

use flate2::Compression;
use flate2::bufread::{ZlibDecoder, ZlibEncoder};
use rusqlite::{Connection, OptionalExtension};

use crate::{Error, Hash};

/// The most plain bytes in a blob, which bounds what a hostile ledger can make a reader inflate.
pub const MAX_BLOB: usize = 512 << 20;

pub(crate) fn put(database: &Connection, bytes: &[u8], level: Compression) -> Result<Hash, Error> {
    if bytes.len() > MAX_BLOB {
        return Err(Error::BlobTooLarge(bytes.len()));
    }
    let hash = Hash::of(bytes);
    let name = hash.to_string();
    if !database.prepare_cached("SELECT 1 FROM blobs WHERE hash = ?")?.exists([&name])? {
        let mut data = Vec::new();
        ZlibEncoder::new(bytes, level).read_to_end(&mut data).expect("memory can be read");
        let mut insert = database.prepare_cached("INSERT INTO blobs (hash, size, data) VALUES (?, ?, ?)")?;
        insert.execute((name, bytes.len() as i64, data))?;
    }
    Ok(hash)
}

pub(crate) fn get(database: &Connection, hash: &Hash) -> Result<Vec<u8>, Error> {
    let bad = |reason: &str| Error::BadBlob { hash: *hash, reason: reason.to_string() };
    let mut select = database.prepare_cached("SELECT size, data FROM blobs WHERE hash = ?")?;
    let row = select.query_row([hash.to_string()], |row| Ok((row.get(0)?, row.get(1)?))).optional()?;
    let (size, data): (i64, Vec<u8>) = row.ok_or(Error::MissingBlob(*hash))?;
    if !(0..=MAX_BLOB as i64).contains(&size) {
        return Err(bad("its stated size is outside the limit"));
    }
    let mut bytes = Vec::new();
    let mut inflated = ZlibDecoder::new(&data[..]).take(size as u64 + 1);
    inflated.read_to_end(&mut bytes).map_err(|_| bad("it is not a zlib stream"))?;
    if bytes.len() as i64 != size || !inflated.get_ref().get_ref().is_empty() {
        return Err(bad("it is not of its stated size"));
    }
    if Hash::of(&bytes) != *hash {
        return Err(bad("its bytes have another hash"));
    }
    Ok(bytes)
}
