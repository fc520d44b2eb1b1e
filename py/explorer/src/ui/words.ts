// Numbers, dates and addresses as people read them.

export function number(value: number): string {
  return value.toLocaleString("en", { maximumSignificantDigits: Number.isInteger(value) ? 21 : 4 });
}

export function counted(count: number, one: string, several = `${one}s`): string {
  return `${number(count)} ${count === 1 ? one : several}`;
}

export function entities(count: number): string {
  return counted(count, "entity", "entities");
}

/** A corpus's times are in UTC. */
export function time(iso: string): string {
  return iso.slice(0, 16).replace("T", " ");
}

export function shortUrl(url: string): string {
  return url.replace(/^https?:\/\/(www\.)?/, "");
}

/** Wraps a name in Unicode's isolation marks, so that a right-to-left name does not disturb the text around it. */
export function isolated(name: string): string {
  return `\u2068${name}\u2069`;
}

/** Gives a message a capital letter. */
export function sentence(text: string): string {
  // A message may begin with the name of a file or a site, which keeps its case.
  return /^[a-z]+ /.test(text) && !text.startsWith("linkweave") ? text[0].toUpperCase() + text.slice(1) : text;
}

const PLAIN: Record<string, string> = {
  æ: "ae",
  œ: "oe",
  ß: "ss",
  đ: "d",
  ı: "i",
  ł: "l",
  ø: "o",
  ς: "σ",
  "’": "'",
};

/** Removes case and accents. It repeats `folded` of the crate `lru`, because a map in a file cannot call Rust. */
export function folded(text: string): string {
  const letters = text.normalize("NFD").toLowerCase().replace(/[\u0300-\u036f]/g, "");
  return letters.replace(/[^ -~]/g, (letter) => PLAIN[letter] ?? letter);
}
