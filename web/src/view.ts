// The 3D view: its two cameras, drawing, and pointing at boxes.

import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { type Item, page } from "./data.ts";
import { byId, onKey } from "./dom.ts";
import { centreOf, pick, sizeOf } from "./geometry.ts";
import { drawLabels } from "./labels.ts";
import { boxesInView, cloud, scene, setDetail } from "./scene.ts";
import { onChange, selection, state, summaryOf, update } from "./state.ts";

const SPACING = 0.03; // metres; points are drawn about this large
const FRAME_MS = 45; // While the view moves, fewer points are drawn if a frame takes longer.
const TANGENT = Math.tan(THREE.MathUtils.degToRad(25));

export class View {
  readonly canvas = byId<HTMLCanvasElement>("view");
  readonly controls: OrbitControls;
  /** Set while the pointer is over a handle, which then takes the clicks. */
  isBusy = () => false;
  private readonly renderer = new THREE.WebGLRenderer({ canvas: this.canvas });
  private readonly free = new THREE.PerspectiveCamera(50, 1, 0.05, 2000);
  private readonly plan = new THREE.OrthographicCamera(-1, 1, 1, -1, -500, 500);
  private items: Item[] = [];
  private last = { drawn: 0, selected: state.selected };
  private share = 0.15;
  private timers = { frame: 0, rest: 0 };

  constructor() {
    this.renderer.localClippingEnabled = true;
    this.renderer.outputColorSpace = THREE.LinearSRGBColorSpace;
    this.controls = new OrbitControls(this.free, this.canvas);
    this.controls.zoomToCursor = true;
    this.controls.addEventListener("change", () => this.redraw());
    this.resize();
    this.frameAll();
    new ResizeObserver(() => this.resize()).observe(this.canvas);
    this.bindPointer();
    this.bindKeys();
    onChange(() => this.follow());
  }

  get camera() {
    return state.plan ? this.plan : this.free;
  }

  rayAt(event: MouseEvent): THREE.Raycaster {
    const { clientWidth, clientHeight } = this.canvas;
    const caster = new THREE.Raycaster();
    const place = new THREE.Vector2((2 * event.offsetX) / clientWidth - 1, 1 - (2 * event.offsetY) / clientHeight);
    caster.setFromCamera(place, this.camera);
    if (state.plan) caster.ray.recast(this.plan.near); // The plan also shows what lies behind its camera.
    return caster;
  }

  redraw(): void {
    this.timers.frame ||= requestAnimationFrame((now) => {
      const elapsed = now - this.last.drawn;
      if (elapsed < 1000) this.share = THREE.MathUtils.clamp(this.share * (elapsed > FRAME_MS ? 0.7 : 1.3), 0.02, 1);
      this.timers.frame = 0;
      this.last.drawn = now;
      this.draw(this.share);
      clearTimeout(this.timers.rest);
      if (this.share < 1) this.timers.rest = setTimeout(() => this.draw(1), 400);
    });
  }

  private draw(share: number): void {
    const pixels = (SPACING * this.canvas.clientHeight) / (2 * this.halfHeight());
    cloud.material.size = THREE.MathUtils.clamp(pixels, 1.6, 7) / share ** 0.25;
    setDetail(share);
    this.renderer.render(scene, this.camera);
    drawLabels(this.items, this.camera, this.canvas);
  }

  /** In metres, at the point that the view turns about. */
  private halfHeight(): number {
    return this.controls.object === this.plan ? 1 / this.plan.zoom : TANGENT * this.controls.getDistance();
  }

  private look(target: THREE.Vector3, halfHeight: number): void {
    const direction = state.plan
      ? new THREE.Vector3(0, -1e-3, 1)
      : this.free.getWorldDirection(new THREE.Vector3()).negate();
    this.controls.object = this.camera;
    this.controls.enableRotate = !state.plan;
    this.controls.mouseButtons.LEFT = state.plan ? THREE.MOUSE.PAN : THREE.MOUSE.ROTATE;
    this.controls.target.copy(target);
    this.camera.position.copy(target).addScaledVector(direction, halfHeight / TANGENT);
    this.plan.zoom = 1 / halfHeight;
    this.plan.updateProjectionMatrix();
    this.controls.update();
    this.redraw();
  }

  private frameAll(): void {
    const places = [...page.path.map((place) => centreOf(place)), ...page.items.map((item) => centreOf(item.box))];
    const bounds = new THREE.Box3().setFromPoints(places).expandByScalar(0.8);
    const size = bounds.getSize(new THREE.Vector3());
    this.free.lookAt(this.free.position.clone().add(new THREE.Vector3(-0.25, 0.6, -1)));
    this.look(bounds.getCenter(new THREE.Vector3()), 0.55 * Math.max(size.x / this.free.aspect, size.y, size.z));
  }

  private frame(item: Item | undefined): void {
    if (item) this.look(centreOf(item.box), 0.7 + 0.6 * sizeOf(item.box).length());
  }

  private follow(): void {
    const item = selection();
    this.items = boxesInView();
    if (this.controls.object !== this.camera) this.look(this.controls.target, this.halfHeight());
    if (item && item.id !== this.last.selected) {
      const { x, y, z } = centreOf(item.box).project(this.camera);
      if (page.review) this.frame(item);
      else if (Math.max(Math.abs(x), Math.abs(y), z - 0.1) > 0.9) this.look(centreOf(item.box), this.halfHeight());
    }
    this.last.selected = state.selected;
    for (const name of ["plan", "cutting", "cameras"] as const) byId(name).checked = state[name];
    byId("cut-value").textContent = `${state.cut.toFixed(1)} m`;
    this.redraw();
  }

  private resize(): void {
    const { clientWidth, clientHeight } = this.canvas;
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(clientWidth, clientHeight, false);
    this.free.aspect = this.plan.right = clientWidth / clientHeight;
    this.plan.left = -this.plan.right;
    for (const camera of [this.free, this.plan]) camera.updateProjectionMatrix();
    this.redraw();
  }

  private bindPointer(): void {
    const tip = byId<HTMLElement>("tip");
    let down = { x: 0, y: 0 };
    this.canvas.onpointerdown = (event) => {
      down = event;
    };
    this.canvas.onpointerleave = () => tip.replaceChildren();
    this.canvas.onpointermove = (event) => {
      const item = event.buttons || this.isBusy() ? undefined : pick(this.rayAt(event).ray, this.items);
      tip.textContent = item ? summaryOf(item) : "";
      const left = Math.max(Math.min(event.offsetX + 14, this.canvas.clientWidth - tip.offsetWidth), 0);
      tip.style.translate = `${left}px ${Math.min(event.offsetY + 18, this.canvas.clientHeight - tip.offsetHeight)}px`;
    };
    this.canvas.onclick = (event) => {
      if (Math.hypot(event.x - down.x, event.y - down.y) > 4 || this.isBusy()) return;
      this.last.selected = pick(this.rayAt(event).ray, this.items)?.id ?? null; // The view stays where it is.
      update({ selected: this.last.selected });
    };
  }

  private bindKeys(): void {
    for (const [name, key] of [
      ["plan", "p"],
      ["cutting", "c"],
      ["cameras", "v"],
    ] as const) {
      byId(name).onchange = () => update({ [name]: byId(name).checked });
      onKey([key], () => update({ [name]: !state[name] }));
    }
    byId("cut").oninput = () => update({ cut: byId("cut").valueAsNumber, cutting: true });
    byId("whole").onclick = () => this.frameAll();
    onKey(["0"], () => this.frameAll());
    onKey(["z"], () => this.frame(selection()));
    onKey(["+", "="], () => this.look(this.controls.target, 0.8 * this.halfHeight()));
    onKey(["-"], () => this.look(this.controls.target, 1.25 * this.halfHeight()));
    this.controls.keyRotateSpeed = this.controls.keyPanSpeed = 20;
    this.controls.listenToKeyEvents(this.canvas);
    this.canvas.addEventListener("keydown", (event) => event.key.startsWith("Arrow") && event.stopPropagation());
  }
}
