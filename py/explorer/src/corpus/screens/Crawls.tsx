// Starting crawls, and following their jobs.

import type { Job } from "../../api.ts";
import { Button, useLimit } from "../../ui/controls.tsx";
import { number, sentence, time } from "../../ui/words.ts";
import { Progress, useQuery } from "../query.tsx";
import { useStudy } from "../study.ts";
import { NewCrawl } from "./NewCrawl.tsx";

const ACTIVE = ["pending", "running"];
const UNFINISHED = ["incomplete", "failed", "cancelled", "interrupted"];

export function Crawls() {
  const study = useStudy();
  const form = useQuery("crawl_form", {});
  const { limit, more } = useLimit(100);
  const query = useQuery("jobs", { limit });
  const { running = 0, to_retry: toRetry = 0 } = study.overview.value ?? {};
  const jobs = query.data;
  return (
    <div class="sheet stack">
      {form.data && <NewCrawl defaults={form.data.values} archives={form.data.archives} />}
      <Progress of={query} />
      {jobs && jobs.total > 0 && (
        <div class="card">
          <div class="line wrap">
            <h2>Jobs</h2>
            <span class="grow faint">
              {jobs.counts.map(({ value, count }) => `${number(count)} ${value}`).join(", ")}
            </span>
            {running > 0 && <Button onClick={() => study.client.change("cancel", { job: null })}>Cancel all</Button>}
            {toRetry > 0 && (
              <Button onClick={() => study.client.change("retry", { job: null })}>Retry {number(toRetry)}</Button>
            )}
            {running === 0 && <Button onClick={() => study.screen.value = "prospect"}>Prospect what they found</Button>}
          </div>
          <table aria-label="Jobs">
            <thead>
              <tr>
                <th>Entity</th>
                <th>Status</th>
                {["Pages", "Waiting", "Errors", "Links", "Depth"].map((title) => (
                  <th key={title} class="number">{title}</th>
                ))}
                <th>Started (UTC)</th>
                <td />
              </tr>
            </thead>
            <tbody>{jobs.rows.map((job) => <JobRow key={job.job} job={job} />)}</tbody>
          </table>
          {more(jobs.total > limit)}
        </div>
      )}
    </div>
  );
}

function JobRow({ job }: { job: Job }) {
  const study = useStudy();
  const isActive = ACTIVE.includes(job.status);
  const isUnfinished = UNFINISHED.includes(job.status);
  const done = job.pages + job.errors;
  const note = job.reason ||
    (job.suspicious ? "The crawl found few pages and links. Check the site in a browser." : "");
  return (
    <tr>
      <td class="wide">
        <Button class="name" onClick={() => study.showEntity(job.id)}>{job.name}</Button>
        {note && <small>{sentence(note)}</small>}
      </td>
      <td class={isUnfinished ? "failed whole" : "whole"}>
        {job.status} {job.status === "running" && <progress value={done} max={done + job.waiting || 1} />}
      </td>
      {[job.pages, job.waiting, job.errors, job.links, job.depth].map((figure, at) => (
        <td key={at} class="number">{number(figure)}</td>
      ))}
      <td class="faint whole">{time(job.started_at)}</td>
      <td>
        {isActive && <Button onClick={() => study.client.change("cancel", { job: job.job })}>Cancel</Button>}
        {isUnfinished && <Button onClick={() => study.client.change("retry", { job: job.job })}>Retry</Button>}
      </td>
    </tr>
  );
}
