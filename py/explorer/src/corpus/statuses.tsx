// Showing statuses, choosing among them, and setting them.

import type { Status } from "../api.ts";
import { Button, Checkbox, Dot } from "../ui/controls.tsx";
import { number } from "../ui/words.ts";
import { useStudy } from "./study.ts";

export const STATUSES: Status[] = ["IN", "UNDECIDED", "OUT", "DISCOVERED"];
/** The statuses that can be set, by their keyboard shortcuts. */
export const DECISIONS: Record<string, Status> = { i: "IN", u: "UNDECIDED", o: "OUT" };

/** The mark is square, because round dots of the same colours stand for the network's groups. */
export function StatusDot({ status }: { status: Status }) {
  const known = useStudy().overview.value?.statuses.find(({ name }) => name === status);
  return (
    <span class="status-mark">
      <Dot color={known?.color} />
    </span>
  );
}

export function StatusFilter({ among = STATUSES }: { among?: Status[] }) {
  const study = useStudy();
  const chosen = study.filter.value.statuses;
  const choose = (status: Status, isChosen: boolean) =>
    study.setFilter({ statuses: STATUSES.filter((other) => other === status ? isChosen : chosen.includes(other)) });
  return (
    <div class="line statuses" role="group" aria-label="Statuses">
      {study.overview.value?.statuses.filter(({ name }) => among.includes(name)).map(({ name, count }) => (
        <Checkbox
          key={name}
          checked={chosen.includes(name)}
          onChange={(isChosen) => choose(name, isChosen)}
        >
          {name} <span class="faint">{number(count)}</span>
        </Checkbox>
      ))}
    </div>
  );
}

/** `status` is the one that all the entities have, if there is one. */
export function StatusButtons({ ids, status }: { ids: number[]; status?: string }) {
  const study = useStudy();
  return (
    <div class="segments" role="group" aria-label="Set the status">
      {Object.values(DECISIONS).map((choice) => (
        <Button
          key={choice}
          pressed={choice === status}
          onClick={() => choice !== status && study.setStatus(ids, choice)}
        >
          <StatusDot status={choice} />
          {choice}
        </Button>
      ))}
    </div>
  );
}
