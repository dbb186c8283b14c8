// Names for the controls that GraphiQL leaves without one. It has no option for them, so they are added as it draws.

const UNNAMED = ":is(.CodeMirror textarea, .graphiql-explorer-actions select):not([aria-label])";

/** An editor takes the name of the section that it is in. */
export function labelControls(root) {
  new MutationObserver(() => {
    for (const control of root.querySelectorAll(UNNAMED)) {
      control.ariaLabel = control.matches("select") ? "Kind of operation to add" : control.closest("section").ariaLabel;
    }
  }).observe(root, { childList: true, subtree: true });
}
