//! The signed statement of where a ledger ends.

use std::fs;

use cairn_ledger::{Checkpoint, Error};

use crate::sample::Sample;

#[test]
fn a_checkpoint_shows_a_cut_tail_which_the_chain_cannot() {
    let sample = Sample::closed();
    let entries = sample.entries().unwrap();
    let expected =
        Checkpoint { hunt: entries[0].hash, events: 3, head: entries[2].hash, actor: sample.key().public() };
    sample.unguarded().execute_batch("DELETE FROM events WHERE number = 2").unwrap();
    assert_eq!(sample.entries().unwrap(), entries[..2]);
    assert_eq!(Checkpoint::read(&sample.path("checkpoint")).unwrap(), expected);
}

#[test]
fn an_edited_checkpoint_is_refused() {
    let sample = Sample::closed();
    let path = sample.path("checkpoint");
    let text = fs::read_to_string(&path).unwrap();
    let (line, entries) = (text.lines().next().unwrap(), sample.entries().unwrap());
    let edits = [
        (text.replace("\"events\":3", "\"events\":2"), "does not match"),
        (text.replace(&entries[2].hash.to_string(), &entries[1].hash.to_string()), "does not match"),
        (text.replace(&sample.key().public(), &Sample::empty().key().public()), "other than its actor"),
        (format!("{line}\n{}", sample.row(2).1), "namespace cairn-checkpoint"),
        (format!("{line}\n"), "not an SSHSIG"),
        (String::new(), "EOF"),
    ];
    for (edited, cause) in edits {
        fs::write(&path, edited).unwrap();
        let outcome = Checkpoint::read(&path);
        assert!(
            matches!(&outcome, Err(Error::BadCheckpoint { reason, .. }) if reason.contains(cause)),
            "{outcome:?}"
        );
    }
}

#[test]
fn an_empty_ledger_has_no_checkpoint() {
    let sample = Sample::empty();
    assert!(matches!(sample.writer().close(&sample.path("checkpoint")), Err(Error::Empty)));
    assert!(matches!(Checkpoint::read(&sample.path("checkpoint")), Err(Error::Io { .. })));
}
