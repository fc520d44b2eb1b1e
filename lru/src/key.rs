//! A URL as matching sees it.

use std::borrow::Cow;

use url::Position;

use crate::domain::is_public_suffix;
use crate::parse::{Written, bare_host, is_address, is_address_text, parse_written, trim};
use crate::scan::{self, Dots};
use crate::sites::Known;
use crate::{Error, Tail, wrapper};

/// Which differences between URLs count.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Rules {
    /// Tell apart what usually leads to the same site: `http` and `https`, ports, `www.`, aliases, wrappers.
    pub strict: bool,
    /// Ignore letter case after the host too.
    pub ignore_case: bool,
}

/// The scheme of a web URL.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scheme {
    /// `http`
    Http,
    /// `https`
    Https,
}

/// A URL with its spelling taken out, ready to be compared stem by stem.
///
/// A plain URL is borrowed, and what follows its host is not read until [`Key::tail`] is called.
///
/// ```
/// use linkweave_lru::{Key, Rules};
///
/// let key = Key::new("https://mobile.x.com/NASA/status/1", Rules::default())?;
/// assert_eq!(key.host(), "twitter.com");
/// assert_eq!(key.tail().segments().next().as_deref(), Some(&b"/nasa"[..]));
/// # Ok::<(), linkweave_lru::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Key<'a> {
    host: Cow<'a, str>,
    tail: Cow<'a, str>,
    dots: Dots,
    known: Option<Known>,
    port: Option<u16>,
    scheme: Option<Scheme>,
    rules: Rules,
    lost_label: bool,
}

impl<'a> Key<'a> {
    /// Reads a URL.
    pub fn new(text: &'a str, rules: Rules) -> Result<Self, Error> {
        Self::plain(text, rules, is_public_suffix).map_or_else(|| Self::parsed(text, rules), Ok)
    }

    #[inline(always)]
    pub(crate) fn plain(text: &'a str, rules: Rules, is_suffix: impl Fn(&str) -> bool) -> Option<Self> {
        let plain = scan::plain(trim(text))?;
        let (mut host, mut known) = (plain.host, None);
        if !rules.strict {
            known = Known::find(host, Labels { rest: Some(host.as_bytes()), dots: plain.dots });
            if known.is_some_and(|known| known.site.alias_of.is_some() || wrapper::may_wrap(known, host, plain.tail)) {
                return None;
            }
            host = without_locale(strip_mirror_labels(host, is_suffix), known);
        }
        Some(Self {
            host: Cow::Borrowed(host),
            tail: Cow::Borrowed(plain.tail),
            dots: plain.dots,
            known,
            port: None,
            scheme: plain.scheme,
            rules,
            lost_label: host.len() < plain.host.len(),
        })
    }

    /// What [`Key::new`] gives, always by way of the `url` crate: the reference for the fast path.
    #[cold]
    pub fn parsed(text: &str, rules: Rules) -> Result<Key<'static>, Error> {
        let Written { mut url, mut has_scheme } = parse_written(text)?;
        if !rules.strict
            && let Some(target) = wrapper::unwrap(&url)
        {
            (url, has_scheme) = (target, true);
        }
        let mut host = bare_host(&url).to_owned();
        let (mut port, mut known, mut lost_label) = (url.port(), None, false);
        if !rules.strict && !is_address(&url) && host != "localhost" {
            if let Some(alias) = Known::find(&host, Labels::of(&host))
                && let Some(domain) = alias.site.alias_of
            {
                let subdomain = alias.subdomain(&host);
                host = if subdomain.is_empty() { domain.to_owned() } else { format!("{subdomain}.{domain}") };
            }
            known = Known::find(&host, Labels::of(&host));
            let dropped = host.len() - main_host(&host, known).len();
            host.drain(..dropped);
            (port, lost_label) = (None, dropped > 0);
        }
        Ok(Key {
            // An address is one stem.
            dots: if is_address(&url) { Dots(0) } else { Dots::of(&host) },
            host: Cow::Owned(host),
            tail: Cow::Owned(url[Position::BeforePath..].to_owned()),
            known,
            port,
            scheme: has_scheme.then(|| if url.scheme() == "https" { Scheme::Https } else { Scheme::Http }),
            rules,
            lost_label,
        })
    }

    /// The scheme, if the text had one.
    pub fn scheme(&self) -> Option<Scheme> {
        self.scheme
    }

    /// The host in lower-case ASCII, less the labels that the rules ignore.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// The host's labels from the right. An IP address is one label.
    #[inline(always)]
    pub fn labels(&self) -> Labels<'_> {
        Labels { rest: Some(self.host.as_bytes()), dots: self.dots }
    }

    /// The port, unless it is the default one or the rules ignore it.
    pub fn port(&self) -> Option<u16> {
        self.port
    }

    /// What follows the host.
    #[inline(always)]
    pub fn tail(&self) -> Tail<'_> {
        let site = self.known.filter(|known| known.subdomain(&self.host).is_empty()).map(|known| known.site);
        Tail::new(&self.tail, site, self.rules.ignore_case)
    }

    /// Whether this is a link on a known shortener, whose target only a request can tell.
    #[inline]
    pub fn is_short_link(&self) -> bool {
        let known = if self.rules.strict { Known::find(&self.host, self.labels()) } else { self.known };
        known.is_some_and(|known| known.is_shortener(&self.host)) && self.tail().segments().next().is_some()
    }

    /// Whether the host is a blog host's own (`tumblr.com`), which a prefix may cover without the blogs.
    #[inline]
    pub fn is_blog_portal(&self) -> bool {
        self.known.is_some_and(|known| known.site.hosts_blogs && known.subdomain(&self.host).is_empty())
    }

    /// Whether the host is an IP address or `localhost`.
    pub fn is_address(&self) -> bool {
        is_address_text(&self.host)
    }

    pub(crate) fn known(&self) -> Option<Known> {
        self.known
    }

    /// Whether a label such as `www` was dropped from the host.
    pub(crate) fn lost_label(&self) -> bool {
        self.lost_label
    }
}

pub(crate) fn main_host(host: &str, known: Option<Known>) -> &str {
    without_locale(without_mirror_labels(host), known)
}

#[inline(always)]
fn without_locale(host: &str, known: Option<Known>) -> &str {
    match known {
        Some(known) if known.site.locale_subdomains => match known.subdomain(host).as_bytes() {
            label @ ([_, _] | [_, _, b'-', _, _] | b"web" | b"touch" | b"mbasic") if label != b"lm" => {
                &host[label.len() + 1..]
            }
            _ => host,
        },
        _ => host,
    }
}

/// Drops leading `www`, `www2`…, `m` and `mobile` labels, short of the registered name.
pub(crate) fn without_mirror_labels(host: &str) -> &str {
    strip_mirror_labels(host, is_public_suffix)
}

#[inline(always)]
fn strip_mirror_labels(mut host: &str, is_suffix: impl Fn(&str) -> bool) -> &str {
    loop {
        let length = match host.as_bytes() {
            [b'w', b'w', b'w', b'.', ..] => 3,
            [b'w', b'w', b'w', digits @ ..] => 3 + digits.iter().take_while(|b| b.is_ascii_digit()).count(),
            [b'm', b'.', ..] => 1,
            [b'm', b'o', b'b', b'i', b'l', b'e', ..] => 6,
            _ => return host,
        };
        match host[length..].strip_prefix('.') {
            Some(rest) if !is_suffix(rest) => host = rest,
            _ => return host,
        }
    }
}

/// The labels of a host, from the right.
#[derive(Debug, Clone)]
pub struct Labels<'a> {
    rest: Option<&'a [u8]>,
    dots: Dots,
}

impl<'a> Labels<'a> {
    pub(crate) fn of(host: &'a str) -> Self {
        Self { rest: Some(host.as_bytes()), dots: Dots::of(host) }
    }

    /// Takes a label off a host that is longer than `Dots` can describe.
    #[cold]
    fn next_of_long_host(&mut self, rest: &'a [u8]) -> &'a [u8] {
        let dot = memchr::memrchr(b'.', rest);
        self.rest = dot.map(|dot| &rest[..dot]);
        self.dots = Dots::of(self.rest.and_then(|rest| str::from_utf8(rest).ok()).unwrap_or_default());
        &rest[dot.map_or(0, |dot| dot + 1)..]
    }
}

impl<'a> Iterator for Labels<'a> {
    type Item = &'a [u8];

    #[inline(always)]
    fn next(&mut self) -> Option<&'a [u8]> {
        let rest = self.rest?;
        if rest.len() >= 64 {
            return Some(self.next_of_long_host(rest));
        }
        let length = (self.dots.0.leading_zeros() as usize).min(rest.len());
        let (before, label) = rest.split_at(rest.len() - length);
        self.rest = before.split_last().map(|(_, before)| before);
        self.dots.0 = self.dots.0 << length << 1;
        Some(label)
    }
}
