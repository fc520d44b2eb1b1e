//! Where the entity that a URL belongs to ends.

use std::fmt;
use std::str::FromStr;

use crate::domain::{domain_of, is_public_suffix};
use crate::error::Error;
use crate::key::{Content, Key, KeyStem, OriginStem, Tail, TailStem};
use crate::prefix::Prefix;
use crate::sites::{Pattern, main_host};

/// The names that a home page often has, with or without an extension.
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Boundary {
    /// The URL as given, without a home page such as `/index.html`.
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
            Self::Domain => cut_to_domain(key),
            Self::Subdomain => cut_to_path(key, 0),
            Self::Path(segments) => {
                let prefix = cut_to_path(key, segments);
                match Self::account(key) {
                    // `profile.php` alone would be one entity for all the accounts that have a number.
                    Some(account) if goes_on_with_parameter(&account, &prefix) => account,
                    _ => prefix,
                }
            }
            Self::Auto if tail.parameters().is_empty() => {
                let ends_in_home_page = tail.segments().last().is_some_and(|last| is_home_page(&last.text()));
                cut_to_path(key, tail.segments().count() - usize::from(ends_in_home_page))
            }
            Self::Auto | Self::Page => cut_to_query(key, usize::MAX, &tail.parameters()),
        }
    }

    /// The prefix of the account or the blog that a URL is in, on the platforms and blog hosts that are known.
    pub fn account(key: &Key<'_>) -> Option<Prefix> {
        let (site, subdomain) = key.site()?;
        if site.hosts_blogs && !subdomain.is_empty() {
            let blog_start = subdomain.rfind('.').map_or(0, |dot| dot + 1);
            return Some(cut_to_parent(key, &key.host()[blog_start..]));
        }
        let tail = key.tail();
        let place = site.place(subdomain, tail.text());
        let pattern = site.accounts.iter().find(|pattern| pattern.fits(&place))?;
        Some(cut_to_query(
            key,
            pattern.prefix_length,
            &named_parameters(pattern, &tail),
        ))
    }
}

/// Whether the first stem that `longer` adds to `shorter` is a parameter.
fn goes_on_with_parameter(longer: &Prefix, shorter: &Prefix) -> bool {
    longer
        .stems()
        .nth(shorter.stems().count())
        .is_some_and(KeyStem::is_parameter)
}

/// The tail's parameters that the pattern names.
fn named_parameters(pattern: &Pattern, tail: &Tail<'_>) -> Vec<TailStem<'static>> {
    if pattern.parameters.is_empty() {
        return Vec::new();
    }
    let is_named = |name: &[u8]| pattern.parameters.iter().any(|(named, _)| named.as_bytes() == name);
    let mut stems = tail.parameters();
    stems.retain(|stem| matches!(stem.as_stem().content(), Content::Parameter { name, .. } if is_named(&name)));
    stems
}

/// The folder that a prefix stands for in a user's list, if it ends in an index file and has no query or fragment.
pub(crate) fn folder_of_index(key: &Key<'_>) -> Option<Prefix> {
    let tail = key.tail();
    let (position, last) = tail.segments().enumerate().last()?;
    if !is_index_file(&last.text()) || !tail.parameters().is_empty() || tail.fragment().is_some() {
        return None;
    }
    Some(cut_to_path(key, position))
}

fn cut_to_domain(key: &Key<'_>) -> Prefix {
    if !key.is_address()
        && let Some(domain) = domain_of(key.host())
        && domain != key.host()
    {
        return cut_to_parent(key, domain);
    }
    cut_to_path(key, 0)
}

/// The prefix of a host that the key's host lies under. If that parent would be read back as another host, as
/// `www.tumblr.com` is, the key's own host is used.
fn cut_to_parent(key: &Key<'_>, parent: &str) -> Prefix {
    if main_host(parent, key.known()) != parent || parent.starts_with('.') {
        return cut_to_path(key, 0);
    }
    Prefix::of_stems(parent.rsplit('.').map(|label| KeyStem::new(label.as_bytes())))
}

/// The key's host, and at most so many segments of its path.
fn cut_to_path(key: &Key<'_>, segments: usize) -> Prefix {
    cut_to_query(key, segments, &[])
}

/// The key's host, at most so many segments of its path, and these parameters.
fn cut_to_query(key: &Key<'_>, segments: usize, parameters: &[TailStem<'_>]) -> Prefix {
    let mut prefix = Prefix::of_stems(key.labels());
    if let Some(port) = key.port() {
        prefix.push(OriginStem::port(port).as_stem());
    }
    for segment in key.tail().segments().take(segments) {
        prefix.push(segment.as_stem());
    }
    for parameter in parameters {
        prefix.push(parameter.as_stem());
    }
    if prefix.is_host() && is_shared_host(key) {
        prefix.push(KeyStem::HOST_ONLY);
    }
    prefix
}

/// Whether the host's subdomains belong to other people.
fn is_shared_host(key: &Key<'_>) -> bool {
    key.is_blog_portal() || (!key.is_address() && is_public_suffix(key.host()))
}

fn is_index_file(segment: &str) -> bool {
    let Some((name, extension)) = segment.split_once('.') else {
        return false;
    };
    let is_one_of = |text: &str, words: &[&str]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    is_one_of(name, &["index", "default"]) && is_one_of(extension, PAGE_EXTENSIONS)
}

fn is_home_page(segment: &str) -> bool {
    let segment = segment.to_lowercase();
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
            other => {
                let digits = other.strip_prefix("path-").ok_or(Error::NoBoundary)?;
                Self::Path(digits.parse().map_err(|_| Error::NoBoundary)?)
            }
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
