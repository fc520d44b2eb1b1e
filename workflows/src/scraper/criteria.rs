//! The rule for which pages are kept.

use linkweave_pages::{Language, Terms};

#[derive(Default)]
pub(super) struct Criteria {
    /// For each area.
    pub terms: Vec<Terms>,
    pub size_cutoff: usize,
    pub language: Option<Language>,
}

#[derive(Default)]
pub(super) struct Verdict {
    pub has_text: bool,
    /// Long enough, and in the language.
    is_fit: bool,
    /// For each area.
    has_term: Vec<bool>,
}

impl Criteria {
    /// Judges a page by the blocks of its text.
    pub fn judge(&self, blocks: &[impl AsRef<str>]) -> Verdict {
        let length = blocks
            .iter()
            .map(|block| block.as_ref().chars().count() + 1)
            .sum::<usize>()
            .saturating_sub(1);
        let is_in_language = || {
            self.language
                .is_none_or(|wanted| Language::of(blocks).is_none_or(|found| found == wanted))
        };
        let has_term = |terms: &Terms| blocks.iter().any(|block| !terms.found_in(block.as_ref()).is_empty());
        Verdict {
            has_text: length > 0,
            is_fit: length >= self.size_cutoff && is_in_language(),
            has_term: self.terms.iter().map(has_term).collect(),
        }
    }
}

impl Verdict {
    pub fn has_term(&self, area: usize) -> bool {
        self.has_term.get(area) == Some(&true)
    }

    pub fn keeps(&self, area: usize) -> bool {
        self.is_fit && self.has_term(area)
    }
}
