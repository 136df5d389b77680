//! The authorities that a server's certificate is checked against. The variables mean what they do to curl.

use std::path::PathBuf;

use rustls_native_certs::load_certs_from_paths;
use ureq::tls::{Certificate, PemItem, RootCerts};

use super::BadEndpoint;

pub fn of_file(pem: &[u8]) -> Result<RootCerts, BadEndpoint> {
    let items = ureq::tls::parse_pem(pem).flatten();
    let found: Vec<_> =
        items.filter_map(|item| if let PemItem::Certificate(it) = item { Some(it) } else { None }).collect();
    if found.is_empty() { Err(BadEndpoint::NoCertificate) } else { Ok(found.into()) }
}

/// The authorities that the environment names, or else the system's. A machine that has none gets Mozilla's.
pub fn of_machine() -> Result<RootCerts, BadEndpoint> {
    let variable = |name| Some((name, std::env::var_os(name).filter(|value| !value.is_empty())?));
    let (file, folders) = match variable("CURL_CA_BUNDLE") {
        Some(bundle) => (Some(bundle), None),
        None => (variable("SSL_CERT_FILE"), variable("SSL_CERT_DIR")),
    };
    let mut found = match file {
        Some((name, path)) => {
            let loaded = load_certs_from_paths(Some(&PathBuf::from(path)), None);
            Some(loaded.certs).filter(|certs| !certs.is_empty()).ok_or(BadEndpoint::Authorities(name))?
        }
        None => load_certs_from_paths(openssl_probe::probe().cert_file.as_deref(), None).certs,
    };
    let folders: Vec<PathBuf> = match folders {
        Some((_, list)) => std::env::split_paths(&list).collect(),
        None if found.is_empty() => openssl_probe::probe().cert_dir,
        None => Vec::new(),
    };
    found.extend(folders.iter().flat_map(|folder| load_certs_from_paths(None, Some(folder)).certs));
    let certificates = found.iter().map(|der| Certificate::from_der(der).to_owned());
    Ok(if found.is_empty() { RootCerts::WebPki } else { certificates.into() })
}
