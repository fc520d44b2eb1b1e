//! Cutting a page's text into passages, and the table of those.

use arrow_array::ArrayRef;
use hashbrown::HashMap;
use linkweave_pages::Terms;

use super::folder::{PageId, Passage, PassagePage, SiteFile};
use super::names::identity;
use super::runs::Page;
use super::text::TextPage;
use crate::table::build::{numbers, texts, times};
use crate::topics::ids::PassageIds;

impl PassagePage {
    /// A page's passages, with `context` sentences on each side of a term.
    pub fn of(page: &TextPage, terms: &Terms, context: usize) -> Self {
        let blocks = page.blocks();
        let mut passages = Vec::new();
        for excerpt in terms.excerpts(&blocks, |_| true, context) {
            passages.push(Passage {
                terms: excerpt.terms.into_iter().map(String::from).collect(),
                text: excerpt
                    .sentences
                    .iter()
                    .map(|sentence| format!("{sentence}\n"))
                    .collect(),
            });
        }
        let page_id = match page.page_id.number() {
            Some(number) => PageId::Number(number),
            None => page.page_id.clone(),
        };
        Self {
            page_id,
            source: page.source.clone(),
            passages,
        }
    }
}

/// A passage as a row of the table that users code.
#[derive(Debug, Clone)]
pub(super) struct PassageRow {
    pub id: String,
    area: String,
    site: String,
    page_id: Option<u64>,
    url: String,
    fetched_at: Option<i64>,
    terms: String,
    text: String,
}

impl PassageRow {
    /// The rows of a site's file. `copies` tell when its pages were fetched.
    pub fn all_of(file: &SiteFile<PassagePage>, copies: &[Page]) -> Vec<Self> {
        let times: HashMap<_, _> = copies
            .iter()
            .map(|page| (identity(&page.note.url), page.note.fetched_at))
            .collect();
        let mut rows = Vec::new();
        let mut ids = PassageIds::default();
        for page in file.pages.iter().filter(|page| !page.passages.is_empty()) {
            let url = identity(&page.source);
            for passage in &page.passages {
                let sentences: Vec<_> = passage.text.iter().map(|sentence| sentence.trim()).collect();
                let text = sentences.join("\n");
                let id = ids.next([&file.area, &file.platform, &url, &text]);
                let terms = passage.terms.join(", ");
                // The original scraper writes a passage with no term for a page that has no hit.
                if terms.is_empty() {
                    continue;
                }
                rows.push(Self {
                    id,
                    area: file.area.clone(),
                    site: file.platform.clone(),
                    page_id: page.page_id.number(),
                    url: page.source.clone(),
                    fetched_at: times.get(&url).copied().flatten(),
                    terms,
                    text,
                });
            }
        }
        rows
    }

    pub fn columns(rows: &[Self]) -> [(&'static str, ArrayRef); 8] {
        [
            ("id", texts(rows.iter().map(|row| Some(&row.id)))),
            ("area", texts(rows.iter().map(|row| Some(&row.area)))),
            ("site", texts(rows.iter().map(|row| Some(&row.site)))),
            ("page_id", numbers(rows.iter().map(|row| row.page_id))),
            ("url", texts(rows.iter().map(|row| Some(&row.url)))),
            ("fetched_at", times(rows.iter().map(|row| row.fetched_at))),
            ("terms", texts(rows.iter().map(|row| Some(&row.terms)))),
            ("text", texts(rows.iter().map(|row| Some(&row.text)))),
        ]
    }
}
