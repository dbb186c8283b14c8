// Starts the page, and draws the view that the address and the session call for.

import { agentFrame } from "./agent.js";
import { agentsView } from "./agents.js";
import { conversationsView } from "./conversations/view.js";
import { mount, redraw } from "./core/dom.js";
import { listen, stopListening } from "./core/live.js";
import { changed, forgetAll } from "./core/queries.js";
import { parameter, route } from "./core/router.js";
import { isOperator, session, startSession } from "./core/session.js";
import { frame, noSuchPage, operatorsOnly } from "./frame.js";
import { memoryView } from "./memory/view.js";
import { agentSettingsView } from "./operator/agent-settings.js";
import { operatorView } from "./operator/view.js";
import { signInView } from "./sign-in.js";
import { closeDialog, dialog, dismissDialog } from "./ui/dialog.js";
import { dismissToast, toasts } from "./ui/toast.js";

// `open` returns the function that draws the view. What the view remembers lives until it, or its scope, is left.
const VIEWS = {
  agents: { title: "Agents", open: agentsView },
  memory: { title: "Memory and lessons", open: (agent) => agentFrame(agent, memoryView(agent)) },
  conversations: { title: "Conversations", open: (agent) => agentFrame(agent, conversationsView(agent)) },
  settings: { title: "Settings", open: (agent) => agentFrame(agent, agentSettingsView(agent)), restricted: true },
  operator: { title: "Operator panel", open: operatorView, restricted: true },
  missing: { title: "No such page", open: () => noSuchPage },
};

let shown = null;

function page() {
  const { viewer } = session;
  const [path, scope] = [location.pathname, parameter("scope")];
  if (shown?.viewer !== viewer || shown.path !== path || shown.scope !== scope) {
    if (shown?.viewer !== viewer) {
      dismissToast();
      closeDialog();
    }
    dismissDialog();
    forgetAll();
    shown = { viewer, path, scope, draw: viewer ? enter(path) : leave() };
  }
  return [shown.draw(), dialog(), toasts()];
}

function enter(path) {
  const { view, agent } = route(path) ?? { view: "missing", agent: null };
  const { title, open, restricted } = VIEWS[view];
  document.title = [agent, title, "Elysium Memory"].filter(Boolean).join(" · ");
  listen(agent);
  const draw = restricted && !isOperator() ? operatorsOnly : open(agent);
  return () => frame(path, draw());
}

function leave() {
  document.title = "Sign in · Elysium Memory";
  stopListening();
  return signInView;
}

// Promises become overdue and strengths decay without any event, so the page also refreshes on a timer.
setInterval(redraw, 15_000);
setInterval(() => document.hidden || changed(), 600_000);

startSession(redraw);
mount(document.body, page);
