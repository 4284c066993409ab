// What the 3D view shows: the points, the cameras and the boxes.

import * as THREE from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";
import { bytes, type Item, type Photo, page } from "./data.ts";
import { edgesOf } from "./geometry.ts";
import { colorOf, selection, shown, state, storeyOf } from "./state.ts";

THREE.ColorManagement.enabled = false; // The colours are a camera's, and are shown as they are.
THREE.Object3D.DEFAULT_UP.set(0, 0, 1);

const below = new THREE.Plane(new THREE.Vector3(0, 0, -1));
const above = new THREE.Plane(new THREE.Vector3(0, 0, 1));
const FAR = 1e6;

function makeCloud() {
  const { places, colors, origin, step } = page.cloud;
  const geometry = new THREE.BufferGeometry();
  geometry.setAttribute("position", new THREE.BufferAttribute(new Uint16Array(bytes(places).buffer), 3));
  geometry.setAttribute("color", new THREE.BufferAttribute(bytes(colors), 3, true));
  const material = new THREE.PointsMaterial({
    vertexColors: true,
    sizeAttenuation: false,
    clippingPlanes: [below, above],
  });
  const points = new THREE.Points(geometry, material);
  points.position.fromArray(origin);
  points.scale.setScalar(step);
  return points;
}

function outlineOf({ outline: [centre, ...corners] }: Photo): number[] {
  return corners.flatMap((corner, at) => [...centre, ...corner, ...corner, ...corners[(at + 1) % 4]]);
}

function thinLines(places: number[], color: string) {
  const geometry = new THREE.BufferGeometry().setAttribute("position", new THREE.Float32BufferAttribute(places, 3));
  return new THREE.LineSegments(geometry, new THREE.LineBasicMaterial({ color, clippingPlanes: [below, above] }));
}

function thickLines(linewidth: number, depthTest: boolean) {
  const lines = new LineSegments2(undefined, new LineMaterial({ linewidth, depthTest, vertexColors: true }));
  lines.renderOrder = Number(!depthTest);
  return lines;
}

function setLines(lines: LineSegments2, places: number[], colors: number[]): void {
  lines.geometry.dispose();
  lines.visible = places.length > 0;
  if (lines.visible) lines.geometry = new LineSegmentsGeometry().setPositions(places).setColors(colors);
}

/** Return the places and the colours of the ends of the boxes' edges. */
function ends(items: Item[]): [number[], number[]] {
  const [places, colors]: number[][] = [[], []];
  for (const item of items) {
    const { r, g, b } = new THREE.Color(colorOf(item));
    for (const { x, y, z } of edgesOf(item.box).flat()) {
      places.push(x, y, z);
      colors.push(r, g, b);
    }
  }
  return [places, colors];
}

export const cloud = makeCloud();
const steps = page.path.slice(1).flatMap((place, at) => [...page.path[at], ...place]);
const cameras = new THREE.Group().add(
  thinLines(steps, "#38bdf8"),
  thinLines(page.photos.flatMap(outlineOf), "#94a3b8"),
);
const [boxes, chosen, camera] = [thickLines(2, true), thickLines(4, false), thickLines(3, false)];
const draft = new THREE.LineSegments(undefined, new THREE.LineBasicMaterial({ vertexColors: true }));
let drawn: { items: Item[]; lowest: number } | undefined;
export const scene = new THREE.Scene().add(cloud, cameras, boxes, draft, chosen, camera);
scene.background = new THREE.Color("#14171c");

/** The storey whose ceiling is cut off. Those above it are hidden too. */
function topStorey(): number {
  const item = selection();
  return state.storey >= 0 ? state.storey : item ? storeyOf(item.box[2]) : page.floors.length - 1;
}

export function boxesInView(): Item[] {
  const top = topStorey();
  return shown().filter((item) => storeyOf(item.box[2]) <= top);
}

export const floorInView = () => page.floors[topStorey()];
export const isInView = (point: THREE.Vector3) => below.distanceToPoint(point) > 0 && above.distanceToPoint(point) > 0;

/** Draw this share of the points, which are in random order. With few of them, the boxes' lines are thin too. */
export function setDetail(share: number): void {
  cloud.geometry.setDrawRange(0, Math.ceil(share * cloud.geometry.attributes.position.count));
  draft.visible = share < 0.2;
  boxes.material.visible = !draft.visible;
}

export function updateScene(photo: Photo | undefined): void {
  const [item, next] = [selection(), page.floors[topStorey() + 1] ?? FAR];
  below.constant = state.cutting ? floorInView() + state.cut : next - 0.1;
  above.constant = state.storey > 0 ? 0.15 - floorInView() : FAR;
  cameras.visible = state.cameras;
  const items = boxesInView();
  if (
    drawn?.lowest !== state.lowest ||
    drawn.items.length !== items.length ||
    drawn.items.some((old, at) => old !== items[at])
  ) {
    drawn = { items, lowest: state.lowest };
    const [places, colors] = ends(items);
    setLines(boxes, places, colors);
    draft.geometry.dispose();
    draft.geometry = new THREE.BufferGeometry().setAttribute("position", new THREE.Float32BufferAttribute(places, 3));
    draft.geometry.setAttribute("color", new THREE.Float32BufferAttribute(colors, 3));
  }
  setLines(chosen, ...ends(item ? [item] : []));
  setLines(camera, photo && state.cameras ? outlineOf(photo) : [], Array(48).fill(1));
}
