//! What one copy of a page says that another does not.

use aho_corasick::AhoCorasick;
use hashbrown::{HashMap, HashSet};

use super::detect::Language;
use super::sentences::{ends_as_a_sentence, sentences};
use super::stamps::{Standing, lasting_words};
use crate::zone::Zone;

/// In a text with no blocks, a menu of up to this many words may run on into a sentence.
const MENU_WORDS: usize = 300;

/// The sentences by which two copies of a page differ, in the order of their page.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// The sentences that only the later copy has.
    pub added: Vec<String>,
    /// The sentences that only the earlier copy has.
    pub removed: Vec<String>,
}

/// A sentence, or a block that has not been cut into sentences yet.
#[derive(Clone, Copy)]
struct Sentence<'a> {
    text: &'a str,
    standing: Standing,
}

impl Difference {
    /// Compares two copies of a page, each given as its blocks of text with their zones. Blocks in a zone beyond
    /// `widest` are left out, so [`Zone::Aside`] compares all but the navigation.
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
        // Stamps are paired before the blocks are cut into sentences, because a date may have a full stop.
        remove_pairs(&mut old_blocks, &mut new_blocks, Sentence::as_stamp);
        if old_blocks.is_empty() && new_blocks.is_empty() {
            return Self::default();
        }

        // Both copies are cut by the rules of one language, so that a sentence which stayed is cut in the same way.
        let texts: Vec<_> = after.iter().chain(before).map(|(text, _)| *text).collect();
        let language = Language::of(&texts).unwrap_or(Language::ENGLISH);
        let mut removed = split(&old_blocks, language);
        let mut added = split(&new_blocks, language);
        remove_pairs(&mut removed, &mut added, |sentence| {
            Some(with_plain_punctuation(sentence.text))
        });
        remove_pairs(&mut removed, &mut added, Sentence::as_stamp);
        Self {
            added: texts_of(&added),
            removed: texts_of(&removed),
        }
    }

    /// As [`between`](Self::between), where only the words of the earlier copy are known, and not its blocks.
    ///
    /// The earlier copy's menus and footer cannot be told from the rest, so only whole sentences count as removed.
    pub fn since_plain_text(before: &str, after: &[(&str, Zone)], widest: Zone) -> Self {
        let language = Language::of(&[before]).unwrap_or(Language::ENGLISH);
        let mut new_sentences = split(&blocks_only_in(after, &[], widest), language);
        new_sentences.retain(|sentence| sentence.as_stamp().is_none());
        let mut added = Vec::new();
        let mut stayed = HashSet::new();
        for (sentence, is_in_before) in new_sentences.iter().zip(found_in(&new_sentences, before)) {
            if !is_in_before {
                added.push(sentence.text.to_owned());
            } else if ends_as_a_sentence(sentence.text) {
                stayed.insert(sentence.text);
            }
        }

        let standing = Standing::InMainText;
        let old_lines: Vec<_> = before.lines().map(|text| Sentence { text, standing }).collect();
        let mut old_sentences = split(&old_lines, language);
        old_sentences.retain(|sentence| ends_as_a_sentence(sentence.text) && sentence.as_stamp().is_none());
        // A menu runs on into the sentence after it. So an old sentence has stayed if it ends with one that has.
        old_sentences.retain(|sentence| !ends_with_any(sentence.text, &stayed));

        let new_text = after.iter().map(|(text, _)| *text).collect::<Vec<_>>().join(" ");
        let mut removed = Vec::new();
        for (sentence, is_in_after) in old_sentences.iter().zip(found_in(&old_sentences, &new_text)) {
            if !is_in_after {
                removed.push(sentence.text.to_owned());
            }
        }
        Self { added, removed }
    }

    /// Whether the copies say the same.
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty()
    }
}

impl Sentence<'_> {
    /// If it is a stamp or a counter, its words without the date or the count.
    fn as_stamp(&self) -> Option<String> {
        lasting_words(self.text, self.standing)
    }
}

fn texts_of(sentences: &[Sentence<'_>]) -> Vec<String> {
    sentences.iter().map(|sentence| sentence.text.to_owned()).collect()
}

/// Whether a text is up to [`MENU_WORDS`] words, and then one of these sentences.
fn ends_with_any(text: &str, sentences: &HashSet<&str>) -> bool {
    text.match_indices(' ')
        .take(MENU_WORDS)
        .any(|(at, _)| sentences.contains(&text[at + 1..]))
}

/// The text with straight quotes and short dashes. A new template may change those, and nothing else.
fn with_plain_punctuation(text: &str) -> String {
    text.replace(['‘', '’'], "'")
        .replace(['“', '”', '„'], "\"")
        .replace(['‐', '‑', '–', '—'], "-")
        .replace('…', "...")
}

/// For each sentence, whether a text has it, with any spacing.
fn found_in(sentences: &[Sentence<'_>], text: &str) -> Vec<bool> {
    let without_spaces = |text: &str| with_plain_punctuation(text).split_whitespace().collect::<String>();
    // Equal sentences share one pattern.
    let mut patterns = Vec::new();
    let mut positions = HashMap::<String, usize>::new();
    let mut pattern_of_each = Vec::with_capacity(sentences.len());
    for sentence in sentences {
        let pattern = without_spaces(sentence.text);
        let position = *positions.entry_ref(pattern.as_str()).or_insert(patterns.len());
        if position == patterns.len() {
            patterns.push(pattern);
        }
        pattern_of_each.push(position);
    }

    let mut is_found = vec![false; patterns.len()];
    if let Ok(finder) = AhoCorasick::new(&patterns) {
        for found in finder.find_overlapping_iter(&without_spaces(text)) {
            is_found[found.pattern()] = true;
        }
    }
    pattern_of_each.into_iter().map(|position| is_found[position]).collect()
}

/// The blocks of `own`, up to the zone `widest`, that `other` does not have in any zone. Repeats are counted.
fn blocks_only_in<'a>(own: &[(&'a str, Zone)], other: &[(&str, Zone)], widest: Zone) -> Vec<Sentence<'a>> {
    let mut unmatched = HashMap::<&str, usize>::new();
    for (text, _) in other {
        *unmatched.entry(text).or_default() += 1;
    }
    let mut blocks = Vec::new();
    for (position, &(text, zone)) in own.iter().enumerate() {
        if zone > widest {
            continue;
        }
        if let Some(count @ 1..) = unmatched.get_mut(text) {
            *count -= 1;
            continue;
        }
        let standing = match zone {
            Zone::Main if position == 0 || position + 1 == own.len() => Standing::AtAnEnd,
            Zone::Main => Standing::InMainText,
            Zone::Aside | Zone::Navigation => Standing::Aside,
        };
        blocks.push(Sentence { text, standing });
    }
    blocks
}

fn split<'a>(blocks: &[Sentence<'a>], language: Language) -> Vec<Sentence<'a>> {
    let mut all = Vec::new();
    for block in blocks {
        for text in sentences(block.text, language) {
            all.push(Sentence { text, ..*block });
        }
    }
    all
}

/// Removes each pair of sentences, one from each list, that have the same key. A sentence with no key stays.
fn remove_pairs<'a>(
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
            match key(&sentence).and_then(|own| partners.get_mut(&own)) {
                Some(count @ 1..) => *count -= 1,
                _ => sentences.push(sentence),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Blocks are separated by `|`. One that begins with `>` is aside, and one with `#` is navigation.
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
        check(&[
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
        ]);
    }

    #[test]
    fn a_new_date_in_a_stamp_is_no_difference() {
        check(&[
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
        ]);
    }

    #[test]
    fn only_counters_may_change_their_numbers() {
        check(&[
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
        ]);
    }

    /// Each case is the earlier page, the later page, the removed sentences and the added ones.
    fn check(cases: &[(&str, &str, &str, &str)]) {
        for &(before, after, removed, added) in cases {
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
