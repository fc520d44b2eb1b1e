// Choosing a spreadsheet, and saying which of its columns is which.

import { useState } from "preact/hooks";
import type { FileContent } from "../../api.ts";
import { Button, Checkbox, Choice, Field } from "../../ui/controls.tsx";
import { useStudy } from "../study.ts";

interface Table {
  file: FileContent;
  columns: string[];
}

interface TableProps {
  label: string;
  onChange: (table: Table | null) => void;
}

function TableField({ label, onChange }: TableProps) {
  const study = useStudy();
  const choose = async (chosen: File | undefined) => {
    onChange(null);
    if (!chosen) return;
    const contents = await study.client.upload(chosen);
    if (!contents) return;
    const [file] = contents;
    const answer = await study.client.ask("columns_of", { file });
    if (answer) onChange({ file, columns: answer.result });
  };
  return (
    <Field label={label}>
      <input type="file" onChange={(event) => choose(event.currentTarget.files?.[0])} />
    </Field>
  );
}

function ColumnChoice(
  { table, ...rest }: { table: Table; label: string; value: string | null; onChange: (column: string | null) => void },
) {
  const named = table.columns.map((column): [string, string] => [column, column]);
  return <Choice options={[[null, "detect the column"], ...named]} {...rest} />;
}

export function TableOfSites() {
  const study = useStudy();
  const [table, setTable] = useState<Table | null>(null);
  const [column, setColumn] = useState<string | null>(null);
  const choose = (chosen: Table | null) => {
    setTable(chosen);
    setColumn(null);
  };
  return (
    <>
      <TableField label="Or a table of sites" onChange={choose} />
      {table && (
        <div class="line wrap">
          <ColumnChoice table={table} label="Addresses are in" value={column} onChange={setColumn} />
          <Button class="primary" onClick={() => study.propose("propose_file", { file: table.file, column })}>
            Read the table
          </Button>
        </div>
      )}
    </>
  );
}

export function TableOfTags() {
  const study = useStudy();
  const [table, setTable] = useState<Table | null>(null);
  const [column, setColumn] = useState<string | null>(null);
  const [categories, setCategories] = useState<string[]>([]);
  const [skips, setSkips] = useState(false);
  const choose = (chosen: Table | null) => {
    setTable(chosen);
    setColumn(null);
    setCategories([]);
  };
  const load = ({ file }: Table) =>
    study.client.change("import_codes", { file, column, categories, skip_unknown: skips });
  return (
    <div class="card stack">
      <h2>Load tags from a spreadsheet</h2>
      <p class="faint">
        One column gives each entity's id, address or name. The columns that you choose become categories.
      </p>
      <TableField label="Table of tags" onChange={choose} />
      {table && (
        <>
          <ColumnChoice table={table} label="Entities are in" value={column} onChange={setColumn} />
          <ColumnBoxes label="Categories" columns={table.columns} chosen={categories} onChange={setCategories} />
          <Checkbox checked={skips} onChange={setSkips}>
            Leave out the rows of sites that are not in the corpus
          </Checkbox>
          <div>
            <Button class="primary" disabled={!categories.length} onClick={() => load(table)}>Load the tags</Button>
          </div>
        </>
      )}
    </div>
  );
}

interface BoxesProps {
  label: string;
  columns: string[];
  chosen: string[];
  onChange: (chosen: string[]) => void;
}

export function ColumnBoxes({ label, columns, chosen, onChange }: BoxesProps) {
  const choose = (column: string, isChosen: boolean) =>
    onChange(columns.filter((other) => other === column ? isChosen : chosen.includes(other)));
  return (
    <div class="line wrap options" role="group" aria-label={label}>
      <span class="faint">{label}</span>
      {columns.map((column) => (
        <Checkbox
          key={column}
          checked={chosen.includes(column)}
          onChange={(isChosen) => choose(column, isChosen)}
        >
          {column}
        </Checkbox>
      ))}
    </div>
  );
}
