// Looking over the entities that some addresses would make, before they are added.

import { useState } from "preact/hooks";
import type { EditedProposal, Proposal, ProposedRow } from "../../api.ts";
import { Button, Checkbox, Choice, useLimit, WebLink } from "../../ui/controls.tsx";
import { counted, number, sentence } from "../../ui/words.ts";
import { Stems } from "../Stems.tsx";
import { useStudy } from "../study.ts";
import { ColumnBoxes } from "./Tables.tsx";

const RULES = [["domain", "Domain"], ["subdomain", "Subdomain"], ["auto", "As proposed"], ["page", "Whole address"]];

function forPython({ columns, rows }: Proposal): EditedProposal {
  return { columns, rows: rows.map(({ url, boundary, name, cells }) => [url, boundary, name, ...cells]) };
}

export function Define({ proposal }: { proposal: Proposal }) {
  const study = useStudy();
  const tags = study.keptColumns;
  const [showsOnlyNotes, setShowsOnlyNotes] = useState(false);
  const { limit, more } = useLimit(100);

  /** The names and the notes follow from the boundaries, so Python is asked for them again. */
  const revise = async (rows: ProposedRow[], boundary?: string) => {
    const edited = rows.length ? { ...proposal, rows } : null;
    study.proposal.value = edited;
    const answer = edited && await study.ask("propose_again", { proposal: forPython(edited), boundary });
    if (answer && study.proposal.value === edited) study.proposal.value = answer.result;
  };
  const change = (position: number, part: Partial<ProposedRow>) =>
    proposal.rows.with(position, { ...proposal.rows[position], ...part });

  const takeNames = (column: number) =>
    column >= 0 && revise(proposal.rows.map((row) => ({ ...row, name: row.cells[column] || row.name })));

  const readable = proposal.rows.filter((row) => row.boundary);
  const add = async () => {
    const answer = await study.change("add", {
      proposal: forPython({ ...proposal, rows: readable }),
      tags: tags.value,
    });
    if (!answer) return;
    study.proposal.value = null;
    study.pasted.value = "";
    study.prepareCrawl(answer.result);
  };
  const noted = [...proposal.rows.keys()].filter((at) => proposal.rows[at].note);
  const shown = showsOnlyNotes && noted.length ? noted : [...proposal.rows.keys()];
  const unreadable = proposal.rows.length - readable.length;

  return (
    <>
      <div class="toolbar">
        <h2>Define entities</h2>
        <span class="faint">Set all boundaries to</span>
        <div class="segments">
          {RULES.map(([rule, text]) => <Button key={rule} onClick={() => revise(proposal.rows, rule)}>{text}</Button>)}
        </div>
        {noted.length > 0 && (
          <Checkbox checked={showsOnlyNotes} onChange={setShowsOnlyNotes}>
            Only the {number(noted.length)} with a note
          </Checkbox>
        )}
      </div>
      {proposal.columns.length > 0 && (
        <div class="toolbar columns-of-table">
          <Choice
            label="Take names from"
            value={-1}
            options={[[-1, "a column…"], ...proposal.columns.map((column, at): [number, string] => [at, column])]}
            onChange={takeNames}
          />
          <ColumnBoxes
            label="Columns to keep as tags"
            columns={proposal.columns}
            chosen={tags.value}
            onChange={(chosen) => tags.value = chosen}
          />
        </div>
      )}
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
            {shown.slice(0, limit).map((at) => {
              const row = proposal.rows[at];
              return (
                <tr key={`${at} ${row.url}`}>
                  <td>
                    <input
                      aria-label={`Name of ${row.url}`}
                      value={row.name ?? ""}
                      disabled={!row.boundary}
                      onInput={(event) =>
                        study.proposal.value = { ...proposal, rows: change(at, { name: event.currentTarget.value }) }}
                    />
                  </td>
                  <td>
                    {row.stems.some(({ prefix }) => prefix === row.boundary)
                      ? (
                        <Stems
                          stems={row.stems}
                          boundary={row.boundary}
                          onChange={(boundary) => revise(change(at, { boundary }))}
                        />
                      )
                      : <span class="address">{row.boundary}</span>}
                    <small>
                      <WebLink url={row.url}>{row.url}</WebLink>
                      {!row.boundary && row.cells.filter(Boolean).map((cell) => ` · ${cell}`)}
                    </small>
                  </td>
                  <td class={row.boundary ? "note" : "failed"}>{sentence(row.note ?? "")}</td>
                  <td>
                    <Button
                      class="plain"
                      label={`Leave out ${row.url}`}
                      onClick={() => revise(proposal.rows.toSpliced(at, 1))}
                    >
                      ✕
                    </Button>
                  </td>
                </tr>
              );
            })}
          </tbody>
        </table>
        {more(shown.length > limit)}
      </div>
      <div class="toolbar bottom">
        <span class="grow" />
        {unreadable > 0 && (
          <span class="failed">{counted(unreadable, "row")} cannot be read, and will be left out.</span>
        )}
        <Button onClick={() => study.proposal.value = null}>Cancel</Button>
        <Button class="primary" disabled={!readable.length} onClick={add}>
          Add {counted(readable.length, "site")}
        </Button>
      </div>
    </>
  );
}
