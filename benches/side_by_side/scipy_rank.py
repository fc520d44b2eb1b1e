"""The peer of `linkweave rank`: scipy_rank.py LINKS.csv OUT.csv [TOP]

polars reads and numbers the identifiers, and SciPy iterates, to the same definition and accuracy.
"""

import sys

import numpy as np
import polars as pl
from scipy import sparse

DAMPING = 0.85


def main(path: str, output: str, top: str | None = None) -> None:
    links = pl.read_csv(path, columns=["start_id", "end_id"], infer_schema=False)
    ids = pl.concat([links["start_id"], links["end_id"]]).unique().to_frame("id").with_row_index("node")
    numbered = links.lazy()
    for end in ("start_id", "end_id"):
        numbered = numbered.join(ids.lazy().rename({"node": f"{end}_node"}), left_on=end, right_on="id").drop(end)
    sources, targets = (column.to_numpy() for column in numbered.collect().get_columns())
    del links, numbered

    size = ids.height
    matrix = sparse.csr_array((np.ones(len(sources), dtype=bool), (targets, sources)), shape=(size, size)).astype(float)
    scale = DAMPING / np.maximum(np.bincount(matrix.indices, minlength=size), 1)
    ranks = np.full(size, 1 - DAMPING)
    change = np.inf
    while change * DAMPING / (1 - DAMPING) > 1e-9 * ranks.sum():
        previous = ranks
        ranks = 1 - DAMPING + matrix @ (ranks * scale)
        change = np.abs(ranks - previous).sum()

    ranking = ids.lazy().select("id", rank=pl.Series(ranks / ranks.sum())).sort("rank", "id", descending=[True, False])
    (ranking.head(int(top)) if top else ranking).collect().write_csv(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
