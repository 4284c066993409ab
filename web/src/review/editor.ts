// The buttons, fields and keys that correct boxes, and the progress through a dataset.

import { MathUtils, Vector3 } from "three";
import type { Box, Item } from "../data.ts";
import { byId, html, onKey, say } from "../dom.ts";
import { floorInView } from "../scene.ts";
import { onChange, selection, shown, state, update } from "../state.ts";
import type { View } from "../view.ts";
import { canTravel, change, review, travel, unique } from "./changes.ts";

export const SMALLEST = 0.01; // metres
const [STEP, TURN, NEW_SIZE] = [0.02, MathUtils.degToRad(3), 0.5];
const FIELDS = [0, 1, 2, 3, 4, 5, 6];
let lastLabel = "";

export function edit(changes: Partial<Item>): void {
  const item = selection();
  if (item) change([{ ...item, state: "checked", ...changes }]);
}

/** Accept or delete the selected box, and go on to the next that nobody has checked. */
function decide(verdict: "checked" | "deleted"): void {
  const [item, items] = [selection(), shown()];
  if (!item) return;
  const at = items.indexOf(item);
  const next = [...items.slice(at + 1), ...items.slice(0, at)].find((other) => other.state === "proposed");
  change([{ ...item, state: verdict }], next?.id ?? null);
}

function acceptShown(): void {
  const items = shown().filter((item) => item.state === "proposed");
  if (items.length) change(items.map((item) => ({ ...item, state: "checked" })));
}

export function addBox({ x, y, z }: Vector3): void {
  const box = [x, y, Math.max(z, floorInView() + NEW_SIZE / 2), NEW_SIZE, NEW_SIZE, NEW_SIZE, 0, 0, 0];
  const item: Item = { id: unique(), label: state.label || lastLabel || "object", box, score: null, state: "checked" };
  state.kind = "";
  change([item], item.id);
  byId("name").select();
  byId("name").focus();
}

function reshape(changed: (box: Box) => Box): void {
  const item = selection();
  if (item)
    edit({ box: changed(item.box).map((value, at) => (at >= 3 && at < 6 ? Math.max(value, SMALLEST) : value)) });
}

function bindKeys(view: View | undefined): void {
  const moves = { d: [0, 1], a: [0, -1], w: [1, 1], s: [1, -1], r: [2, 1], f: [2, -1] };
  for (const [key, [axis, sign]] of Object.entries(moves)) {
    onKey([key], ({ shiftKey }) => {
      const step = new Vector3().setComponent(axis, sign * STEP);
      // A box moves as the view is turned, so that D always goes right. It grows along its own edges.
      const right = new Vector3(1, 0, 0);
      if (view && !shiftKey) right.applyQuaternion(view.camera.quaternion);
      const added = [
        ...(shiftKey ? [0, 0, 0] : []),
        ...step.applyAxisAngle(new Vector3(0, 0, 1), Math.atan2(right.y, right.x)),
      ];
      reshape((box) => box.map((value, at) => value + (added[at] ?? 0)));
    });
  }
  onKey(["q", "e"], ({ key }) => reshape((box) => box.with(6, box[6] + (key.toLowerCase() === "q" ? TURN : -TURN))));
  onKey(["f2", "t"], () => {
    byId("name").focus();
    byId("name").select();
  });
  onKey(["ctrl+z"], ({ shiftKey }) => travel(shiftKey ? "redo" : "undo"));
}

function bindFields(): void {
  byId("name").onchange = () => {
    const label = byId("name").value.trim().replace(/\s+/g, " ").toLowerCase();
    if (label) {
      lastLabel = label;
      edit({ label });
    } else say("A box needs a class name.");
  };
  byId("name").onkeyup = ({ key }) => key === "Enter" && byId("list").focus();
  for (const at of FIELDS) {
    byId(`field-${at}`).onchange = () => {
      const value = byId(`field-${at}`).valueAsNumber;
      if (Math.abs(value) < 1e4) reshape((box) => box.with(at, at === 6 ? MathUtils.degToRad(value) : value));
    };
  }
}

function open(scan: number): void {
  location.search = `?scan=${scan}`;
}

function nextScan(): void {
  const next = review.scans.find(([scan, , unchecked]) => unchecked && scan !== review.scan);
  if (next) open(next[0]);
  else say("No other scan has unchecked boxes.");
}

let filled: Item | undefined;
let listed: typeof review.scans | undefined;

function draw(): void {
  const item = selection();
  byId("fields").disabled = !item;
  for (const side of ["undo", "redo"] as const) byId(side).disabled = !canTravel(side);
  if (item !== filled) {
    filled = item; // Only a change of the box may replace what is being typed.
    byId("name").value = item?.label ?? "";
    for (const at of FIELDS) {
      byId(`field-${at}`).value = !item
        ? ""
        : at < 6
          ? item.box[at].toFixed(2)
          : MathUtils.radToDeg(item.box[6]).toFixed(0);
    }
    const names = new Set([...state.items.values()].map(({ label }) => label));
    byId("names").replaceChildren(...[...names].sort().map((value) => html("option", { value })));
  }
  if (listed === review.scans) return;
  listed = review.scans;
  const [unchecked, all] = ([2, 3] as const).map((at) => review.scans.reduce((sum, scan) => sum + scan[at], 0));
  const finished = review.scans.filter((scan) => !scan[2]).length;
  Object.assign(byId("bar"), { max: all || 1, value: all - unchecked });
  byId("done").textContent = `${all - unchecked} of ${all} boxes checked · ${finished} of ${review.scans.length} scans`;
  const options = review.scans.map(([scan, name, left]) =>
    html("option", { value: String(scan) }, `${name} (${left} left)`),
  );
  byId("scans").replaceChildren(...options);
  byId("scans").value = String(review.scan);
}

export function startEditor(view: View | undefined): void {
  const actions: [string, string[], () => void][] = [
    ["accept", ["enter"], () => decide("checked")],
    ["delete", ["delete", "backspace", "x"], () => decide("deleted")],
    ["accept-shown", [], acceptShown],
    ["add", ["n"], () => addBox(view?.controls.target ?? new Vector3())],
    ["undo", [], () => travel("undo")],
    ["redo", ["ctrl+y"], () => travel("redo")],
    ["next-scan", ["."], nextScan],
  ];
  for (const [id, keys, action] of actions) {
    byId(id).onclick = action;
    onKey(keys, action);
  }
  byId("scans").onchange = () => open(Number(byId("scans").value));
  byId("command").textContent = review.command;
  document.body.classList.add("reviewing");
  bindKeys(view);
  bindFields();
  onChange(draw);
  update({ selected: shown().find((item) => item.state === "proposed")?.id ?? null });
}
