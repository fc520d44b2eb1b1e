//! From the libraries' errors to failures that a user can act on.

use std::error::Error;
use std::io;
use std::time::Duration;

use linkweave_pages::{Failure, Outcome};
use url::Url;

use super::address::Unresolved;
use super::tls;

/// Where a request went.
#[derive(Clone, Copy)]
pub(super) struct Target<'a> {
    pub url: &'a Url,
    pub is_proxied: bool,
}

impl Target<'_> {
    pub fn failure(self, error: &(dyn Error + 'static), is_connecting: bool) -> Failure {
        let host = self.url.host_str().unwrap_or_default();
        for cause in causes(error) {
            match cause.downcast_ref() {
                Some(Unresolved::Private) => return private_address(self.url),
                Some(Unresolved::Unknown) => {
                    let message = format!("the host {host} was not found: it is gone, or misspelt");
                    return Failure::new(Outcome::Unreachable, message).momentary();
                }
                None => {}
            }
            if let Some(fault) = cause.downcast_ref() {
                return Failure::new(Outcome::Tls, tls::explain(fault, host));
            }
        }
        let root = causes(error).last().unwrap_or(error).to_string();
        if !is_connecting {
            return self.broke_off(&root);
        }
        let message = format!(
            "cannot connect to {host}{}: it is down or gone ({root})",
            self.through()
        );
        Failure::new(Outcome::Unreachable, message).momentary()
    }

    pub fn broke_off(self, cause: &str) -> Failure {
        let host = self.url.host_str().unwrap_or_default();
        let message = format!("{host} broke off its answer{}, or garbled it ({cause})", self.through());
        Failure::new(Outcome::Unreachable, message).momentary()
    }

    fn through(self) -> &'static str {
        if self.is_proxied { " through the proxy" } else { "" }
    }
}

pub(super) fn private_address(url: &Url) -> Failure {
    let host = url.host_str().unwrap_or_default();
    Failure::new(
        Outcome::PrivateAddress,
        format!(
            "not requested: {host} is a loopback, private or link-local address; name it in allow_hosts if you mean it"
        ),
    )
}

pub(super) fn timeout(limit: Duration) -> Failure {
    let message = format!(
        "no whole answer in {} s; try later, or raise the timeout",
        limit.as_secs_f64()
    );
    Failure::new(Outcome::Timeout, message).momentary()
}

/// Whether the connection was closed in good order, but sooner than HTTP or TLS had it.
pub(super) fn is_early_end(error: &(dyn Error + 'static)) -> bool {
    causes(error)
        .filter_map(|cause| cause.downcast_ref())
        .any(|cause: &io::Error| cause.kind() == io::ErrorKind::UnexpectedEof)
}

fn causes<'e>(error: &'e (dyn Error + 'static)) -> impl Iterator<Item = &'e (dyn Error + 'static)> {
    // An io::Error hides the error that it wraps from `source`.
    std::iter::successors(Some(error), |&cause| match cause.downcast_ref::<io::Error>() {
        Some(wrapper) => wrapper.get_ref().map(|inner| inner as _),
        None => cause.source(),
    })
}
