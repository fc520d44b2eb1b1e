//! Registered domains and public suffixes, by the Public Suffix List.
//!
//! The list is compiled as code. The functions that ask it are never inlined, or each caller would get a copy of it.

use crate::error::Error;
use crate::syntax::parse::{bare_host, is_address_or_localhost, parse, trim};
use crate::syntax::scan;

/// The registered domain of a URL, in ASCII, by the whole Public Suffix List.
///
/// An IP address or `localhost` is its own domain. A host that is itself a public suffix has none.
///
/// ```
/// use linkweave_lru::domain;
///
/// assert_eq!(domain("https://ada.github.io/cv")?.as_deref(), Some("ada.github.io"));
/// assert_eq!(domain("https://co.uk")?, None);
/// # Ok::<(), linkweave_lru::Error>(())
/// ```
///
/// # Errors
///
/// Fails if the text is not a web URL, with the errors of [`parse`](crate::parse()).
pub fn domain(url: &str) -> Result<Option<String>, Error> {
    let mut domain = String::new();
    write_domain(url, &mut domain)?;
    Ok(if domain.is_empty() { None } else { Some(domain) })
}

/// Appends what [`domain`] gives, if anything. For most URLs it allocates nothing.
///
/// # Errors
///
/// Fails if the text is not a web URL, with the errors of [`parse`](crate::parse()). Nothing is appended then.
pub fn write_domain(url: &str, out: &mut String) -> Result<(), Error> {
    if let Some(plain) = scan::plain(trim(url)) {
        out.push_str(domain_of(plain.host).unwrap_or_default());
        return Ok(());
    }
    let url = parse(url)?;
    let host = bare_host(&url);
    if is_address_or_localhost(&url) {
        out.push_str(host);
    } else if let Some(domain) = domain_of(host).filter(|domain| !domain.starts_with('.')) {
        out.push_str(domain);
    }
    Ok(())
}

/// Whether a text is a URL whose host ends in a suffix that the list knows: `lemonde.fr`, but not `index.html`.
pub fn has_known_suffix(url: &str) -> bool {
    parse(url).is_ok_and(|url| has_real_suffix(bare_host(&url)))
}

/// The suffix under which a host's name was registered, such as `gov.au`. Those that a company runs for its
/// customers, such as `github.io`, do not count.
pub fn public_suffix(host: &str) -> &str {
    let mut host = host;
    while let Some(suffix) = psl::suffix(host.as_bytes()) {
        host = &host[host.len() - suffix.as_bytes().len()..];
        match host.split_once('.') {
            Some((_, parent)) if suffix.typ() == Some(psl::Type::Private) => host = parent,
            _ => break,
        }
    }
    host
}

/// Whether a host in lower case ends in a suffix that the list knows, or in the `.example` that manuals use.
pub(crate) fn could_exist(host: &str) -> bool {
    host.ends_with(".example") || has_real_suffix(host)
}

/// The registered domain of a host in lower case.
#[inline(never)]
pub(crate) fn domain_of(host: &str) -> Option<&str> {
    psl::domain_str(host)
}

#[inline(never)]
pub(crate) fn is_public_suffix(host: &str) -> bool {
    psl::suffix(host.as_bytes()).is_none_or(|suffix| suffix.as_bytes().len() == host.len())
}

/// Whether a host in lower case ends in a suffix that the list knows.
#[inline(never)]
pub(crate) fn has_real_suffix(host: &str) -> bool {
    psl::suffix(host.as_bytes()).is_some_and(|suffix| suffix.is_known())
}
