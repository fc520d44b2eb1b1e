//! Walls: logins, consent forms, browser checks and captive portals that stand in for the page asked for.
//!
//! Many links that lead to one place prove nothing, as they may lead to one article or to a site's new home. The
//! place's URL or its content must show what it is.

use url::{Host, Url};

use super::{Document, names_a_file};

/// Path segments that name a wall, less extension, hyphens and underscores.
#[rustfmt::skip]
const WALL_SEGMENTS: &[&str] = &[
    "authwall", "browsercheck", "browsernotsupported", "browserupdate", "captiveportal",
    "collectconsent", "cookieconsent", "cookiewall", "hotspotlogin",
    "iniciarsesion", "login", "logon", "outdatedbrowser", "servicelogin", "showcaptcha", "signin", "signon",
    "supportedbrowsers", "unsupportedbrowser", "updatebrowser", "upgradebrowser", "wplogin",
];

/// Segments that do so too, unless a permanent redirect from another site chose them: they may also name an account.
const WEAK_SEGMENTS: &[&str] = &["anmelden", "captcha", "checkpoint", "connexion", "consent", "sso"];

/// Segments that may come before those. After any other, as in `/wiki/Login`, the word is a page's subject.
#[rustfmt::skip]
const ACCOUNT_SEGMENTS: &[&str] = &[
    "account", "accounts", "auth", "cas", "cgibin", "customer", "error", "errors", "flow", "guest", "hotspot", "i", "identity",
    "idp", "index", "member", "members", "myaccount", "oauth", "oauth2", "portal", "privacy", "secure", "session",
    "sessions", "uas", "user", "users", "wifi",
];

const WALL_SUBDOMAINS: &[&str] =
    &["captcha", "captive", "consent", "guce", "hotspot", "login", "signin", "sso", "wifi"];

/// How the parameters begin in which a wall notes where the visitor was going.
const RETURN_PARAMETERS: &[&str] =
    &["back", "callback", "continue", "dest", "goto", "next", "orig", "redir", "return", "service", "userurl"];

/// A title, or a part of one, that is one of these and no more.
#[rustfmt::skip]
const WALL_TITLES: &[&str] = &[
    "accedi", "anmelden", "anmeldung", "authentication required", "browser not supported", "captive portal", "connexion",
    "consent", "cookie consent", "entrar", "guest wi-fi", "guest wifi", "hotspot login", "iniciar sesión", "inloggen",
    "log in", "log in or sign up", "log on", "login", "login required", "outdated browser", "se connecter", "sign in",
    "sign-in", "unsupported browser", "update your browser", "wi-fi login", "wifi login", "вход", "ログイン", "登录",
];

/// What a wall says, in its title or in the little text that it has.
#[rustfmt::skip]
const WALL_PHRASES: &[&str] = &[
    "log in to", "log into", "login to", "sign in to", "please log in", "please login", "please sign in",
    "must be logged in", "must log in", "must sign in", "connectez-vous pour", "veuillez vous connecter",
    "bitte melden sie sich an", "inicia sesión para",
    "before you continue", "avant d'accéder à", "bevor sie zu", "antes de ir a", "accept cookies to continue",
    "browser is not supported", "browser is no longer supported", "browser isn't supported", "unsupported browser",
    "update your browser", "upgrade your browser", "navigateur n'est pas pris en charge",
    "checking your browser", "verify you are human", "verify that you are human", "cookies to continue",
    "switch to a supported browser", "not a bot", "not a robot", "request rejected", "requested url was rejected",
    "request unsuccessful", "too many requests", "rate limit exceeded", "down for maintenance", "under maintenance",
    "scheduled maintenance",
];

/// A consent form may have a page of small print, as a login may.
const CONSENT_TITLES: &[&str] = &["before you continue to", "avant d'accéder à", "bevor sie zu", "antes de ir a"];

/// What a consent form or a captive portal says, beside its button.
#[rustfmt::skip]
const FORM_PHRASES: &[&str] = &[
    "accept all", "accept cookies", "we value your privacy", "tout accepter", "alle akzeptieren", "aceptar todo",
    "captive portal", "to access the internet", "to connect to the internet", "to use this network",
    "wi-fi", "wifi", "wlan", "hotspot", "accept and continue", "akzeptieren und weiter", "accepter et continuer",
];

/// A wall has little to say outside its links.
const FEW_LETTERS: usize = 250;
/// With its small print, it may have this much.
const SHORT_PAGE_LETTERS: usize = 600;

impl Document {
    /// Whether it has no more text outside its links than a notice has.
    pub fn is_short(&self) -> bool {
        self.letters < SHORT_PAGE_LETTERS
    }

    /// Whether it is a short page with a wall's words or form. That is too little to go by alone, since a small site may
    /// have a login box on every page. It is enough where the page stands in for others, or for what was there before.
    pub fn resembles_a_wall(&self) -> bool {
        if !self.is_short() {
            return false;
        }
        let text = self.opening.to_lowercase().replace('’', "'");
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| position_of(phrase, &text).is_some());
        // A blog's "Log in to leave a comment" comes with no form.
        let is_about_comments = text.contains("comment") || text.contains("reply");
        self.has_password_field
            || (says(WALL_PHRASES) && !is_about_comments)
            || (self.has_control && says(FORM_PHRASES))
    }

    /// Whether it is a wall by its content alone. A page with more to say may have a login box or a banner too.
    pub(super) fn shows_a_wall(&self) -> bool {
        let links = self.links.len();
        let is_consent_form = self.has_control && self.title_starts_with(CONSENT_TITLES);
        let fits_a_wall_title = if self.has_password_field || is_consent_form {
            self.letters < 1500
        } else {
            links < 20 && self.letters < if self.has_control { 400 } else { FEW_LETTERS }
        };
        // With no form, the words are not those of a login box or a banner on an ordinary page.
        let most_links = if self.has_control { 5 } else { 10 };
        let most_letters = if self.has_password_field { FEW_LETTERS / 2 } else { FEW_LETTERS };
        (fits_a_wall_title && self.has_wall_title())
            || (links <= most_links && self.letters < most_letters && self.resembles_a_wall())
    }

    fn title_starts_with(&self, phrases: &[&str]) -> bool {
        let title = self.title.as_deref().unwrap_or_default().to_lowercase();
        phrases.iter().any(|phrase| position_of(phrase, &title) == Some(0))
    }

    fn has_wall_title(&self) -> bool {
        let title = self.title.as_deref().unwrap_or_default().to_lowercase();
        let parts = title.split(" - ").flat_map(|part| part.split(['|', ':', '–', '—', '•', '·']));
        parts.map(str::trim).any(|part| {
            WALL_TITLES.contains(&part) || WALL_PHRASES.iter().any(|phrase| position_of(phrase, part) == Some(0))
        })
    }
}

/// Where a phrase stands as whole words.
fn position_of(phrase: &str, text: &str) -> Option<usize> {
    text.match_indices(phrase).map(|(at, _)| at).find(|&at| {
        !text[..at].ends_with(char::is_alphabetic) && !text[at + phrase.len()..].starts_with(char::is_alphabetic)
    })
}

/// Whether a URL is that of a login, a consent form or a check.
pub(super) fn names_a_wall(url: &Url) -> bool {
    has_wall_subdomain(url) || has_segment(url, WALL_SEGMENTS) || has_segment(url, WEAK_SEGMENTS)
}

fn has_wall_subdomain(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let label = host.split('.').next().unwrap_or_default();
    // The site of a hosted blog takes in its subdomain.
    WALL_SUBDOMAINS.contains(&label) && linkweave_lru::site(url) != host && !names_an_item(url)
}

fn has_segment(url: &Url, words: &[&str]) -> bool {
    for segment in url.path().split('/').filter(|segment| !segment.is_empty()) {
        let word = segment.split('.').next().unwrap_or_default().replace(['-', '_'], "").to_ascii_lowercase();
        if words.contains(&word.as_str()) {
            return !names_a_file(url);
        }
        // Such as `fr`, `v3` or `en-GB`.
        let is_code = segment.len() == 2 || (segment.len() == 5 && word.len() == 4);
        if !is_code && !ACCOUNT_SEGMENTS.contains(&word.as_str()) {
            break;
        }
    }
    false
}

/// Whether a URL says that it is for those who log in, so that a wall there keeps no content from a crawl.
pub fn asks_for_a_login(url: &str) -> bool {
    const SIGNS: &[&str] =
        &["login", "logon", "signin", "sign_in", "sign-in", "register", "createaccount", "=edit", "=reply"];
    let address = url.splitn(4, '/').nth(3).unwrap_or_default().to_ascii_lowercase();
    SIGNS.iter().any(|sign| address.contains(sign))
}

/// An address of the network that the visitor is on, where a captive portal would be.
fn is_on_the_local_network(url: &Url) -> bool {
    matches!(url.host(), Some(Host::Ipv4(address)) if address.is_private())
}

/// Whether a path has a slug or a number, as an article's does.
fn names_an_item(url: &Url) -> bool {
    let path = url.path();
    path.matches('-').count() >= 2 || path.as_bytes().windows(4).any(|run| run.iter().all(u8::is_ascii_digit))
}

/// One URL's answer that sends the visitor to another.
#[derive(Debug, Clone, Copy)]
pub struct Redirect<'a> {
    /// The URL asked for.
    pub from: &'a Url,
    /// Where it sends the visitor.
    pub to: &'a Url,
    /// The HTTP status, which is 200 for a refresh or a script.
    pub status: Option<u16>,
}

impl Redirect<'_> {
    /// Whether the visitor was sent to a wall, so that this redirect says nothing of where the page is. `end` is where
    /// the redirects stop, and `end_is_wall` whether what was read there had [`Outcome::Wall`](super::Outcome::Wall).
    pub fn ends_at_wall(self, end: &Url, end_is_wall: bool) -> bool {
        let is_diversion = |step: Redirect<'_>| step.names_a_wall() || (end_is_wall && step.is_doubtful());
        // A wall that hands out a cookie and sends the visitor on is only a detour.
        is_diversion(self) && is_diversion(Redirect { to: end, ..self })
    }

    /// Whether it could lead to a wall, by the URLs or by what may be read there.
    pub fn may_end_at_wall(self) -> bool {
        self.names_a_wall() || self.is_doubtful()
    }

    /// Whether the URLs alone show a wall.
    pub fn names_a_wall(self) -> bool {
        if self.is_permanent() && !self.stays_on_its_site() {
            return has_segment(self.to, WALL_SEGMENTS) && !names_a_wall(self.from);
        }
        if names_a_wall(self.to) {
            return !names_a_wall(self.from);
        }
        let is_intercepted = is_on_the_local_network(self.to) && self.from.domain().is_some();
        !self.is_permanent() && (is_intercepted || (!self.keeps_the_path() && self.promises_a_return()))
    }

    /// Whether the target's content decides. An article behind a paywall is still the article.
    pub(super) fn is_doubtful(self) -> bool {
        !self.keeps_the_path() && !names_an_item(self.to) && (!self.is_permanent() || self.stays_on_its_site())
    }

    pub(super) fn stays_on_its_site(self) -> bool {
        linkweave_lru::registered_domain(self.from) == linkweave_lru::registered_domain(self.to)
    }

    /// Whether a page is sent, for the time being, to its own site's home page. Sites send there the visitors whom they
    /// do not want to serve.
    pub fn sends_home(self) -> bool {
        !self.is_permanent() && self.to.path() == "/" && self.from.path() != "/" && self.stays_on_its_site()
    }

    /// Whether its status is 301 or 308.
    pub fn is_permanent(self) -> bool {
        matches!(self.status, Some(301 | 308))
    }

    /// As when a site goes over to https, or to another domain. All home pages have one path, so theirs says less.
    fn keeps_the_path(self) -> bool {
        let from = self.from.path().trim_end_matches('/');
        let to = self.to.path().trim_end_matches('/');
        from.eq_ignore_ascii_case(to) && (!from.is_empty() || self.stays_on_its_site())
    }

    /// Whether the target notes the page asked for, as in `/gate?next=/ada`.
    fn promises_a_return(self) -> bool {
        let path = percent_encoding::percent_decode_str(self.from.path()).decode_utf8_lossy();
        let address = format!("{}{}", self.from.host_str().unwrap_or_default(), path.trim_end_matches('/'));
        self.to.query_pairs().any(|(name, value)| {
            let name = name.to_ascii_lowercase();
            let is_return = RETURN_PARAMETERS.iter().any(|start| name.starts_with(start))
                || (name == "url" && !self.stays_on_its_site());
            let value = percent_encoding::percent_decode_str(&value).decode_utf8_lossy();
            // `redirected_from` only tells a new address where the visitor came from.
            is_return && !name.contains("from") && (value.starts_with(&*path) || value.contains(&address))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_diverted(from: &str, status: u16, to: &str, is_wall: bool) -> bool {
        let from = Url::parse(&format!("http://{from}")).unwrap();
        let to = Url::parse(&format!("http://{to}")).unwrap();
        Redirect { from: &from, to: &to, status: Some(status) }.ends_at_wall(&to, is_wall)
    }

    #[test]
    fn urls_that_show_a_wall() {
        for to in [
            "b.example/unsupportedbrowser",
            "b.example/accounts/login/?next=/ada/",
            "b.example/i/flow/login",
            "b.example/en-GB/users/sign_in",
            "b.example/wp-login.php",
            "b.example/authwall?trk=x",
            "b.example/gate?returnTo=%2Fada",
            "consent.b.example/ml?hl=fr",
            "10.1.0.1/splash",
            "portal.example/welcome?url=http%3A%2F%2Fb.example%2Fada",
        ] {
            assert!(is_diverted("b.example/ada", 302, to, false), "{to}");
        }
        for to in [
            "b.example/ada-lovelace",
            "b.example/wiki/Login",
            "b.example/news/login-troubles-at-the-bank",
            "b.example/search?q=/ada",
            "new.example/",
            "b.example/new/ada?redirected_from=/ada",
            "b.example/consent.pdf",
            "ada.substack.com/p/consent",
            "consent.tumblr.com/",
            "login.example/",
            "wifi.b.example/2024/how-radio-works",
        ] {
            assert!(!is_diverted("b.example/ada", 302, to, false), "{to}");
        }
        assert!(!is_diverted("short.example/x", 301, "twitter.com/checkpoint", false));
        assert!(!is_diverted("b.example/login", 301, "www.b.example/login/", true));
    }

    #[test]
    fn content_decides_only_where_the_target_stands_in() {
        assert!(is_diverted("b.example/ada", 302, "b.example/gate", true));
        assert!(is_diverted("b.example/", 302, "portal.example/", true));
        assert!(!is_diverted("b.example/ada", 302, "b.example/gate", false));
        assert!(!is_diverted("b.example/ada", 302, "www.b.example/Ada/", true));
        assert!(!is_diverted("short.example/x", 301, "b.example/ada", true));
        assert!(!is_diverted("short.example/x", 302, "b.example/the-dam-comes-down", true));
    }

    #[test]
    fn a_wall_that_sends_the_visitor_on_is_a_detour() {
        let [from, to, end] =
            ["/old", "/consent", "/new"].map(|path| Url::parse(&format!("http://a.example{path}")).unwrap());
        assert!(!Redirect { from: &from, to: &to, status: Some(302) }.ends_at_wall(&end, false));
    }

    #[test]
    fn content_that_shows_a_wall() {
        let url = Url::parse("http://a.example/x").unwrap();
        let is_wall = |html: &str| Document::from_html(html.to_owned(), &url).shows_a_wall();
        let menu: String = (0..30).map(|number| format!("<a href=/{number}>Section</a>")).collect();
        let story = "<p>The council voted to take down the old dam in the spring.</p>".repeat(40);
        for html in [
            "<form><input name=user><input type=PASSWORD></form>",
            "<title>Unsupported Browser</title><a href=/help>Help</a>",
            "<h1>Your <b>browser</b> is no longer\n supported</h1>",
            "<title>Hotel</title><p>Accept the terms to access the Internet.</p><button>OK</button>",
            "<h1>Hotel Wi-Fi</h1><p>Enter your room number.</p><input name=room>",
            &format!("<title>Before you continue to Chirp</title>{}<button>OK</button>", &story[..1200]),
            "<p>We value your privacy.</p><button>Accept all</button>",
            &format!("<title>Log into Chirp | Chirp</title><input type=password>{menu}"),
        ] {
            assert!(is_wall(html), "{html}");
        }
        for html in [
            "<title>Login troubles at the bank</title><p>Customers were locked out.</p>",
            "<p>We have merged this blog into our new site.</p>",
            "<p>Everyone has the right to access the internet.</p>",
            &format!("<title>Consent - Community Rules</title><button>Print</button>{}", &story[..700]),
            "<p>A photo of the dam.</p><p>Log in to leave a comment.</p>",
            &format!("<title>Forum</title><input type=password>{menu}"),
            &format!("<title>Sign in</title><input type=password>{story}"),
            &format!("<p>We value your privacy.</p><button>Accept all</button>{story}"),
        ] {
            assert!(!is_wall(html), "{html}");
        }
    }
}
