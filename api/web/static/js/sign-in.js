// The sign-in form.

import { h } from "./core/dom.js";
import { session, signIn } from "./core/session.js";
import { logo } from "./frame.js";
import { field } from "./ui/form.js";

export function signInView() {
  const { key, problem } = session;
  if (key && !problem) return h("main.sign-in", h("p.muted", { role: "status" }, "Signing in…"));
  const onsubmit = (event) => {
    event.preventDefault();
    signIn(event.target.elements.key.value);
  };
  return h(
    "main.sign-in",
    h(
      "form.card.stack",
      { onsubmit },
      logo(36),
      h("h1", "Sign in to Elysium Memory"),
      // Password managers file a secret under a user name.
      h("input", { name: "username", value: "Elysium Memory", autocomplete: "username", hidden: true }),
      field("Key", "input", {
        name: "key",
        type: "password",
        required: true,
        autocomplete: "current-password",
        placeholder: "ely_…",
        mounted: (input) => input.focus(),
      }),
      problem && h("p.notice.bad", { role: "alert" }, problem),
      h("button.button.primary", "Sign in"),
      h(
        "p.hint",
        "The server prints a sign-in link when it starts, and names the file that holds the operator's key. ",
        "Paste either here. An operator can make you a key in the operator panel.",
      ),
    ),
  );
}
