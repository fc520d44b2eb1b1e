// Every decision and crawl, the latest first.

import type { Result } from "../../api.ts";
import { Button, useLimit } from "../../ui/controls.tsx";
import { sentence, time } from "../../ui/words.ts";
import { Progress, useQuery } from "../query.tsx";
import { useStudy } from "../study.ts";

export function History() {
  const { limit, more } = useLimit(200);
  const query = useQuery("history", { limit });
  const history = query.data;
  return (
    <div class="sheet">
      <Progress of={query} />
      {history?.total === 0 && <p class="empty">Nothing has been done yet.</p>}
      {history && history.total > 0 && (
        <div class="card">
          <p class="faint">
            You can undo your edits one by one, the latest first. You can undo any crawl at any time. Undoing deletes
            nothing.
          </p>
          <table aria-label="History">
            <thead>
              <tr>
                <th class="number">Step</th>
                <th>Time (UTC)</th>
                <th>What was done</th>
                <td />
              </tr>
            </thead>
            <tbody>{history.rows.map((row) => <StepRow key={row.step} row={row} />)}</tbody>
          </table>
          {more(history.total > limit)}
        </div>
      )}
    </div>
  );
}

function StepRow({ row }: { row: Result<"history">["rows"][number] }) {
  const { step, summary, action, undone } = row;
  const study = useStudy();
  const isLast = study.overview.value?.undo?.step === step;
  const ask = (verb: string, request: "undo" | "undo_crawl" | "redo_step") => {
    const onConfirm = () => study.client.change(request, { step });
    study.question.value = { title: `${verb} step ${step}?`, text: summary, verb, onConfirm };
  };
  return (
    <tr>
      <td class="number">{step}</td>
      <td class="faint whole">{time(row.time)}</td>
      <td class="wide">{undone ? <s>{sentence(summary)}</s> : sentence(summary)}</td>
      <td>
        {undone && <Button onClick={() => ask("Redo", "redo_step")}>Redo…</Button>}
        {!undone && (isLast || action === "crawl") && (
          <Button onClick={() => ask("Undo", isLast ? "undo" : "undo_crawl")}>Undo…</Button>
        )}
      </td>
    </tr>
  );
}
