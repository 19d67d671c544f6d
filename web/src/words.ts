// All that the app says, in the browser's language. The catalogues are in web/languages/.
import { IntlMessageFormat } from "intl-messageformat";
import english from "../languages/en.json";
import { fetchJson } from "./api.ts";

/** The names of the catalogues, which the build fills in. */
declare const LANGUAGES: string[];

export type Key = keyof typeof english;

let language = "en";
let catalogue: Record<Key, string> = english;
const formats = new Map<Key, IntlMessageFormat>();

/** Takes the first of the browser's languages that has a catalogue, or the one in `?lang=`. */
export async function loadWords() {
  const wanted = [new URLSearchParams(location.search).get("lang") ?? "", ...navigator.languages];
  const codes = wanted.flatMap((tag) => [tag.toLowerCase(), tag.toLowerCase().split("-")[0] ?? ""]);
  language = codes.find((code) => LANGUAGES.includes(code)) ?? "en";
  document.documentElement.lang = language;
  if (language === "en") return;
  catalogue = { ...english, ...(await fetchJson<typeof english>(`words-${language}.json`)) };
}

export const isKey = (key: string): key is Key => key in english;

export function t(key: Key, values: Record<string, string | number | undefined> = {}): string {
  const format = formats.get(key) ?? new IntlMessageFormat(catalogue[key], language);
  formats.set(key, format);
  return `${format.format(values)}`;
}

/** "Ann, Bo and Cy". */
export const listOf = (items: string[]) => new Intl.ListFormat(language).format(items);

export const numberOf = (count: number) => count.toLocaleString(language);
