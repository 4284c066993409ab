// What bip3d/visualization/page.py puts in the page. Places are in metres, with z up and the floor at 0.

/** A centre, three edge lengths, and the angles of the rotation Rz·Rx·Ry. */
export type Box = number[];

export interface Item {
  id: string;
  label: string;
  box: Box;
  /** The model's score. A true box has none, and nor has one that a person added. */
  score: number | null;
  outcome?: "hit" | "false";
  /** Set on a true box: the score of the prediction that hit it, or -1. */
  foundAt?: number;
  /** The next two are set under review. `edit` names the last change that the server has stored. */
  state?: "proposed" | "checked" | "deleted";
  edit?: string;
}

export interface Photo {
  frame: number;
  image: string;
  size: [number, number];
  /** 3×4, row by row: from the world to (column·depth, row·depth, depth). */
  projection: number[];
  /** The camera's place, and then the four corners of a small image in front of it. */
  outline: number[][];
  /** uint16 millimetres in base64, `depthWidth` across. It is empty if the frame has no depth. */
  depth: string;
  depthWidth: number;
}

export interface Progress {
  revision: number;
  /** For each scan, least certain first: its number, its name, its unchecked boxes, and all its boxes. */
  scans: [number, string, number, number][];
}

export interface Review extends Progress {
  scan: number;
  command: string;
}

export interface Page {
  title: string;
  items: Item[];
  /** How many boxes there were, of which the best are in `items`. */
  total: number;
  /** uint16 places and uint8 colours in base64, in random order. A place is `origin` + `step` × its numbers. */
  cloud: { places: string; colors: string; origin: number[]; step: number };
  photos: Photo[];
  path: number[][];
  floors: number[];
  /** 4×4, row by row: to the frame of the user's own files. */
  toUser: number[];
  review: Review | null;
}

export const page: Page = JSON.parse(document.getElementById("data")?.textContent ?? "");

export function bytes(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const result = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) result[at] = text.charCodeAt(at);
  return result;
}
