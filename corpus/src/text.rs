//! A page's text as a corpus keeps it.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use linkweave_pages::Zone;
use twox_hash::XxHash3_64;

/// A shorter text, in bytes, could stand in another by chance.
const SHORTEST_EXCERPT: usize = 30;
/// "Continue reading" may be followed by the post's title.
const LONGEST_INVITATION: usize = 200;
#[rustfmt::skip]
const INVITATIONS: [&str; 30] = [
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
    /// For each line. An older format did not tell, and its lines all count as main text.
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
    /// Its digest, with three facts in the lowest bits.
    bits: u64,
    /// A hash of how it begins, or 0 if it is too short for that to tell.
    opening: u32,
}

/// Equal for blocks with the same text.
pub(crate) type Digest = u64;

impl BlockMark {
    const ASIDE: u64 = 1;
    const EXCERPT: u64 = 2;
    const HEADLINE: u64 = 4;
    const FACTS: u64 = Self::ASIDE | Self::EXCERPT | Self::HEADLINE;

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
        self.bits & !Self::FACTS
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

    /// Whether the page's title has it.
    pub fn is_headline(self) -> bool {
        self.bits & Self::HEADLINE != 0
    }

    pub fn is_excerpt(self) -> bool {
        self.bits & Self::EXCERPT != 0
    }
}

pub(crate) fn digest(block: &str) -> Digest {
    XxHash3_64::oneshot(block.as_bytes()) & !BlockMark::FACTS
}

/// If a block breaks off with dots or with "Read more", as a post does on a blog's home page, what comes before that.
pub(crate) fn excerpt_in(block: &str) -> Option<&str> {
    static FINDER: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| AhoCorasick::new(INVITATIONS).ok());
    let is_filler = |sign: char| matches!(sign, ' ' | '.' | '…' | '[' | ']' | '(' | ')' | '»' | '→');
    let tail = block.floor_char_boundary(block.len().saturating_sub(LONGEST_INVITATION));
    let has_dots = |text: &str| {
        let filler = &text[text.trim_end_matches(is_filler).len()..];
        filler.contains('…') || filler.contains("...")
    };
    // With no dots before it, an invitation must be the block's last words, and not the start of a sentence.
    let invitation = FINDER.as_ref()?.find_iter(&block[tail..]).find(|found| {
        has_dots(&block[..tail + found.start()]) || block[tail + found.end()..].trim_matches(is_filler).is_empty()
    });
    let end = match invitation {
        Some(found) => tail + found.start(),
        None if has_dots(block) => block.len(),
        None => return None,
    };
    Some(block[..end].trim_end_matches(is_filler)).filter(|excerpt| excerpt.len() >= SHORTEST_EXCERPT)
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
