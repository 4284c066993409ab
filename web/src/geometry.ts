import { Box3, Euler, Matrix4, Quaternion, type Ray, Vector3 } from "three";
import type { Box } from "./data.ts";

const UNIT = new Box3(new Vector3(-0.5, -0.5, -0.5), new Vector3(0.5, 0.5, 0.5));
const CORNERS = [0, 1, 2, 3, 4, 5, 6, 7];
const EDGES = CORNERS.flatMap((a) => [1, 2, 4].filter((bit) => !(a & bit)).map((bit) => [a, a | bit]));

export const centreOf = (box: Box) => new Vector3().fromArray(box);
export const sizeOf = (box: Box) => new Vector3().fromArray(box, 3);
export const turnOf = (box: Box) => new Quaternion().setFromEuler(new Euler(box[7], box[8], box[6], "ZXY"));

/** From the unit cube to the box. */
export function matrixOf(box: Box): Matrix4 {
  return new Matrix4().compose(centreOf(box), turnOf(box), sizeOf(box).max(new Vector3().setScalar(1e-4)));
}

export function boxFrom(centre: Vector3, size: Vector3, turn: Quaternion): Box {
  const angles = new Euler().setFromQuaternion(turn, "ZXY");
  return [...centre, ...size, angles.z, angles.x, angles.y];
}

export function edgesOf(box: Box): Vector3[][] {
  const matrix = matrixOf(box);
  const corners = CORNERS.map((n) => new Vector3(n >> 2, (n >> 1) & 1, n & 1).subScalar(0.5).applyMatrix4(matrix));
  return EDGES.map((ends) => ends.map((end) => corners[end]));
}

/** Return the first box that a ray meets, or a smaller one that it meets inside that, such as a sink in a counter. */
export function pick<T extends { box: Box }>(ray: Ray, items: T[]): T | undefined {
  const hits = items.flatMap((item) => {
    const matrix = matrixOf(item.box);
    const place = ray.clone().applyMatrix4(matrix.clone().invert()).intersectBox(UNIT, new Vector3());
    return place ? [{ item, distance: place.applyMatrix4(matrix).distanceTo(ray.origin) }] : [];
  });
  const [first] = hits.sort((a, b) => a.distance - b.distance);
  const volume = (box: Box) => box[3] * box[4] * box[5];
  const near = hits.filter((hit) => hit.distance <= first.distance + sizeOf(first.item.box).length() / 2);
  return near.sort((a, b) => volume(a.item.box) - volume(b.item.box))[0]?.item;
}
