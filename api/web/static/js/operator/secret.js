// A secret that is shown once.

import { h } from "../core/dom.js";
import { button } from "../ui/controls.js";
import { closeDialog, openDialog } from "../ui/dialog.js";
import { snippet } from "../ui/snippet.js";

/** `uses` draws what to do with it. */
export function showSecret(title, secret, uses) {
  const content = () =>
    h(
      "div.stack",
      h("p.notice.warn", "Copy it now. It is shown only once."),
      snippet("Secret", secret),
      uses(),
      h("div.buttons", button("Done", closeDialog, { class: "primary" })),
    );
  openDialog(title, content, () => "The secret cannot be shown again.");
}
