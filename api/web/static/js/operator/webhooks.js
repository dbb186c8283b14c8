// An agent's webhooks: listed, made, tested and removed, with the deliveries of each.

import { h } from "../core/dom.js";
import { CREATE_WEBHOOK, DELIVERIES, REMOVE_WEBHOOK, TEST_WEBHOOK, WEBHOOKS } from "../core/operations.js";
import { poll, read, write, writeOnce } from "../core/queries.js";
import { noteLink } from "../core/scope.js";
import { count, excerpt } from "../core/format.js";
import { audience } from "../scopes/label.js";
import { badge, button, section, table, when } from "../ui/controls.js";
import { closeDialog, confirm, formDialog, openDialog } from "../ui/dialog.js";
import { checkbox, field } from "../ui/form.js";
import { icon } from "../ui/icons.js";
import { pager } from "../ui/pager.js";
import { empty, loaded } from "../ui/states.js";
import { attempt, toast } from "../ui/toast.js";
import { showSecret } from "./secret.js";

const EVENTS = {
  LESSON_ADDED: "Lesson added",
  PROMISE_DUE: "Promise overdue",
  REFLECTION_DUE: "Reflection due",
  EXTRACTION_DUE: "Extraction due",
};
const ARRIVED = "Your earlier try did make a webhook, without your latest changes. Remove it, and create this again.";
const STATES = { PENDING: ["Pending", "warn"], DELIVERED: ["Delivered", "good"], FAILED: ["Failed", "bad"] };

export function webhooksSection(agent) {
  const queryState = read("webhooks", WEBHOOKS, { agent }, ["SETTINGS"]);
  poll(queryState);
  return section(
    {
      id: "webhooks",
      title: "Webhooks",
      tools: button([icon("plus"), "Add webhook"], () => addWebhook(agent), { class: "quiet" }),
    },
    loaded(queryState, ({ webhooks }) =>
      webhooks.length
        ? table(["Address", "Events", ""], webhooks.map(row))
        : empty(
            h("strong", "No webhooks"),
            "One tells your own service when a lesson is added or something falls due.",
          ),
    ),
  );
}

const row = (webhook) => ({
  key: webhook.id,
  cells: [
    h("div", h("strong", webhook.url), trouble(webhook)),
    webhook.events.map((event) => EVENTS[event]).join(", "),
    h(
      "span.buttons.together",
      button("Test", testWebhook(webhook)),
      button("Deliveries", () => showDeliveries(webhook)),
      button("Remove", () => removeWebhook(webhook)),
    ),
  ],
});

function trouble({ disabledAt, lastError }) {
  if (disabledAt) return h("p.hint.bad", "Off until a test succeeds, because it answered 410 Gone.");
  return lastError && h("p.hint.bad", "Failing: ", h("bdi", lastError));
}

const testWebhook = ({ id }) =>
  attempt(async () => {
    toast("Sending a test event…", { lasting: true });
    const { error } = (await write(TEST_WEBHOOK, { id })).webhookTest;
    toast(error ?? "The receiver took the test event.", { failed: Boolean(error) });
  });

function addWebhook(agent) {
  const action = Symbol();
  formDialog({
    title: "Add a webhook",
    action: "Create webhook",
    fields: () => [
      field("Address", "input", {
        name: "url",
        type: "url",
        required: true,
        placeholder: "https://example.com/elysium",
        hint: "It must be public, unless the server lists its host in ELYSIUM_WEBHOOK_PRIVATE_HOSTS.",
      }),
      h(
        "fieldset",
        h("legend", "Events"),
        Object.entries(EVENTS).map(([name, label]) => checkbox(label, { name, checked: true })),
      ),
    ],
    async submit({ url, ...ticked }) {
      const webhook = { agent, url, events: Object.keys(ticked) };
      const { secret } = (await writeOnce(action, CREATE_WEBHOOK, webhook, ARRIVED)).webhookCreate;
      showSecret("New webhook", secret, () =>
        h("p", "Give it to a Standard Webhooks library in your service, to verify each delivery."),
      );
    },
  });
}

function removeWebhook({ id, url }) {
  const explanation = h("p", h("b", url), " gets no more events, not even those that are waiting to be sent.");
  confirm("Remove this webhook?", "Remove webhook", explanation, () => write(REMOVE_WEBHOOK, { id }));
}

function showDeliveries({ id, url }) {
  const pages = pager(`deliveries ${id}`, DELIVERIES, 10, ["SETTINGS"], (data) => data.webhook?.deliveries);
  const list = (deliveries) =>
    deliveries?.totalCount
      ? [h("ol.deliveries", deliveries.nodes.map(delivery)), pages.controls(deliveries)]
      : empty(h("strong", "No deliveries"), "Each is listed here for seven days after its last attempt.");
  openDialog("Deliveries", () => {
    const queryState = pages.read({ id });
    poll(queryState);
    return h(
      "div.stack",
      h("p.muted", url),
      loaded(queryState, ({ webhook }) => list(webhook?.deliveries)),
      h("div.buttons", button("Close", closeDialog)),
    );
  });
}

function subject({ note, reflection }) {
  if (note) return h("p.facts", h("a", { href: noteLink(note) }, h("bdi", excerpt(note.text))), audience(note));
  if (!reflection) return h("p.facts", "Messages were waiting to be read.");
  const whose = reflection.scope ? ["The reflection of ", h("bdi", reflection.scope)] : "The agent's reflection";
  return h("p.facts", h("span", whose, " that fell due ", when(reflection.dueAt)));
}

const delivery = ({ id, event, createdAt, status, attempts, nextAttemptAt, lastError, ...about }) =>
  h(
    "li",
    { key: id },
    h("p.line", h("b", EVENTS[event]), badge(...STATES[status]), h("span.muted", when(createdAt))),
    subject(about),
    lastError &&
      h(
        "p.hint",
        h("bdi", lastError),
        ` ${count(attempts, "attempt")} so far.`,
        nextAttemptAt && [" Next try ", when(nextAttemptAt), "."],
      ),
  );
