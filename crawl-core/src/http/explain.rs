//! From the libraries' errors to failures that a user can act on.

use std::error::Error;
use std::fmt::Display;
use std::io;
use std::time::Duration;

use linkweave_pages::{Failure, Outcome};
use url::Url;

use super::address::ResolveError;
use super::tls;

/// Where a request went.
#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    pub url: &'a Url,
    pub is_proxied: bool,
}

impl Target<'_> {
    /// The failure for an error while connecting.
    pub fn connect_failure(self, error: &(dyn Error + 'static)) -> Failure {
        self.known_failure(error).unwrap_or_else(|| {
            let cause = root_cause(error);
            no_answer(format!(
                "cannot connect to {}{}: it is down or gone ({cause})",
                self.host(),
                self.proxy_note()
            ))
        })
    }

    /// The failure for an error on an open connection.
    pub fn read_failure(self, error: &(dyn Error + 'static)) -> Failure {
        self.known_failure(error)
            .unwrap_or_else(|| self.broke_off(root_cause(error)))
    }

    pub fn broke_off(self, cause: impl Display) -> Failure {
        no_answer(format!(
            "{} broke off its answer{}, or garbled it ({cause})",
            self.host(),
            self.proxy_note()
        ))
    }

    /// The failure for an error that came from the resolver or from TLS.
    fn known_failure(self, error: &(dyn Error + 'static)) -> Option<Failure> {
        for cause in causes(error) {
            if let Some(error) = cause.downcast_ref::<ResolveError>() {
                return Some(match error {
                    ResolveError::Private => private_address(self.url),
                    ResolveError::Unknown => no_answer(format!(
                        "the host {} was not found: it is gone, or misspelt",
                        self.host()
                    )),
                });
            }
            if let Some(error) = cause.downcast_ref::<rustls::Error>() {
                return Some(Failure::new(Outcome::Tls, tls::explain(error, self.host())));
            }
        }
        None
    }

    fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default()
    }

    fn proxy_note(self) -> &'static str {
        if self.is_proxied { " through the proxy" } else { "" }
    }
}

fn no_answer(message: String) -> Failure {
    Failure::new(Outcome::Unreachable, message).momentary()
}

pub(super) fn private_address(url: &Url) -> Failure {
    let host = url.host_str().unwrap_or_default();
    let message = format!(
        "not requested: {host} is a loopback, private or link-local address; to crawl it, add it to allow_hosts"
    );
    Failure::new(Outcome::PrivateAddress, message)
}

pub(super) fn timeout(limit: Duration) -> Failure {
    let message = format!(
        "no complete answer in {} s; try later, or raise the timeout",
        limit.as_secs_f64()
    );
    Failure::new(Outcome::Timeout, message).momentary()
}

/// Whether the connection was closed in good order, but before the end that HTTP or TLS expected.
pub(super) fn is_early_end(error: &(dyn Error + 'static)) -> bool {
    causes(error)
        .filter_map(|cause| cause.downcast_ref())
        .any(|cause: &io::Error| cause.kind() == io::ErrorKind::UnexpectedEof)
}

fn root_cause<'e>(error: &'e (dyn Error + 'static)) -> &'e (dyn Error + 'static) {
    causes(error).last().unwrap_or(error)
}

/// An error, followed by its causes.
fn causes<'e>(error: &'e (dyn Error + 'static)) -> impl Iterator<Item = &'e (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| direct_cause(error))
}

fn direct_cause<'e>(error: &'e (dyn Error + 'static)) -> Option<&'e (dyn Error + 'static)> {
    match error.downcast_ref::<io::Error>() {
        // The `source` of an `io::Error` skips the error that it wraps.
        Some(wrapper) => Some(wrapper.get_ref()?),
        None => error.source(),
    }
}
