//! A data folder, and its files of text and of passages.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::names::{as_the_original_cuts, escaped, unescaped};
use super::records::Steps;
use crate::table::{Output, parse_json, remove_abandoned};
use crate::{Error, Result};

pub(super) const HTMLS: &str = "all_htmls";
pub(super) const TEXTS: &str = "all_text";
pub(super) const PASSAGES: &str = "passages";
pub(super) const RECORDS: &str = "records";
pub(super) const JOURNAL: &str = "unfinished.jsonl";
const STEPS: &str = "steps.json";

#[derive(Debug, Clone)]
pub(super) struct Folder(pub PathBuf);

/// A file of `all_text/` or `passages/`.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct SiteFile<P> {
    pub platform: String,
    pub area: String,
    pub pages: Vec<P>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct PassagePage {
    pub page_id: PageId,
    pub source: String,
    pub passages: Vec<Passage>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Passage {
    pub terms: Vec<String>,
    pub text: Vec<String>,
}

/// The original scraper writes it as text.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged, expecting = "a page_id that is a whole number")]
pub(super) enum PageId {
    Number(u64),
    Text(String),
}

impl PageId {
    pub fn number(&self) -> Option<u64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.trim().parse().ok(),
        }
    }
}

/// Where a file of text or passages is, and whose its path says that it is.
#[derive(Debug, Clone)]
pub(super) struct Filed {
    pub path: PathBuf,
    pub area: String,
    pub site: String,
}

impl Folder {
    /// Fails unless it has one of these subfolders.
    pub fn open(path: &Path, needed: &[&str], made_by: &str) -> Result<Self> {
        fs::metadata(path).map_err(|error| Error::io(path.display(), error))?;
        if needed.iter().any(|name| path.join(name).is_dir()) {
            return Ok(Self(path.to_owned()));
        }
        if path.join(RECORDS).join(JOURNAL).exists() {
            return Err(Error::input(
                path.display(),
                "its scrape has not ended; if it was interrupted, run it again to go on",
            ));
        }
        let run = entries(path)?
            .into_iter()
            .rfind(|inner| needed.iter().any(|name| inner.join(name).is_dir()));
        let advice = run.map_or_else(
            || format!("run {made_by} first"),
            |run| format!("did you mean {}?", run.display()),
        );
        Err(Error::input(
            path.display(),
            format!("it has no folder {}; {advice}", needed.join(" or ")),
        ))
    }

    /// Removes the half-written files that killed runs left. Each step that writes calls it once.
    pub fn remove_abandoned(&self) {
        const LEVELS: usize = 3;
        let mut folders = Vec::from([HTMLS, TEXTS, PASSAGES, RECORDS].map(|name| self.0.join(name)));
        for _ in 0..LEVELS {
            for folder in std::mem::take(&mut folders) {
                remove_abandoned(&folder);
                folders.extend(entries(&folder).into_iter().flatten().filter(|path| path.is_dir()));
            }
        }
    }

    pub fn path_of(&self, step: &str, area: &str, site: &str) -> PathBuf {
        self.0.join(step).join(escaped(area)).join(escaped(site) + ".json")
    }

    /// A site's file of a step, under our name for it or else the original scraper's.
    pub fn find(&self, step: &str, area: &str, site: &str) -> Option<PathBuf> {
        let (cut_area, cut_site) = as_the_original_cuts(area, site);
        let theirs = self.path_of(
            step,
            &cut_area,
            &if step == PASSAGES { cut_site + ".json" } else { cut_site },
        );
        [self.path_of(step, area, site), theirs]
            .into_iter()
            .find(|path| path.is_file())
    }

    /// Every file of a step, in order.
    pub fn filed(&self, step: &str) -> Result<Vec<Filed>> {
        let name = |path: &Path| unescaped(&path.file_name().unwrap_or_default().to_string_lossy());
        let mut all = Vec::new();
        for area in entries(&self.0.join(step))?.into_iter().filter(|path| path.is_dir()) {
            let filed = |path: PathBuf| Filed {
                area: name(&area),
                site: name(&path.with_extension("")),
                path,
            };
            all.extend(json_files(&area)?.into_iter().map(filed));
        }
        Ok(all)
    }

    pub fn steps(&self) -> Result<Steps> {
        Ok(read_if_there(&self.0.join(RECORDS).join(STEPS))?.unwrap_or_default())
    }

    pub fn save_steps(&self, steps: &Steps) -> Result<()> {
        write(&self.0.join(RECORDS).join(STEPS), steps)
    }
}

/// In order; none if there is no such folder. Hidden ones, as systems and editors leave, do not count.
pub(super) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let listed = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listed.map_err(|error| Error::io(folder.display(), error))?;
    paths.retain(|path| {
        !path
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    });
    paths.sort_unstable();
    Ok(paths)
}

pub(super) fn json_files(folder: &Path) -> Result<Vec<PathBuf>> {
    Ok(entries(folder)?
        .into_iter()
        .filter(|path| path.extension().is_some_and(|ending| ending == "json") && path.is_file())
        .collect())
}

pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    parse_json(
        &fs::read(path).map_err(|error| Error::io(path.display(), error))?,
        &path.display().to_string(),
    )
}

pub(super) fn read_if_there<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    path.is_file().then(|| read(path)).transpose()
}

/// Whole or not at all. It is all ASCII, so that a script which opens it with the system's encoding reads it right.
pub(super) fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    let failed = |error| Error::io(path.display(), error);
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(failed)?;
    let mut output = Output::data_file(path)?;
    let mut buffer = BufWriter::new(&mut output);
    value
        .serialize(&mut serde_json::Serializer::with_formatter(&mut buffer, Ascii))
        .map_err(|error| failed(error.into()))?;
    buffer.flush().map_err(failed)?;
    drop(buffer);
    output.finish()
}

struct Ascii;

impl serde_json::ser::Formatter for Ascii {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, writer: &mut W, fragment: &str) -> std::io::Result<()> {
        let mut rest = fragment;
        loop {
            let plain;
            (plain, rest) = rest.split_at(encoding_rs::Encoding::ascii_valid_up_to(rest.as_bytes()));
            writer.write_all(plain.as_bytes())?;
            let Some(letter) = rest.chars().next() else {
                return Ok(());
            };
            letter
                .encode_utf16(&mut [0; 2])
                .iter()
                .try_for_each(|unit| write!(writer, "\\u{unit:04x}"))?;
            rest = &rest[letter.len_utf8()..];
        }
    }
}
