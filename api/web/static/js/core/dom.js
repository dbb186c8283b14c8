// Views describe elements with `h`, and each redraw changes only what differs. Focus, scroll position and half-typed
// input therefore survive a live update. Strings only ever become text nodes or attribute values, never markup.

const SVG = "http://www.w3.org/2000/svg";
const drawn = new WeakMap();

class VNode {
  constructor(selector, props, children) {
    Object.assign(this, { selector, props, children });
  }
}

/** `h("a.button", { href }, "Text", child, [more])`. Children that are false, null or empty are left out. */
export function h(selector, ...rest) {
  const props = rest[0]?.constructor === Object ? rest.shift() : {};
  const classes = [...selector.split(".").slice(1), props.class].filter(Boolean).join(" ");
  const children = rest.flat(Infinity).filter((child) => child || child === 0);
  return new VNode(selector, { ...props, class: classes || null }, children);
}

let root = null;
let queued = false;

export function mount(element, view) {
  root = { element, view };
  redraw();
}

export function redraw() {
  if (queued || !root) return;
  queued = true;
  queueMicrotask(() => {
    queued = false;
    keepingFocus(() => patch(root.element, h("body", root.view())));
  });
}

/** If the focused element is removed, the focus moves to its section and not to the top of the page. */
function keepingFocus(change) {
  const focused = document.activeElement;
  const fallbacks = [];
  for (let node = focused; node; node = node.parentElement?.closest("[tabindex]")) fallbacks.push(node);
  change();
  if (document.activeElement === document.body)
    fallbacks.find((node) => node.isConnected)?.focus({ preventScroll: true });
}

function patch(element, { props, children }) {
  const before = drawn.get(element) ?? { props: {}, nodes: new Map() };
  for (const name of Object.keys({ ...before.props, ...props })) {
    if (props[name] !== before.props[name]) assign(element, name, props[name]);
  }
  const wanted = identified(children);
  for (const [identity, node] of before.nodes) if (!wanted.has(identity)) node.remove();
  const nodes = new Map();
  let place = element.firstChild;
  for (const [identity, child] of wanted) {
    const node = before.nodes.get(identity) ?? create(child, element);
    if (child instanceof VNode) patch(node, child);
    else if (node.data !== String(child)) node.data = child;
    if (node === place) place = node.nextSibling;
    else element.insertBefore(node, place);
    nodes.set(identity, node);
  }
  if ("controlled" in props && element.value !== props.controlled) element.value = props.controlled;
  if (props.mounted && !drawn.has(element)) queueMicrotask(() => props.mounted(element));
  drawn.set(element, { props, nodes });
}

/** Identifies each child by its selector and key, and by its position among children that share both. */
function identified(children) {
  const counts = new Map();
  return new Map(
    children.map((child) => {
      const name = child instanceof VNode ? `${child.selector} ${child.props.key ?? child.props.id}` : "text";
      counts.set(name, (counts.get(name) ?? 0) + 1);
      return [`${name} ${counts.get(name)}`, child];
    }),
  );
}

function create(child, parent) {
  if (!(child instanceof VNode)) return document.createTextNode("");
  const [tag] = child.selector.split(".");
  return document.createElementNS(tag === "svg" ? SVG : parent.namespaceURI, tag);
}

/**
 * `value`, `checked` and `selected` are set as attributes, so a control follows them until someone edits it.
 * `controlled` is a value that it always follows.
 */
function assign(element, name, value) {
  if (["key", "mounted", "controlled"].includes(name)) return;
  if (name.startsWith("on")) element[name] = value ? redrawing(value) : null;
  else if (value == null || (value === false && !name.startsWith("aria-"))) element.removeAttribute(name);
  else element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
}

const redrawing = (handler) => (event) => {
  handler(event);
  redraw();
};
