//! A data folder, and its files of text and of passages.

use std::fs;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::names::{escaped, original_scraper_names, unescaped};
use super::records::Steps;
use super::runs::Site;
use crate::table::{Output, parse_json, remove_abandoned};
use crate::{Error, Result};

pub(super) const HTMLS: &str = "all_htmls";
pub(super) const TEXTS: &str = "all_text";
pub(super) const PASSAGES: &str = "passages";
pub(super) const RECORDS: &str = "records";
pub(super) const JOURNAL: &str = "unfinished.jsonl";
const STEPS: &str = "steps.json";

/// A scraper's data folder.
#[derive(Debug, Clone)]
pub(super) struct Folder {
    pub path: PathBuf,
}

/// A file of `all_text/` or `passages/`.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct SiteFile<P> {
    /// The site's name.
    pub platform: String,
    pub area: String,
    pub pages: Vec<P>,
}

impl<P> SiteFile<P> {
    pub fn new(area: &str, site: &str, pages: Vec<P>) -> Self {
        Self {
            platform: site.to_owned(),
            area: area.to_owned(),
            pages,
        }
    }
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

/// A page's id in a file. We write a number, and the original scraper writes text.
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

/// A file of text or of passages.
#[derive(Debug, Clone)]
pub(super) struct FoundFile<'s> {
    pub path: PathBuf,
    pub area: String,
    pub site_name: String,
    /// Its site in `all_htmls/`. If there is none, the area and the name come from the path.
    pub site: Option<&'s Site>,
}

impl FoundFile<'_> {
    /// Whether the path is the one that we give this site's file.
    fn has_our_name_for(&self, site: &Site) -> bool {
        // A long name is cut in a file's name.
        let fits = |whole: &str, in_path: &str| whole == in_path || unescaped(&escaped(whole)) == in_path;
        fits(&site.area, &self.area) && fits(&site.name, &self.site_name)
    }

    fn has_original_name_for(&self, site: &Site) -> bool {
        let (area, name) = original_scraper_names(&site.area, &site.name);
        area == self.area && name == self.site_name.trim_end_matches(".json")
    }
}

impl Folder {
    /// Opens a folder that has one of the `needed` subfolders. `made_by` is the step that makes them.
    pub fn open(path: &Path, needed: &[&str], made_by: &str) -> Result<Self> {
        fs::metadata(path).map_err(|error| Error::io(path.display(), error))?;
        let has_needed = |folder: &Path| needed.iter().any(|name| folder.join(name).is_dir());
        if has_needed(path) {
            return Ok(Self { path: path.to_owned() });
        }

        if path.join(RECORDS).join(JOURNAL).exists() {
            let cause = "its scrape has not ended; if it was interrupted, run it again to go on";
            return Err(Error::input(path.display(), cause));
        }
        let advice = match entries(path)?.into_iter().rfind(|inner| has_needed(inner)) {
            Some(inner) => format!("did you mean {}?", inner.display()),
            None => format!("run {made_by} first"),
        };
        Err(Error::input(
            path.display(),
            format!("it has no folder {}; {advice}", needed.join(" or ")),
        ))
    }

    /// Removes the half-written files that killed runs left. Each step that writes calls it once.
    pub fn remove_abandoned(&self) {
        // The deepest files are in `records/text/AREA/`.
        const LEVELS: usize = 3;
        for name in [HTMLS, TEXTS, PASSAGES, RECORDS] {
            remove_abandoned_under(&self.path.join(name), LEVELS);
        }
    }

    pub fn path_of(&self, step: &str, area: &str, site: &str) -> PathBuf {
        self.path.join(step).join(escaped(area)).join(escaped(site) + ".json")
    }

    /// A site's file of a step, under our name for it or else the original scraper's.
    fn find(&self, step: &str, area: &str, site: &str) -> Option<PathBuf> {
        let (their_area, mut their_site) = original_scraper_names(area, site);
        if step == PASSAGES {
            // The original scraper's files of passages end in `.json.json`.
            their_site.push_str(".json");
        }
        let paths = [
            self.path_of(step, area, site),
            self.path_of(step, &their_area, &their_site),
        ];
        paths.into_iter().find(|path| path.is_file())
    }

    /// The pages in a site's file of a step. There are none if there is no such file.
    pub fn read_pages<P: DeserializeOwned>(&self, step: &str, area: &str, site: &str) -> Result<Vec<P>> {
        match self.find(step, area, site) {
            Some(path) => Ok(read::<SiteFile<P>>(&path)?.pages),
            None => Ok(Vec::new()),
        }
    }

    /// Every file of a step, in order, each with its site if that is among `sites`.
    ///
    /// A file that the original scraper wrote is left out if we have written our own for that site.
    pub fn files_with_sites<'s>(&self, step: &str, sites: &'s [Site]) -> Result<Vec<FoundFile<'s>>> {
        let mut files = Vec::new();
        for mut file in self.files(step)? {
            let ours = sites.iter().find(|site| file.has_our_name_for(site));
            if let Some(site) = ours.or_else(|| sites.iter().find(|site| file.has_original_name_for(site))) {
                let is_superseded = self
                    .find(step, &site.area, &site.name)
                    .is_some_and(|path| path != file.path);
                if is_superseded {
                    continue;
                }
                file.area.clone_from(&site.area);
                file.site_name.clone_from(&site.name);
                file.site = Some(site);
            }
            files.push(file);
        }
        Ok(files)
    }

    fn files<'s>(&self, step: &str) -> Result<Vec<FoundFile<'s>>> {
        let name = |path: &Path| unescaped(&path.file_name().unwrap_or_default().to_string_lossy());
        let mut files = Vec::new();
        for area in entries(&self.path.join(step))?.into_iter().filter(|path| path.is_dir()) {
            for path in json_files(&area)? {
                files.push(FoundFile {
                    area: name(&area),
                    site_name: name(&path.with_extension("")),
                    site: None,
                    path,
                });
            }
        }
        Ok(files)
    }

    pub fn steps(&self) -> Result<Steps> {
        Ok(read_if_there(&self.path.join(RECORDS).join(STEPS))?.unwrap_or_default())
    }

    pub fn save_steps(&self, steps: &Steps) -> Result<()> {
        write(&self.path.join(RECORDS).join(STEPS), steps)
    }
}

fn remove_abandoned_under(folder: &Path, levels: usize) {
    remove_abandoned(folder);
    if levels > 1 {
        for inner in entries(folder).unwrap_or_default().iter().filter(|path| path.is_dir()) {
            remove_abandoned_under(inner, levels - 1);
        }
    }
}

/// What a folder holds, in order. It is empty if there is no such folder.
///
/// Hidden files, which systems and editors leave, do not count.
pub(super) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let failed = |error| Error::io(folder.display(), error);
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).map_err(failed)? {
        let entry = entry.map_err(failed)?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            paths.push(entry.path());
        }
    }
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
    let bytes = fs::read(path).map_err(|error| Error::io(path.display(), error))?;
    parse_json(&bytes, &path.display().to_string())
}

pub(super) fn read_if_there<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    if path.is_file() { read(path).map(Some) } else { Ok(None) }
}

/// Writes a file of JSON, whole or not at all.
///
/// It is all ASCII, so that a script which opens it with the system's encoding reads it right.
pub(super) fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    let failed = |error| Error::io(path.display(), error);
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).map_err(failed)?;
    }
    let mut output = Output::data_file(path)?;
    let mut buffer = BufWriter::new(&mut output);
    value
        .serialize(&mut serde_json::Serializer::with_formatter(&mut buffer, Ascii))
        .map_err(|error| failed(error.into()))?;
    buffer.flush().map_err(failed)?;
    drop(buffer);
    output.finish()
}

/// A JSON formatter that escapes every letter outside ASCII.
struct Ascii;

impl serde_json::ser::Formatter for Ascii {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, writer: &mut W, fragment: &str) -> std::io::Result<()> {
        let mut rest = fragment;
        loop {
            let ascii_length = encoding_rs::Encoding::ascii_valid_up_to(rest.as_bytes());
            let (ascii, after) = rest.split_at(ascii_length);
            writer.write_all(ascii.as_bytes())?;
            let Some(letter) = after.chars().next() else {
                return Ok(());
            };
            for unit in letter.encode_utf16(&mut [0; 2]) {
                write!(writer, "\\u{unit:04x}")?;
            }
            rest = &after[letter.len_utf8()..];
        }
    }
}
