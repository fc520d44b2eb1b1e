//! Batches that a job makes on a thread of its own, as a Python iterator.

use std::sync::mpsc::{Receiver, sync_channel};
use std::sync::{Arc, Mutex, PoisonError};

use arrow_array::RecordBatch;
use linkweave::{Error, Job};
use pyo3::prelude::*;
use pyo3_arrow::PyRecordBatch;

use crate::error::{exception, own_fault};
use crate::wording::take_warnings;

type Emit<'a> = &'a mut (dyn FnMut(RecordBatch) -> linkweave::Result<()> + Send);

#[pyclass(frozen, module = "linkweave._native")]
pub struct Stream {
    /// `None` is the end, which a thread that panicked never sends.
    batches: Mutex<Receiver<linkweave::Result<Option<RecordBatch>>>>,
    job: Arc<Job>,
}

impl Stream {
    pub fn of(work: impl FnOnce(&Job, Emit<'_>) -> linkweave::Result<()> + Send + 'static) -> PyResult<Self> {
        let (sender, batches) = sync_channel(2);
        let job = Arc::new(Job::new());
        let running = Arc::clone(&job);
        Python::attach(crate::threads::take)?.threads.spawn(move || {
            let _memory = crate::memory::Keeping::begin();
            let mut emit = |batch| sender.send(Ok(Some(batch))).map_err(|_| Error::Interrupted);
            if let Ok(outcome) = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(&running, &mut emit))) {
                let _ = sender.send(outcome.map(|()| None));
            }
        });
        Ok(Self {
            batches: Mutex::new(batches),
            job,
        })
    }
}

#[pymethods]
impl Stream {
    fn next_batch(&self, py: Python<'_>) -> PyResult<Option<PyRecordBatch>> {
        let next = py.detach(|| self.batches.lock().unwrap_or_else(PoisonError::into_inner).recv());
        let batch = next.map_err(|_| own_fault())?.map_err(exception)?;
        Ok(batch.map(PyRecordBatch::new))
    }

    fn warnings(&self) -> Vec<String> {
        take_warnings(&self.job)
    }
}
