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

/** `kind` is the choice to start with. */
export function filters(kind) {
  const chosen = { kind, status: "current" };
  const members = (choice) => GROUPS[choice] ?? [choice];
  return {
    untouched: () => chosen.kind === kind && chosen.status === "current",
    value: () => ({ kinds: members(chosen.kind), statuses: members(chosen.status) }),
    controls: () => [
      picker("Filter by kind", { all: "All kinds", facts: "All but lessons", ...KIND_LABELS }, chosen, "kind"),
      picker("Filter by status", { current: "Not archived", ...STATUS_LABELS, any: "Any status" }, chosen, "status"),
    ],
  };
}
