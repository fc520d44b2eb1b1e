//! What an element's name, ARIA role, class and id say that it is for.

/// A word that begins or ends with one of these names navigation, as `topnav` and `menuitem` do.
const NAVIGATION_STEMS: [&str; 7] = ["blogroll", "breadcrumb", "menu", "navbar", "navigation", "pagination", "sidebar"];
/// So do these whole words.
const NAVIGATION_WORDS: [&str; 6] = ["crumbs", "navi", "navbox", "navlinks", "pager", "topbar"];
/// With one of these, a name tells of the layout around the navigation, as in `has-sidebar` or `menu-open`.
#[rustfmt::skip]
const LAYOUT_WORDS: [&str; 15] = [
    "above", "after", "and", "before", "below", "closed", "enabled", "has", "is", "layout", "no", "offset", "open", "with",
    "without",
];
/// With one of these, a header or a footer is that of something in the page.
#[rustfmt::skip]
const PART_WORDS: [&str; 16] = [
    "accordion", "article", "blog", "card", "comment", "content", "date", "entry", "item", "modal", "panel", "post", "quote",
    "section", "story", "table",
];
/// With one of these, it is the page's own, wherever it stands.
const SITE_WORDS: [&str; 2] = ["global", "site"];

/// A start tag. An attribute that it lacks is empty.
pub(crate) struct Element<'a> {
    pub name: &'a [u8],
    pub role: &'a [u8],
    pub class: &'a [u8],
    pub id: &'a [u8],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Main,
    Article,
    Section,
    /// Navigation by its name or its ARIA role.
    Landmark,
    /// Navigation by its class or its id, which a wrapper of the whole page may have too.
    Named,
}

/// What is open around an element.
#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    pub in_article: bool,
    /// In an article, a section or the main content, each of which may have a header and a footer of its own.
    pub in_part: bool,
}

impl Element<'_> {
    pub(super) fn role(&self, context: Context) -> Option<Role> {
        if let Some(role) = self.aria_role() {
            return Some(role);
        }
        match self.name {
            b"main" => return Some(Role::Main),
            b"article" => return Some(Role::Article),
            b"nav" => return Some(Role::Landmark),
            b"header" | b"footer" if !context.in_part => return Some(Role::Landmark),
            b"aside" if !context.in_article => return Some(Role::Landmark),
            _ => {}
        }
        let mut role = (self.name == b"section").then_some(Role::Section);
        for name in self.class.split(u8::is_ascii_whitespace).chain([self.id]) {
            // A blog gives a post a class for each of its tags, which may be any word.
            if matches!(name, b"article" | b"entry" | b"hentry" | b"post") {
                return Some(Role::Article);
            }
            if may_name_navigation(name) && names_navigation(name, context) {
                role = Some(Role::Named);
            }
        }
        role
    }

    fn aria_role(&self) -> Option<Role> {
        let first = self.role.split(u8::is_ascii_whitespace).find(|role| !role.is_empty())?;
        match &first.to_ascii_lowercase()[..] {
            b"main" => Some(Role::Main),
            b"article" => Some(Role::Article),
            b"banner" | b"complementary" | b"contentinfo" | b"menu" | b"menubar" | b"navigation" => {
                Some(Role::Landmark)
            }
            _ => None,
        }
    }
}

/// A quick look for three letters of any word that could matter, which spares most names the full reading.
fn may_name_navigation(name: &[u8]) -> bool {
    let mut last = 0_u32;
    for byte in name {
        last = last << 8 | u32::from(byte | 0x20);
        let [_, letters @ ..] = last.to_be_bytes();
        if matches!(&letters, b"nav" | b"enu" | b"oot" | b"eba" | b"hea" | b"umb" | b"agi" | b"ger" | b"opb" | b"ogr") {
            return true;
        }
    }
    false
}

fn names_navigation(name: &[u8], context: Context) -> bool {
    let name = spaced(name);
    let has = |known: &[&str]| name.split(' ').any(|word| known.contains(&word));
    let mut is_navigation = false;
    let mut is_edge = false;
    for word in name.split(' ') {
        is_navigation |= word.ends_with("nav")
            || NAVIGATION_WORDS.contains(&word)
            || NAVIGATION_STEMS.iter().any(|stem| word.starts_with(stem) || word.ends_with(stem));
        is_edge |= word.starts_with("footer") || word.ends_with("footer") || word == "masthead";
    }
    // Nearly anything may have a "header", so that word counts only alone, or as the site's.
    is_edge |=
        matches!(name.as_str(), "header" | "main header" | "top header") || (has(&["header"]) && has(&SITE_WORDS));
    if is_edge && !is_navigation {
        is_navigation = has(&SITE_WORDS) || !(context.in_article || has(&PART_WORDS));
    }
    is_navigation && !has(&LAYOUT_WORDS)
}

/// `mainMenu__item-2` as `main menu item`.
fn spaced(name: &[u8]) -> String {
    let mut words = String::with_capacity(name.len() + 4);
    let mut previous = b' ';
    for &byte in name {
        if byte.is_ascii_alphabetic() {
            let begins_word =
                !previous.is_ascii_alphabetic() || (previous.is_ascii_lowercase() && byte.is_ascii_uppercase());
            if begins_word && !words.is_empty() {
                words.push(' ');
            }
            words.push(char::from(byte.to_ascii_lowercase()));
        }
        previous = byte;
    }
    words
}
