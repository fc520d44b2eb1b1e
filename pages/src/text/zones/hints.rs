//! What an element's name, classes and id suggest about its text, beyond whether it is navigation.

use hashbrown::HashMap;

use crate::elements::is_heading;
use crate::outline::{Element, USUAL_CLASSES};

/// A word of a name is cut at this length. No known word is longer.
const MAX_WORD_BYTES: usize = 16;
/// After a digit, this many letters or fewer are part of a hash.
const HASH_LETTERS: usize = 3;

/// What a name suggests, from the weakest hint to the strongest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Hint {
    #[default]
    None,
    /// The body of an article.
    Body,
    /// A byline, an advertisement, a form or the like.
    Extra,
    Caption,
    /// Ways to other pages or sites: related stories, buttons for sharing.
    Elsewhere,
    Comments,
    /// A cookie notice, or a part of a cookie policy.
    Cookies,
    /// A cookie notice, with little doubt.
    Notice,
    /// Something else that is laid over the page.
    Overlay,
}

/// A page repeats its classes many times, so each value is read once.
pub(super) struct KnownHints<'p>(HashMap<&'p [u8], Hint>);

impl Default for KnownHints<'_> {
    fn default() -> Self {
        Self(HashMap::with_capacity(USUAL_CLASSES))
    }
}

impl<'p> KnownHints<'p> {
    /// `property` is the element's `itemprop`.
    pub fn hint(&mut self, element: &Element<'p>, property: &[u8]) -> Hint {
        match (element.name, element.role, property) {
            (_, _, b"articleBody") => return Hint::Body,
            (b"dialog", ..) | (_, b"dialog" | b"alertdialog", _) => return Hint::Overlay,
            (b"figcaption", ..) => return Hint::Caption,
            (b"label" | b"select" | b"textarea" | b"time", ..) => return Hint::Extra,
            (_, _, b"author" | b"datePublished" | b"dateModified") => return Hint::Extra,
            (_, _, b"comment") => return Hint::Comments,
            _ => {}
        }
        // The id of a heading or a paragraph is its topic, or a random number.
        let mut hint = if is_heading(element.name) || element.name == b"p" {
            Hint::None
        } else {
            of_name(element.id)
        };
        if !element.class.is_empty() {
            hint = hint.max(*self.0.entry(element.class).or_insert_with(|| of_classes(element.class)));
        }
        match (hint, element.name) {
            // In a table, "date" and "author" are columns. A link named "popup" only opens one.
            (Hint::Extra, b"td" | b"th" | b"tr") | (Hint::Overlay | Hint::Cookies, b"a" | b"span") => Hint::None,
            _ => hint,
        }
    }
}

fn of_classes(classes: &[u8]) -> Hint {
    let mut hint = Hint::None;
    let mut is_body = false;
    for class in classes.split(u8::is_ascii_whitespace) {
        // A blog gives a post a class for each of its tags, which may be any word.
        if class == b"hentry" || class == b"type-post" {
            return Hint::None;
        }
        let own = of_name(class);
        is_body |= own == Hint::Body;
        hint = hint.max(own);
    }
    if is_body && hint == Hint::Extra {
        Hint::Body
    } else {
        hint
    }
}

/// The hint of one class, or of an id.
fn of_name(name: &[u8]) -> Hint {
    let mut hint = Hint::None;
    let mut names_a_story = false;
    let mut is_banner = false;
    let mut is_box = false;
    let mut names_cookies = false;
    let mut buffer = [0; MAX_WORD_BYTES];
    for (at, word) in words(name).enumerate() {
        let lower = &mut buffer[..word.len().min(MAX_WORD_BYTES)];
        for (to, from) in lower.iter_mut().zip(word) {
            *to = from.to_ascii_lowercase();
        }
        match &*lower {
            // What follows these tells of the layout or the topic, as in `has-comments` and `tag-cookies`.
            b"has" | b"no" | b"with" | b"without" | b"is" | b"not" => break,
            b"tag" | b"category" | b"topic" if at == 0 => break,
            b"article" | b"entry" | b"post" | b"story" | b"news" | b"blog" => names_a_story = true,
            b"body" | b"content" | b"text" if names_a_story => hint = hint.max(Hint::Body),
            b"banner" | b"bar" => is_banner = true,
            b"notice" | b"box" | b"message" | b"law" | b"alert" | b"warning" => is_box = true,
            b"cookie" | b"cookies" => {
                names_cookies = true;
                hint = hint.max(Hint::Cookies);
            }
            word => hint = hint.max(of_word(word)),
        }
    }
    // A `consent-box` may be a part of a page on ethics.
    if hint == Hint::Cookies && (is_banner || (is_box && names_cookies)) {
        Hint::Notice
    } else {
        hint
    }
}

#[rustfmt::skip]
fn of_word(word: &[u8]) -> Hint {
    match word {
        b"articlebody" | b"articletext" | b"entrycontent" | b"postbody" | b"postcontent" | b"storybody" => Hint::Body,

        b"ad" | b"ads" | b"adsense" | b"advert" | b"advertisement" | b"advertising" | b"affiliate" | b"author" | b"authors"
        | b"bio" | b"btn" | b"byline" | b"categories" | b"copyright" | b"cta" | b"date" | b"dateline" | b"dek" | b"dfp"
        | b"disclaimer" | b"disclosure" | b"donate" | b"feedback" | b"kicker" | b"login" | b"meta" | b"metadata"
        | b"newsletter" | b"nocontent" | b"noprint" | b"standfirst" | b"player" | b"postmeta" | b"print" | b"promo"
        | b"pullquote" | b"rating" | b"signup" | b"sponsor" | b"sponsored" | b"subscribe" | b"subscription" | b"tags"
        | b"timestamp" | b"toolbar" | b"tools" | b"tooltip" => Hint::Extra,

        b"caption" | b"carousel" | b"credit" | b"credits" | b"cutline" | b"gallery" | b"slideshow" => Hint::Caption,

        b"addthis" | b"addtoany" | b"follow" | b"mostpopular" | b"mostread" | b"outbrain" | b"popular" | b"readmore"
        | b"recirc" | b"recirculation" | b"recommendations" | b"recommended" | b"share" | b"sharebar" | b"sharedaddy"
        | b"shares" | b"sharethis" | b"sharing" | b"skip" | b"sociable" | b"social" | b"taboola" | b"trending"
        | b"yarpp" => Hint::Elsewhere,
        _ if word.starts_with(b"related") => Hint::Elsewhere,

        b"comentarios" | b"comment" | b"commentaires" | b"commentlist" | b"comments" | b"disqus" | b"kommentare"
        | b"replies" | b"respond" => Hint::Comments,
        _ if word.starts_with(b"fbcomment") || word.ends_with(b"comments") => Hint::Comments,

        b"ccpa" | b"consent" | b"gdpr" => Hint::Cookies,

        b"cookiebanner" | b"cookiebar" | b"cookiebot" | b"cookieconsent" | b"cookienotice" | b"didomi" | b"onetrust"
        | b"truste" | b"usercentrics" => Hint::Notice,

        b"modal" | b"popup" => Hint::Overlay,

        _ => Hint::None,
    }
}

/// The words of a name: `shareBar__item-2` gives `share`, `Bar` and `item`.
fn words(mut rest: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let start = rest.iter().position(u8::is_ascii_alphabetic)?;
        let is_after_digit = start > 0 && rest[start - 1].is_ascii_digit();
        rest = &rest[start..];
        let capitals = rest.iter().take_while(|byte| byte.is_ascii_uppercase()).count();
        let small_letters = rest[capitals..]
            .iter()
            .take_while(|byte| byte.is_ascii_lowercase())
            .count();
        let length = capitals + small_letters;
        let (word, after) = rest.split_at(length);
        rest = after;
        // Letters amid digits are a hash, as in `css-1ad3`.
        Some(if is_after_digit && length <= HASH_LETTERS {
            &[]
        } else {
            word
        })
    })
}
