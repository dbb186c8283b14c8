// The search box, and the tags that narrow it. It searches as you type, and thoroughly on Enter.

import { h } from "../core/dom.js";
import { button } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { chosenTags, clearSearch, isThorough, searchLink, searchThoroughly, type, typedText } from "./state.js";

const KEYS = { Enter: searchThoroughly, Escape: clearSearch };

export function searchBox() {
  const text = typedText();
  return h(
    "div",
    { role: "search" },
    h(
      "div.search",
      icon("search"),
      h("input", {
        type: "search",
        "aria-label": "Search memory and lessons",
        "aria-keyshortcuts": "/",
        placeholder: "Search, or ask a question",
        autocomplete: "off",
        enterkeyhint: "search",
        controlled: text,
        oninput: (event) => type(event.target.value),
        onkeydown: (event) => event.isComposing || KEYS[event.key]?.(),
      }),
      !text && h("kbd", { "aria-hidden": true }, "/"),
      text.trim() &&
        !isThorough() &&
        button(["Search thoroughly", h("kbd", { "aria-hidden": true }, "Enter")], searchThoroughly, { class: "quiet" }),
    ),
    tagLine(text.trim(), chosenTags()),
  );
}

/** A search has no operators, so text that starts with # is searched for too, and the tag is only offered. */
function tagLine(text, tags) {
  const typedTag = text.match(/^#(.+)/)?.[1];
  const chip = (tag) => {
    const others = tags.filter((other) => other !== tag);
    const props = { key: tag, href: searchLink(text, others), "aria-label": `Remove the tag ${tag}` };
    return h("a.chip", props, h("bdi.tag", tag), icon("cross"));
  };
  const offer = typedTag && h("a", { href: searchLink("", [...tags, typedTag]) }, `Show the notes tagged ${text}`);
  return (tags.length > 0 || offer) && h("p.line.chosen-tags", tags.length > 0 && "Tagged", tags.map(chip), offer);
}

addEventListener("keydown", (event) => {
  const box = document.querySelector("input[type=search]");
  if (
    event.key !== "/" ||
    !box ||
    event.ctrlKey ||
    event.metaKey ||
    event.target.closest("input, textarea, select, dialog")
  )
    return;
  event.preventDefault();
  box.select();
  box.focus();
});
