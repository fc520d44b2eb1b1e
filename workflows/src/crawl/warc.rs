//! A crawl's responses, kept in a file if the user asked for one.

use std::io;
use std::path::{Path, PathBuf};

use linkweave_crawl_core::{Response, Url, Warc};

use crate::table::Output;
use crate::{Error, Result};

#[derive(Default)]
pub(crate) struct WarcFile {
    open: Option<(Warc<Output>, PathBuf)>,
    fault: Option<io::Error>,
}

impl WarcFile {
    /// Gzipped if the name ends in `.gz`.
    pub fn create(path: Option<&Path>) -> Result<Self> {
        path.map_or_else(|| Ok(Self::default()), |path| Self::after(Output::plain_file(path)?, path))
    }

    /// Keeps what the file already has, for jobs that do not fetch again what an earlier run did.
    #[cfg(any(feature = "corpus", feature = "scraper"))]
    pub fn extend(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.filter(|path| path.is_file()) else { return Self::create(path) };
        let mut output = Output::plain_file(path)?;
        let copied = std::fs::File::open(path).and_then(|mut earlier| io::copy(&mut earlier, &mut output));
        copied.map_err(|error| Error::io(path.display(), error))?;
        Self::after(output, path)
    }

    fn after(output: Output, path: &Path) -> Result<Self> {
        let gzip = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
        let warc = Warc::new(output, gzip).map_err(|error| Error::io(path.display(), error))?;
        Ok(Self { open: Some((warc, path.to_owned())), fault: None })
    }

    pub fn add(&mut self, url: &Url, response: &Response) {
        self.fault = self.fault.take().or_else(|| self.open.as_mut()?.0.add(url, response).err());
    }

    pub fn has_failed(&self) -> bool {
        self.fault.is_some()
    }

    pub fn finish(self) -> Result<()> {
        match (self.open, self.fault) {
            (None, _) => Ok(()),
            (Some((warc, _)), None) => warc.into_inner().finish(),
            (Some((_, path)), Some(error)) => Err(Error::io(path.display(), error)),
        }
    }
}
