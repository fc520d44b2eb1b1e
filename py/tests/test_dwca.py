"""Links from Darwin Core archives."""

import shutil

import linkweave as lw
import pytest
from dwca.read import DwCAReader

ARCHIVES = [
    "dwca-noheaders-1.zip",
    "dwca-partial-default.zip",
    "dwca-simple-csv.zip",
    "dwca-simple-dir",
    "dwca-simple-subdir.zip",
    "dwca-simple-test-archive-enclosed.zip",
    "dwca-simple-test-archive.zip",
    "dwca-star-test-archive.zip",
    "gbif-results.zip",
]


@pytest.mark.parametrize("name", ARCHIVES)
def test_every_cell_reads_as_python_dwca_reader_reads_it(shared, name):
    expected = []
    terms = set()
    with DwCAReader(str(shared / "dwca" / name)) as archive:
        for number, record in enumerate(archive, 1):
            fallback = next((value for term, value in record.data.items() if term.lower().endswith("occurrenceid")), "")
            start = (record.id or "").strip() or fallback.strip() or f"{name}#row={number}"
            for row in [record, *record.extensions]:
                terms |= set(row.data)
                cells = ((term.rpartition("/")[2], value.strip()) for term, value in row.data.items())
                expected += [(start, term, value) for term, value in cells if value and value != start]
    assert expected
    assert sorted(lw.dwca_links(shared / "dwca" / name, terms, term_as_rel=True).rows()) == sorted(expected)


def test_an_archive_that_describes_a_field_too_many_is_read(shared):
    with pytest.warns(lw.LinkweaveWarning, match=r"4 rows with fewer .* line 2, with 234 of 235 fields"):
        links = lw.dwca_links(shared / "dwca/dwca-malformed-descriptor")
    assert links["start_id"].n_unique() == 4


def test_the_commands_count_a_verbatim_copy_once(command):
    table = '<files><location>{}</location></files><{} index="0"/><field index="1" term="catalogNumber"/>'
    core = table.format("occurrence.txt", "id")
    copy = table.format("verbatim.txt", "coreid")
    files = {
        "meta.xml": f"<archive><core>{core}</core><extension>{copy}</extension></archive>",
        "occurrence.txt": "1,C1\n2\n",
        "verbatim.txt": "2,C2\n1,C1\n",
    }
    done = command("dwca-links", "meta.xml", files=files)
    assert done.stdout == "start_id,link_rel,end_id\n1,refers,C1\n2,refers,C2\n"
    assert "1 row with fewer fields" in done.stderr
    assert "2 links from 2 records" in done.stderr


def test_archives_of_one_name_stay_apart(command, folder):
    for museum in ("north", "south"):
        (folder / "data").mkdir(exist_ok=True)
        (folder / "data/occurrence.csv").write_text("id,collectionCode\n1,Birds\n")
        shutil.make_archive(f"{museum}/dwca", "zip", "data")
    paths = ["north/dwca.zip", "south/dwca.zip"]
    assert lw.dwca_links(paths[0]).rows() == [("1", "refers", "Birds")]
    assert command("dwca-links", *paths).stdout.splitlines()[1:] == [f"{path}#1,refers,Birds" for path in paths]
    ranked = command("rank", *paths, "more.csv", "--unnormalized", "--top", 1, files={"more.csv": "from,to\nx,Birds\n"})
    assert ranked.stdout == "id,rank\nBirds,0.5325\n"
    with pytest.warns(lw.LinkweaveWarning, match="no archive has the term colectionCode"):
        assert lw.dwca_links(paths, "colectionCode").is_empty()
