//! A URL as matching sees it.

use std::borrow::Cow;

use url::{Position, Url};

use crate::host::{Labels, main_host, strip_mirror_labels};
use crate::parse::{Written, bare_host, is_address, is_address_text, parse_written, trim};
use crate::reading::{SPELLINGS, from_at_uri};
use crate::scan::{self, Dots};
use crate::sites::{self, Action, Known, may_name_a_user};
use crate::{Error, Tail};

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
/// Under the default rules, all the known spellings of an account or an item have one key. A copy keeps its own:
/// see [`Key::original`]. A plain URL is borrowed, and what follows its host is not read until
/// [`Key::tail`] is called.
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
    pub(crate) is_rewritten: bool,
}

impl<'a> Key<'a> {
    /// Reads a URL.
    pub fn new(text: &'a str, rules: Rules) -> Result<Self, Error> {
        Self::read(text, rules, SPELLINGS)
    }

    /// Follows the table's rules of these kinds.
    pub(crate) fn read(text: &'a str, rules: Rules, actions: &[Action]) -> Result<Self, Error> {
        let Some(plain) = scan::plain(trim(text)) else {
            return Self::parse(text, rules, actions);
        };
        let mut key = Self::bare(
            Cow::Borrowed(plain.host),
            Cow::Borrowed(plain.tail),
            plain.dots,
            plain.scheme,
            rules,
        );
        if rules.strict {
            return Ok(key);
        }
        key.take_main_host(plain.site());
        Ok(key.follow(actions))
    }

    /// The key of a URL that needs neither the `url` crate nor the table's rules. With `seeks_posts`, that is never one
    /// on a site that has posts.
    #[inline(always)]
    pub(crate) fn plain(
        text: &'a str,
        rules: Rules,
        seeks_posts: bool,
        is_suffix: impl Fn(&str) -> bool,
    ) -> Option<Self> {
        let plain = scan::plain(trim(text))?;
        let (mut host, mut dots, mut known) = (plain.host, plain.dots, None);
        if !rules.strict {
            known = plain.site();
            match known {
                Some(found) if found.site.is_respelt => {
                    let main;
                    (host, main) = usual_host(found, host, plain.tail, seeks_posts)?;
                    (dots, known) = (Dots::of(host), Some(main));
                }
                None if may_name_a_user(plain.tail) => return None,
                _ => host = strip_mirror_labels(host, is_suffix),
            }
        }
        let mut key = Self::bare(
            Cow::Borrowed(host),
            Cow::Borrowed(plain.tail),
            dots,
            plain.scheme,
            rules,
        );
        key.known = known;
        key.lost_label = host.len() < plain.host.len();
        Some(key)
    }

    /// The key of a plain URL before any of the table's rules, and the site that its host is on as it is written.
    #[inline(always)]
    pub(crate) fn of_plain_host(
        text: &'a str,
        rules: Rules,
        is_suffix: impl Fn(&str) -> bool,
    ) -> Option<(Self, Option<Known>)> {
        let plain = scan::plain(text)?;
        let known = if rules.strict { None } else { plain.site() };
        let host = if rules.strict || known.is_some() {
            plain.host
        } else {
            strip_mirror_labels(plain.host, is_suffix)
        };
        let mut key = Self::bare(
            Cow::Borrowed(host),
            Cow::Borrowed(plain.tail),
            plain.dots,
            plain.scheme,
            rules,
        );
        key.lost_label = host.len() < plain.host.len();
        if known.is_some() {
            key.take_main_host(known);
        }
        Some((key, known))
    }

    /// What [`Key::new`] gives, always by way of the `url` crate: the reference for the fast path.
    pub fn parsed(text: &str, rules: Rules) -> Result<Key<'static>, Error> {
        Self::parse(text, rules, SPELLINGS)
    }

    #[cold]
    fn parse(text: &str, rules: Rules, actions: &[Action]) -> Result<Key<'static>, Error> {
        let on_bluesky = from_at_uri(trim(text)).filter(|_| !rules.strict);
        let Written { url, has_scheme } = parse_written(on_bluesky.as_deref().unwrap_or(text))?;
        let key = Key::of_url(&url, has_scheme, rules);
        // The fast path does not look behind dot segments for `/@`, and the two must agree.
        let is_passed_over = key.known.is_none() && scan::plain(trim(text)).is_some_and(|p| !may_name_a_user(p.tail));
        Ok(if is_passed_over { key } else { key.follow(actions) })
    }

    #[inline(always)]
    fn bare(host: Cow<'a, str>, tail: Cow<'a, str>, dots: Dots, scheme: Option<Scheme>, rules: Rules) -> Self {
        Self {
            host,
            tail,
            dots,
            known: None,
            port: None,
            scheme,
            rules,
            lost_label: false,
            is_rewritten: false,
        }
    }

    /// Before any of the table's rules.
    pub(crate) fn of_url(url: &Url, has_scheme: bool, rules: Rules) -> Key<'static> {
        let host = bare_host(url).to_owned();
        let tail = Cow::Owned(url[Position::BeforePath..].to_owned());
        let scheme = has_scheme.then(|| {
            if url.scheme() == "https" {
                Scheme::Https
            } else {
                Scheme::Http
            }
        });
        if !rules.strict && !is_address(url) && host != "localhost" {
            return Key::on_host(Cow::Owned(host), tail, scheme, rules);
        }
        // An address is one stem.
        let dots = if is_address(url) { Dots(0) } else { Dots::of(&host) };
        Key {
            port: url.port(),
            ..Key::bare(Cow::Owned(host), tail, dots, scheme, rules)
        }
    }

    /// For a host that is a name, under rules that are not strict.
    pub(crate) fn on_host(host: Cow<'a, str>, tail: Cow<'a, str>, scheme: Option<Scheme>, rules: Rules) -> Self {
        let dots = Dots::of(&host);
        let mut key = Self::bare(host, tail, dots, scheme, rules);
        key.take_main_host(Known::find(&key.host, key.labels()));
        key
    }

    /// Drops the host's mirror labels, and replaces an alias.
    fn take_main_host(&mut self, known: Option<Known>) {
        let dropped = self.host.len() - main_host(&self.host, known).len();
        match &mut self.host {
            Cow::Borrowed(host) => *host = &host[dropped..],
            Cow::Owned(host) => drop(host.drain(..dropped)),
        }
        self.lost_label = dropped > 0;
        self.known = known;
        if let Some(alias) = known
            && let Some(main) = alias.main()
        {
            self.host = match alias.subdomain(&self.host) {
                "" => Cow::Borrowed(main.site.domain),
                subdomain => Cow::Owned([subdomain, ".", main.site.domain].concat()),
            };
            self.dots = Dots::of(&self.host);
            self.known = Some(main);
        }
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
        Labels::new(&self.host, self.dots)
    }

    /// The port, unless it is the default one or the rules ignore it.
    pub fn port(&self) -> Option<u16> {
        self.port
    }

    /// What follows the host.
    #[inline(always)]
    pub fn tail(&self) -> Tail<'_> {
        Tail::new(
            &self.tail,
            self.known.and_then(|known| known.ruling(&self.host)),
            self.rules,
        )
    }

    /// Whether this is a link on a known shortener, whose target only a request can tell.
    #[inline]
    pub fn is_short_link(&self) -> bool {
        match self.known {
            Some(known) => {
                known.site.may_shorten() && known.site.is_short_link(known.subdomain(&self.host), &self.tail)
            }
            None => self.rules.strict && sites::is_short_link(&self.host, &self.tail),
        }
    }

    /// Whether the table of sites gave the URL another path, so that [`Key::as_written`] differs.
    pub fn is_rewritten(&self) -> bool {
        self.is_rewritten
    }

    /// Whether the host is a blog host's own (`tumblr.com`), which a prefix may cover without the blogs.
    #[inline]
    pub fn is_blog_portal(&self) -> bool {
        self.known
            .is_some_and(|known| known.site.hosts_blogs && known.subdomain(&self.host).is_empty())
    }

    /// Whether the host is an IP address or `localhost`.
    pub fn is_address(&self) -> bool {
        is_address_text(&self.host)
    }

    pub(crate) fn rules(&self) -> Rules {
        self.rules
    }

    pub(crate) fn raw_tail(&self) -> &str {
        &self.tail
    }

    pub(crate) fn known(&self) -> Option<Known> {
        self.known
    }

    /// Whether a label such as `www` was dropped from the host.
    pub(crate) fn lost_label(&self) -> bool {
        self.lost_label
    }
}

/// The host and the site of a URL to which no rule applies, if the host takes no allocation.
#[inline(never)]
fn usual_host<'a>(known: Known, host: &'a str, tail: &str, seeks_posts: bool) -> Option<(&'a str, Known)> {
    let host = known.without_mirrors(host);
    let subdomain = known.subdomain(host);
    let (host, known) = match known.main() {
        Some(main) if subdomain.is_empty() => (main.site.domain, main),
        Some(_) => return None,
        None => (host, known),
    };
    let has_post = seeks_posts && !known.site.posts.is_empty();
    (!has_post && known.site.leaves_alone(subdomain, tail)).then_some((host, known))
}
