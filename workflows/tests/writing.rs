//! Tables large enough to be written in many pieces.

use std::fs;
use std::sync::Arc;

use linkweave::arrow_array::{ArrayRef, Int64Array, LargeStringArray};
use linkweave::table::{Input, Output, Table};
use linkweave::{Error, Job};

fn numbers(rows: i64) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(0..rows))
}

/// Writes a file, and returns its folder and its bytes. They must be the same on one thread and on several.
fn written(table: &Table, name: &str) -> (tempfile::TempDir, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    let [alone, shared] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Output::file(&path)?.write_table(table)).unwrap();
        fs::read(&path).unwrap()
    });
    assert!(alone == shared, "{name}");
    (folder, alone)
}

#[test]
fn lines_keep_their_order_across_pieces_and_batches() {
    let texts = LargeStringArray::from_iter_values((0..50_000).map(|row| format!("a,{row}")));
    let mut table = Table::from_columns([("n", numbers(50_000)), ("text", Arc::new(texts))]).unwrap();
    let all = table.batches.remove(0);
    table.batches = vec![all.slice(0, 0), all.slice(0, 7), all.slice(7, 0), all.slice(7, 49_993)];
    let lines: String = (0..50_000).map(|row| format!("{row},\"a,{row}\"\n")).collect();
    assert!(written(&table, "t.csv").1 == format!("n,text\n{lines}").as_bytes());

    for name in ["t.json", "t.jsonl.gz"] {
        let (folder, _) = written(&table, name);
        let read = Input::path(folder.path().join(name)).load(&Job::new()).unwrap();
        assert!(read.to_batch().unwrap().column(0) == all.column(0), "{name}");
    }
}

#[test]
#[cfg(feature = "parquet")]
fn groups_of_parquet_rows_keep_their_order() {
    let table = Table::from_columns([("n", numbers(1_100_000))]).unwrap();
    let (folder, _) = written(&table, "t.parquet");
    let read = Input::path(folder.path().join("t.parquet")).load(&Job::new()).unwrap();
    assert!(read.to_batch().unwrap().columns() == table.batches[0].columns());
}

#[test]
fn a_late_failure_leaves_the_older_file() {
    let table = Table::from_columns([("n", numbers(200_000))]).unwrap();
    for name in ["t.csv", "t.csv.gz"] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(name);
        fs::write(&path, "older").unwrap();
        let batches = [Ok(table.batches[0].clone()), Err(Error::Interrupted)];
        let outcome = Output::file(&path)
            .unwrap()
            .write_batches(&table.schema, batches.into_iter());
        assert!(matches!(outcome, Err(Error::Interrupted)));
        assert_eq!(fs::read(&path).unwrap(), b"older");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
