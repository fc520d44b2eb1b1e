//! A page's text as a corpus keeps it.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use linkweave_pages::Zone;
use twox_hash::XxHash3_64;

/// In bytes. A shorter text could appear in another page by chance.
const SHORTEST_EXCERPT: usize = 30;
/// How many bytes at a block's end are searched for "Read more", which may be followed by the post's title.
const LONGEST_READ_MORE: usize = 200;
#[rustfmt::skip]
const READ_MORE_PHRASES: [&str; 30] = [
    "Continue", "Read more", "Read More", "Read on", "Read the", "READ MORE", "read more", "Keep reading", "Full story",
    "Lire la suite", "Lire plus", "En savoir plus", "Weiterlesen", "weiterlesen", "Mehr lesen", "Leer más", "Seguir leyendo",
    "Sigue leyendo", "Leggi tutto", "Continua a leggere", "Leia mais", "Lees meer", "Lees verder", "Czytaj", "Читать",
    "Διαβάστε", "اقرأ", "קרא עוד", "阅读", "続きを読む",
];

pub(crate) struct PageText {
    pub title: Option<String>,
    /// When it was captured.
    pub time: i64,
    /// A line for each block.
    pub text: String,
    /// The zone of each line. An older format kept no zones, and its lines all count as main text.
    pub zones: Vec<Zone>,
}

impl PageText {
    pub fn blocks(&self) -> impl Iterator<Item = (&str, Zone)> {
        blocks(&self.text, &self.zones)
    }

    /// The blocks that are in no wider zone than this.
    pub fn within(&self, widest: Zone) -> impl Iterator<Item = (&str, Zone)> {
        self.blocks().filter(move |(_, zone)| *zone <= widest)
    }
}

pub(crate) fn blocks<'a>(text: &'a str, zones: &'a [Zone]) -> impl Iterator<Item = (&'a str, Zone)> {
    let zones = zones.iter().copied().chain(std::iter::repeat(Zone::Main));
    text.split('\n').zip(zones).filter(|(block, _)| !block.is_empty())
}

/// What the index keeps of a block of content.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct BlockMark {
    /// The block's digest, with three flags in the lowest bits.
    bits: u64,
    /// A hash of the block's first bytes, or 0 if the block is too short.
    opening: u32,
}

/// A hash of a block's text.
pub(crate) type Digest = u64;

impl BlockMark {
    const ASIDE: u64 = 1;
    const EXCERPT: u64 = 2;
    const HEADLINE: u64 = 4;
    const FLAGS: u64 = Self::ASIDE | Self::EXCERPT | Self::HEADLINE;

    pub fn new(block: &str, zone: Zone, title: &str) -> Self {
        let aside = if zone == Zone::Main { 0 } else { Self::ASIDE };
        let excerpt = if excerpt_in(block).is_some() { Self::EXCERPT } else { 0 };
        let headline = if title.contains(block) { Self::HEADLINE } else { 0 };
        let opening = block
            .as_bytes()
            .get(..SHORTEST_EXCERPT)
            .map_or(0, |bytes| XxHash3_64::oneshot(bytes) as u32);
        Self {
            bits: digest(block) | aside | excerpt | headline,
            opening,
        }
    }

    pub fn to_bytes(self) -> impl Iterator<Item = u8> {
        self.bits.to_le_bytes().into_iter().chain(self.opening.to_le_bytes())
    }

    pub fn from_bytes([bits @ .., a, b, c, d]: [u8; 12]) -> Self {
        Self {
            bits: u64::from_le_bytes(bits),
            opening: u32::from_le_bytes([a, b, c, d]),
        }
    }

    pub fn digest(self) -> Digest {
        self.bits & !Self::FLAGS
    }

    pub fn opening(self) -> Option<u32> {
        (self.opening != 0).then_some(self.opening)
    }

    pub fn zone(self) -> Zone {
        if self.bits & Self::ASIDE == 0 {
            Zone::Main
        } else {
            Zone::Aside
        }
    }

    /// Whether the page's title contains the block.
    pub fn is_headline(self) -> bool {
        self.bits & Self::HEADLINE != 0
    }

    pub fn is_excerpt(self) -> bool {
        self.bits & Self::EXCERPT != 0
    }
}

pub(crate) fn digest(block: &str) -> Digest {
    XxHash3_64::oneshot(block.as_bytes()) & !BlockMark::FLAGS
}

/// The text of an excerpt, without its ending. An excerpt is a block that breaks off with dots or with "Read more", as
/// a post does on a blog's home page.
pub(crate) fn excerpt_in(block: &str) -> Option<&str> {
    static FINDER: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| AhoCorasick::new(READ_MORE_PHRASES).ok());

    // Such a phrase needs dots before it, or must be the block's last words. Otherwise it may start a sentence.
    let tail = block.floor_char_boundary(block.len().saturating_sub(LONGEST_READ_MORE));
    let read_more = FINDER.as_ref()?.find_iter(&block[tail..]).find(|found| {
        ends_in_dots(&block[..tail + found.start()]) || block[tail + found.end()..].trim_matches(is_filler).is_empty()
    });
    let end = match read_more {
        Some(found) => tail + found.start(),
        None if ends_in_dots(block) => block.len(),
        None => return None,
    };
    let excerpt = block[..end].trim_end_matches(is_filler);
    (excerpt.len() >= SHORTEST_EXCERPT).then_some(excerpt)
}

fn is_filler(sign: char) -> bool {
    matches!(sign, ' ' | '.' | '…' | '[' | ']' | '(' | ')' | '»' | '→')
}

fn ends_in_dots(text: &str) -> bool {
    let filler = &text[text.trim_end_matches(is_filler).len()..];
    filler.contains('…') || filler.contains("...")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_excerpt_is_told_by_how_it_ends() {
        let text = "The council has voted to remove the";
        for end in [
            "…",
            " [...]",
            ". Read more",
            "… Continue reading “The council has voted to remove the dam” →",
        ] {
            assert_eq!(excerpt_in(&format!("{text}{end}")), Some(text), "{end}");
        }
        for end in [" dam.", "... save the salmon!", " dam. Read more about salmon here."] {
            assert_eq!(excerpt_in(&format!("{text}{end}")), None, "{end}");
        }
    }
}
