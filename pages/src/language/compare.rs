//! What one copy of a page says that another does not.

use hashbrown::HashMap;

use super::sentences::{Language, sentences};
use super::stamps;
use crate::zone::Zone;

/// The sentences by which two copies of a page differ, in the order of their page.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// Those that only the later copy has.
    pub added: Vec<String>,
    /// Those that only the earlier copy has.
    pub removed: Vec<String>,
}

#[derive(Clone, Copy)]
struct Sentence<'a> {
    text: &'a str,
    /// Whether it stands outside the main text, or where a footer would.
    is_marginal: bool,
}

impl Difference {
    /// Compares the blocks of two copies that are in no wider zone than `widest`.
    ///
    /// Text that only moved is no difference, even if it moved to another zone. Nor is a new date in a line such as
    /// "Last updated on 3 May 2019".
    ///
    /// ```
    /// use linkweave_pages::{Difference, Zone};
    ///
    /// let before = [("Be kind. You must be 13.", Zone::Main), ("Updated on 3 May 2019", Zone::Main)];
    /// let after = [("Be kind. You must be 16.", Zone::Main), ("Updated on 1 June 2024", Zone::Main)];
    /// let difference = Difference::between(&before, &after, Zone::Aside);
    /// assert_eq!(difference.added, ["You must be 16."]);
    /// assert_eq!(difference.removed, ["You must be 13."]);
    /// ```
    pub fn between(before: &[(&str, Zone)], after: &[(&str, Zone)], widest: Zone) -> Self {
        let old_blocks = blocks_only_in(before, after, widest);
        let new_blocks = blocks_only_in(after, before, widest);
        if old_blocks.is_empty() && new_blocks.is_empty() {
            return Self::default();
        }
        // One language for both, so that a sentence which stayed is cut alike.
        let texts: Vec<_> = after.iter().chain(before).map(|(text, _)| *text).collect();
        let language = Language::of(&texts).unwrap_or(Language::ENGLISH);
        let mut removed = split(&old_blocks, language);
        let mut added = split(&new_blocks, language);
        cancel(&mut removed, &mut added, |sentence| Some(sentence.text.to_owned()));
        cancel(&mut removed, &mut added, |sentence| stamps::without_date(sentence.text, sentence.is_marginal));
        let texts = |sentences: Vec<Sentence<'_>>| sentences.iter().map(|own| own.text.to_owned()).collect();
        Self { added: texts(added), removed: texts(removed) }
    }

    /// Whether the copies say the same.
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty()
    }
}

fn blocks_only_in<'a>(own: &[(&'a str, Zone)], other: &[(&str, Zone)], widest: Zone) -> Vec<Sentence<'a>> {
    let mut unmatched = HashMap::<&str, usize>::new();
    for (text, _) in other {
        *unmatched.entry(text).or_default() += 1;
    }
    let mut blocks = Vec::new();
    for (position, &(text, zone)) in own.iter().enumerate() {
        if zone <= widest && !take_one(unmatched.get_mut(text)) {
            let is_last = position > 0 && position + 1 == own.len();
            blocks.push(Sentence { text, is_marginal: zone != Zone::Main || (is_last && stamps::is_a_line(text)) });
        }
    }
    blocks
}

fn split<'a>(blocks: &[Sentence<'a>], language: Language) -> Vec<Sentence<'a>> {
    let mut all = Vec::new();
    for block in blocks {
        all.extend(sentences(block.text, language).into_iter().map(|text| Sentence { text, ..*block }));
    }
    all
}

/// Takes out of both lists the pairs of sentences that have one key.
fn cancel<'a>(
    left: &mut Vec<Sentence<'a>>,
    right: &mut Vec<Sentence<'a>>,
    key: impl Fn(&Sentence<'a>) -> Option<String>,
) {
    let count = |sentences: &[Sentence<'a>]| {
        let mut counts = HashMap::<String, usize>::new();
        for own in sentences.iter().filter_map(&key) {
            *counts.entry(own).or_default() += 1;
        }
        counts
    };
    let on_the_left = count(left);
    let on_the_right = count(right);
    for (sentences, mut partners) in [(left, on_the_right), (right, on_the_left)] {
        for sentence in std::mem::take(sentences) {
            if !take_one(key(&sentence).and_then(|own| partners.get_mut(&own))) {
                sentences.push(sentence);
            }
        }
    }
}

fn take_one(count: Option<&mut usize>) -> bool {
    match count {
        Some(count) if *count > 0 => {
            *count -= 1;
            true
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Blocks are parted by `|`. One that begins with `>` is aside, and one with `#` is navigation.
    fn blocks(page: &str) -> Vec<(&str, Zone)> {
        let zone = |block: &str| match block.as_bytes()[0] {
            b'>' => Zone::Aside,
            b'#' => Zone::Navigation,
            _ => Zone::Main,
        };
        page.split('|').map(|block| (block.trim_start_matches(['>', '#']), zone(block))).collect()
    }

    #[test]
    fn only_content_makes_a_difference() {
        for (before, after, removed, added) in [
            ("One. Two.|#Home", "Two.|One.|#Start", "", ""),
            ("One.|Partners", "One.|#Partners", "", ""),
            ("Yes|Yes|No", "Yes|No|No", "Yes", "No"),
            ("One.|>Well said.", "One.|>Well said.|>Not so.", "", "Not so."),
            ("One.|>Seen 31 times, 2 days ago", "One.|>Seen 450 times, 9 days ago", "", ""),
            ("Mis à jour le 3 février 2019|Un.", "Mis à jour le 1er août 2024|Un.", "", ""),
            ("Monday, May 3rd, 2019 9:15 AM|One.", "Friday, Jan 2nd, 2024 10:00 PM|One.", "", ""),
            ("2019年5月3日|一。", "2024年1月2日|一。", "", ""),
            ("One.|Free River, 2019-05-03", "One.|Free River, 2024-01-02", "", ""),
            ("One.|© 2019 Free River. All rights reserved.", "One.|© 2024 Free River. All rights reserved.", "", ""),
            (
                "It closes in May 2019.|Come.",
                "It closes in June 2024.|Come.",
                "It closes in May 2019.",
                "It closes in June 2024.",
            ),
            ("Dam|It closes in 2019.", "Dam|It closes in 2030.", "It closes in 2019.", "It closes in 2030."),
            ("Age|13", "Age|16", "13", "16"),
            ("Fine|2000|Euros", "Fine|2050|Euros", "2000", "2050"),
            (">I give 5 euros.", ">I give 9 euros.", "I give 5 euros.", "I give 9 euros."),
            (
                "Updated in 2019: no spam",
                "Updated in 2024: more spam",
                "Updated in 2019: no spam",
                "Updated in 2024: more spam",
            ),
        ] {
            let difference = Difference::between(&blocks(before), &blocks(after), Zone::Aside);
            assert_eq!([difference.removed.join("|"), difference.added.join("|")], [removed, added], "{before}");
        }
    }
}
