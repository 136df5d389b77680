//! Recognises a private key in a file, which must then stay out of the ledger.

/// The line starts of the key formats with no armour: PuTTY's and age's.
const LINE_STARTS: [&str; 2] = ["PuTTY-User-Key-File-", "AGE-SECRET-KEY-1"];
/// The length from which a run of base64 digits is no word of a sentence.
const DIGITS: usize = 24;

/// Whether a private key is anywhere in the bytes, as after a certificate, in a comment or in a string of JSON.
/// A sentence that only quotes a key's first line has none.
pub fn is_private_key(bytes: &[u8]) -> bool {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    text.split(['\n', '\r']).any(|line| {
        LINE_STARTS.iter().any(|start| line.trim_start().starts_with(start))
            || line.contains("PRIVATE KEY") && line.split("BEGIN ").skip(1).any(opens_key)
    })
}

/// Whether `rest`, which follows a `BEGIN ` on its line, opens a private key.
fn opens_key(rest: &str) -> bool {
    let Some((label, after)) = rest.split_once("----") else { return false };
    let after = after.trim_start_matches('-').trim_start();
    let digits = after.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte));
    label.contains("PRIVATE KEY") && (after.is_empty() || after.starts_with('\\') || digits.count() >= DIGITS)
}
