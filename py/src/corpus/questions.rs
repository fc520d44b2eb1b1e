//! The arguments and the results of questions about words and changes.

use linkweave::Job;
use linkweave::corpus::words::Topic;
use linkweave::corpus::{self, EntityId, TextFilter, Zone, category, changes};
use linkweave::table::Input;
use pyo3::prelude::*;
use pyo3_arrow::PyTable;

use super::arguments::statuses;
use crate::convert::{Source, table, with};
use crate::network::Network;
use crate::run::run;

/// As `linkweave.corpus._arguments` has it.
#[derive(FromPyObject)]
pub struct TextSelection {
    statuses: Vec<String>,
    ids: Option<Vec<EntityId>>,
    tags: Vec<(Option<String>, Vec<String>)>,
    main: bool,
    navigation: bool,
    repeats: bool,
}

impl TextSelection {
    pub fn convert(self) -> PyResult<TextFilter> {
        let widest = match (self.main, self.navigation) {
            (true, _) => Zone::Main,
            (false, true) => Zone::Navigation,
            (false, false) => Zone::Aside,
        };
        let mut filter = TextFilter::new()
            .statuses(&statuses(&self.statuses)?)
            .up_to(widest)
            .repeats(self.repeats);
        for (name, values) in self.tags {
            filter = filter.tagged(name.as_deref().and_then(category), values);
        }
        Ok(with(filter, self.ids.as_deref(), TextFilter::ids))
    }
}

/// Areas with their terms, or a table of them; and the exceptions.
#[derive(FromPyObject)]
pub struct GivenTopics {
    areas: Vec<(Option<String>, Vec<String>)>,
    table: Option<Source>,
    exceptions: Vec<String>,
}

pub struct Topics {
    areas: Vec<(Option<String>, Vec<String>)>,
    table: Option<Input>,
    exceptions: Vec<String>,
}

impl GivenTopics {
    pub fn convert(self) -> PyResult<Topics> {
        Ok(Topics {
            areas: self.areas,
            table: self.table.map(Source::into_input).transpose()?,
            exceptions: self.exceptions,
        })
    }
}

impl Topics {
    pub fn read(self, job: &Job) -> linkweave::Result<Vec<Topic>> {
        match self.table {
            Some(input) => Topic::read(input, &self.exceptions, job),
            None => self
                .areas
                .into_iter()
                .map(|(area, terms)| Topic::new(area, &terms, &self.exceptions, job))
                .collect(),
        }
    }
}

#[pyclass(frozen, module = "linkweave._native")]
pub struct Changes(pub corpus::Changes);

#[pymethods]
impl Changes {
    fn pages(&self, py: Python<'_>) -> PyResult<PyTable> {
        table(run(py, |_| changes::pages(&self.0))?)
    }

    fn links(&self, py: Python<'_>) -> PyResult<PyTable> {
        table(run(py, |_| changes::links(&self.0))?)
    }

    fn entities(&self, py: Python<'_>) -> PyResult<PyTable> {
        table(run(py, |job| changes::entities(&self.0, job))?)
    }

    fn union(&self, py: Python<'_>) -> PyResult<Network> {
        run(py, |_| changes::union(&self.0)).map(Network)
    }
}
