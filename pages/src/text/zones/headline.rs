//! The block that is the page's headline, as distinct from the name of the site.

use super::lines::PARAGRAPH;
use super::tree::Tree;
use crate::zone::Zone;

/// A site's name is seldom this many letters long, and a story's headline seldom shorter.
const LONG_HEADLINE: usize = 20;
/// A site's name is next to never longer than this.
const LONG_NAME: usize = 40;
/// What parts a page's name from the site's in a title.
const SEPARATORS: [&str; 8] = ["|", " - ", "–", "—", "·", "•", "»", "::"];

#[derive(Clone, Copy)]
pub(super) struct Headline {
    pub line: usize,
    /// Whether it is long, and the page's title says the same. Then the page is about one thing.
    pub is_title: bool,
}

pub(super) fn find(tree: &Tree, zones: &[Zone]) -> Option<Headline> {
    let title = letters_of(&tree.title);
    let mut best = None;
    let mut best_rank = 0;
    for (at, line) in tree.lines.iter().enumerate() {
        let is_content = zones[at] != Zone::Navigation;
        let is_long = (LONG_HEADLINE..3 * PARAGRAPH).contains(&line.letters);
        let may_be_title = is_long && (line.heading == 1 || (is_content && (line.heading > 0 || line.links == 0)));
        let is_title = may_be_title
            && best_rank < 5
            && is_most_of(tree.text(at), &title)
            && (is_content || !is_site_name(tree, at));
        let rank = match line.heading {
            1 if is_title && is_content => 5,
            1.. if is_title => 4,
            1 if is_content && !line.is_links() && is_long => 3,
            0 if is_title => 2,
            1 if is_content && !line.is_links() => 1,
            _ => 0,
        };
        if rank > best_rank {
            best_rank = rank;
            best = Some(Headline { line: at, is_title });
        }
    }
    best
}

/// Whether a heading in a header is the name of the site. The page's own headline may stand there too.
pub(super) fn is_site_name(tree: &Tree, at: usize) -> bool {
    let line = &tree.lines[at];
    if line.letters > LONG_NAME {
        return false;
    }
    let name = letters_of(tree.text(at));
    if !tree.site_name.is_empty() {
        return name == letters_of(&tree.site_name);
    }
    // Else only a main element that begins after the heading tells against it.
    let Some(main_start) = tree.main_start.filter(|&start| start > at && line.heading == 1) else {
        return false;
    };
    let title = SEPARATORS
        .iter()
        .fold(tree.title.clone(), |title, separator| title.replace(separator, "|"));
    let parts: Vec<String> = title
        .split('|')
        .map(letters_of)
        .filter(|part| !part.is_empty())
        .collect();
    let main_heading = (tree.lines[main_start].heading > 0).then(|| letters_of(tree.text(main_start)));
    let own = parts.iter().position(|part| says_the_same(part, &name));
    let of_main = main_heading
        .as_ref()
        .and_then(|heading| parts.iter().position(|part| says_the_same(part, heading)));
    match (own, of_main) {
        // "Salmon Trust | About" or "About", with "About" at the top of the main element.
        (_, Some(of_main)) if own != Some(of_main) => true,
        // "About | Salmon Trust": the page's name comes first.
        (Some(0), _) => false,
        // But in "Salmon Trust | The old dam is to go at last", the long part is the only headline that the page has.
        (Some(_), _) => main_heading.is_some() || line.letters < LONG_HEADLINE,
        // A title of several parts has the site's name in it, and a heading with a sentence under it is a headline.
        (None, _) => {
            parts.len() < 2
                && tree.lines[at + 1..main_start]
                    .first()
                    .is_none_or(|next| next.prose() == 0)
        }
    }
}

/// As "About" and "About us" do.
fn says_the_same(one: &str, other: &str) -> bool {
    let (short, long) = if one.len() < other.len() {
        (one, other)
    } else {
        (other, one)
    };
    3 * short.len() >= long.len() && long.contains(short)
}

/// A title often adds the name of the site, and may have other quotation marks.
fn is_most_of(text: &str, title: &str) -> bool {
    if text.len() > 2 * title.len() || 3 * text.len() < title.len() {
        return false;
    }
    title.contains(&letters_of(text))
}

fn letters_of(text: &str) -> String {
    let mut letters = String::with_capacity(text.len());
    for sign in text.chars() {
        if sign.is_ascii_alphanumeric() {
            letters.push(sign.to_ascii_lowercase());
        } else if !sign.is_ascii() && sign.is_alphanumeric() {
            letters.extend(sign.to_lowercase());
        }
    }
    letters
}
