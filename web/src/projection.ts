// Where a box lies in a photograph, and whether it shows there.

import { Matrix4, Vector3 } from "three";
import { type Box, bytes, type Photo, page } from "./data.ts";
import { edgesOf, matrixOf, sizeOf } from "./geometry.ts";

const NEAR = 0.05; // metres
const SLACK = 0.15; // metres that a point may lie behind the measured surface, and still show
const SENSOR_RANGE = 4; // metres; a farther point without a measurement may be behind anything
const STEPS = [-0.45, 0, 0.45];
const SAMPLES = STEPS.flatMap((x) => STEPS.flatMap((y) => STEPS.map((z) => new Vector3(x, y, z))));

const cameras = new Map(
  page.photos.map((photo) => {
    const matrix = new Matrix4().fromArray([...photo.projection, 0, 0, 0, 1]).transpose();
    return [photo, { matrix, depth: new Uint16Array(bytes(photo.depth).buffer) }];
  }),
);

const cameraOf = (photo: Photo) => cameras.get(photo) as { matrix: Matrix4; depth: Uint16Array };

/** Return 0 if the box is out of view or hidden, and more the larger and the more complete it appears. */
export function visibility(photo: Photo, box: Box): number {
  const { matrix, depth } = cameraOf(photo);
  const toImage = matrix.clone().multiply(matrixOf(box));
  const point = new Vector3();
  let seen = 0;
  for (const sample of SAMPLES) {
    const { x, y, z } = point.copy(sample).applyMatrix4(toImage);
    const [u, v] = [x / z / photo.size[0], y / z / photo.size[1]];
    if (z < NEAR || u < 0 || u >= 1 || v < 0 || v >= 1) continue;
    const row = Math.floor((v * depth.length) / photo.depthWidth);
    const measured = depth[row * photo.depthWidth + Math.floor(u * photo.depthWidth)] / 1000;
    seen += Number(!depth.length || z < (measured ? measured + SLACK : SENSOR_RANGE)) / SAMPLES.length;
  }
  const distance = Math.abs(point.set(0, 0, 0).applyMatrix4(toImage).z);
  return seen * seen * Math.min(sizeOf(box).length() / distance, 0.7);
}

/** Return the box's edges as an SVG path. An edge is cut where it passes behind the camera. */
export function outline(photo: Photo, box: Box): { path: string; top: number[] } {
  const segments = edgesOf(box).flatMap((ends) => {
    const [near, far] = ends.map((end) => end.clone().applyMatrix4(cameraOf(photo).matrix)).sort((a, b) => a.z - b.z);
    if (far.z < NEAR) return [];
    if (near.z < NEAR) near.lerp(far, (NEAR - near.z) / (far.z - near.z));
    return [[near, far].map(({ x, y, z }) => [x / z + 0.5, y / z + 0.5])];
  });
  const inside = segments.flat().filter(([x, y]) => x > 0 && x < photo.size[0] && y > 0 && y < photo.size[1]);
  return {
    path: segments.map(([from, to]) => `M${from}L${to}`).join(""),
    top: inside.sort((a, b) => a[1] - b[1])[0] ?? photo.size.map((length) => length / 2),
  };
}
