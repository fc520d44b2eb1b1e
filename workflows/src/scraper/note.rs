//! A capture as `records/` keeps it: without its body, and with its place in the scrape.

use linkweave_pages::{Candidate, Capture, Failure, Outcome, Source, Summary, milliseconds};
use serde::{Deserialize, Deserializer, Serialize};

use super::names::identity;

/// How a page's last fetch went.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Note {
    pub url: String,
    /// The URLs that its redirects went through, the last included.
    #[serde(deserialize_with = "identities")]
    pub also_at: Vec<String>,
    /// 0 for a seed.
    pub depth: u32,
    /// In milliseconds since 1970.
    pub fetched_at: Option<i64>,
    pub outcome: NoteOutcome,
    pub status: Option<u16>,
    pub error: Option<String>,
    /// It has no text, or it redirected to a page with no term, such as a login. An earlier copy is then the better
    /// one.
    pub is_doubtful: bool,
    /// The crawler took its failure for a temporary one.
    pub is_transient: bool,
    /// The page may be cut short.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_partial: bool,
}

/// What became of a page, which may never have been requested.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "&str")]
pub(super) enum NoteOutcome {
    /// The crawler tried it.
    Tried(Outcome),
    /// The user saved it by hand.
    Saved,
    /// It has not been requested yet. It is linked from a page that only `fill` could fetch.
    NotTried,
    /// The budget for the whole crawl was spent.
    OverBudget,
    /// It failed, and no record says how.
    #[default]
    Failed,
}

impl NoteOutcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::Tried(outcome) => outcome.name(),
            Self::Saved => "saved",
            Self::NotTried => "not-tried",
            Self::OverBudget => "over-budget",
            Self::Failed => "failed",
        }
    }
}

impl From<NoteOutcome> for &str {
    fn from(outcome: NoteOutcome) -> Self {
        outcome.name()
    }
}

impl From<String> for NoteOutcome {
    fn from(name: String) -> Self {
        let own = [Self::Saved, Self::NotTried, Self::OverBudget]
            .into_iter()
            .find(|own| own.name() == name);
        own.or(Outcome::from_name(&name).map(Self::Tried)).unwrap_or_default()
    }
}

/// An older record may hold a tracker that was not known then.
fn identities<'de, D: Deserializer<'de>>(urls: D) -> Result<Vec<String>, D::Error> {
    Ok(Vec::<String>::deserialize(urls)?
        .iter()
        .map(|url| identity(url))
        .collect())
}

impl From<&Capture> for Note {
    fn from(capture: &Capture) -> Self {
        let outcome = capture.outcome();
        let mut error = capture.error().map(String::from);
        if error.is_none() && outcome == Outcome::File {
            error = Some(describe_file(capture.media_type.as_deref()));
        }
        Self {
            url: capture.url.to_string(),
            fetched_at: Some(milliseconds(capture.time)),
            outcome: if capture.source == Source::Saved {
                NoteOutcome::Saved
            } else {
                NoteOutcome::Tried(outcome)
            },
            status: capture.status,
            error,
            is_transient: capture.is_transient(),
            is_partial: capture.is_partial,
            ..Self::default()
        }
    }
}

fn describe_file(media_type: Option<&str>) -> String {
    match media_type {
        Some("application/pdf") => "it is a PDF, not a web page; its text can be given to fill by hand".to_owned(),
        kind => format!("it is a file ({}), not a web page", kind.unwrap_or("of no stated type")),
    }
}

impl From<Failure> for Note {
    fn from(failure: Failure) -> Self {
        Self::without_capture(NoteOutcome::Tried(failure.outcome), failure.message)
    }
}

impl Note {
    fn without_capture(outcome: NoteOutcome, error: impl Into<String>) -> Self {
        Self {
            outcome,
            error: Some(error.into()),
            ..Self::default()
        }
    }

    pub fn over_budget() -> Self {
        Self::without_capture(NoteOutcome::OverBudget, "not requested: the page budget was spent")
    }

    pub fn out_of_scope() -> Self {
        Self::without_capture(NoteOutcome::Tried(Outcome::Redirect), "it redirects out of scope")
    }

    pub fn not_tried(url: String, depth: u32) -> Self {
        let error = "not requested yet: the page that links to it had failed";
        Self {
            url,
            depth,
            is_transient: true,
            ..Self::without_capture(NoteOutcome::NotTried, error)
        }
    }

    /// For a page that was sent, for the time being, to a place out of scope.
    pub fn sent_away(url: String, depth: u32, place: &str) -> Self {
        let error = format!("like several others, it was sent for now to {place}, which is out of scope");
        Self {
            url,
            depth,
            is_transient: true,
            ..Self::without_capture(NoteOutcome::Tried(Outcome::Redirect), error)
        }
    }

    pub fn is(&self, outcome: Outcome) -> bool {
        self.outcome == NoteOutcome::Tried(outcome)
    }

    /// Where its redirects end, or its own URL if it has none.
    pub fn final_url(&self) -> &str {
        self.also_at.last().unwrap_or(&self.url)
    }

    /// Whether a later try might give a page.
    pub fn is_worth_retrying(&self) -> bool {
        use Outcome::{Blocked, HttpError, NotRendered, Robots, Timeout, TooSlow, Unreachable, Wall};
        if self.is_transient {
            return true;
        }
        match self.outcome {
            NoteOutcome::OverBudget => true,
            NoteOutcome::Tried(Blocked | Wall | Unreachable | Timeout | TooSlow | NotRendered) => true,
            // Records of earlier releases lack the flag.
            NoteOutcome::Tried(HttpError) => self.status.is_some_and(|status| matches!(status, 408 | 429 | 500..)),
            // The sentence has ended in different words in different releases.
            NoteOutcome::Tried(Robots) => self
                .error
                .as_ref()
                .is_some_and(|error| error.contains("robots.txt could not be ")),
            _ => false,
        }
    }

    /// For a copy that has HTML, the facts by which the copy that counts is chosen.
    pub fn candidate(&self) -> Candidate {
        Candidate::from(Summary {
            time: self.fetched_at.unwrap_or(i64::MIN),
            source: if self.outcome == NoteOutcome::Saved {
                Source::Saved
            } else {
                Source::Live
            },
            outcome: if self.is(Outcome::NotRendered) {
                Outcome::NotRendered
            } else {
                Outcome::Page
            },
            status: self.status,
            // Like one that is cut short, a doubtful copy may lack what the page says.
            is_partial: self.is_partial || self.is_doubtful,
            // Links matter only when a copy is compared with a redirect.
            has_links: false,
        })
    }
}
