//! Zip files, which hold either a workbook or one table.

use std::fs::File;
use std::io;

use zip::ZipArchive;

use super::bytes::{Bytes, counted};
use super::folder::{is_hidden, is_table_name};
use super::pipe::{Interruptible, send_pieces};
use crate::job::quoted;
use crate::{Error, Job, Result};

const ARCHIVE_ADVICE: &str = "if it is a Darwin Core archive, give its path to rank or dwca_links";

pub(super) enum Zip {
    #[cfg(feature = "xlsx")]
    Workbook(Vec<u8>),
    Table(Bytes),
}

pub(super) fn open(name: &str, file: File, job: &Job) -> Result<Zip> {
    let damaged = |error| Error::input(name, format!("the file is truncated or damaged ({error})"));
    let mut zip = ZipArchive::new(file).map_err(damaged)?;
    let names = member_names(&zip);
    if names
        .iter()
        .any(|member| member.eq_ignore_ascii_case("[Content_Types].xml"))
    {
        return workbook(name, zip.into_inner());
    }
    let index = match tables_among(&names)[..] {
        _ if is_archive(&names) => return Err(Error::input(name, format!("this zip is no table; {ARCHIVE_ADVICE}"))),
        [only] => only,
        [] => {
            return Err(Error::input(
                name,
                format!("this zip has no table and is no xlsx workbook; {ARCHIVE_ADVICE}"),
            ));
        }
        [first, second, ..] => {
            let (first, second) = (quoted(&names[first]), quoted(&names[second]));
            let cause = format!("this zip has several tables, such as {first} and {second}: unpack it");
            return Err(Error::input(name, cause));
        }
    };
    let unreadable = |error| Error::input(name, format!("cannot unpack {}: {error}", quoted(&names[index])));
    let size = zip.by_index(index).map_err(unreadable)?.size();
    job.progress().begin(format!("reading {name}"), "B", Some(size))?;
    // A member borrows its zip, so a thread owns both.
    let member = Interruptible::fed_by(job.progress().clone(), move |sender| match zip.by_index(index) {
        Ok(member) => send_pieces(member, &sender),
        Err(error) => drop(sender.send(Err(io::Error::other(error)))),
    });
    Ok(Zip::Table(counted(member, job)))
}

#[cfg(feature = "xlsx")]
fn workbook(name: &str, mut file: File) -> Result<Zip> {
    use std::io::{Read, Seek};
    let mut bytes = Vec::new();
    file.rewind()
        .and_then(|()| file.read_to_end(&mut bytes))
        .map_err(|error| Error::io(name, error))?;
    Ok(Zip::Workbook(bytes))
}

#[cfg(not(feature = "xlsx"))]
fn workbook(name: &str, _: File) -> Result<Zip> {
    Err(Error::input(name, "reading a workbook takes the feature xlsx"))
}

fn member_names(zip: &ZipArchive<File>) -> Vec<String> {
    zip.file_names()
        .map(|name| name.map(String::from).unwrap_or_default())
        .collect()
}

fn is_archive(names: &[String]) -> bool {
    names.iter().any(|name| {
        name.rsplit('/')
            .next()
            .is_some_and(|name| name.eq_ignore_ascii_case("meta.xml"))
    })
}

/// The members that are named as tables or, if there are none, the only member.
fn tables_among(names: &[String]) -> Vec<usize> {
    let is_file = |name: &str| !name.ends_with('/') && !name.split('/').any(is_hidden);
    let files: Vec<_> = (0..names.len()).filter(|&index| is_file(&names[index])).collect();
    if files.len() == 1 {
        files
    } else {
        files
            .into_iter()
            .filter(|&index| is_table_name(&names[index]))
            .collect()
    }
}
