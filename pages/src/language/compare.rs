//! What one copy of a page says that another does not.

use aho_corasick::AhoCorasick;
use hashbrown::{HashMap, HashSet};

use super::sentences::{Language, ends_as_a_sentence, sentences};
use super::stamps::{Standing, lasting_words};
use crate::zone::Zone;

/// The most words of a menu that are looked past.
const MENU_WORDS: usize = 300;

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
    standing: Standing,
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
        let mut old_blocks = blocks_only_in(before, after, widest);
        let mut new_blocks = blocks_only_in(after, before, widest);
        // Before they are cut into sentences, as a date may have a full stop.
        cancel(&mut old_blocks, &mut new_blocks, Sentence::as_stamp);
        if old_blocks.is_empty() && new_blocks.is_empty() {
            return Self::default();
        }
        // One language for both, so that a sentence which stayed is cut alike.
        let texts: Vec<_> = after.iter().chain(before).map(|(text, _)| *text).collect();
        let language = Language::of(&texts).unwrap_or(Language::ENGLISH);
        let mut removed = split(&old_blocks, language);
        let mut added = split(&new_blocks, language);
        cancel(&mut removed, &mut added, |sentence| {
            Some(with_plain_signs(sentence.text))
        });
        cancel(&mut removed, &mut added, Sentence::as_stamp);
        Self {
            added: texts_of(&added),
            removed: texts_of(&removed),
        }
    }

    /// As [`between`](Self::between), where only the words of the earlier copy are known, and not its blocks.
    ///
    /// Its menus and its footer cannot be told from the rest, so only whole sentences are found to be removed.
    pub fn since_plain_text(before: &str, after: &[(&str, Zone)], widest: Zone) -> Self {
        let language = Language::of(&[before]).unwrap_or(Language::ENGLISH);
        let is_no_stamp = |sentence: &Sentence<'_>| sentence.as_stamp().is_none();
        let mut added = split(&blocks_only_in(after, &[], widest), language);
        added.retain(is_no_stamp);
        let is_in_before = found_in(&added, before);

        let blocks: Vec<_> = after.iter().map(|(text, _)| *text).collect();
        let old_blocks: Vec<_> = before
            .lines()
            .map(|text| Sentence {
                text,
                standing: Standing::InMainText,
            })
            .collect();
        let mut removed = split(&old_blocks, language);
        removed.retain(|sentence| ends_as_a_sentence(sentence.text) && is_no_stamp(sentence));
        // A menu runs on into the sentence after it, so an old sentence has stayed if it ends as one that has.
        let stayed = added
            .iter()
            .zip(&is_in_before)
            .filter(|(own, is_old)| **is_old && ends_as_a_sentence(own.text));
        let stayed: HashSet<_> = stayed.map(|(own, _)| own.text).collect();
        let has_stayed = |text: &str| {
            text.match_indices(' ')
                .take(MENU_WORDS)
                .any(|(at, _)| stayed.contains(&text[at + 1..]))
        };
        removed.retain(|sentence| !has_stayed(sentence.text));
        let is_in_after = found_in(&removed, &blocks.join(" "));
        let lacking = |sentences: &[Sentence<'_>], is_found: &[bool]| {
            let lacking = sentences.iter().zip(is_found).filter(|(_, is_found)| !**is_found);
            lacking.map(|(sentence, _)| sentence.text.to_owned()).collect()
        };
        Self {
            added: lacking(&added, &is_in_before),
            removed: lacking(&removed, &is_in_after),
        }
    }

    /// Whether the copies say the same.
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty()
    }
}

impl Sentence<'_> {
    fn as_stamp(&self) -> Option<String> {
        lasting_words(self.text, self.standing)
    }
}

fn texts_of(sentences: &[Sentence<'_>]) -> Vec<String> {
    sentences.iter().map(|sentence| sentence.text.to_owned()).collect()
}

/// A new template may curl a text's quotes and lengthen its dashes.
fn with_plain_signs(text: &str) -> String {
    text.replace(['‘', '’'], "'")
        .replace(['“', '”', '„'], "\"")
        .replace(['‐', '‑', '–', '—'], "-")
        .replace('…', "...")
}

/// For each sentence, whether a text has it, with any spacing.
fn found_in(sentences: &[Sentence<'_>], text: &str) -> Vec<bool> {
    let squeezed = |text: &str| with_plain_signs(text).split_whitespace().collect::<String>();
    let mut positions = HashMap::new();
    let mut patterns = Vec::new();
    let mut position = |sentence: &Sentence<'_>| {
        *positions.entry(squeezed(sentence.text)).or_insert_with_key(|pattern| {
            patterns.push(pattern.clone());
            patterns.len() - 1
        })
    };
    let of_sentences: Vec<_> = sentences.iter().map(&mut position).collect();
    let mut is_found = vec![false; patterns.len()];
    if let Ok(finder) = AhoCorasick::new(&patterns) {
        for found in finder.find_overlapping_iter(&squeezed(text)) {
            is_found[found.pattern()] = true;
        }
    }
    of_sentences.into_iter().map(|position| is_found[position]).collect()
}

fn blocks_only_in<'a>(own: &[(&'a str, Zone)], other: &[(&str, Zone)], widest: Zone) -> Vec<Sentence<'a>> {
    let mut unmatched = HashMap::<&str, usize>::new();
    for (text, _) in other {
        *unmatched.entry(text).or_default() += 1;
    }
    let mut blocks = Vec::new();
    for (position, &(text, zone)) in own.iter().enumerate() {
        if zone <= widest && !take_one(unmatched.get_mut(text)) {
            let standing = match zone {
                Zone::Main if position == 0 || position + 1 == own.len() => Standing::AtAnEnd,
                Zone::Main => Standing::InMainText,
                Zone::Aside | Zone::Navigation => Standing::Aside,
            };
            blocks.push(Sentence { text, standing });
        }
    }
    blocks
}

fn split<'a>(blocks: &[Sentence<'a>], language: Language) -> Vec<Sentence<'a>> {
    let mut all = Vec::new();
    for block in blocks {
        all.extend(
            sentences(block.text, language)
                .into_iter()
                .map(|text| Sentence { text, ..*block }),
        );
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
        page.split('|')
            .map(|block| (block.trim_start_matches(['>', '#']), zone(block)))
            .collect()
    }

    #[test]
    fn only_content_makes_a_difference() {
        for (before, after, removed, added) in [
            ("One. Two.|#Home", "Two.|One.|#Start", "", ""),
            ("One.|Partners", "One.|#Partners", "", ""),
            ("Yes|Yes|No", "Yes|No|No", "Yes", "No"),
            ("One.|>Well said.", "One.|>Well said.|>Not so.", "", "Not so."),
            (
                "One.|>Seen 31 times, 2 days ago",
                "One.|>Seen 450 times, 9 days ago",
                "",
                "",
            ),
            (
                "Mis à jour le 3 février 2019|Un.",
                "Mis à jour le 1er août 2024|Un.",
                "",
                "",
            ),
            (
                "Monday, May 3rd, 2019 9:15 AM|One.",
                "Friday, Jan 2nd, 2024 10:00 PM|One.",
                "",
                "",
            ),
            ("2019年5月3日|一。", "2024年1月2日|一。", "", ""),
            ("One.|Free River, 2019-05-03", "One.|Free River, 2024-01-02", "", ""),
            (
                "One.|© 2019 Free River. All rights reserved.",
                "One.|© 2024 Free River. All rights reserved.",
                "",
                "",
            ),
            (
                "It closes in May 2019.|Come.",
                "It closes in June 2024.|Come.",
                "It closes in May 2019.",
                "It closes in June 2024.",
            ),
            (
                "Dam|It closes in 2019.",
                "Dam|It closes in 2030.",
                "It closes in 2019.",
                "It closes in 2030.",
            ),
            ("A|آخر تحديث: ٣ مارس ٢٠١٩|B", "A|آخر تحديث: ٩ يونيو ٢٠٢٤|B", "", ""),
            (
                "A|עודכן לאחרונה: 3 במרץ 2019|B",
                "A|עודכן לאחרונה: 9 ביוני 2024|B",
                "",
                "",
            ),
            (
                "A|Letzte Änderung: 3. Mai 2019|B",
                "A|Letzte Änderung: 9. Juni 2024|B",
                "",
                "",
            ),
            ("A|Last changed 03/05/19|B", "A|Last changed 09/06/24|B", "", ""),
            ("A|Updated 3 days ago|B", "A|Updated 2 months ago|B", "", ""),
            (
                "A|Copyright 2001-2019 Free River|B",
                "A|Copyright 2001-2024 Free River|B",
                "",
                "",
            ),
            ("L’eau.|>12|>1 comment", "L'eau.|>42|>2 comments", "", ""),
            ("Age|13", "Age|16", "13", "16"),
            ("Fine|2000|Euros", "Fine|2050|Euros", "2000", "2050"),
            (
                ">I give 5 euros.",
                ">I give 9 euros.",
                "I give 5 euros.",
                "I give 9 euros.",
            ),
            (
                "Updated in 2019: no spam",
                "Updated in 2024: more spam",
                "Updated in 2019: no spam",
                "Updated in 2024: more spam",
            ),
        ] {
            let difference = Difference::between(&blocks(before), &blocks(after), Zone::Aside);
            assert_eq!(
                [difference.removed.join("|"), difference.added.join("|")],
                [removed, added],
                "{before}"
            );
        }
    }

    #[test]
    fn a_new_number_or_date_in_the_content_is_a_change() {
        for (line, old, new) in [
            ("Under the 2018 standard you must be @ years old.", "13", "16"),
            (
                "We answer copyright notices under the 1998 Act within @ days.",
                "10",
                "90",
            ),
            ("Depuis 2018, nous gardons vos données @ jours.", "30", "900"),
            ("The dam will be closed to the public in @.", "May 2025", "June 2031"),
            ("The report will be published in @.", "May 2025", "June 2031"),
            ("Updated in 2019: age @", "13", "16"),
            ("@", "3 May 2019", "9 June 2030"),
            (">Target for 2030: @% fewer dams", "50", "10"),
            (">Minimum age: @", "13", "16"),
            (">Target for @: fewer dams", "2030", "2050"),
        ] {
            let [before, after] = [old, new].map(|value| format!("A|{}|B", line.replace('@', value)));
            let difference = Difference::between(&blocks(&before), &blocks(&after), Zone::Aside);
            assert_eq!((difference.removed.len(), difference.added.len()), (1, 1), "{line}");
        }
    }

    #[test]
    fn a_text_with_no_blocks_is_compared_by_its_sentences() {
        let before = "Home Shop Rules Be kind. You must be 13. Thanks © 2019 Free River";
        let after = blocks("#Home|#Blog|Rules|Be kind. You must be 16.|Thanks|#© 2024 Free River");
        let difference = Difference::since_plain_text(before, &after, Zone::Aside);
        assert_eq!(
            [difference.removed, difference.added],
            [["You must be 13."], ["You must be 16."]]
        );
    }
}
