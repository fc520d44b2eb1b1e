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
        file.set_len(bytes.len() as u64)
            .and_then(|()| file.seek(SeekFrom::End(0)))
            .map_err(failed)?;
        if bytes.is_empty() {
            file.write_all(HEADER.as_bytes()).map_err(failed)?;
        }
        let mut hops = HashMap::new();
        for (from, to) in String::from_utf8_lossy(&bytes)
            .lines()
            .filter_map(|line| line.split_once('\t'))
        {
            // Files of earlier releases may hold walls. Those links are asked again.
            if let (Ok(from), Ok(to)) = (Url::parse(from), Url::parse(to))
                && !(Redirect {
                    from: &from,
                    to: &to,
                    status: None,
                })
                .names_a_wall()
            {
                // They may also hold a tracker or a wrapper that was not known then.
                hops.insert(
                    page_url(from).into(),
                    Step::Redirect(page_url(unwrapped(to)).into(), None),
                );
            }
        }
        let start = file.stream_position().map_err(failed)?;
        Ok((hops, Self { file, start }))
    }

    pub fn add(&mut self, from: &Url, to: &Url) -> io::Result<()> {
        self.file.write_all(format!("{from}\t{to}\n").as_bytes())
    }

    /// Removes the lines that this call added for these links.
    pub fn take_back(&mut self, links: &[String]) -> io::Result<()> {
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
