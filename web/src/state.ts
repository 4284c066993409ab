// What is shown and what is selected. Each part of the page draws itself from this when it changes.

import { type Item, page } from "./data.ts";

export const state = {
  items: new Map(page.items.map((item) => [item.id, item])),
  selected: null as string | null,
  lowest: 0,
  label: "",
  kind: "",
  storey: -1,
  /** Points higher than this above their floor are hidden while `cutting`. */
  cut: 1.9,
  cutting: true,
  cameras: true,
  plan: false,
};

export const hasTruth = page.items.some((item) => item.outcome || item.foundAt !== undefined);
const COLORS: Record<string, string> = { hit: "#4ade80", false: "#fb7185", missed: "#facc15", found: "#93c5fd" };
const listeners: (() => void)[] = [];

export function onChange(listener: () => void): void {
  listeners.push(listener);
}

export function update(changes: Partial<typeof state> = {}): void {
  Object.assign(state, changes);
  if (!shown().some((item) => item.id === state.selected)) state.selected = null;
  for (const listener of listeners) listener();
}

export const selection = () => state.items.get(state.selected ?? "");
export const storeyOf = (height: number) =>
  Math.max(
    page.floors.findLastIndex((floor) => floor - 0.2 <= height),
    0,
  );

/** A true box counts as missed if the prediction that hit it lies below the threshold. */
export function kindOf(item: Item): string {
  if (item.foundAt !== undefined) return item.foundAt >= state.lowest ? "found" : "missed";
  return item.state === "checked" && item.score === null ? "added" : (item.state ?? item.outcome ?? "");
}

/** The boxes that pass the filters: the best first, or under review the least certain. */
export function shown(): Item[] {
  const rank = (item: Item) => (page.review ? (item.score ?? 2) : -(item.score ?? -1));
  const passes = (item: Item) =>
    (state.kind ? kindOf(item) === state.kind : !["deleted", "found"].includes(kindOf(item))) &&
    (item.state === "checked" || (item.score ?? Number.POSITIVE_INFINITY) >= state.lowest) &&
    (!state.label || item.label === state.label) &&
    (state.storey < 0 || storeyOf(item.box[2]) === state.storey);
  return [...state.items.values()].filter(passes).sort((a, b) => rank(a) - rank(b));
}

const hues = new Map<string, number>();

/** Each new class is a golden angle further round the colour wheel, so that a few classes never look alike. */
export function colorOf(item: Item): string {
  if (!hues.has(item.label)) hues.set(item.label, Math.round(45 + 137.5 * hues.size) % 360);
  return COLORS[kindOf(item)] ?? `hsl(${hues.get(item.label)}, 90%, 70%)`;
}

export function titleOf(item: Item): string {
  return item.score === null ? item.label : `${item.label} ${item.score.toFixed(2)}`;
}

export function summaryOf(item: Item): string {
  const size = item.box.slice(3, 6).map((length) => length.toFixed(2));
  return [titleOf(item), `${size.join(" × ")} m`, kindOf(item)].filter(Boolean).join(" · ");
}
