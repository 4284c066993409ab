import { page } from "./data.ts";
import { say } from "./dom.ts";
import { startPanel } from "./panel.ts";
import { currentPhoto, startPhotos } from "./photos.ts";
import { startSaving } from "./review/changes.ts";
import { startEditor } from "./review/editor.ts";
import { startHandles } from "./review/handles.ts";
import { updateScene } from "./scene.ts";
import { onChange, update } from "./state.ts";
import { View } from "./view.ts";

startPanel();
startPhotos();
onChange(() => updateScene(currentPhoto()));
let view: View | undefined;
try {
  view = new View();
} catch (error) {
  say(`This browser cannot draw the 3D view, but the list and the photographs work. ${error}`);
}
if (page.review) {
  if (view) startHandles(view);
  startEditor(view);
  startSaving();
}
update();
