// Reading from the corpus, and reading again when it changes.

import { useEffect, useRef, useState } from "preact/hooks";
import type { Arguments, Name, Result } from "../api.ts";
import { sentence } from "../ui/words.ts";
import { useStudy } from "./study.ts";

export interface Query<T, A = unknown> {
  /** The last result stays until the next one comes. */
  data?: T;
  /** The arguments that gave `data`. */
  args?: A;
  error?: string;
  notes: string[];
  warnings: string[];
  /** Whether the result is for other arguments than the present ones. */
  isStale: boolean;
}

const MAX_REST_MILLISECONDS = 3000;

/** The last reply, and the arguments of its request as JSON. */
type State<N extends Name> = Omit<Query<Result<N>, Arguments<N>>, "isStale"> & { key?: string };

/**
 * Makes a request, and makes it again when its arguments or the corpus change. If `args` is null, it asks nothing.
 *
 * Only one request runs at a time. Of those that wait for it, only the latest is sent.
 */
export function useQuery<N extends Name>(name: N, args: Arguments<N> | null): Query<Result<N>, Arguments<N>> {
  const study = useStudy();
  const key = JSON.stringify(args);
  const version = study.client.version.value;
  const [state, setState] = useState<State<N>>({ notes: [], warnings: [] });
  const last = useRef({ request: Promise.resolve(), key: "", restsUntil: 0 });

  useEffect(() => {
    if (args === null) return;
    let isWanted = true;
    const read = async () => {
      if (!isWanted) return;
      const start = performance.now();
      const reply = await study.client.connection.request(name, args);
      const end = performance.now();
      // A crawl changes the corpus all the time, so a slow read is followed by a rest that lets the crawl write.
      last.current.restsUntil = end + Math.min(end - start, MAX_REST_MILLISECONDS);
      if ("error" in reply) setState({ key, error: reply.error, notes: [], warnings: [] });
      else setState({ key, args, data: reply.result, notes: reply.summaries, warnings: reply.warnings });
    };
    const rest = key === last.current.key ? last.current.restsUntil - performance.now() : 0;
    last.current.key = key;
    const enqueue = () => {
      last.current.request = last.current.request.then(read);
    };
    let timer: ReturnType<typeof setTimeout> | undefined;
    if (rest > 0) {
      // During a crawl the timer may be set again and again, but always for the same moment.
      timer = setTimeout(enqueue, rest);
    } else {
      enqueue();
    }
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [name, key, version]);

  if (args === null) return { notes: [], warnings: [], isStale: false };
  return { ...state, isStale: state.key !== key };
}

/** Shows a query's error, or a sign of waiting, or its warnings. */
export function Progress({ of: query, waiting = "Reading…" }: { of: Query<unknown>; waiting?: string }) {
  if (query.error) return <p class="problem" role="alert">{sentence(query.error)}</p>;
  if (query.data === undefined && query.isStale) return <p class="waiting">{waiting}</p>;
  return <>{query.warnings.map((warning) => <p key={warning} class="warning">{sentence(warning)}</p>)}</>;
}
