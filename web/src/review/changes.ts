// Changes to boxes: each is shown at once, sent to the server, and can be undone.

import { type Item, type Progress, page, type Review } from "../data.ts";
import { byId, say } from "../dom.ts";
import { state, update } from "../state.ts";

interface Reply extends Progress {
  /** Absent if nothing has changed since the revision that was asked about. */
  items?: Item[];
  refused: string[];
}

const POLL_MS = 2000;
export const review = page.review as Review;
export const unique = () => crypto.randomUUID();
const tab = unique();
const history = { undo: [] as Item[][], redo: [] as Item[][] };
/** The changes that the server has not confirmed. `edit` is the stored change that each was made on. */
const unsaved = new Map<string, Item & { sequence: number }>();
let sequence = 0;
let [sent, received] = [0, 0];

/** Replace these boxes, as one step that can be undone. */
export function change(items: Item[], selected = state.selected): void {
  history.redo = [];
  history.undo.push(apply(items, selected));
}

export function travel(from: "undo" | "redo"): void {
  const items = history[from].pop();
  if (items) history[from === "undo" ? "redo" : "undo"].push(apply(items, items[0].id));
}

/** Return the boxes as they were. One that did not exist was as good as deleted. */
function apply(items: Item[], selected: string | null): Item[] {
  const before = items.map((item): Item => state.items.get(item.id) ?? { ...item, state: "deleted" });
  for (const [at, item] of items.entries()) {
    const changed = { ...item, edit: before[at].edit, sequence: ++sequence };
    state.items.set(item.id, changed);
    unsaved.set(item.id, changed);
  }
  update({ selected });
  void exchange();
  return before;
}

/** Send all unsaved changes. Sending one twice does no harm, so nothing waits for an earlier request. */
async function exchange(): Promise<void> {
  const [changes, number] = [[...unsaved.values()], ++sent];
  const body = JSON.stringify({ tab, changes, revision: review.revision });
  if (changes.length) showSaved("Saving…");
  try {
    const response = await fetch(`scans/${review.scan}`, { method: "POST", body, keepalive: body.length < 8000 });
    if (!response.ok) throw new Error(await response.text());
    const reply: Reply = await response.json();
    if (number < received) return;
    received = number;
    for (const { id, sequence } of changes) if (unsaved.get(id)?.sequence === sequence) unsaved.delete(id);
    receive(reply);
    showSaved(unsaved.size ? "Saving…" : "Saved");
  } catch (error) {
    const cause = error instanceof TypeError ? "the server does not answer; start it again" : (error as Error).message;
    showSaved(`${unsaved.size ? "Not saved" : "Offline"}: ${cause}`, true);
  }
}

function receive({ items, refused, ...progress }: Reply): void {
  if (!items) return;
  Object.assign(review, progress);
  for (const id of refused) unsaved.delete(id);
  for (const item of items.filter(({ id }) => !unsaved.has(id))) {
    const own = state.items.get(item.id);
    const isOurs = item.edit?.startsWith(tab);
    if (own && !refused.includes(item.id) && (isOurs || own.edit === item.edit)) {
      own.edit = item.edit;
      continue;
    }
    state.items.set(item.id, item);
    for (const side of ["undo", "redo"] as const) {
      // Undoing our older change would now overwrite the other tab's.
      history[side] = history[side]
        .map((step) => step.filter(({ id }) => id !== item.id))
        .filter((step) => step.length);
    }
  }
  if (refused.length) say("Another tab had changed that box, so its version was kept.");
  update();
}

function showSaved(text: string, failed = false): void {
  byId("saved").textContent = text;
  byId("saved").classList.toggle("failed", failed);
}

export const canTravel = (side: "undo" | "redo") => history[side].length > 0;

export function startSaving(): void {
  setInterval(exchange, POLL_MS);
  addEventListener("beforeunload", (event) => unsaved.size && event.preventDefault());
}
