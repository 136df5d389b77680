//! Keys and signatures, both ways between the ledger and the real `ssh-keygen`.

use std::fs;
use std::process::Command;

use cairn_ledger::Key;

use crate::sample::Sample;

/// What it prints, if it succeeds. It runs in the sample's folder and never meets an agent.
fn ssh_keygen(sample: &Sample, arguments: &[&str], input: &str) -> Option<String> {
    fs::write(sample.path("input"), input).unwrap();
    let mut command = Command::new("ssh-keygen");
    command.args(arguments).current_dir(sample.path(".")).env_remove("SSH_AUTH_SOCK");
    let output = command.stdin(fs::File::open(sample.path("input")).unwrap()).output();
    let output = output.expect("this test needs `ssh-keygen` on PATH");
    output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
}

fn verifies(sample: &Sample, namespace: &str, message: &str, signature: &str) -> bool {
    fs::write(sample.path("signers"), format!("engineer {}\n", sample.key().public())).unwrap();
    fs::write(sample.path("signature"), signature).unwrap();
    let arguments = ["-Y", "verify", "-f", "signers", "-I", "engineer", "-n", namespace, "-s", "signature"];
    ssh_keygen(sample, &arguments, message).is_some()
}

#[test]
fn it_verifies_each_event() {
    let sample = Sample::closed();
    for (body, signature) in (0..3).map(|number| sample.row(number)) {
        assert!(verifies(&sample, "cairn-event", &body, &signature));
        assert!(!verifies(&sample, "cairn-checkpoint", &body, &signature));
        assert!(!verifies(&sample, "cairn-event", &(body + "\n"), &signature));
    }
}

#[test]
fn it_verifies_the_checkpoint() {
    let sample = Sample::closed();
    let text = fs::read_to_string(sample.path("checkpoint")).unwrap();
    let (line, signature) = text.split_at(text.find('\n').unwrap() + 1);
    assert!(verifies(&sample, "cairn-checkpoint", line, signature));
    assert!(!verifies(&sample, "cairn-checkpoint", &line.replace(":3,", ":2,"), signature));
}

#[test]
fn it_signs_with_our_key_and_the_reader_minds_the_namespace() {
    let sample = Sample::closed();
    let (entries, (body, _)) = (sample.entries().unwrap(), sample.row(1));
    let sign = |namespace| ssh_keygen(&sample, &["-Y", "sign", "-f", "key", "-n", namespace], &body).unwrap();
    sample.set_row(1, &body, &sign("cairn-event"));
    assert_eq!(sample.entries().unwrap(), entries);
    sample.set_row(1, &body, &sign("file"));
    sample.assert_bad_event(1, "namespace cairn-event");
}

#[test]
fn its_plain_ed25519_keys_are_used_and_others_refused() {
    let load = |kind, passphrase| {
        let sample = Sample::empty();
        ssh_keygen(&sample, &["-t", kind, "-N", passphrase, "-C", "a comment", "-f", "key"], "").unwrap();
        let key = Key::load_or_create(&sample.path("key")).map_err(|error| error.to_string())?;
        assert_eq!(fs::read_to_string(sample.path("key.pub")).unwrap(), key.public() + " a comment\n");
        Ok::<_, String>(())
    };
    assert_eq!(load("ed25519", ""), Ok(()));
    assert!(load("ed25519", "a passphrase").unwrap_err().contains("it has a passphrase"));
    assert!(load("rsa", "").unwrap_err().contains("not an Ed25519 key"));
}
