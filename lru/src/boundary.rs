//! Where the entity that a URL belongs to ends.

use std::fmt;
use std::str::FromStr;

use crate::domain::is_public_suffix;
use crate::key::main_host;
use crate::sites::Accounts;
use crate::{Error, Key, Prefix};

const HOME_PAGES: &[&str] =
    &["accueil", "default", "home", "homepage", "index", "inicio", "main", "start", "startseite", "welcome"];
const PAGE_EXTENSIONS: &[&str] = &["asp", "aspx", "cfm", "htm", "html", "jsp", "php", "shtml", "xhtml"];

/// A rule that cuts a URL down to a [`Prefix`], under the default [`Rules`](crate::Rules).
///
/// A host that is a public suffix, such as `github.io`, is cut to a prefix for that host alone.
///
/// ```
/// use linkweave_lru::{Boundary, Key, Rules};
///
/// let key = Key::new("https://earth.nasa.gov/topics/index.html", Rules::default())?;
/// assert_eq!(Boundary::Domain.cut(&key).to_string(), "nasa.gov");
/// assert_eq!(Boundary::Auto.cut(&key).to_string(), "earth.nasa.gov/topics");
/// # Ok::<(), linkweave_lru::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Boundary {
    /// The URL as given, less a home page such as `/index.html`.
    Auto,
    /// The registered domain.
    Domain,
    /// The whole host.
    Subdomain,
    /// The host and this many path segments, or as many as there are.
    Path(usize),
    /// The whole URL, with its query.
    Page,
}

impl Boundary {
    /// The prefix that this rule gives a URL.
    pub fn cut(self, key: &Key<'_>) -> Prefix {
        let tail = key.tail();
        match self {
            Self::Domain if !key.is_address() => match psl::domain_str(key.host()) {
                Some(domain) if domain != key.host() => on_parent(key, domain),
                _ => on_host(key, 0, &[]),
            },
            Self::Domain | Self::Subdomain => on_host(key, 0, &[]),
            Self::Path(segments) => on_host(key, segments, &[]),
            Self::Auto if tail.parameters().is_empty() => {
                let is_home = tail.segments().last().is_some_and(|last| is_home_page(&last[1..]));
                on_host(key, tail.segments().count() - usize::from(is_home), &[])
            }
            Self::Auto | Self::Page => on_host(key, usize::MAX, &tail.parameters()),
        }
    }

    /// The prefix of the account or the blog that a URL is in, on the platforms and blog hosts that are known.
    pub fn account(key: &Key<'_>) -> Option<Prefix> {
        let known = key.known()?;
        match known.subdomain(key.host()) {
            "" => account_on(key, &known.site.accounts),
            subdomain if known.site.hosts_blogs => {
                Some(on_parent(key, &key.host()[subdomain.rfind('.').map_or(0, |dot| dot + 1)..]))
            }
            // `fr.linkedin.com/in/ada` is an account, but `help.twitter.com/rules` is none.
            _ => account_on(key, &Accounts { mark: None, ..known.site.accounts }),
        }
    }
}

fn account_on(key: &Key<'_>, accounts: &Accounts) -> Option<Prefix> {
    let tail = key.tail();
    let first = String::from_utf8_lossy(&tail.segments().next()?[1..]).to_lowercase();
    if let Some(&(_, segments)) = accounts.sections.iter().find(|(section, _)| *section == first) {
        return (tail.segments().count() >= segments).then(|| on_host(key, segments, &[]));
    }
    if accounts.numbered_page == Some(&first) {
        let number = tail.parameters().into_iter().find(|parameter| parameter.starts_with(b"&id\0\0"))?;
        return Some(on_host(key, 1, &[number]));
    }
    let name = first.strip_prefix(accounts.mark?)?;
    let is_own_page = name.is_empty() || name.ends_with(".php") || accounts.own_pages.contains(&name);
    (!is_own_page).then(|| on_host(key, 1, &[]))
}

/// A host that the URL's own lies under, unless that one would be read as another, as `www.tumblr.com` is.
fn on_parent(key: &Key<'_>, parent: &str) -> Prefix {
    if main_host(parent, key.known()) != parent || parent.starts_with('.') {
        return on_host(key, 0, &[]);
    }
    Prefix::of_stems(parent.rsplit('.').map(str::as_bytes))
}

fn on_host(key: &Key<'_>, segments: usize, parameters: &[Vec<u8>]) -> Prefix {
    let (mut prefix, tail) = (Prefix::of_stems(key.labels()), key.tail());
    key.port().iter().for_each(|&port| prefix.push(&Prefix::port_stem(port)));
    tail.segments().take(segments).for_each(|segment| prefix.push(&segment));
    parameters.iter().for_each(|parameter| prefix.push(parameter));
    let is_shared = || key.is_blog_portal() || (!key.is_address() && is_public_suffix(key.host()));
    if prefix.is_host() && is_shared() {
        prefix.push(Prefix::HOST_ONLY);
    }
    prefix
}

fn is_home_page(segment: &[u8]) -> bool {
    let segment = String::from_utf8_lossy(segment).to_lowercase();
    match segment.split_once('.') {
        Some((name, extension)) => HOME_PAGES.contains(&name) && PAGE_EXTENSIONS.contains(&extension),
        None => HOME_PAGES.contains(&segment.as_str()) && !matches!(segment.as_str(), "main" | "start"),
    }
}

impl FromStr for Boundary {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Ok(match text.trim().to_lowercase().as_str() {
            "auto" => Self::Auto,
            "domain" => Self::Domain,
            "subdomain" => Self::Subdomain,
            "page" => Self::Page,
            other => Self::Path(other.strip_prefix("path-").and_then(|n| n.parse().ok()).ok_or(Error::NoBoundary)?),
        })
    }
}

impl fmt::Display for Boundary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Domain => f.write_str("domain"),
            Self::Subdomain => f.write_str("subdomain"),
            Self::Path(segments) => write!(f, "path-{segments}"),
            Self::Page => f.write_str("page"),
        }
    }
}
