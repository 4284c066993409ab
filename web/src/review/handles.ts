// Handles in the 3D view that move, resize and turn the selected box, and adding a box by a double click.

import { Object3D, Plane, Vector3 } from "three";
import { TransformControls } from "three/addons/controls/TransformControls.js";
import type { Item } from "../data.ts";
import { byId, onKey } from "../dom.ts";
import { boxFrom, centreOf, sizeOf, turnOf } from "../geometry.ts";
import { cloud, floorInView, isInView, scene } from "../scene.ts";
import { onChange, selection, state, update } from "../state.ts";
import type { View } from "../view.ts";
import { addBox, edit, SMALLEST } from "./editor.ts";

export function startHandles(view: View): void {
  const body = new Object3D();
  const handles = new TransformControls(view.camera, view.canvas);
  handles.setSpace("local");
  scene.add(body, handles.getHelper());
  view.isBusy = () => handles.axis !== null;

  // A drag is shown as it goes, and becomes one change when it ends.
  let before: Item | undefined;
  const dragged = () => {
    const size = new Vector3(...[...body.scale].map((length) => Math.max(Math.abs(length), SMALLEST)));
    return boxFrom(body.position, size, body.quaternion);
  };
  handles.addEventListener("change", () => view.redraw());
  handles.addEventListener("mouseDown", () => {
    before = selection();
    view.controls.enabled = false;
  });
  handles.addEventListener("objectChange", () => {
    if (before) state.items.set(before.id, { ...before, box: dragged() });
    update();
  });
  handles.addEventListener("mouseUp", () => {
    view.controls.enabled = true;
    if (before && selection() !== before) {
      state.items.set(before.id, before);
      edit({ box: dragged() });
    }
    before = undefined;
  });

  for (const [at, mode] of (["translate", "scale", "rotate"] as const).entries()) {
    const choose = () => {
      byId(mode).checked = true;
      handles.setMode(mode);
      handles.showX = handles.showY = mode !== "rotate";
    };
    byId(mode).onchange = choose;
    onKey([String(at + 1)], choose);
  }

  view.canvas.ondblclick = (event) => {
    const caster = view.rayAt(event);
    caster.params.Points.threshold = 0.03;
    const surface = caster.intersectObject(cloud).find((hit) => isInView(hit.point))?.point;
    const place = surface ?? caster.ray.intersectPlane(new Plane(new Vector3(0, 0, 1), -floorInView()), new Vector3());
    if (place) addBox(place);
  };

  onChange(() => {
    const item = selection();
    handles.camera = view.camera;
    if (handles.dragging) return;
    if (!item) return void handles.detach();
    body.position.copy(centreOf(item.box));
    body.scale.copy(sizeOf(item.box));
    body.quaternion.copy(turnOf(item.box));
    handles.attach(body);
  });
}
