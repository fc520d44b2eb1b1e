//! Walls: logins, consent forms, browser checks and captive portals that stand in for the page asked for.
//!
//! Many links that lead to one place prove nothing, as they may lead to one article or to a site's new home. The
//! place's URL or its content must show what it is.

use url::Url;

use super::Document;

/// Path segments that name a wall, less extension, hyphens and underscores.
#[rustfmt::skip]
const WALL_SEGMENTS: &[&str] = &[
    "anmelden", "authwall", "browsercheck", "browsernotsupported", "browserupdate", "captcha", "captiveportal",
    "checkpoint", "collectconsent", "connexion", "consent", "cookieconsent", "cookiewall", "hotspotlogin",
    "iniciarsesion", "login", "logon", "outdatedbrowser", "servicelogin", "showcaptcha", "signin", "signon", "sso",
    "supportedbrowsers", "unsupportedbrowser", "updatebrowser", "upgradebrowser", "wplogin",
];

/// Segments that may come before those. After any other, as in `/wiki/Login`, the word is a page's subject.
#[rustfmt::skip]
const ACCOUNT_SEGMENTS: &[&str] = &[
    "account", "accounts", "auth", "cas", "cgibin", "customer", "error", "errors", "flow", "guest", "hotspot", "identity",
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
    "log in to ", "log into ", "login to ", "sign in to ", "please log in", "please login", "please sign in",
    "must be logged in", "must log in", "must sign in", "connectez-vous pour", "veuillez vous connecter",
    "bitte melden sie sich an", "inicia sesión para",
    "before you continue", "avant d'accéder à", "bevor sie zu", "antes de ir a", "accept cookies to continue",
    "browser is not supported", "browser is no longer supported", "browser isn't supported", "unsupported browser",
    "update your browser", "upgrade your browser", "navigateur n'est pas pris en charge",
    "checking your browser", "verify you are human", "verify that you are human", "cookies to continue",
    "captive portal", "to access the internet", "to connect to the internet", "to use this network",
];

/// What a consent form says. So does the banner of an ordinary page, but that page has more besides.
const CONSENT_PHRASES: &[&str] =
    &["accept all", "accept cookies", "we value your privacy", "tout accepter", "alle akzeptieren", "aceptar todo"];

/// Whether a page is a wall by its content. A page with more to say may have a login box or a banner too.
pub(super) fn shows_a_wall(document: &Document) -> bool {
    let links = document.links.len();
    if document.letters >= 1500 {
        return false;
    }
    let title = document.title.as_deref().unwrap_or_default().to_lowercase();
    let is_wall_title = |part: &str| {
        WALL_TITLES.contains(&part.trim()) || WALL_PHRASES.iter().any(|phrase| part.trim().starts_with(phrase))
    };
    let has_wall_title =
        title.split(" - ").flat_map(|part| part.split(['|', ':', '–', '—', '•', '·'])).any(is_wall_title);
    if has_wall_title && (document.has_password_field || (document.letters < 1000 && links < 20)) {
        return true;
    }
    if document.letters >= 250 || links >= 6 {
        return false;
    }
    let text = document.opening.to_lowercase().replace('’', "'");
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
    // A blog's "Log in to leave a comment" comes with no form.
    let is_about_comments = text.contains("comment") || text.contains("reply");
    document.has_password_field || (says(WALL_PHRASES) && !is_about_comments) || (links < 3 && says(CONSENT_PHRASES))
}

/// Whether a URL is that of a login, a consent form or a check.
pub(super) fn names_a_wall(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let subdomain = host.strip_suffix(linkweave_lru::registered_domain(url)).unwrap_or_default();
    let is_wall_host = subdomain.split('.').next().is_some_and(|label| WALL_SUBDOMAINS.contains(&label));
    if is_wall_host && !names_an_item(url) {
        return true;
    }
    for segment in url.path().split('/').filter(|segment| !segment.is_empty()) {
        let word = segment.split('.').next().unwrap_or_default().replace(['-', '_'], "").to_ascii_lowercase();
        if WALL_SEGMENTS.contains(&word.as_str()) {
            return true;
        }
        // Such as `fr`, `en-GB`, `v3` or `i`.
        let is_code = segment.len() <= 2 || (segment.len() == 5 && word.len() == 4);
        if !is_code && !ACCOUNT_SEGMENTS.contains(&word.as_str()) {
            break;
        }
    }
    false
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
        if names_a_wall(self.to) {
            return !names_a_wall(self.from);
        }
        !self.is_permanent() && !self.keeps_the_path() && self.promises_a_return()
    }

    /// Whether the target's content decides. An article behind a paywall is still the article.
    pub(super) fn is_doubtful(self) -> bool {
        !self.keeps_the_path() && !names_an_item(self.to) && (!self.is_permanent() || self.stays_on_its_site())
    }

    pub(super) fn stays_on_its_site(self) -> bool {
        linkweave_lru::registered_domain(self.from) == linkweave_lru::registered_domain(self.to)
    }

    fn is_permanent(self) -> bool {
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
            is_return && (value.starts_with(&*path) || value.contains(&address))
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
            "login.example/",
            "wifi.b.example/2024/how-radio-works",
        ] {
            assert!(!is_diverted("b.example/ada", 302, to, false), "{to}");
        }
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
        let is_wall = |html: &str| shows_a_wall(&Document::from_html(html.to_owned(), &url));
        let menu: String = (0..30).map(|number| format!("<a href=/{number}>Section</a>")).collect();
        let story = "<p>The council voted to take down the old dam in the spring.</p>".repeat(40);
        for html in [
            "<form><input name=user><input type=PASSWORD></form>",
            "<title>Unsupported Browser</title><a href=/help>Help</a>",
            "<h1>Your <b>browser</b> is no longer\n supported</h1>",
            "<title>Hotel</title><p>Accept the terms to access the Internet.</p><button>OK</button>",
            "<p>We value your privacy.</p><button>Accept all</button>",
            &format!("<title>Log into Chirp | Chirp</title><input type=password>{menu}"),
        ] {
            assert!(is_wall(html), "{html}");
        }
        for html in [
            "<title>Login troubles at the bank</title><p>Customers were locked out.</p>",
            "<p>A photo of the dam.</p><p>Log in to leave a comment.</p>",
            &format!("<title>Forum</title><input type=password>{menu}"),
            &format!("<title>Sign in</title><input type=password>{story}"),
            &format!("<p>We value your privacy.</p><button>Accept all</button>{story}"),
        ] {
            assert!(!is_wall(html), "{html}");
        }
    }
}
