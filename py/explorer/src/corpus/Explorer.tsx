// The frame around a corpus's screens: the tabs, the date, undo and redo, and what the last action did.

import type { FunctionComponent } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Tags } from "../api.ts";
import { Button, Dialog, FullScreen, Tabs } from "../ui/controls.tsx";
import { counted, sentence } from "../ui/words.ts";
import { confirmUndoOrRedo } from "./confirmations.ts";
import { Progress, useQuery } from "./query.tsx";
import { Add } from "./screens/Add.tsx";
import { Crawls } from "./screens/Crawls.tsx";
import { Entities, Prospect } from "./screens/Entities.tsx";
import { Export } from "./screens/Export.tsx";
import { Groups } from "./screens/Groups.tsx";
import { History } from "./screens/History.tsx";
import { Network } from "./screens/Network.tsx";
import { Search } from "./screens/Search.tsx";
import { type Question, type Screen, type Study, StudyContext, useStudy } from "./study.ts";
import { focusTable } from "./table/EntityTable.tsx";

/** The tabs are in the order in which a study needs them. */
const SCREENS: Record<Screen, { title: string; Content: FunctionComponent }> = {
  add: { title: "Add", Content: Add },
  crawls: { title: "Crawl", Content: Crawls },
  prospect: { title: "Prospect", Content: Prospect },
  entities: { title: "Entities", Content: Entities },
  network: { title: "Network", Content: Network },
  groups: { title: "Groups", Content: Groups },
  search: { title: "Text", Content: Search },
  history: { title: "History", Content: History },
  export: { title: "Export", Content: Export },
};

export function Explorer({ study }: { study: Study }) {
  return (
    <StudyContext.Provider value={study}>
      <Frame />
    </StudyContext.Provider>
  );
}

/** Keeps the study's overview and tags up to date. Returns the query whose progress or error is to be shown. */
function useOverviewAndTags(study: Study) {
  const overview = useQuery("overview", { date: study.date.value });
  const tags = useQuery("tags", {});
  useLayoutEffect(() => {
    if (!overview.data) return;
    const isEmpty = overview.data.statuses.every(({ count }) => count === 0);
    if (isEmpty && !study.overview.value) study.screen.value = "add";
    study.overview.value = overview.data;
  }, [overview.data]);
  useLayoutEffect(() => {
    if (!tags.data) return;
    // The category by which the network is coloured may be gone.
    const look = study.look.value;
    const hasCategory = ({ categories }: Tags) => categories.some(({ column }) => column === look.color);
    if (hasCategory(study.tags.value) && !hasCategory(tags.data)) study.look.value = { ...look, color: null };
    study.tags.value = tags.data;
  }, [tags.data]);
  return overview.error ? overview : { ...tags, isStale: false };
}

function runShortcut(study: Study, event: KeyboardEvent & { currentTarget: HTMLElement }) {
  const isTyping = (event.target as Element).matches("textarea, select, input:not([type=checkbox]), dialog *");
  if (isTyping || event.altKey) return;
  if (event.key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey)) {
    confirmUndoOrRedo(study, event.shiftKey ? "redo" : "undo");
  } else if (event.key === "ArrowDown" && (event.target as Element).matches(".app, .top-bar [role=tab]")) {
    focusTable(event.currentTarget);
  } else if (event.key === "/") {
    event.currentTarget.querySelector<HTMLElement>("input[type=search]")?.focus();
  } else {
    return;
  }
  event.preventDefault();
}

function Frame() {
  const study = useStudy();
  const progress = useOverviewAndTags(study);
  const { Content } = SCREENS[study.screen.value];
  return (
    <div class="app" tabIndex={-1} onKeyDown={(event) => runShortcut(study, event)}>
      <TopBar />
      <DateBanner />
      {study.client.connection.isBusy?.value && (
        <p class="warning" role="alert">
          Python is busy. This screen will work again when the running cell ends. If you restarted the kernel, run this
          cell again.
        </p>
      )}
      <Progress of={progress} />
      <main>{study.overview.value && <Content />}</main>
      <StatusBar />
      {study.question.value && <Confirmation key={study.question.value} question={study.question.value} />}
    </div>
  );
}

function TopBar() {
  const study = useStudy();
  const title = useQuery("title", {}).data;
  const undo = study.overview.value?.undo;
  const redo = study.overview.value?.redo;
  return (
    <header class="top-bar">
      <h1 class="cut" title={title}>{title}</h1>
      <Tabs
        label="Screens"
        value={study.screen.value}
        options={Object.entries(SCREENS).map(([screen, { title }]) => [screen as Screen, title])}
        onChange={(screen) => study.screen.value = screen}
      />
      <span class="grow" />
      <DateChoice />
      <Button disabled={!undo} title={undo?.summary} onClick={() => confirmUndoOrRedo(study, "undo")}>Undo</Button>
      <Button disabled={!redo} title={redo?.summary} onClick={() => confirmUndoOrRedo(study, "redo")}>Redo</Button>
      <FullScreen />
    </header>
  );
}

function DateChoice() {
  const { date } = useStudy();
  const choose = (box: HTMLInputElement) => {
    // While a year is being typed, it is 0002, then 0020. Such dates are not valid, and are ignored.
    if (box.validity.valid) date.value = box.value || null;
  };
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const text = date.value ?? "";
    if (box.current && box.current.value !== text) box.current.value = text;
  }, [date.value]);
  return (
    <label class="choice" title="See the corpus as it was at a date">
      <span>As of</span>
      <input
        ref={box}
        type="date"
        min="1990-01-01"
        max="2999-12-31"
        onChange={(event) => choose(event.currentTarget)}
      />
    </label>
  );
}

function DateBanner() {
  const { date, overview } = useStudy();
  if (!date.value) return null;
  let text = `You see the pages and links as they were at the end of ${date.value} (UTC). `;
  text += "Statuses, tags and boundaries are those of today.";
  if (overview.value?.crawled_pages === 0) {
    text += " No page had been crawled by then. An imported link counts only from the day of its import.";
  }
  return (
    <p class="banner line">
      <span class="grow">{text}</span>
      <Button onClick={() => date.value = null}>Back to now</Button>
    </p>
  );
}

function StatusBar() {
  const study = useStudy();
  const notice = study.client.notice.value;
  const figures = study.overview.value;
  return (
    <footer class={notice?.isError ? "status-bar failed" : "status-bar"}>
      <div class="grow" role="status">
        {notice && sentence(notice.text)}
        {notice?.warnings.map((warning) => <p key={warning} class="warning">{sentence(warning)}</p>)}
      </div>
      {figures && figures.running > 0 && (
        <Button class="name running" onClick={() => study.screen.value = "crawls"}>
          {counted(figures.running, "job")} under way
        </Button>
      )}
      {figures && <span class="faint">{counted(figures.crawled_pages, "page")} crawled</span>}
    </footer>
  );
}

function Confirmation({ question }: { question: Question }) {
  const study = useStudy();
  const close = () => {
    // A dialog reports its closing a moment later. By then there may be a new question.
    if (study.question.value === question) study.question.value = null;
  };
  return (
    <Dialog title={question.title} onClose={close}>
      <p>{sentence(question.text)}</p>
      {/* Either button closes the dialog, which gives the keyboard back to where it was. */}
      <form method="dialog" class="line end">
        <button type="submit">Cancel</button>
        <button autofocus type="submit" class="primary" onClick={question.onConfirm}>{question.verb}</button>
      </form>
    </Dialog>
  );
}
