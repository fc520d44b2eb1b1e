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
        let Some(path) = path else { return Ok(Self::default()) };
        let gzip = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
        let warc = Warc::new(Output::plain_file(path)?, gzip).map_err(|error| Error::io(path.display(), error))?;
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
