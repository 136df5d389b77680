//! Making and loading keys.

use std::fs;

use cairn_ledger::{Error, Key};

use crate::sample::Sample;

#[test]
fn a_key_is_made_once_with_its_folder_and_its_public_half() {
    let sample = Sample::empty();
    let (path, public) = (sample.path("home/keys/id.key"), sample.path("home/keys/id.key.pub"));
    let key = Key::load_or_create(&path).unwrap();
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);
    for _ in 0..2 {
        assert_eq!(fs::read_to_string(&public).unwrap(), key.public() + "\n");
        fs::remove_file(&public).unwrap();
        assert_eq!(Key::load_or_create(&path).unwrap().public(), key.public());
    }
    assert_ne!(sample.key().public(), key.public());
    assert_eq!(format!("{key:?}"), format!("Key {{ public: {:?}, .. }}", key.public()));
}

#[test]
fn several_first_uses_at_once_get_one_key() {
    let sample = Sample::empty();
    let keys = std::thread::scope(|scope| {
        [(); 8].map(|()| scope.spawn(|| sample.key().public())).map(|thread| thread.join().unwrap())
    });
    assert!(keys.iter().all(|key| *key == sample.key().public()));
    assert_eq!(sample.files(), ["key", "key.pub"]);
}

#[test]
fn a_file_that_is_no_key_is_refused_and_kept() {
    let sample = Sample::empty();
    fs::write(sample.path("key"), "notes").unwrap();
    assert!(matches!(Key::load_or_create(&sample.path("key")), Err(Error::Key { .. })));
    assert_eq!(fs::read(sample.path("key")).unwrap(), b"notes");
}
