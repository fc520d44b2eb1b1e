// The results of a check of start pages.

import type { Check } from "../../api.ts";
import { Button, useLimit, WebLink } from "../../ui/controls.tsx";
import { counted, number, sentence } from "../../ui/words.ts";
import { useStudy } from "../study.ts";

export function Checks({ checks }: { checks: Check[] }) {
  const study = useStudy();
  const { limit, more } = useLimit(100);
  const listed = checks.filter(({ result }) => result !== "fine");
  const fine = checks.length - listed.length;
  const merge = async (check: Check, into: number) => {
    const answer = await study.client.edit({ method: "merge", arguments: { ids: [check.id, check.other!], into } });
    if (!answer) return;
    const merged = { ...check, result: "merged", advice: "", other: null };
    study.drafts.checks.value = checks.map((other) => other === check ? merged : other);
  };
  const showBoundary = (id: number) => {
    study.entityTab.value = "boundary";
    study.showEntity(id);
  };
  return (
    <div>
      {fine > 0 && <p>{number(fine)} of {counted(checks.length, "start page")} {fine === 1 ? "is" : "are"} fine.</p>}
      {listed.length > 0 && (
        <table aria-label="Checks">
          <tbody>
            {listed.slice(0, limit).map((check) => (
              <tr key={`${check.id} ${check.url}`}>
                <td>
                  <Button class="name" onClick={() => showBoundary(check.id)}>{check.name}</Button>
                  <small>{check.url && <WebLink url={check.url} />}</small>
                </td>
                <td class={check.advice ? "note whole" : "whole"}>{check.result}</td>
                <td class="address">
                  {check.years?.join(", ") ?? sentence(check.advice)}
                  {typeof check.other === "number" && (
                    <div class="line wrap">
                      <Button onClick={() => merge(check, check.id)}>Merge into {check.name}</Button>
                      <Button onClick={() => merge(check, check.other!)}>Merge into {check.other_name}</Button>
                    </div>
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {more(listed.length > limit)}
    </div>
  );
}
