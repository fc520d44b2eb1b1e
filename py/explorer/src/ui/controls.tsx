// Small controls that all screens share.

import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { visible } from "./theme.ts";
import { shortUrl } from "./words.ts";

interface ButtonProps {
  onClick: () => unknown;
  children: ComponentChildren;
  class?: string;
  title?: string;
  /** For a button that shows only a sign. */
  label?: string;
  disabled?: boolean;
  pressed?: boolean;
  /** Whether a double click counts as two, as it should for zooming. */
  repeats?: boolean;
}

/** A button that acts once for a double click, and ignores clicks until its action is done. */
export function Button({ onClick, children, label, pressed, repeats, title, ...rest }: ButtonProps) {
  const [isBusy, setBusy] = useState(false);
  const click = async (event: MouseEvent) => {
    if (isBusy || (event.detail > 1 && !repeats)) return;
    setBusy(true);
    try {
      await onClick();
    } finally {
      setBusy(false);
    }
  };
  return (
    <button
      type="button"
      aria-label={label}
      aria-pressed={pressed}
      aria-busy={isBusy}
      title={title ?? label}
      onClick={click}
      {...rest}
    >
      {children}
    </button>
  );
}

interface FormProps {
  onSubmit: (values: FormData, form: HTMLFormElement) => unknown;
  children: ComponentChildren;
  class?: string;
}

/** A form that cannot be sent again until its action is done. */
export function Form({ onSubmit, ...rest }: FormProps) {
  const [isBusy, setBusy] = useState(false);
  const submit = async (event: SubmitEvent & { currentTarget: HTMLFormElement }) => {
    event.preventDefault();
    if (isBusy) return;
    setBusy(true);
    try {
      await onSubmit(new FormData(event.currentTarget, event.submitter), event.currentTarget);
    } finally {
      setBusy(false);
    }
  };
  return <form autocomplete="off" aria-busy={isBusy} onSubmit={submit} {...rest} />;
}

/** A form that is used again and again. It is emptied at once, and filled again only if what was entered is refused. */
export function EntryForm(
  { onSubmit, ...rest }: Omit<FormProps, "onSubmit"> & { onSubmit: (values: FormData) => Promise<unknown> },
) {
  const submit = async (event: SubmitEvent & { currentTarget: HTMLFormElement }) => {
    event.preventDefault();
    const form = event.currentTarget;
    const values = new FormData(form);
    form.reset();
    if (await onSubmit(values)) return;
    for (const box of form.querySelectorAll("input")) box.value ||= textOf(values, box.name);
  };
  return <form autocomplete="off" onSubmit={submit} {...rest} />;
}

export function Field({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

export function textOf(values: FormData, name: string): string {
  return String(values.get(name) ?? "").trim();
}

export function isWebAddress(text: string): boolean {
  return /^https?:\/\/\S+$/i.test(text);
}

/** A link that opens in a new tab. An address that is not HTTP or HTTPS is shown as plain text. */
export function WebLink({ url, children }: { url: string; children?: ComponentChildren }) {
  if (!isWebAddress(url)) return <span class="address">{children ?? url}</span>;
  return <a class="address" href={url} target="_blank" rel="noopener noreferrer">{children ?? shortUrl(url)}</a>;
}

export function Dot({ color }: { color: string | null | undefined }) {
  return <span class="dot" style={{ background: visible(color ?? "#bbbbbb") }} />;
}

interface ChoiceProps<T> {
  label: string;
  value: T;
  options: [value: T, text: string][];
  onChange: (value: T) => void;
}

/** A list to choose from, whose values need not be texts. */
export function Choice<T>({ label, value, options, onChange }: ChoiceProps<T>) {
  return (
    <label class="choice">
      <span>{label}</span>
      <select
        aria-label={label}
        value={options.findIndex(([option]) => option === value)}
        onChange={(event) => onChange(options[Number(event.currentTarget.value)][0])}
      >
        {options.map(([, text], at) => <option key={at} value={at}>{text}</option>)}
      </select>
    </label>
  );
}

/** Tabs, between which the arrow keys move. */
export function Tabs<T>({ label, value, options, onChange }: ChoiceProps<T>) {
  const move = (event: KeyboardEvent & { currentTarget: HTMLElement }) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const next = (options.findIndex(([option]) => option === value) + step + options.length) % options.length;
    onChange(options[next][0]);
    (event.currentTarget.children[next] as HTMLElement).focus();
  };
  return (
    <div class="tabs" role="tablist" aria-label={label} onKeyDown={move}>
      {options.map(([option, text]) => (
        <button
          key={option}
          type="button"
          role="tab"
          aria-selected={option === value}
          tabIndex={option === value ? 0 : -1}
          onClick={() => onChange(option)}
        >
          {text}
        </button>
      ))}
    </div>
  );
}

interface CheckboxProps {
  checked: boolean;
  onChange: (checked: boolean) => void;
  children: ComponentChildren;
}

export function Checkbox({ checked, onChange, children }: CheckboxProps) {
  return (
    <label class="checkbox">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />
      {children}
    </label>
  );
}

/** The number of rows that a list shows, and a button that doubles it. */
export function useLimit(initial: number) {
  const [limit, setLimit] = useState(initial);
  const more = (hasMore: boolean) =>
    hasMore && <Button class="more" onClick={() => setLimit(2 * limit)}>Show more</Button>;
  return { limit, more };
}

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ComponentChildren;
  class?: string;
}

export function Dialog({ title, onClose, children, ...rest }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose} {...rest}>
      <header class="line">
        <h2 class="grow">{title}</h2>
        <Button class="plain" label="Close" onClick={() => dialog.current?.close()}>✕</Button>
      </header>
      {children}
    </dialog>
  );
}

/** Lets a screen in a notebook fill the display. The button is hidden outside notebooks. */
export function FullScreen() {
  const button = useRef<HTMLSpanElement>(null);
  const toggle = () => {
    if (document.fullscreenElement) return document.exitFullscreen();
    return (button.current?.getRootNode() as ShadowRoot).host.requestFullscreen();
  };
  return (
    <span ref={button} class="in-notebook">
      {document.fullscreenEnabled && <Button class="plain" label="Full screen" onClick={toggle}>⤢</Button>}
    </span>
  );
}

/** The heading of a panel. If the control that opened the panel is gone, the keyboard goes on from here. */
export function Heading({ children }: { children: ComponentChildren }) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    const root = heading.current?.getRootNode() as ShadowRoot | undefined;
    if (root?.activeElement?.matches(".app")) heading.current?.focus({ preventScroll: true });
  }, []);
  return <h2 ref={heading} dir="auto" class="grow" tabIndex={-1}>{children}</h2>;
}
