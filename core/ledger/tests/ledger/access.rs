//! Who may read a ledger, and the signed requests to it.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use cairn_ledger::{Envelope, Hash, Inbox, SignedRequest, Writer};
use serde_json::Value;

use crate::sample::Sample;

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().permissions().mode() & 0o777
}

fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

#[test]
fn a_ledger_is_closed_to_whoever_cannot_read_its_sources() {
    for (of_folder, of_file, most) in
        [(0o755, 0o644, 0o666), (0o755, 0o640, 0o660), (0o755, 0o600, 0o600), (0o700, 0o644, 0o600)]
    {
        // Everybody can reach this folder, wherever the user's own temporary files go.
        let (sample, project) = (Sample::empty(), tempfile::tempdir_in("/tmp").unwrap());
        let source = project.path().join("top.sv");
        fs::write(&source, "").unwrap();
        let ordinary = mode(&source);
        set_mode(&source, of_file);
        set_mode(project.path(), of_folder);
        let mut writer = Writer::draft_for(&sample.path("ledger.db"), sample.key(), &[source]).unwrap();
        writer.publish().unwrap();
        writer.append(0, "only", Value::Null).unwrap();
        for name in ["ledger.db", "ledger.db-journal"] {
            assert_eq!(mode(&sample.path(name)), ordinary & most, "{name}: {of_folder:o} {of_file:o}");
        }
    }
}

#[test]
fn a_request_and_its_refusal_are_for_the_readers_of_the_ledger_whatever_the_umask() {
    for shared in [0o600, 0o666] {
        let sample = Sample::closed();
        set_mode(&sample.path("ledger.db"), shared);
        let letter = SignedRequest::write(&sample.key(), false, Hash::of(b""), "hint", Value::Null).unwrap();
        let slot =
            Inbox::of(&sample.path("ledger.db")).post(&Envelope { letter, blobs: Vec::new() }).unwrap();
        let modes = || {
            let files = sample.path("ledger.db-inbox").read_dir().unwrap();
            Vec::from_iter(files.map(|file| mode(&file.unwrap().path())))
        };
        assert_eq!((modes(), slot.outcome()), (vec![shared], None));
        slot.answer(Err("no".into())).unwrap();
        assert_eq!((modes(), slot.outcome()), (vec![shared], Some(Err("no".into()))));
    }
}

#[test]
fn a_refusal_that_cannot_be_read_is_no_acceptance() {
    let sample = Sample::closed();
    let letter = SignedRequest::write(&sample.key(), false, Hash::of(b""), "hint", Value::Null).unwrap();
    let slot = Inbox::of(&sample.path("ledger.db")).post(&Envelope { letter, blobs: Vec::new() }).unwrap();
    slot.answer(Err("no".into())).unwrap();
    let refusal = sample.path("ledger.db-inbox").read_dir().unwrap().next().unwrap().unwrap().path();
    fs::write(refusal, [0xff]).unwrap();
    assert!(slot.outcome().unwrap().unwrap_err().contains("cannot be read"));
}
