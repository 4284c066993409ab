// Elements are built from text and attributes alone, so that a class name can never become markup.

export function byId<T extends Element = HTMLInputElement>(id: string): T {
  return document.getElementById(id) as unknown as T;
}

function filled<T extends Element>(node: T, attributes: Record<string, string>, children: (Node | string)[]): T {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export function html(tag: string, attributes: Record<string, string> = {}, ...children: (Node | string)[]) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag: string, attributes: Record<string, string> = {}, ...children: (Node | string)[]) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function say(message: string): void {
  byId("message").textContent = message;
}

const shortcuts = new Map<string, (event: KeyboardEvent) => void>();

/** Bind keys such as "j" or "ctrl+z". They do nothing while a field or a button has a use for them. */
export function onKey(names: string[], action: (event: KeyboardEvent) => void): void {
  for (const name of names) shortcuts.set(name, action);
}

addEventListener("keydown", (event) => {
  const target = event.target as HTMLElement;
  const key = event.key.toLowerCase();
  if (target.matches("input[type=text], input[type=search], input[type=number], select")) {
    if (key === "escape") byId("list").focus();
    return;
  }
  if (event.altKey || (target.matches("button, summary, input") && /^(enter| |arrow.*|home|end)$/.test(key))) return;
  const action = shortcuts.get(event.ctrlKey || event.metaKey ? `ctrl+${key}` : key);
  if (action) {
    event.preventDefault();
    action(event);
  }
});
