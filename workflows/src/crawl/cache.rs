//! The file that keeps where short links lead.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use hashbrown::{HashMap, HashSet};
use linkweave_lru::{page_url, unwrapped};
use linkweave_pages::{Redirect, Step, Url};

use crate::{Error, Result};

/// The first line, which names the format. Each later line is a URL, a tab, and where it redirects.
const HEADER: &str = "# linkweave short links, format 1\n";

pub(super) struct Cache {
    file: File,
    /// Where the lines of this call begin.
    start: u64,
}

impl Cache {
    /// Locks the file, creating it if need be, and gives its redirects too.
    pub fn open(path: &Path) -> Result<(HashMap<String, Step<String>>, Self)> {
        let failed = |error| Error::io(path.display(), error);
        let mut file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)
            .map_err(failed)?;
        file.try_lock()
            .map_err(|_| Error::input(path.display(), "the cache is in use by another call"))?;

        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(failed)?;
        if !bytes.starts_with(HEADER.as_bytes()) && !bytes.is_empty() {
            return Err(Error::input(
                path.display(),
                "this is not a cache of short links, and is left as it is",
            ));
        }

        // A process that was killed may have left half a line.
        bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1));
        file.set_len(bytes.len() as u64).map_err(failed)?;
        file.seek(SeekFrom::End(0)).map_err(failed)?;
        if bytes.is_empty() {
            file.write_all(HEADER.as_bytes()).map_err(failed)?;
        }

        let start = file.stream_position().map_err(failed)?;
        Ok((parse_redirects(&String::from_utf8_lossy(&bytes)), Self { file, start }))
    }

    pub fn add(&mut self, from: &Url, to: &Url) -> io::Result<()> {
        self.file.write_all(format!("{from}\t{to}\n").as_bytes())
    }

    /// Removes the lines that this call added for these links.
    pub fn remove(&mut self, links: &[String]) -> io::Result<()> {
        let links: HashSet<_> = links.iter().map(String::as_str).collect();
        let mut lines = String::new();
        self.file.seek(SeekFrom::Start(self.start))?;
        self.file.read_to_string(&mut lines)?;
        let is_kept = |line: &&str| line.split_once('\t').is_some_and(|(from, _)| !links.contains(from));
        let kept: String = lines.split_inclusive('\n').filter(is_kept).collect();
        self.file.set_len(self.start)?;
        self.file.seek(SeekFrom::End(0))?;
        self.file.write_all(kept.as_bytes())
    }
}

fn parse_redirects(text: &str) -> HashMap<String, Step<String>> {
    let mut redirects = HashMap::new();
    for (from, to) in text.lines().filter_map(|line| line.split_once('\t')) {
        let (Ok(from), Ok(to)) = (Url::parse(from), Url::parse(to)) else {
            continue;
        };
        // Files of earlier releases may hold walls. Those links are asked again.
        let redirect = Redirect {
            from: &from,
            to: &to,
            status: None,
        };
        if redirect.names_a_wall() {
            continue;
        }
        // Such files may also hold a tracker or a wrapper that was not known then.
        let target = page_url(unwrapped(to));
        redirects.insert(page_url(from).into(), Step::Redirect(target.into(), None));
    }
    redirects
}
