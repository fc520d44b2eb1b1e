//! All that linkweave knows of particular sites.

use crate::Labels;
use crate::key::without_mirror_labels;
use crate::query::fits;

/// What is special about one domain and its subdomains.
#[derive(Debug)]
pub(crate) struct Site {
    name: &'static str,
    /// What follows the name, or `*` for any country's domain (`fr`, `co.uk`, `com.br`).
    suffix: &'static str,
    /// The domain that this one is another name for.
    pub alias_of: Option<&'static str>,
    /// Subdomains belong to different people.
    pub hosts_blogs: bool,
    /// The first path segment, an account's name, is the same in any case.
    pub folds_account: bool,
    pub accounts: Accounts,
    /// `/#!/` starts a path.
    pub hashbang_paths: bool,
    /// Subdomains such as `fr-fr` and `touch` only choose a language or a device.
    pub locale_subdomains: bool,
    /// Its paths redirect to addresses that only a request can tell.
    pub shortens: bool,
    pub wrappers: &'static [Wrapper],
    /// Parameters that only track here, though they mean something elsewhere.
    pub tracking: &'static [&'static str],
}

/// Where a platform keeps its users' accounts.
#[derive(Debug)]
pub(crate) struct Accounts {
    /// What a first path segment begins with if it names an account; `None` if none does.
    pub mark: Option<&'static str>,
    /// First segments that are the platform's own, such as its share button's.
    pub own_pages: &'static [&'static str],
    /// First segments that lead to accounts, each with the number of segments in all.
    pub sections: &'static [(&'static str, usize)],
    /// The page that shows the account whose `id` it is given.
    pub numbered_page: Option<&'static str>,
}

const NO_ACCOUNTS: Accounts = under(&[]);

const fn under(sections: &'static [(&'static str, usize)]) -> Accounts {
    Accounts { mark: None, own_pages: &[], sections, numbered_page: None }
}

const fn at_root(own_pages: &'static [&'static str]) -> Accounts {
    Accounts { mark: Some(""), own_pages, ..NO_ACCOUNTS }
}

const AT_SIGN: Accounts = Accounts { mark: Some("@"), ..NO_ACCOUNTS };

/// A way in which a site's URL holds the URL that it leads to.
#[derive(Debug)]
pub(crate) enum Wrapper {
    /// At this path of these subdomains, in the first of these parameters that holds a URL.
    Parameter { subdomains: &'static [&'static str], path: &'static str, names: &'static [&'static str] },
    /// After one of these first segments, as `s/host/path` for https and `host/path` for http.
    Amp { subdomains: &'static [&'static str], starts: &'static [&'static str] },
}

/// Stands for the site's main host, with or without `www.` or `m.`.
pub(crate) const MAIN: &str = "";

const fn site(name: &'static str, suffix: &'static str) -> Site {
    Site {
        name,
        suffix,
        alias_of: None,
        hosts_blogs: false,
        folds_account: false,
        accounts: NO_ACCOUNTS,
        hashbang_paths: false,
        locale_subdomains: false,
        shortens: false,
        wrappers: &[],
        tracking: &[],
    }
}

const fn blogs(name: &'static str, suffix: &'static str) -> Site {
    Site { hosts_blogs: true, ..site(name, suffix) }
}

const fn shortener(name: &'static str, suffix: &'static str) -> Site {
    Site { shortens: true, ..site(name, suffix) }
}

const fn parameter(subdomains: &'static [&'static str], path: &'static str, names: &'static [&'static str]) -> Wrapper {
    Wrapper::Parameter { subdomains, path, names }
}

#[rustfmt::skip]
const TWITTER: Site = Site {
    folds_account: true,
    accounts: at_root(&[
        "about", "compose", "en", "explore", "hashtag", "home", "i", "intent", "login", "messages", "notifications",
        "privacy", "search", "settings", "share", "signup", "tos", "widgets.js",
    ]),
    hashbang_paths: true,
    tracking: &["s", "t", "ref_src", "ref_url"],
    ..site("twitter", "com")
};

#[rustfmt::skip]
static SITES: &[Site] = &[
    TWITTER,
    Site { name: "x", alias_of: Some("twitter.com"), ..TWITTER },
    Site {
        folds_account: true,
        accounts: Accounts {
            sections: &[("groups", 2), ("p", 2), ("pg", 2), ("pages", 3), ("people", 3)],
            numbered_page: Some("profile.php"),
            ..at_root(&[
                "about", "ads", "business", "dialog", "events", "hashtag", "help", "legal", "login", "marketplace",
                "media", "notes", "photo", "plugins", "policies", "policy", "privacy", "reel", "search", "settings",
                "share", "sharer", "stories", "terms", "tr", "watch",
            ])
        },
        hashbang_paths: true,
        locale_subdomains: true,
        wrappers: &[parameter(&[MAIN, "l", "lm"], "/l.php", &["u"])],
        tracking: &["fref", "mibextid", "__tn__", "_rdr", "_rdc"],
        ..site("facebook", "com")
    },
    Site {
        folds_account: true,
        accounts: at_root(&["about", "accounts", "direct", "explore", "legal", "p", "reel", "reels", "share", "stories", "tv"]),
        wrappers: &[parameter(&["l"], "/", &["u"])],
        ..site("instagram", "com")
    },
    Site { folds_account: true, accounts: AT_SIGN, tracking: &["is_from_webapp", "sender_device", "_r", "_t"], ..site("tiktok", "com") },
    Site {
        folds_account: true,
        accounts: at_root(&[
            "about", "apps", "collections", "contact", "enterprise", "explore", "features", "join", "login", "marketplace",
            "notifications", "orgs", "pricing", "search", "security", "settings", "signup", "site", "sponsors", "topics",
            "trending",
        ]),
        ..site("github", "com")
    },
    Site { accounts: under(&[("profile", 2)]), ..site("bsky", "app") },
    Site { accounts: under(&[("photos", 2), ("people", 2)]), ..site("flickr", "com") },
    Site { accounts: under(&[("r", 2), ("u", 2), ("user", 2)]), ..site("reddit", "com") },
    Site { accounts: at_root(&["business", "ideas", "login", "pin", "search", "today"]), ..site("pinterest", "*") },
    Site { accounts: at_root(&["discover", "pages", "search", "tags"]), ..site("soundcloud", "com") },
    Site { accounts: Accounts { sections: &[("s", 2)], ..at_root(&["joinchat", "share"]) }, ..site("t", "me") },
    Site { accounts: AT_SIGN, ..site("mastodon", "social") },
    Site { accounts: AT_SIGN, ..site("threads", "net") },
    Site { accounts: AT_SIGN, ..site("threads", "com") },
    Site {
        wrappers: &[
            parameter(&[MAIN, "images", "maps"], "/url", &["q", "url"]),
            parameter(&["news"], "/news/url", &["url"]),
            Wrapper::Amp { subdomains: &[MAIN], starts: &["amp"] },
        ],
        accounts: under(&[("site", 2), ("view", 2)]),
        ..site("google", "*")
    },
    Site { wrappers: &[Wrapper::Amp { subdomains: &["cdn", "*.cdn"], starts: &["c", "v", "i"] }], ..site("ampproject", "org") },
    Site { wrappers: &[Wrapper::Amp { subdomains: &["*"], starts: &["c", "v", "i"] }], ..site("bing-amp", "com") },
    Site {
        accounts: Accounts { sections: &[("c", 2), ("channel", 2), ("user", 2)], ..AT_SIGN },
        wrappers: &[parameter(&[MAIN], "/redirect", &["q"])],
        tracking: &["feature", "si"],
        ..site("youtube", "com")
    },
    Site { wrappers: &[parameter(&["l"], "/l.php", &["u"])], ..site("messenger", "com") },
    Site { wrappers: &[parameter(&[MAIN], "/l", &["uddg"])], ..site("duckduckgo", "com") },
    Site { wrappers: &[parameter(&["*.safelinks.protection"], "/", &["url"])], ..site("outlook", "com") },
    Site {
        accounts: under(&[("company", 2), ("groups", 2), ("in", 2), ("school", 2), ("showcase", 2)]),
        wrappers: &[parameter(&[MAIN], "/redir/redirect", &["url"])],
        tracking: &["trk"],
        ..site("linkedin", "com")
    },
    Site { wrappers: &[parameter(&[MAIN], "/away.php", &["to"])], ..site("vk", "com") },
    Site { wrappers: &[parameter(&["t"], "/redirect", &["z"])], ..site("umblr", "com") },
    Site { wrappers: &[parameter(&[MAIN], "/linkfilter", &["url", "u"])], ..site("steamcommunity", "com") },
    Site { tracking: &["si"], ..site("spotify", "com") },

    blogs("bandcamp", "com"), blogs("blogspirit", "com"), blogs("blogspot", "*"), blogs("canalblog", "com"),
    blogs("deviantart", "com"), blogs("dreamwidth", "org"), blogs("eklablog", "com"), blogs("free", "fr"),
    blogs("ghost", "io"), blogs("hautetfort", "com"), blogs("hypotheses", "org"), blogs("jimdo", "com"),
    blogs("livejournal", "com"), Site { accounts: AT_SIGN, ..blogs("medium", "com") }, blogs("neocities", "org"), blogs("over-blog", "*"),
    blogs("overblog", "com"), blogs("skyrock", "com"), blogs("squarespace", "com"), blogs("substack", "com"),
    blogs("tumblr", "com"), blogs("typepad", "com"), blogs("unblog", "fr"), blogs("weebly", "com"),
    blogs("wordpress", "com"),

    shortener("amzn", "to"), shortener("apple", "co"), shortener("bbc", "in"), shortener("bit", "ly"),
    shortener("bitly", "com"), shortener("buff", "ly"), shortener("cnn", "it"), shortener("cutt", "ly"),
    shortener("dlvr", "it"), shortener("fb", "me"), shortener("flic", "kr"), shortener("goo", "gl"),
    shortener("ift", "tt"), shortener("is", "gd"), shortener("j", "mp"), shortener("lemde", "fr"),
    shortener("lnkd", "in"), shortener("nyti", "ms"), shortener("ow", "ly"), shortener("rb", "gy"),
    shortener("rebrand", "ly"), shortener("redd", "it"), shortener("reut", "rs"), shortener("shorturl", "at"),
    shortener("t", "co"), shortener("t", "ly"), shortener("tiny", "cc"), shortener("tinyurl", "com"),
    shortener("trib", "al"), shortener("wapo", "st"), shortener("wp", "me"),
    Site { tracking: &["feature", "si"], ..shortener("youtu", "be") },
];

/// Parameters that track the visitor on any site. A final `*` stands for any ending.
#[rustfmt::skip]
const TRACKING: &[&str] = &[
    "utm_*", "mtm_*", "hsa_*", "at_custom*", "__cft__*", "xtor", "xtref", "fbclid", "fb_action_ids", "fb_action_types",
    "fb_ref", "fb_source", "gclid", "gclsrc", "dclid", "gbraid", "wbraid", "gad_source", "srsltid", "msclkid", "yclid",
    "twclid", "ttclid", "igshid", "igsh", "mc_cid", "mc_eid", "mkt_tok", "_ga", "_gl", "_hsenc", "_hsmi", "pk_campaign",
    "pk_kwd", "pk_medium", "pk_source", "at_campaign", "at_medium", "ns_campaign", "ns_mchannel", "ns_source",
    "ns_linkname", "ns_fee", "wt.mc_id", "vero_id", "oly_anon_id", "oly_enc_id", "__twitter_impression",
];

pub(crate) fn is_tracking(name: &[u8], site: Option<&Site>) -> bool {
    let is_named = |pattern: &&str| fits(name, pattern);
    TRACKING.iter().any(is_named) || site.is_some_and(|site| site.tracking.iter().any(is_named))
}

/// A known site, and how much of a host is its domain.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Known {
    pub site: &'static Site,
    domain_length: usize,
}

impl Known {
    /// Costs an unknown host one read of a small table.
    #[inline(always)]
    pub fn find(host: &str, mut labels: Labels<'_>) -> Option<Self> {
        let (top, mut name) = (labels.next()?, labels.next()?);
        let mut suffix_length = top.len();
        if matches!(name, b"co" | b"com") && top.len() == 2 {
            suffix_length += name.len() + 1;
            name = labels.next()?;
        }
        let mut slot = slot_of(name);
        while let Some(site) = SITES.get(usize::from(SLOTS[slot])) {
            let suffix = &host[host.len() - suffix_length..];
            let any_country = || site.suffix == "*" && (top.len() == 2 || matches!(top, b"com" | b"net" | b"org"));
            if site.name.as_bytes() == name && (site.suffix == suffix || any_country()) {
                return Some(Self { site, domain_length: name.len() + 1 + suffix_length });
            }
            slot = (slot + 1) % SLOTS.len();
        }
        None
    }

    /// Whether `host` is a shortener's own, and not a subdomain such as `i.redd.it`.
    #[inline]
    pub fn is_shortener(&self, host: &str) -> bool {
        self.site.shortens && self.subdomain(without_mirror_labels(host)).is_empty()
    }

    /// What comes before the site's domain in `host`, less the dot.
    #[inline]
    pub fn subdomain<'a>(&self, host: &'a str) -> &'a str {
        &host[..host.len().saturating_sub(self.domain_length + 1)]
    }
}

pub(crate) const SLOT_COUNT: usize = 1 << 12;

/// An open-addressed index of `SITES` by name, nearly all empty.
static SLOTS: [u8; SLOT_COUNT] = {
    assert!(SITES.len() < u8::MAX as usize);
    let (mut slots, mut index) = ([u8::MAX; SLOT_COUNT], 0);
    while index < SITES.len() {
        let mut slot = slot_of(SITES[index].name.as_bytes());
        while slots[slot] != u8::MAX {
            slot = (slot + 1) % slots.len();
        }
        slots[slot] = index as u8;
        index += 1;
    }
    slots
};

/// A hash below `SLOT_COUNT`, from a name's length and three of its bytes.
#[inline(always)]
pub(crate) const fn slot_of(name: &[u8]) -> usize {
    let (Some(&first), Some(&last)) = (name.first(), name.last()) else { return 0 };
    let sample = u32::from_le_bytes([first, name[name.len() / 2], last, name.len() as u8]);
    (sample.wrapping_mul(0x9e37_79b1) >> (32 - SLOT_COUNT.ilog2())) as usize
}
