//! The rule for which pages are kept.

use linkweave_pages::{Language, Terms};

#[derive(Default)]
pub(super) struct Criteria {
    /// The terms of each area.
    pub terms: Vec<Terms>,
    pub size_cutoff: usize,
    pub language: Option<Language>,
}

/// What the criteria make of one page.
#[derive(Default)]
pub(super) struct Verdict {
    pub has_text: bool,
    /// Whether the text is long enough, and in the right language.
    is_fit: bool,
    /// For each area, whether the text has one of its terms.
    has_term: Vec<bool>,
}

impl Criteria {
    /// Judges a page by the blocks of its text.
    pub fn judge(&self, blocks: &[impl AsRef<str>]) -> Verdict {
        // The length of the blocks with a line end between each two.
        let with_line_ends: usize = blocks.iter().map(|block| block.as_ref().chars().count() + 1).sum();
        let length = with_line_ends.saturating_sub(1);
        let has_term = |terms: &Terms| blocks.iter().any(|block| !terms.found_in(block.as_ref()).is_empty());
        Verdict {
            has_text: length > 0,
            is_fit: length >= self.size_cutoff && self.is_in_language(blocks),
            has_term: self.terms.iter().map(has_term).collect(),
        }
    }

    /// A text whose language cannot be told passes.
    fn is_in_language(&self, blocks: &[impl AsRef<str>]) -> bool {
        let Some(wanted) = self.language else { return true };
        Language::of(blocks).is_none_or(|found| found == wanted)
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
