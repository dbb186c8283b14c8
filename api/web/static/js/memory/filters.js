// The kinds and statuses of notes, and the choice among them.

import { title } from "../core/format.js";
import { picker } from "../ui/controls.js";

const KINDS = ["PROMISE", "PERSON", "OUTCOME", "WORLDVIEW", "THREAD", "IDEA", "LESSON"];
const STATUSES = ["OPEN", "KEPT", "BROKEN", "ARCHIVED"];
const GROUPS = {
  all: KINDS,
  facts: KINDS.filter((kind) => kind !== "LESSON"),
  any: STATUSES,
  current: STATUSES.filter((status) => status !== "ARCHIVED"),
};

const labelled = (names) => Object.fromEntries(names.map((name) => [name, title(name)]));
export const KIND_LABELS = labelled(KINDS);
export const STATUS_LABELS = labelled(STATUSES);
const OPTIONS = {
  kind: { all: "All kinds", facts: "All but lessons", ...KIND_LABELS },
  status: { current: "Not archived", ...STATUS_LABELS, any: "Any status" },
};

/** `kind` is the choice to start with. `chosen` keeps the choices, and has the `get` and `set` of a Map. */
export function filters(kind, chosen = new Map()) {
  const defaults = { kind, status: "current" };
  const choice = (name) => (Object.hasOwn(OPTIONS[name], chosen.get(name)) ? chosen.get(name) : defaults[name]);
  const members = (name) => GROUPS[choice(name)] ?? [choice(name)];
  const control = (name) =>
    picker(`Filter by ${name}`, OPTIONS[name], choice(name), (value) => chosen.set(name, value));
  return {
    /** Whether it leaves out anything that it showed at the start. */
    narrows: () => choice("kind") !== kind || STATUSES.includes(choice("status")),
    value: () => ({ kinds: members("kind"), statuses: members("status") }),
    controls: () => [control("kind"), control("status")],
  };
}
