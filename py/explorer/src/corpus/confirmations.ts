// Actions that the user must confirm first.

import type { Study } from "./study.ts";

/** The question names the step, because one step may be a whole crawl or an import. */
export async function confirmUndoOrRedo(study: Study, request: "undo" | "redo") {
  const { client } = study;
  await client.waitForChanges();
  const overview = await client.read("overview", { date: null });
  const step = overview?.[request];
  if (!step) return;
  if (request === "undo" && overview.running > 0 && ["crawl", "retry"].includes(step.action)) {
    client.fail("The last step is a crawl that is still running. Cancel it before you undo it.");
    return;
  }

  const onConfirm = async () => {
    const entity = study.entityOfStep.get(step.step);
    const answer = await client.change(request, { step: step.step });
    if (answer && request === "undo" && entity !== undefined) study.selection.open(entity);
  };
  const verb = request === "undo" ? "Undo" : "Redo";
  study.question.value = { title: `${verb} step ${step.step}?`, text: step.summary, verb, onConfirm };
}

/** `otherNames` names the entities that the merge removes. */
export function confirmMerge(study: Study, ids: number[], survivor: { id: number; name: string }, otherNames: string) {
  const onConfirm = async () => {
    const answer = await study.client.edit({ method: "merge", arguments: { ids, into: survivor.id } });
    if (answer) study.selection.open(survivor.id);
  };
  const text = `"${survivor.name}" gets the prefixes, pages and tags of ${otherNames}. ` +
    "If it already has a value in a category, it keeps that value.";
  study.question.value = { title: "Merge these entities?", text, verb: "Merge", onConfirm };
}
