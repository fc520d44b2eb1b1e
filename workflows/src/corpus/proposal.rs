//! What adding some URLs would do, for the user to look over.

use hashbrown::HashMap;
use linkweave_lru::{Boundary, Key, Prefix};

use super::Corpus;
use super::add::{AddOptions, Candidate, Candidates, Urls};
use super::boundaries::{as_url, key};
use super::state::State;
use crate::table::build::{numbers, texts};
use crate::table::{Table, free_name};
use crate::{Job, Result};

pub(super) const COLUMNS: [&str; 6] = ["url", "stems", "boundary", "name", "entity", "note"];
/// A path of more segments is more likely a page than a site.
const DEEP: usize = 1;
#[rustfmt::skip]
const LANGUAGES: &[&str] = &[
    "ar", "cs", "da", "de", "el", "en", "eng", "english", "es", "fi", "fr", "fra", "francais", "he", "hu", "it", "ja",
    "jp", "ko", "nl", "no", "pl", "pt", "ro", "ru", "sv", "tr", "uk", "zh",
];

impl Corpus {
    /// For each URL: its `stems`, the `boundary` and the `name` that it would get, the `entity` that has that
    /// boundary already, and a `note` if it needs a look; then the table's other columns. Nothing is changed.
    ///
    /// [`add`](Self::add) takes this table back. A `boundary` may be changed to another prefix, or to a rule's name.
    pub fn propose(&self, urls: Urls, options: &AddOptions, job: &Job) -> Result<Table> {
        let Candidates { loaded, url_column, used_columns, rows } = Candidates::read(urls, options, job)?;
        let readable = || rows.iter().map(|row| row.as_ref()?.as_ref().ok());
        let mut sharers = HashMap::<&Prefix, Vec<usize>>::new();
        for (at, prefix) in readable().enumerate().filter_map(|(at, row)| Some((at, row?.prefixes.first()?))) {
            sharers.entry(prefix).or_default().push(at);
        }
        let (holders, notes) = self.read(|state, _| {
            let holder =
                |row: Option<&Candidate>| Some(state.entity(state.boundaries.holder(row?.prefixes.first()?)?).id);
            let note = |(at, row): (usize, &Option<Result<Candidate, String>>)| match row.as_ref()? {
                Ok(row) => {
                    let twin = sharers.get(row.prefixes.first()?)?.iter().find(|&&other| other != at);
                    let twin = twin.and_then(|&twin| rows[twin].as_ref()?.as_ref().ok());
                    Some(notes(row, twin, state).join("; ")).filter(|note| !note.is_empty())
                }
                Err(cause) => Some(cause.clone()),
            };
            Ok((numbers(readable().map(holder)), texts(rows.iter().enumerate().map(note))))
        })?;
        let stems = |row: Option<&Candidate>| Some(stems(&key(row?.start_pages.first()?)?));
        let boundary =
            |row: Option<&Candidate>| Some(row?.prefixes.iter().map(Prefix::to_string).collect::<Vec<_>>().join(" "));
        let batch = loaded.table.to_batch()?;
        let own = [
            batch.column(url_column).clone(),
            texts(readable().map(stems)),
            texts(readable().map(boundary)),
            texts(readable().map(|row| Some(row?.name()))),
            holders,
            notes,
        ];
        let mut columns: Vec<_> = COLUMNS.map(String::from).into_iter().zip(own).collect();
        for at in (0..batch.num_columns()).filter(|at| !used_columns.contains(at)) {
            let name =
                free_name(&loaded.layout.columns[at], "_given", |name| columns.iter().any(|(taken, _)| taken == name));
            columns.push((name, batch.column(at).clone()));
        }
        Table::from_fields(columns.into_iter().map(|(name, array)| Table::field(&name, array)))
    }

    /// The boundaries that a URL or a prefix could have, from the widest to the narrowest.
    pub fn boundaries_along(text: &str) -> Vec<String> {
        let url = if key(text).is_some() { text.to_owned() } else { as_url(text) };
        key(&url).map(|key| cuts(&key).iter().map(Prefix::to_string).collect()).unwrap_or_default()
    }
}

pub(super) fn cuts(key: &Key<'_>) -> Vec<Prefix> {
    let paths = (0..=key.tail().segments().count().min(20)).map(Boundary::Path);
    let mut cuts: Vec<_> =
        [Boundary::Domain].into_iter().chain(paths).chain([Boundary::Page]).map(|rule| rule.cut(key)).collect();
    cuts.dedup();
    cuts
}

/// From the general to the specific: `.gov | nasa | earth. | /topics`.
fn stems(key: &Key<'_>) -> String {
    let (host, page) = (key.host(), Boundary::Page.cut(key));
    let suffix = linkweave_lru::public_suffix(host);
    let mut stems = match host.strip_suffix(suffix).filter(|_| !key.is_address()) {
        Some(rest) => {
            let labels = rest
                .rsplit('.')
                .skip(1)
                .enumerate()
                .map(|(at, label)| format!("{label}{}", if at > 0 { "." } else { "" }));
            [format!(".{suffix}")].into_iter().chain(labels).collect()
        }
        None => vec![Boundary::Subdomain.cut(key).to_string()],
    };
    let tail = page.tail();
    let (path, query) = tail.split_once('?').unwrap_or((&tail, ""));
    stems.extend(path.split('/').filter(|segment| !segment.is_empty()).map(|segment| format!("/{segment}")));
    stems.extend((!query.is_empty()).then(|| format!("?{query}")));
    stems.join(" | ")
}

fn notes(row: &Candidate, twin: Option<&Candidate>, state: &State) -> Vec<String> {
    let mut notes = Vec::new();
    notes.extend(twin.map(|twin| {
        format!("the same entity as {}", twin.start_pages.first().cloned().unwrap_or_else(|| twin.name()))
    }));
    for prefix in &row.prefixes {
        let url = as_url(&prefix.to_string());
        let Some(key) = key(&url) else { continue };
        let described = |slot| format!("{}, which is {}", state.entity(slot), state.entity(slot).status.name());
        match (state.boundaries.holder(prefix), state.boundaries.decided_owner(&url)) {
            (Some(holder), _) => notes.push(format!("{prefix} is already owned by {}", described(holder))),
            (None, Some(outer)) => notes.push(format!("it lies inside {}", described(outer))),
            (None, None) => {}
        }
        let tail = key.tail();
        let (account, depth) = (Boundary::account(&key), tail.segments().count());
        let is_language = |segment: &[u8]| {
            let name = String::from_utf8_lossy(&segment[1..]).to_lowercase();
            let code = name
                .split_once(['-', '_'])
                .filter(|(_, country)| country.len() == 2)
                .map_or(name.as_str(), |(code, _)| code);
            LANGUAGES.contains(&code)
        };
        notes.extend(match account {
            _ if row.prefixes.len() > 1 || account.as_ref() == Some(prefix) => None,
            _ if key.is_short_link() => Some("a short link: resolve it first".to_owned()),
            Some(account) if depth > 0 => Some(format!("a deep path, inside {account}")),
            _ if depth > 0 && tail.segments().all(|segment| is_language(&segment)) => {
                Some("the path is only a language: the site's other languages would be left out".to_owned())
            }
            _ if depth > DEEP || !tail.parameters().is_empty() || prefix.tail().contains('.') => {
                Some("a deep path: is it a page rather than a site?".to_owned())
            }
            _ => None,
        });
    }
    notes
}
