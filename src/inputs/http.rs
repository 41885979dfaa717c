//! Inputs from HTTP and HTTPS.

use std::{ffi::OsStr, io, sync::Arc, time::Duration};

use ureq::tls::{RootCerts, TlsConfig};

/// For the whole of one download.
const TIMEOUT: Duration = Duration::from_secs(60);

pub struct Url(String);

impl Url {
    pub fn new(argument: &OsStr) -> Option<Self> {
        let text = argument.to_str()?;
        (text.starts_with("http://") || text.starts_with("https://")).then(|| Self(text.to_owned()))
    }

    /// The last part of the path.
    pub fn file_name(&self) -> &str {
        let (_, host, path) = self.public_parts();
        path.rsplit('/').find(|part| !part.is_empty()).unwrap_or(host)
    }

    pub fn get(&self) -> io::Result<Vec<u8>> {
        let (scheme, host, path) = self.public_parts();
        self.download().map_err(|cause| io::Error::other(format!("requesting {scheme}://{host}{path}: {cause}")))
    }

    fn download(&self) -> Result<Vec<u8>, String> {
        #[allow(deprecated, reason = "it lacks post-quantum key exchange, but the other provider is a large C build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls =
            TlsConfig::builder().unversioned_rustls_crypto_provider(provider).root_certs(RootCerts::PlatformVerifier);
        let agent =
            ureq::Agent::config_builder().timeout_global(Some(TIMEOUT)).tls_config(tls.build()).build().new_agent();
        let body = match agent.get(&self.0).call() {
            Ok(response) if response.status().is_success() => response.into_body(),
            Ok(response) => return Err(format!("http status: {}", response.status().as_u16())),
            // These errors could repeat the URL.
            Err(ureq::Error::BadUri(_) | ureq::Error::Http(_)) => return Err("the URL is not valid".to_owned()),
            Err(error) => return Err(error.to_string()),
        };
        let size = body.content_length();
        ytt_files::read_limited(body.into_reader(), size).map_err(|error| error.to_string())
    }

    /// The scheme, host and path. The user and the query often hold credentials.
    fn public_parts(&self) -> (&str, &str, &str) {
        let (scheme, rest) = self.0.split_once("://").unwrap_or_default();
        let rest = rest.split(['?', '#']).next().unwrap_or_default();
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        (scheme, authority.rsplit('@').next().unwrap_or_default(), path)
    }
}
