// Line icons on a 16-pixel grid. They are decorative, so the enclosing control carries the label.

import { h } from "../core/dom.js";

const PATHS = {
  archive: "M2 3h12v3H2zM3 6v7h10V6M6.5 9h3",
  back: "M10 3.5L5.5 8l4.5 4.5",
  chat: "M2.5 3h11v8H7.5l-3 2.5V11h-2z",
  check: "M3 8.5l3.2 3.2L13 4.8",
  chevron: "M4 6l4 4 4-4",
  copy: "M6 6h8v8H6zM3.5 10H2V2h8v1.5",
  cross: "M4 4l8 8M12 4l-8 8",
  drawn: "M3.5 3v6.5h9M9.5 6.5l3 3-3 3",
  edit: "M2.5 13.5l.7-3 7.8-7.8 2.3 2.3-7.8 7.8zM9.5 4.2l2.3 2.3",
  erase: "M2.5 4h11M6 4V2.5h4V4M4 4l.6 9.5h6.8L12 4",
  eye: "M1.5 8s2.3-4.5 6.5-4.5S14.5 8 14.5 8s-2.3 4.5-6.5 4.5S1.5 8 1.5 8zM8 10a2 2 0 1 0 0-4 2 2 0 0 0 0 4z",
  lock: "M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5",
  person: "M8 7.5a2.6 2.6 0 1 0 0-5.2 2.6 2.6 0 0 0 0 5.2zM2.8 13.7c.4-2.4 2.4-3.7 5.2-3.7s4.8 1.3 5.2 3.7",
  pin: "M5.5 2h5M6.5 2v4L4 9.5h8L9.5 6V2M8 9.5V14",
  plus: "M8 3v10M3 8h10",
  restore: "M2.5 3v3.5H6M2.8 6.5A5.5 5.5 0 1 1 3 10.3",
  search: "M7 12A5 5 0 1 0 7 2a5 5 0 0 0 0 10zM10.7 10.7L14 14",
};

export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": true }, h("path", { d: PATHS[name] }));
