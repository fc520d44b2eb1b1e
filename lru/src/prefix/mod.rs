//! A prefix as the stems that a URL must begin with.

mod spelling;
mod stored;

use std::borrow::Cow;
use std::fmt;

use crate::error::Error;
use crate::key::{Key, KeyStem, OriginStem, STEM_SPECIFICITY};
use crate::lru::Lru;
use crate::rules::Rules;
use crate::syntax::parse::{Scheme, trim};

/// The part of the web that a text such as `lemonde.fr/economie` stands for.
///
/// It may be written as a URL, as an LRU, as `.uk` or `*.uk` for all that lies under a domain, or as
/// `only:github.io` for a host without its subdomains.
/// Two prefixes are equal when they cover the same URLs.
///
/// ```
/// use linkweave_lru::{Prefix, Rules};
///
/// let prefix = |text| Prefix::new(text, Rules::default()).unwrap();
/// assert_eq!(prefix("https://www.lemonde.fr/economie/"), prefix("s:http|h:fr|h:lemonde|p:economie|"));
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Prefix {
    /// Under strict rules, the one or two schemes that the prefix allows. Otherwise both are `None`.
    origins: [Option<OriginStem>; 2],
    /// The stems from the host on, end to end.
    bytes: Vec<u8>,
    /// Where each stem ends in `bytes`.
    ends: Vec<u32>,
}

/// Where the text of a prefix comes from.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    User,
    Stored,
}

/// Begins the text of a prefix that covers a host but not its subdomains.
pub(crate) const ONLY: &str = "only:";

// Room that is enough for most prefixes, so that they allocate once.
const USUAL_STEMS: usize = 8;
const USUAL_CUT_STEMS: usize = 4;
const USUAL_CUT_BYTES: usize = 32;

impl Prefix {
    /// Reads a prefix.
    ///
    /// # Errors
    ///
    /// Fails with [`Error::BadStem`] for a malformed LRU, and otherwise with the errors of [`parse`](crate::parse()).
    pub fn new(text: &str, rules: Rules) -> Result<Self, Error> {
        Self::read(text, rules, Source::User, |_, _| {})
    }

    /// Reads a prefix that was stored, perhaps by a release that knew fewer sites. It keeps a tracker, a wrapper or a
    /// login link that [`Prefix::new`] has since learnt to take out, so that it never widens.
    ///
    /// ```
    /// use linkweave_lru::{Prefix, Rules};
    ///
    /// assert_eq!(Prefix::new("a.example/?s_cid=1", Rules::default())?.to_string(), "a.example");
    /// assert_eq!(Prefix::stored("a.example/?s_cid=1", Rules::default())?.to_string(), "a.example/?s_cid=1");
    /// # Ok::<(), linkweave_lru::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Fails with [`Error::BadStem`] for a malformed LRU, and otherwise with the errors of [`parse`](crate::parse()).
    pub fn stored(text: &str, rules: Rules) -> Result<Self, Error> {
        Self::read(text, rules, Source::Stored, |_, _| {})
    }

    /// Reads a prefix, and calls `inspect` with it and with the key that it was made from.
    pub(crate) fn read(
        text: &str,
        rules: Rules,
        source: Source,
        inspect: impl FnOnce(&Self, &Key<'_>),
    ) -> Result<Self, Error> {
        let only = trim(text).strip_prefix(ONLY);
        let url = match only {
            Some(host) if !host.contains("://") => PrefixUrl::with_added_scheme(host),
            _ => PrefixUrl::new(only.unwrap_or(trim(text)))?,
        };
        let key = match source {
            Source::User => Key::new(&url.text, rules)?,
            Source::Stored => stored::key(&url.text, rules)?,
        };

        let mut prefix = Self {
            origins: url.origins(&key),
            bytes: Vec::with_capacity(url.text.len()),
            ends: Vec::with_capacity(USUAL_STEMS),
        };
        prefix.push_host(&key);
        let host_stems = prefix.ends.len();
        prefix.push_tail(&key, source);

        // `www.tumblr.com` means the blog host's own site, and not all its blogs.
        let is_bare_host = prefix.ends.len() == host_stems;
        if is_bare_host && (only.is_some() || (key.lost_label() && key.is_blog_portal())) {
            prefix.push(KeyStem::HOST_ONLY);
        }
        inspect(&prefix, &key);
        Ok(prefix)
    }

    #[inline]
    fn push_host(&mut self, key: &Key<'_>) {
        for label in key.labels() {
            self.push(label);
        }
        if let Some(port) = key.port()
            && !key.rules().strict
        {
            self.push(OriginStem::port(port).as_stem());
        }
    }

    #[inline]
    fn push_tail(&mut self, key: &Key<'_>, source: Source) {
        let tail = key.tail();
        for segment in tail.segments() {
            self.push(segment.as_stem());
        }
        if memchr::memchr2(b'?', b'#', key.raw_tail().as_bytes()).is_none() {
            return;
        }

        let parameters = match source {
            Source::User => tail.parameters(),
            Source::Stored => stored::parameters(key),
        };
        for parameter in &parameters {
            self.push(parameter.as_stem());
        }
        if let Some(fragment) = tail.fragment() {
            self.push(fragment.as_stem());
        }
    }

    /// The lists of stems that the prefix claims: one, or under strict rules one for each scheme that it allows.
    ///
    /// A list has these stems, in this order:
    ///
    /// 1. under strict rules, [the scheme and the port](OriginStem::scheme_and_port);
    /// 2. the host's labels, from the right;
    /// 3. under the default rules, [the port](OriginStem::port) of an IP address or `localhost`;
    /// 4. the stems of the [`Tail`](crate::Tail), or else [`KeyStem::HOST_ONLY`] if subdomains are left out.
    #[inline]
    pub fn stem_lists(&self) -> impl Iterator<Item = impl Iterator<Item = KeyStem<'_>>> {
        let lists = if self.origins[1].is_some() { 2 } else { 1 };
        self.origins[..lists]
            .iter()
            .map(|origin| origin.iter().map(OriginStem::as_stem).chain(self.stems()))
    }

    /// The stems from the host on. Under the default rules, these are all of them.
    #[inline]
    pub fn stems(&self) -> impl Iterator<Item = KeyStem<'_>> {
        let starts = std::iter::once(&0).chain(&self.ends);
        starts
            .zip(&self.ends)
            .map(|(&start, &end)| KeyStem::new(&self.bytes[start as usize..end as usize]))
    }

    /// How narrow the prefix is. Of two prefixes that a URL begins with, the more specific one wins.
    ///
    /// Each of its [stems](Self::stems) counts for 2, except that [`KeyStem::HOST_ONLY`] counts for 1. So a host
    /// without its subdomains comes between the whole host and any path on it.
    pub fn specificity(&self) -> usize {
        STEM_SPECIFICITY * self.ends.len() - usize::from(self.is_host_only())
    }

    /// Whether it is a host, with its subdomains.
    pub fn is_host(&self) -> bool {
        !self.last_stem().is_some_and(KeyStem::follows_host)
    }

    /// Whether it is a host, without its subdomains.
    pub fn is_host_only(&self) -> bool {
        self.last_stem() == Some(KeyStem::HOST_ONLY)
    }

    #[inline]
    pub(crate) fn last_stem(&self) -> Option<KeyStem<'_>> {
        let start = match self.ends[..] {
            [] => return None,
            [_] => 0,
            [.., start, _] => start,
        };
        Some(KeyStem::new(&self.bytes[start as usize..]))
    }

    /// A prefix under the default rules.
    pub(crate) fn of_stems<'a>(stems: impl Iterator<Item = KeyStem<'a>>) -> Self {
        let mut prefix = Self {
            origins: [None, None],
            bytes: Vec::with_capacity(USUAL_CUT_BYTES),
            ends: Vec::with_capacity(USUAL_CUT_STEMS),
        };
        for stem in stems {
            prefix.push(stem);
        }
        prefix
    }

    #[inline]
    pub(crate) fn push(&mut self, stem: KeyStem<'_>) {
        self.bytes.extend_from_slice(stem.opaque_bytes());
        self.ends.push(self.bytes.len() as u32);
    }
}

impl fmt::Debug for Prefix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let origins: Vec<_> = self.origins.iter().flatten().collect();
        let stems: Vec<_> = self.stems().collect();
        f.debug_struct("Prefix")
            .field("origins", &origins)
            .field("stems", &stems)
            .finish()
    }
}

/// The text of a prefix, written as a URL.
struct PrefixUrl<'a> {
    text: Cow<'a, str>,
    /// The scheme was added only to make a URL, so the prefix allows both schemes.
    has_added_scheme: bool,
}

impl<'a> PrefixUrl<'a> {
    fn new(text: &'a str) -> Result<Self, Error> {
        if Lru::looks_like(text) {
            let lru: Lru = text.parse()?;
            return Ok(Self {
                text: lru.to_url()?.into(),
                has_added_scheme: !lru.has_scheme(),
            });
        }

        let text = text.strip_suffix("/*").unwrap_or(text);
        let (letters, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_alphabetic).count());
        let (scheme, address) = match rest.strip_prefix("://") {
            Some(address) => (Some(letters), address),
            None => (None, text),
        };
        let text = match (scheme, wildcard_domain(address)) {
            (None, Some(domain)) => return Ok(Self::with_added_scheme(domain)),
            (Some(scheme), Some(domain)) => format!("{scheme}://{domain}").into(),
            (_, None) => text.into(),
        };
        Ok(Self {
            text,
            has_added_scheme: false,
        })
    }

    fn with_added_scheme(address: &str) -> Self {
        Self {
            text: format!("http://{address}").into(),
            has_added_scheme: true,
        }
    }

    /// The origins that the prefix allows. `key` was read from this URL.
    #[inline]
    fn origins(&self, key: &Key<'_>) -> [Option<OriginStem>; 2] {
        if !key.rules().strict {
            return [None, None];
        }
        let origin = |scheme| Some(OriginStem::scheme_and_port(scheme, key.port()));
        match key.scheme() {
            Some(scheme) if !self.has_added_scheme => [origin(scheme), None],
            _ => [origin(Scheme::Http), origin(Scheme::Https)],
        }
    }
}

/// The domain in `*.uk` or `.uk`. A number such as `.5` is not one.
fn wildcard_domain(address: &str) -> Option<&str> {
    let domain = address.strip_prefix("*.").or_else(|| address.strip_prefix('.'))?;
    (domain.starts_with(char::is_alphabetic) || domain.contains('.')).then_some(domain)
}
