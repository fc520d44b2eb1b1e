// The frame around a corpus's screens: the tabs, the date, undo and redo, and what the last action did.

import type { FunctionComponent } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Tags } from "../api.ts";
import { Button, Dialog, FullScreen, Tabs } from "../ui/controls.tsx";
import { counted, sentence } from "../ui/words.ts";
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

/** In the order of a study. */
const SCREENS: Record<Screen, [title: string, content: FunctionComponent]> = {
  add: ["Add", Add],
  crawls: ["Crawl", Crawls],
  prospect: ["Prospect", Prospect],
  entities: ["Entities", Entities],
  network: ["Network", Network],
  groups: ["Groups", Groups],
  search: ["Text", Search],
  history: ["History", History],
  export: ["Export", Export],
};

export function Explorer({ study }: { study: Study }) {
  return (
    <StudyContext.Provider value={study}>
      <Frame />
    </StudyContext.Provider>
  );
}

function Frame() {
  const study = useStudy();
  const title = useQuery("title", {});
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
    // The category that gave the colours may be gone.
    const colors = (known: Tags) => known.categories.some(({ column }) => column === study.look.value.color);
    if (colors(study.tags.value) && !colors(tags.data)) study.look.value = { ...study.look.value, color: null };
    study.tags.value = tags.data;
  }, [tags.data]);

  const onKey = (event: KeyboardEvent & { currentTarget: HTMLElement }) => {
    const isTyping = (event.target as Element).matches("textarea, select, input:not([type=checkbox]), dialog *");
    if (isTyping || event.altKey) return;
    if (event.key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey)) {
      study.askToTakeBack(event.shiftKey ? "redo" : "undo");
    } else if (event.key === "ArrowDown" && (event.target as Element).matches(".app, .top-bar [role=tab]")) {
      focusTable(event.currentTarget);
    } else if (event.key === "/") {
      event.currentTarget.querySelector<HTMLElement>("input[type=search]")?.focus();
    } else {
      return;
    }
    event.preventDefault();
  };

  const Content = SCREENS[study.screen.value][1];
  const figures = study.overview.value;
  return (
    <div class="app" tabIndex={-1} onKeyDown={onKey}>
      <header class="top-bar">
        <h1 class="cut" title={title.data}>{title.data}</h1>
        <Tabs
          label="Screens"
          value={study.screen.value}
          options={Object.entries(SCREENS).map(([screen, [text]]) => [screen as Screen, text])}
          onChange={(screen) => study.screen.value = screen}
        />
        <span class="grow" />
        <DateChoice />
        <Button disabled={!figures?.undo} title={figures?.undo?.summary} onClick={() => study.askToTakeBack("undo")}>
          Undo
        </Button>
        <Button disabled={!figures?.redo} title={figures?.redo?.summary} onClick={() => study.askToTakeBack("redo")}>
          Redo
        </Button>
        <FullScreen />
      </header>
      {study.date.value && (
        <p class="banner line">
          <span class="grow">
            Pages and links are as they were seen by the end of {study.date.value}{" "}
            (UTC). Statuses, tags and boundaries are today's.
            {figures?.crawled_pages === 0 &&
              " No page had been crawled by then, and imported links date from their import."}
          </span>
          <Button onClick={() => study.date.value = null}>Back to now</Button>
        </p>
      )}
      {study.connection.isSilent?.value && (
        <p class="warning" role="alert">
          Python is busy, and the screen goes on when the running cell ends. After a restart of the kernel, run this
          cell again.
        </p>
      )}
      <Progress of={overview.error ? overview : { ...tags, isStale: false }} />
      <main>{figures && <Content />}</main>
      <StatusBar />
      {study.question.value && <Confirmation key={study.question.value} question={study.question.value} />}
    </div>
  );
}

function DateChoice() {
  const { date } = useStudy();
  // While a year is being typed, it is 0002, then 0020.
  const choose = (box: HTMLInputElement) => box.validity.valid && (date.value = box.value || null);
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (box.current && box.current.value !== (date.value ?? "")) box.current.value = date.value ?? "";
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

function StatusBar() {
  const study = useStudy();
  const notice = study.notice.value;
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
  // A dialog tells of its closing a moment later, when there may be a new question.
  const close = () => study.question.value === question && (study.question.value = null);
  return (
    <Dialog title={question.title} onClose={close}>
      <p>{sentence(question.text)}</p>
      {/* Either button closes the dialog, which gives the keyboard back to where it was. */}
      <form method="dialog" class="line end">
        <button type="submit">Cancel</button>
        <button autofocus type="submit" class="primary" onClick={question.act}>{question.verb}</button>
      </form>
    </Dialog>
  );
}
