// The screen on which the user reviews the proposed entities, before they are added.

import { useState } from "preact/hooks";
import type { EditedProposal, Proposal, ProposedRow } from "../../api.ts";
import { Button, Checkbox, Choice, useLimit, WebLink } from "../../ui/controls.tsx";
import { counted, number, sentence } from "../../ui/words.ts";
import { Stems } from "../Stems.tsx";
import { type Study, useStudy } from "../study.ts";
import { ColumnBoxes } from "./Tables.tsx";

const RULES = [["domain", "Domain"], ["subdomain", "Subdomain"], ["auto", "As proposed"], ["page", "Whole address"]];

function forPython({ columns, rows }: Proposal): EditedProposal {
  return { columns, rows: rows.map(({ url, boundary, name, cells }) => [url, boundary, name, ...cells]) };
}

/** Replaces the proposal's rows. The names and the notes follow from the boundaries, so Python computes them again. */
async function revise(study: Study, proposal: Proposal, rows: ProposedRow[], boundary?: string) {
  const draft = study.drafts.proposal;
  if (!rows.length) {
    draft.value = null;
    return;
  }
  const edited = { ...proposal, rows };
  draft.value = edited;
  const answer = await study.client.ask("propose_again", { proposal: forPython(edited), boundary });
  // The user may have edited the proposal again in the meantime.
  if (answer && draft.value === edited) draft.value = answer.result;
}

export function Define({ proposal }: { proposal: Proposal }) {
  const study = useStudy();
  const [showsOnlyNotes, setShowsOnlyNotes] = useState(false);
  const { limit, more } = useLimit(100);
  const noted = [...proposal.rows.keys()].filter((at) => proposal.rows[at].note);
  const shown = showsOnlyNotes && noted.length ? noted : [...proposal.rows.keys()];

  return (
    <>
      <div class="toolbar">
        <h2>Define entities</h2>
        <span class="faint">Set all boundaries to</span>
        <div class="segments">
          {RULES.map(([rule, text]) => (
            <Button key={rule} onClick={() => revise(study, proposal, proposal.rows, rule)}>{text}</Button>
          ))}
        </div>
        {noted.length > 0 && (
          <Checkbox checked={showsOnlyNotes} onChange={setShowsOnlyNotes}>
            Only the {number(noted.length)} with a note
          </Checkbox>
        )}
      </div>
      {proposal.columns.length > 0 && <OtherColumns proposal={proposal} />}
      <div class="sheet">
        <table class="define">
          <thead>
            <tr>
              <th>Name</th>
              <th>Boundary: click the last part of the address that belongs to the entity</th>
              <th>Note</th>
              <td />
            </tr>
          </thead>
          <tbody>
            {shown.slice(0, limit).map((position) => (
              <ProposalRow key={`${position} ${proposal.rows[position].url}`} proposal={proposal} position={position} />
            ))}
          </tbody>
        </table>
        {more(shown.length > limit)}
      </div>
      <AddOrCancel proposal={proposal} />
    </>
  );
}

/** Lets the user take names and tags from the other columns of their table. */
function OtherColumns({ proposal }: { proposal: Proposal }) {
  const study = useStudy();
  const { keptColumns } = study.drafts;
  const columns = proposal.columns.map((column, at): [number, string] => [at, column]);
  const takeNames = (column: number | null) => {
    if (column === null) return;
    revise(study, proposal, proposal.rows.map((row) => ({ ...row, name: row.cells[column] || row.name })));
  };
  return (
    <div class="toolbar columns-of-table">
      <Choice<number | null>
        label="Take names from"
        value={null}
        options={[[null, "a column…"], ...columns]}
        onChange={takeNames}
      />
      <ColumnBoxes
        label="Columns to keep as tags"
        columns={proposal.columns}
        chosen={keptColumns.value}
        onChange={(chosen) => keptColumns.value = chosen}
      />
    </div>
  );
}

function ProposalRow({ proposal, position }: { proposal: Proposal; position: number }) {
  const study = useStudy();
  const row = proposal.rows[position];
  const rename = (name: string) => {
    study.drafts.proposal.value = { ...proposal, rows: proposal.rows.with(position, { ...row, name }) };
  };
  const setBoundary = (boundary: string) => revise(study, proposal, proposal.rows.with(position, { ...row, boundary }));
  const leaveOut = () => revise(study, proposal, proposal.rows.toSpliced(position, 1));
  const isBoundaryAStem = row.stems.some(({ prefix }) => prefix === row.boundary);
  return (
    <tr>
      <td>
        <input
          aria-label={`Name of ${row.url}`}
          value={row.name ?? ""}
          disabled={!row.boundary}
          onInput={(event) => rename(event.currentTarget.value)}
        />
      </td>
      <td>
        {isBoundaryAStem
          ? <Stems stems={row.stems} boundary={row.boundary} onChange={setBoundary} />
          : <span class="address">{row.boundary}</span>}
        <small>
          <WebLink url={row.url}>{row.url}</WebLink>
          {!row.boundary && row.cells.filter(Boolean).map((cell) => ` · ${cell}`)}
        </small>
      </td>
      <td class={row.boundary ? "note" : "failed"}>{sentence(row.note ?? "")}</td>
      <td>
        <Button class="plain" label={`Leave out ${row.url}`} onClick={leaveOut}>✕</Button>
      </td>
    </tr>
  );
}

function AddOrCancel({ proposal }: { proposal: Proposal }) {
  const study = useStudy();
  const { drafts } = study;
  const readable = proposal.rows.filter((row) => row.boundary);
  const unreadable = proposal.rows.length - readable.length;
  const add = async () => {
    const answer = await study.client.change("add", {
      proposal: forPython({ ...proposal, rows: readable }),
      tags: drafts.keptColumns.value,
    });
    if (!answer) return;
    drafts.proposal.value = null;
    drafts.pasted.value = "";
    study.prepareCrawl(answer.result);
  };
  return (
    <div class="toolbar bottom">
      <span class="grow" />
      {unreadable > 0 && <span class="failed">{counted(unreadable, "row")} cannot be read, and will be left out.</span>}
      <Button onClick={() => drafts.proposal.value = null}>Cancel</Button>
      <Button class="primary" disabled={!readable.length} onClick={add}>Add {counted(readable.length, "site")}</Button>
    </div>
  );
}
