//! Blobs and their names.

use std::time::Duration;

use cairn_ledger::Hash;

use crate::sample::{BLOB, Sample};

#[test]
fn a_blob_comes_back_whole_and_is_stored_once() {
    let sample = Sample::empty();
    let mut writer = sample.writer();
    let mut noise = vec![0; 300_000];
    fastrand::Rng::with_seed(0).fill(&mut noise);
    for bytes in [&[][..], BLOB, &noise, &vec![0; 1 << 20], BLOB] {
        let hash = writer.put(bytes).unwrap();
        assert_eq!(hash, Hash::of(bytes));
        assert!(writer.get(&hash).unwrap() == bytes && writer.flush(Duration::MAX).unwrap());
        assert!(writer.get(&hash).unwrap() == bytes && sample.reader().get(&hash).unwrap() == bytes);
    }
    assert_eq!(sample.unguarded().query_row("SELECT count(*) FROM blobs", [], |row| row.get(0)), Ok(4));
}

#[test]
fn an_edit_of_any_column_is_found() {
    let edits = [
        ("hash = upper(hash)", "has no blob"),
        ("size = size - 1", "stated size"),
        ("size = size + 1", "stated size"),
        ("size = -1", "outside the limit"),
        ("size = 1 << 40", "outside the limit"),
        ("data = x'ffff'", "not a zlib stream"),
        ("data = substr(data, 1, length(data) - 1)", "not a zlib stream"),
        ("data = unhex(hex(data) || '00')", "stated size"),
        ("size = 0, data = x'789c030000000001'", "another hash"),
    ];
    for (edit, cause) in edits {
        let sample = Sample::closed();
        sample.unguarded().execute_batch(&format!("UPDATE blobs SET {edit}")).unwrap();
        let error = sample.reader().get(&Hash::of(BLOB)).expect_err(edit);
        assert!(error.to_string().contains(cause), "{edit}: {error}");
    }
}

#[test]
fn a_hash_is_sha_256_in_lower_case() {
    let text = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_eq!(Hash::of(b"abc").to_string(), text);
    assert_eq!(text.parse::<Hash>().unwrap(), Hash::of(b"abc"));
    for wrong in ["", &text[2..], &text.to_uppercase(), &text.replace('b', "g")] {
        assert!(matches!(wrong.parse::<Hash>(), Err(cairn_hash::NotAHash)), "{wrong}");
    }
}
