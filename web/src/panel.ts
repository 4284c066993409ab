// The filters, the list of objects, and the facts of the selected one.

import { Matrix4 } from "three";
import { type Item, page } from "./data.ts";
import { byId, html, onKey } from "./dom.ts";
import { centreOf } from "./geometry.ts";
import { colorOf, hasTruth, kindOf, onChange, selection, shown, state, summaryOf, update } from "./state.ts";

const toUser = new Matrix4().fromArray(page.toUser).transpose();
const list = byId<HTMLElement>("list");
const kinds = page.review ? ["proposed", "checked", "added", "deleted"] : ["hit", "false", "missed", "found"];
const rows = new Map<string, { key: string; node: HTMLElement }>();

/** Rows are kept while they stay the same, since a building has hundreds. */
function row(item: Item): HTMLElement {
  const key = JSON.stringify([item.label, kindOf(item)]);
  if (rows.get(item.id)?.key !== key) {
    const dot = html("i");
    dot.style.background = colorOf(item);
    const parts = [html("span", {}, item.label), html("em", {}, kindOf(item)), item.score?.toFixed(2) ?? ""];
    const node = html("li", { id: `item-${item.id}`, role: "option", class: kindOf(item) }, dot, ...parts);
    node.onclick = () => update({ selected: item.id });
    rows.set(item.id, { key, node });
  }
  return rows.get(item.id)?.node as HTMLElement;
}

function offer(id: string, all: string, choices: [string, string][], value: string): void {
  const options = [["", all], ...choices].map(([value, text]) => html("option", { value }, text));
  const select = byId(id);
  if (select.textContent !== options.map((option) => option.textContent).join("")) select.replaceChildren(...options);
  select.value = value;
}

function counted(names: string[], all: string[]): [string, string][] {
  return names.map((name) => [name, `${name} (${all.filter((other) => other === name).length})`]);
}

function draw(): void {
  const [items, chosen] = [shown(), selection()];
  const nodes = items.map(row);
  if (nodes.length !== list.children.length || nodes.some((node, at) => node !== list.children[at])) {
    list.replaceChildren(...nodes);
  }
  for (const [at, node] of nodes.entries()) node.ariaSelected = String(items[at] === chosen);
  list.setAttribute("aria-activedescendant", chosen ? `item-${chosen.id}` : "");
  if (chosen) row(chosen).scrollIntoView({ block: "nearest" });

  const every = [...state.items.values()];
  const labels = every.filter((item) => !["deleted", "found"].includes(kindOf(item))).map((item) => item.label);
  offer(
    "label",
    "All classes",
    counted([...new Set([...labels, state.label])].filter(Boolean).sort(), labels),
    state.label,
  );
  const passing = every.filter(
    (item) => (item.score ?? 1) >= state.lowest && (!state.label || item.label === state.label),
  );
  offer("kind", page.review ? "Any state" : "Any outcome", counted(kinds, passing.map(kindOf)), state.kind);
  const storeys = page.floors.map((_, number): [string, string] => [String(number), `Storey ${number + 1}`]);
  offer("storey", "All storeys", storeys, state.storey < 0 ? "" : String(state.storey));
  byId("lowest-value").textContent = state.lowest.toFixed(2);
  const scored = every.filter((item) => item.score !== null).length;
  const rest = page.total > scored ? `; the page holds the best ${scored} of ${page.total}` : "";
  byId("count").textContent = `${items.length} ${items.length === 1 ? "box" : "boxes"} shown${rest}`;

  const centre = chosen && [...centreOf(chosen.box).applyMatrix4(toUser)].map((number) => number.toFixed(2));
  byId("facts").textContent = chosen ? summaryOf(chosen) : "Select a box to see the photographs that show it.";
  byId("place").textContent = centre ? `Centre in your files: ${centre.join(", ")}` : "";
}

/** Select the next box in the list, or with a step of -1 the one before. */
function step(by: number): void {
  const items = shown();
  const at = items.findIndex((item) => item.id === state.selected);
  update({ selected: items.at(at < 0 ? Math.min(by, 0) : (at + by) % items.length)?.id ?? null });
}

export function startPanel(): void {
  byId("title").textContent = page.title;
  byId("kind").hidden = !(hasTruth || page.review);
  byId("storey").hidden = page.floors.length < 2;
  byId("lowest").oninput = () => update({ lowest: byId("lowest").valueAsNumber });
  byId("label").onchange = () => update({ label: byId("label").value });
  byId("kind").onchange = () => update({ kind: byId("kind").value });
  byId("storey").onchange = () => update({ storey: Number(byId("storey").value || -1) });
  onKey(["j", "arrowdown"], () => step(1));
  onKey(["k", "arrowup"], () => step(-1));
  onKey(["escape"], () => update({ selected: null }));
  onKey(["?"], () => byId<HTMLElement>("help").togglePopover());
  onChange(draw);
}
