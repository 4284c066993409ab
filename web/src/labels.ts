// The names that float above the boxes in the 3D view.

import { type Camera, Vector3 } from "three";
import type { Item } from "./data.ts";
import { byId, html } from "./dom.ts";
import { colorOf, state, titleOf } from "./state.ts";

const MOST = 30;
const [LETTER, LINE] = [6.6, 17]; // pixels

/** Name the selected box, and then as many of the others, in their order, as fit without overlap. */
export function drawLabels(items: Item[], camera: Camera, canvas: HTMLElement): void {
  const { clientWidth, clientHeight } = canvas;
  const placed: { left: number; top: number; width: number; node: HTMLElement }[] = [];
  for (const item of [...items.filter((item) => item.id === state.selected), ...items]) {
    const { x, y, z } = new Vector3(item.box[0], item.box[1], item.box[2] + item.box[5] / 2).project(camera);
    const width = Math.min(LETTER * titleOf(item).length, 220) + 8;
    const [left, top] = [((x + 1) * clientWidth - width) / 2, ((1 - y) * clientHeight) / 2 - LINE];
    const overlaps = (other: (typeof placed)[0]) =>
      Math.abs(other.top - top) < LINE && other.left < left + width && left < other.left + other.width;
    if (Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) > 1 || placed.some(overlaps)) continue;
    const node = html("span", {}, titleOf(item));
    Object.assign(node.style, { translate: `${left}px ${top}px`, color: colorOf(item) });
    if (placed.push({ left, top, width, node }) === MOST) break;
  }
  byId("labels").replaceChildren(...placed.map(({ node }) => node));
}
