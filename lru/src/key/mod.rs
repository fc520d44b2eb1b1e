//! A URL as matching sees it.

mod addresses;
mod read;
mod stem;
mod tail;

use std::borrow::Cow;

use url::{Position, Url};

pub use addresses::Post;
pub(crate) use stem::{Content, LabelStems};
pub use stem::{KeyStem, OriginStem, TailStem};
pub use tail::Tail;
pub(crate) use tail::written_segments;

use crate::rules::Rules;
use crate::sites::{self, Known, Site, any_host, main_host, may_name_a_user};
use crate::syntax::labels::{Dots, Labels};
use crate::syntax::parse::{Scheme, bare_host, is_address, is_address_or_localhost, is_address_text};

/// What each stem adds to a prefix's [specificity](crate::Prefix::specificity).
pub(crate) const STEM_SPECIFICITY: usize = 2;

/// A URL without its differences of spelling, ready to be compared stem by stem.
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
/// assert_eq!(key.tail().segments().next().unwrap().text(), "nasa");
/// # Ok::<(), linkweave_lru::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Key<'a> {
    host: Cow<'a, str>,
    /// What follows the host, as it is written.
    tail: Cow<'a, str>,
    dots: Dots,
    /// The host's entry in the table of sites. Strict rules never look for one.
    known: Option<Known>,
    port: Option<u16>,
    scheme: Option<Scheme>,
    rules: Rules,
    lost_label: bool,
    is_rewritten: bool,
}

impl<'a> Key<'a> {
    /// A key of exactly these parts, with no port and no known site.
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

    /// The key of a parsed URL, before any of the table's rules is applied.
    fn of_url(url: &Url, has_scheme: bool, rules: Rules) -> Key<'static> {
        let host = bare_host(url).to_owned();
        let tail = Cow::Owned(url[Position::BeforePath..].to_owned());
        let scheme = match (has_scheme, url.scheme()) {
            (false, _) => None,
            (true, "https") => Some(Scheme::Https),
            (true, _) => Some(Scheme::Http),
        };
        if !rules.strict && !is_address_or_localhost(url) {
            return Key::on_host(Cow::Owned(host), tail, scheme, rules);
        }

        // An address is one stem.
        let dots = if is_address(url) { Dots::NONE } else { Dots::of(&host) };
        Key {
            port: url.port(),
            ..Key::bare(Cow::Owned(host), tail, dots, scheme, rules)
        }
    }

    /// A key on the main form of a host. The host must be a name, and the rules must not be strict.
    fn on_host(host: Cow<'a, str>, tail: Cow<'a, str>, scheme: Option<Scheme>, rules: Rules) -> Self {
        let dots = Dots::of(&host);
        let mut key = Self::bare(host, tail, dots, scheme, rules);
        key.take_main_host(Known::find(&key.host, Labels::new(&key.host, dots)));
        key
    }

    /// Drops the host's mirror labels, and replaces an alias.
    fn take_main_host(&mut self, known: Option<Known>) {
        let dropped = self.host.len() - main_host(&self.host, known).len();
        match &mut self.host {
            Cow::Borrowed(host) => *host = &host[dropped..],
            Cow::Owned(host) => {
                host.drain(..dropped);
            }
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

    /// The host in lower-case ASCII, without the labels that the rules ignore.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// The host's labels from the right. An IP address is one label.
    #[inline(always)]
    pub fn labels(&self) -> impl Iterator<Item = KeyStem<'_>> + Clone {
        LabelStems(Labels::new(&self.host, self.dots))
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

    /// The table's entry for this URL, and the URL's subdomain there.
    pub(crate) fn site(&self) -> Option<(&'static Site, &str)> {
        if let Some(known) = self.known {
            return Some((known.site, known.subdomain(&self.host)));
        }
        if self.rules.strict || !may_name_a_user(&self.tail) || self.is_address() {
            return None;
        }
        Some((any_host(), ""))
    }

    pub(crate) fn rules(&self) -> Rules {
        self.rules
    }

    /// What follows the host, as it is written.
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
