//! The block that is the page's headline, as distinct from the name of the site.

use super::lines::PARAGRAPH;
use super::tree::Tree;
use crate::zone::Zone;

/// A site's name is seldom this many letters long, and a story's headline seldom shorter.
const LONG_HEADLINE: usize = 20;
/// A site's name is hardly ever longer than this.
const LONG_NAME: usize = 40;
/// What separates a page's name from the site's in a title.
const SEPARATORS: [&str; 8] = ["|", " - ", "–", "—", "·", "•", "»", "::"];

#[derive(Clone, Copy)]
pub(super) struct Headline {
    pub line: usize,
    /// Whether it is long, and the page's title says the same. Then the page is about one thing.
    pub is_title: bool,
}

/// How likely a line is to be the headline, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    None,
    ShortH1,
    /// It is no heading, but it says what the page's title says.
    TextAsTitle,
    LongH1,
    /// It is a heading that says what the title says.
    HeadingAsTitle,
    /// It is such a heading, of the first level, and is in the content.
    ContentH1AsTitle,
}

/// The first of the lines with the best rank.
pub(super) fn find(tree: &Tree, zones: &[Zone]) -> Option<Headline> {
    let title = letters_of(&tree.title);
    let mut best = None;
    let mut best_rank = Rank::None;
    for (at, line) in tree.lines.iter().enumerate() {
        let is_content = zones[at] != Zone::Navigation;
        let is_long = (LONG_HEADLINE..3 * PARAGRAPH).contains(&line.letters);
        let may_be_title = is_long && (line.heading == 1 || (is_content && (line.heading > 0 || line.links == 0)));
        let is_title = may_be_title && is_most_of(tree.text(at), &title) && (is_content || !is_site_name(tree, at));
        let rank = match line.heading {
            1 if is_title && is_content => Rank::ContentH1AsTitle,
            1.. if is_title => Rank::HeadingAsTitle,
            1 if is_content && !line.is_links() && is_long => Rank::LongH1,
            0 if is_title => Rank::TextAsTitle,
            1 if is_content && !line.is_links() => Rank::ShortH1,
            _ => Rank::None,
        };
        if rank > best_rank {
            best_rank = rank;
            best = Some(Headline { line: at, is_title });
        }
        if best_rank == Rank::ContentH1AsTitle {
            break;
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

    // With no metadata, only a first-level heading before the main element can be the site's name.
    let main_start = match tree.main_start {
        Some(start) if start > at && line.heading == 1 => start,
        _ => return false,
    };
    let parts = title_parts(&tree.title);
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
            let has_sentence_under = at + 1 < main_start && tree.lines[at + 1].prose() > 0;
            parts.len() < 2 && !has_sentence_under
        }
    }
}

/// The letters of each part of a title such as "About | Salmon Trust".
fn title_parts(title: &str) -> Vec<String> {
    let mut title = title.to_owned();
    for separator in SEPARATORS {
        title = title.replace(separator, "|");
    }
    title
        .split('|')
        .map(letters_of)
        .filter(|part| !part.is_empty())
        .collect()
}

/// Whether one text is in the other and is at least a third of it, as with "About" and "About us".
fn says_the_same(one: &str, other: &str) -> bool {
    let (short, long) = if one.len() < other.len() {
        (one, other)
    } else {
        (other, one)
    };
    3 * short.len() >= long.len() && long.contains(short)
}

/// Whether a text is a large part of a title, which is given as its letters. A title often adds the name of the site,
/// and may have other quotation marks.
fn is_most_of(text: &str, title: &str) -> bool {
    if text.len() > 2 * title.len() || 3 * text.len() < title.len() {
        return false;
    }
    title.contains(&letters_of(text))
}

/// A text's letters and digits, in lower case.
fn letters_of(text: &str) -> String {
    let mut letters = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_ascii_alphanumeric() {
            letters.push(character.to_ascii_lowercase());
        } else if !character.is_ascii() && character.is_alphanumeric() {
            letters.extend(character.to_lowercase());
        }
    }
    letters
}
