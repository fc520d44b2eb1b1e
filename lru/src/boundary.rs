//! Where the entity that a URL belongs to ends.

use std::fmt;
use std::str::FromStr;

use crate::domain::{domain_of, is_public_suffix};
use crate::host::main_host;
use crate::sites::{Pattern, Place};
use crate::{Error, Key, Prefix, Tail};

const HOME_PAGES: &[&str] = &[
    "accueil",
    "default",
    "home",
    "homepage",
    "index",
    "inicio",
    "main",
    "start",
    "startseite",
    "welcome",
];
const PAGE_EXTENSIONS: &[&str] = &[
    "asp", "aspx", "cfm", "htm", "html", "jsp", "php", "php3", "phtml", "shtml", "xhtml",
];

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
            Self::Domain if !key.is_address() => match domain_of(key.host()) {
                Some(domain) if domain != key.host() => on_parent(key, domain),
                _ => on_host(key, 0, &[]),
            },
            Self::Domain | Self::Subdomain => on_host(key, 0, &[]),
            Self::Path(segments) => {
                // `profile.php` alone would be one entity for all the accounts that have a number.
                let cut = on_host(key, segments, &[]);
                let is_numbered = |account: &Prefix| {
                    account
                        .stems()
                        .nth(cut.stems().count())
                        .is_some_and(|stem| stem.starts_with(b"&"))
                };
                Self::account(key).filter(is_numbered).unwrap_or(cut)
            }
            Self::Auto if tail.parameters().is_empty() => {
                let is_home = tail.segments().last().is_some_and(|last| is_home_page(&last[1..]));
                on_host(key, tail.segments().count() - usize::from(is_home), &[])
            }
            Self::Auto | Self::Page => on_host(key, usize::MAX, &tail.parameters()),
        }
    }

    /// The prefix of the account or the blog that a URL is in, on the platforms and blog hosts that are known.
    pub fn account(key: &Key<'_>) -> Option<Prefix> {
        let (site, subdomain) = key.site()?;
        if site.hosts_blogs && !subdomain.is_empty() {
            return Some(on_parent(
                key,
                &key.host()[subdomain.rfind('.').map_or(0, |dot| dot + 1)..],
            ));
        }
        let tail = key.tail();
        let place = Place::new(site, subdomain, tail.text());
        let pattern = site.accounts.iter().find(|pattern| pattern.fits(&place))?;
        Some(on_host(key, pattern.prefix_length, &named_parameters(pattern, &tail)))
    }
}

fn named_parameters(pattern: &Pattern, tail: &Tail<'_>) -> Vec<Vec<u8>> {
    if pattern.parameters.is_empty() {
        return Vec::new();
    }
    let mut stems = tail.parameters();
    stems.retain(|stem| {
        pattern
            .parameters
            .iter()
            .any(|(name, _)| stem.starts_with(format!("&{name}\0\0").as_bytes()))
    });
    stems
}

/// The folder that a prefix stands for in a user's list, if it ends in an index file and has no query or fragment.
pub(crate) fn folder_of_index(key: &Key<'_>) -> Option<Prefix> {
    let tail = key.tail();
    let (position, last) = tail.segments().enumerate().last()?;
    let (name, extension) = last[1..].split_at(last[1..].iter().position(|&byte| byte == b'.')?);
    let is_any = |text: &[u8], words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word.as_bytes()));
    let is_index = is_any(name, &["index", "default"]) && is_any(&extension[1..], PAGE_EXTENSIONS);
    (is_index && tail.parameters().is_empty() && tail.fragment().is_none()).then(|| on_host(key, position, &[]))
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
    key.port()
        .iter()
        .for_each(|&port| prefix.push(&Prefix::port_stem(port)));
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
            other => Self::Path(
                other
                    .strip_prefix("path-")
                    .and_then(|n| n.parse().ok())
                    .ok_or(Error::NoBoundary)?,
            ),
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
