//! A page's text as a corpus keeps it.

use linkweave_pages::Zone;
use twox_hash::XxHash3_64;

/// A shorter text could stand in another by chance.
const SHORTEST_EXCERPT: usize = 30;
/// After the dots that end an excerpt, there may be this many bytes of "Read more".
const LONGEST_INVITATION: usize = 40;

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

/// What the index keeps of a block of content: a hash of its text, and three facts in the lowest bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct BlockMark(pub u64);

/// Equal for blocks with the same text.
pub(crate) type Digest = u64;

impl BlockMark {
    const ASIDE: u64 = 1;
    const EXCERPT: u64 = 2;
    const HEADLINE: u64 = 4;

    pub fn new(block: &str, zone: Zone, title: &str) -> Self {
        let aside = if zone == Zone::Main { 0 } else { Self::ASIDE };
        let excerpt = if excerpt_in(block).is_some() { Self::EXCERPT } else { 0 };
        let headline = if title.contains(block) { Self::HEADLINE } else { 0 };
        Self(digest(block) | aside | excerpt | headline)
    }

    pub fn digest(self) -> Digest {
        self.0 & !(Self::ASIDE | Self::EXCERPT | Self::HEADLINE)
    }

    pub fn zone(self) -> Zone {
        if self.0 & Self::ASIDE == 0 { Zone::Main } else { Zone::Aside }
    }

    /// Whether the page's title has it.
    pub fn is_headline(self) -> bool {
        self.0 & Self::HEADLINE != 0
    }

    pub fn is_excerpt(self) -> bool {
        self.0 & Self::EXCERPT != 0
    }
}

pub(crate) fn digest(block: &str) -> Digest {
    BlockMark(XxHash3_64::oneshot(block.as_bytes())).digest()
}

/// If a block breaks off with dots, as a post does on a blog's home page, what comes before them.
pub(crate) fn excerpt_in(block: &str) -> Option<&str> {
    let tail = block.floor_char_boundary(block.len().saturating_sub(LONGEST_INVITATION));
    let dots = tail + block[tail..].find('…').or_else(|| block[tail..].find("..."))?;
    let excerpt = block[..dots].trim_end_matches([' ', '[', '(', '.']);
    (excerpt.len() >= SHORTEST_EXCERPT).then_some(excerpt)
}
