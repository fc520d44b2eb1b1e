//! Zip files, which hold either a workbook or one table.

use std::fs::File;
use std::io;

use zip::ZipArchive;

use super::bytes::{Bytes, unsupported, with_progress};
use super::folder::{is_hidden, is_table_name};
use super::pipe::{Interruptible, send_pieces};
use crate::error::Fault;
use crate::job::quoted;
use crate::{Advice, InputFault, Job, Result};

/// What a zip file holds.
pub(super) enum Zip {
    #[cfg(feature = "xlsx")]
    Workbook(Vec<u8>),
    Table(Bytes),
}

pub(super) fn open(name: &str, file: File, job: &Job) -> Result<Zip> {
    let mut zip = ZipArchive::new(file).map_err(|error| Fault::damaged(error).in_table(name))?;
    let names = member_names(&zip);
    if names
        .iter()
        .any(|member| member.eq_ignore_ascii_case("[Content_Types].xml"))
    {
        return workbook(name, zip.into_inner());
    }

    let index = only_table(&names).map_err(|fault| fault.in_table(name))?;
    let size = match zip.by_index(index) {
        Ok(member) => member.size(),
        Err(error) => {
            let cause = format!("cannot unpack {}: {error}", quoted(&names[index]));
            return Err(Fault::new(InputFault::Damaged, cause).in_table(name));
        }
    };
    job.progress().begin(format!("reading {name}"), "B", Some(size))?;
    // A member borrows its zip, so a thread owns both.
    let member = Interruptible::fed_by(job.progress().clone(), move |sender| match zip.by_index(index) {
        Ok(member) => send_pieces(member, &sender),
        Err(error) => drop(sender.send(Err(io::Error::other(error)))),
    });
    Ok(Zip::Table(with_progress(member, job)))
}

/// The position of the one member that is a table.
fn only_table(names: &[String]) -> Result<usize, Fault> {
    if is_darwin_core(names) {
        return Err(unsupported("this zip is not a table").with_advice(Advice::ReadAsDarwinCore));
    }
    match tables_among(names)[..] {
        [only] => Ok(only),
        [] => Err(unsupported("this zip has no table and is no xlsx workbook").with_advice(Advice::ReadAsDarwinCore)),
        [first, second, ..] => Err(unsupported(format!(
            "this zip has several tables, such as {} and {}: unpack it",
            quoted(&names[first]),
            quoted(&names[second])
        ))),
    }
}

#[cfg(feature = "xlsx")]
fn workbook(name: &str, mut file: File) -> Result<Zip> {
    use std::io::{Read, Seek};
    let mut bytes = Vec::new();
    file.rewind()
        .and_then(|()| file.read_to_end(&mut bytes))
        .map_err(|error| crate::Error::io(name, error))?;
    Ok(Zip::Workbook(bytes))
}

#[cfg(not(feature = "xlsx"))]
fn workbook(name: &str, _: File) -> Result<Zip> {
    Err(unsupported("reading a workbook needs the feature `xlsx`").in_table(name))
}

fn member_names(zip: &ZipArchive<File>) -> Vec<String> {
    zip.file_names()
        .map(|name| name.map(String::from).unwrap_or_default())
        .collect()
}

fn is_darwin_core(names: &[String]) -> bool {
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
