// The photographs, with boxes drawn in. With a box selected, they are those that show it, the best first.

import { bytes, type Item, type Photo, page } from "./data.ts";
import { byId, html, onKey, svg } from "./dom.ts";
import { outline, visibility } from "./projection.ts";
import { colorOf, onChange, selection, shown, state, summaryOf, titleOf, update } from "./state.ts";

const [THUMBNAILS, MOST_BOXES] = [8, 40];
let offered = page.photos;
let place = 0;
let ranked: string | null = null;

export const currentPhoto = (): Photo | undefined => offered[place];

// A blob's address is short, so the browser decodes each image once however often it is drawn.
const addresses = new Map<Photo, string>();
function picture(photo: Photo, ...boxes: SVGElement[]): SVGElement {
  const href = addresses.get(photo) ?? URL.createObjectURL(new Blob([bytes(photo.image)], { type: "image/jpeg" }));
  addresses.set(photo, href);
  const viewBox = `0 0 ${photo.size.join(" ")}`;
  const [width, height] = photo.size.map(String);
  return svg("svg", { viewBox }, svg("svg", { width, height }, svg("image", { href, width, height }), ...boxes));
}

function drawn(photo: Photo, item: Item, named: boolean): SVGElement {
  const { path, top } = outline(photo, item.box);
  const faint = state.selected === null ? "" : item.id === state.selected ? "chosen" : "faint";
  const group = svg("g", { class: faint, color: colorOf(item) }, svg("path", { d: path }));
  if (named) {
    const [x, y] = [Math.min(top[0], photo.size[0] - 9 * titleOf(item).length), Math.max(top[1] - 4, 17)];
    group.append(svg("path", { d: path, class: "target" }), svg("title", {}, summaryOf(item)));
    group.append(svg("text", { x: String(Math.max(x, 2)), y: String(y) }, titleOf(item)));
    group.onclick = () => update({ selected: item.id });
  }
  return group;
}

function rank(item: Item | undefined): void {
  const before = item?.id === ranked || !item ? currentPhoto() : undefined; // Editing a box keeps its photograph.
  const rated = page.photos.map((photo) => ({ photo, rating: item ? visibility(photo, item.box) : 1 }));
  offered = rated
    .filter(({ rating }) => rating > 0)
    .sort((a, b) => b.rating - a.rating)
    .map(({ photo }) => photo);
  place = before ? Math.max(offered.indexOf(before), 0) : 0;
  ranked = state.selected;
}

function draw(): void {
  const item = selection();
  rank(item);
  const photo = currentPhoto();
  const seen = photo ? shown().filter((other) => other !== item && visibility(photo, other.box) > 0) : [];
  const items = [...seen.slice(0, MOST_BOXES), ...(item ? [item] : [])];
  byId("photo").replaceChildren(photo ? picture(photo, ...items.map((other) => drawn(photo, other, true))) : "");
  const caption = `Frame ${photo?.frame} · ${place + 1} of ${offered.length}${item ? " that show it" : ""}`;
  byId("caption").textContent = photo ? caption : "No photograph shows it";

  const first = place - (place % THUMBNAILS);
  const buttons = offered.slice(first, first + THUMBNAILS).map((other, at) => {
    const attributes = {
      "aria-label": `Frame ${other.frame}`,
      "aria-pressed": String(other === photo),
      tabindex: "-1",
    };
    const button = html("button", attributes, picture(other, ...(item ? [drawn(other, item, false)] : [])));
    button.onclick = () => turnTo(first + at);
    return button;
  });
  byId("thumbnails").replaceChildren(...buttons);
}

function turnTo(next: number): void {
  place = (next + offered.length) % offered.length || 0;
  update();
}

export function startPhotos(): void {
  for (const [id, key, by] of [
    ["earlier", "[", -1],
    ["later", "]", 1],
  ] as const) {
    byId(id).onclick = () => turnTo(place + by);
    onKey([key, by < 0 ? "arrowleft" : "arrowright"], () => turnTo(place + by));
  }
  const enlarge = () => document.body.classList.toggle("large-photo");
  byId("enlarge").onclick = enlarge;
  onKey(["l"], enlarge);
  onChange(draw);
}
