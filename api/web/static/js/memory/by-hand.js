// Completing a reflection with lessons that a person writes.

import { h } from "../core/dom.js";
import { ABANDON_REFLECTION, CLAIM_REFLECTION, COMPLETE_REFLECTION, RECENT_EXPERIENCE } from "../core/operations.js";
import { write, writeOnce } from "../core/queries.js";
import { namedScope } from "../core/scope.js";
import { destination } from "../scopes/label.js";
import { button } from "../ui/controls.js";
import { formDialog } from "../ui/dialog.js";
import { field, FieldError } from "../ui/form.js";
import { toast } from "../ui/toast.js";
import { experiencePages } from "./experience.js";

const MAX_LESSONS = 4;
const MAX_TEXT = 1000;
const TAKEN = "Someone else has taken this reflection meanwhile. Copy your lessons, and add them with Add lesson.";

/** The reflection is claimed only on saving, so a dialog that is left open holds nothing up. */
export function completeByHand({ name: agent }, id) {
  const scope = namedScope();
  const experience = experiencePages();
  const names = ["lesson1"];
  let claim = null;

  async function take() {
    const { reflectionClaim: taken } = await writeOnce(`claim ${id}`, CLAIM_REFLECTION, { agent, scope });
    if (taken?.reflection.id === id) return taken.id;
    // With the agent's own reflection gone, the server hands out a scope's, which these lessons are not for.
    if (taken) await write(ABANDON_REFLECTION, { claim: taken.id, error: "The page claimed it in place of another." });
    throw new Error(TAKEN);
  }

  const lessonField = (name, place) =>
    field(`Lesson ${place + 1}`, "textarea", {
      name,
      rows: 3,
      maxlength: MAX_TEXT,
      dir: "auto",
      mounted: (input) => input.focus(),
    });
  const another = () => names.push(`lesson${names.length + 1}`);
  const variables = { agent, scope, allScopes: !scope };

  formDialog({
    title: "Complete this reflection",
    action: "Complete",
    fields: () => [
      h("p", "Write one to four lessons. The period then closes, and no later reflection studies its experience."),
      experience("for a lesson", "Recent experience", RECENT_EXPERIENCE, variables, (data) => data.agent.experience),
      names.map(lessonField),
      names.length < MAX_LESSONS && h("p", button("Add another lesson", another, { class: "link" })),
      destination({ scope, shared: false }),
    ],
    async submit(entered) {
      const lessons = names.map((name) => ({ text: entered[name].trim() })).filter(({ text }) => text);
      if (!lessons.length) throw new FieldError(names[0], "is empty. A reflection ends with at least one lesson.");
      claim ??= await take();
      await write(COMPLETE_REFLECTION, { claim, lessons });
      toast("The reflection is complete.");
    },
  });
}
