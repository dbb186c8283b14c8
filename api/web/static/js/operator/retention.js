// How long an agent's messages and experience are kept.

import { h } from "../core/dom.js";
import { UPDATE_AGENT } from "../core/operations.js";
import { write } from "../core/queries.js";
import { count } from "../core/format.js";
import { button, section } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { decimal, numberField } from "../ui/numbers.js";
import { toast } from "../ui/toast.js";
import { option } from "./option.js";

const STAYS = "Notes, lessons, standing sentences and pitfalls that were drawn from them stay.";

export const retentionSection = ({ name, retentionDays }) =>
  section(
    { id: "retention", title: "Retention" },
    option(
      `Messages and experience are ${retentionDays ? `deleted after ${count(retentionDays, "day")}` : "kept until erased"}`,
      retentionDays ? STAYS : "They can be deleted at a set age, while what was drawn from them stays.",
      button("Set retention…", () => change(name, retentionDays)),
    ),
  );

const change = (name, value) =>
  formDialog({
    title: "Keep messages and experience for",
    action: "Save",
    fields: () => [
      numberField("Days", {
        name: "retentionDays",
        value,
        inputmode: "numeric",
        hint: "Leave this empty to keep them.",
      }),
      h("p.notice.warn", "Whatever is already older is deleted for good, for every user. ", STAYS),
    ],
    async submit({ retentionDays: typed }) {
      await write(UPDATE_AGENT, { name, retentionDays: typed.trim() ? Number(decimal("retentionDays", typed)) : null });
      toast("Retention saved.");
    },
  });
