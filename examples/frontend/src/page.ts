import { lessons } from "./lessons";

const form = document.querySelector("form")!;
const state = document.querySelector("output")!;
const list = document.querySelector("ul")!;

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const given = new FormData(form);
  const source = { url: String(given.get("url")), key: String(given.get("key")).trim(), after: "0" };
  form.hidden = true;
  list.replaceChildren();
  try {
    for await (const lesson of lessons(source, (text) => (state.value = text))) {
      const item = document.createElement("li");
      // A lesson is a model's text: never give it to innerHTML.
      item.textContent = `${lesson.agent.name}: ${lesson.text}`;
      list.prepend(item);
    }
  } catch (error) {
    state.value = (error as Error).message;
    form.hidden = false;
  }
});
