//! What a page's content shows of a wall.

use crate::document::Document;

/// The titles of walls. A title, or one part of it, must be exactly one of these.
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
    "scheduled maintenance", "error establishing a database connection", "there has been a critical error on",
];

/// How the titles of consent forms begin. Like a login, such a form may have a page of small print.
const CONSENT_TITLES: &[&str] = &[
    "before you continue to",
    "avant d'accéder à",
    "bevor sie zu",
    "antes de ir a",
];

/// What a consent form or a captive portal says, beside its button.
#[rustfmt::skip]
const FORM_PHRASES: &[&str] = &[
    "accept all", "accept cookies", "we value your privacy", "tout accepter", "alle akzeptieren", "aceptar todo",
    "captive portal", "to access the internet", "to connect to the internet", "to use this network",
    "wi-fi", "wifi", "wlan", "hotspot", "accept and continue", "akzeptieren und weiter", "accepter et continuer",
];

// The limits on letters are for the text outside links. The surer the other signs of a wall, the more text it may have.

/// A wall with no form has fewer letters than this.
const FEW_LETTERS: usize = 250;
/// A wall with a wall's title and a form has fewer than this.
const FORM_LETTERS: usize = 400;
/// A notice with its small print has fewer than this.
const SHORT_PAGE_LETTERS: usize = 600;
/// A login or a consent form that is titled as one has fewer than this.
const LOGIN_LETTERS: usize = 1500;

/// A wall that is known by its title alone has fewer links than this.
const TITLED_WALL_LINKS: usize = 20;
/// A wall that is known by its words has at most this many links.
const NOTICE_LINKS: usize = 10;
/// With a form it has at most this many, since the words might be those of a login box or a banner on an ordinary page.
const FORM_LINKS: usize = 5;

impl Document {
    /// Whether it has no more text outside its links than a notice has.
    pub fn is_short(&self) -> bool {
        self.letters < SHORT_PAGE_LETTERS
    }

    /// Whether it is a short page with a wall's words or a wall's form.
    ///
    /// That alone proves nothing, since a small site may have a login box on every page. It is enough if the page also
    /// comes instead of several others, or instead of an earlier copy.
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

    /// Whether it is a wall by its content alone. A longer page with a login box or a banner is not.
    pub(crate) fn shows_a_wall(&self) -> bool {
        self.is_wall_by_title() || self.is_wall_by_words()
    }

    fn is_wall_by_title(&self) -> bool {
        let is_consent_form = self.has_control && self.title_starts_with(CONSENT_TITLES);
        let is_small_enough = if self.has_password_field || is_consent_form {
            self.letters < LOGIN_LETTERS
        } else {
            let max_letters = if self.has_control { FORM_LETTERS } else { FEW_LETTERS };
            self.links.len() < TITLED_WALL_LINKS && self.letters < max_letters
        };
        is_small_enough && self.has_wall_title()
    }

    fn is_wall_by_words(&self) -> bool {
        let max_links = if self.has_control { FORM_LINKS } else { NOTICE_LINKS };
        let max_letters = if self.has_password_field {
            FEW_LETTERS / 2
        } else {
            FEW_LETTERS
        };
        self.links.len() <= max_links && self.letters < max_letters && self.resembles_a_wall()
    }

    fn title_starts_with(&self, phrases: &[&str]) -> bool {
        let title = self.title.as_deref().unwrap_or_default().to_lowercase();
        starts_with_phrase(&title, phrases)
    }

    fn has_wall_title(&self) -> bool {
        let title = self.title.as_deref().unwrap_or_default().to_lowercase();
        let parts = title
            .split(" - ")
            .flat_map(|part| part.split(['|', ':', '–', '—', '•', '·']));
        parts
            .map(str::trim)
            .any(|part| WALL_TITLES.contains(&part) || starts_with_phrase(part, WALL_PHRASES))
    }
}

fn starts_with_phrase(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| position_of(phrase, text) == Some(0))
}

/// Where a phrase stands as whole words.
fn position_of(phrase: &str, text: &str) -> Option<usize> {
    text.match_indices(phrase).map(|(at, _)| at).find(|&at| {
        !text[..at].ends_with(char::is_alphabetic) && !text[at + phrase.len()..].starts_with(char::is_alphabetic)
    })
}

#[cfg(test)]
mod tests {
    use url::Url;

    use super::*;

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
            &format!(
                "<title>Before you continue to Chirp</title>{}<button>OK</button>",
                &story[..1200]
            ),
            "<p>We value your privacy.</p><button>Accept all</button>",
            &format!("<title>Log into Chirp | Chirp</title><input type=password>{menu}"),
        ] {
            assert!(is_wall(html), "{html}");
        }
        for html in [
            "<title>Login troubles at the bank</title><p>Customers were locked out.</p>",
            "<p>We have merged this blog into our new site.</p>",
            "<p>Everyone has the right to access the internet.</p>",
            &format!(
                "<title>Consent - Community Rules</title><button>Print</button>{}",
                &story[..700]
            ),
            "<p>A photo of the dam.</p><p>Log in to leave a comment.</p>",
            &format!("<title>Forum</title><input type=password>{menu}"),
            &format!("<title>Sign in</title><input type=password>{story}"),
            &format!("<p>We value your privacy.</p><button>Accept all</button>{story}"),
        ] {
            assert!(!is_wall(html), "{html}");
        }
    }
}
