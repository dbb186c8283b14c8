// The example tabs that a key can run, and where GraphiQL keeps the changes made to them.

const EDITED = /^graphiql:(tabState|query|variables|operationName)$/;

/** The words that an example's `# Needs:` line can ask of a key. */
export function traitsOf({ role, scope }) {
  return [role.toLowerCase(), role !== "READER" && "writer", !scope && "unbound"].filter(Boolean);
}

export function tabsFor(examples, traits) {
  return examples
    .split("# Needs: ")
    .slice(1)
    .map((example) => example.match(/(.*)\s+# ([^]*)/))
    .filter(([, needs]) => needs.split(", ").every((need) => need === "any" || traits.includes(need)))
    .map(([, , text], index) => ({ query: `# ${index + 1}. ${text.trim()}\n` }));
}

/** Each kind of key has tabs of its own. All share the theme and the history. */
export function storageFor(traits) {
  const shared = window.GraphiQL.createLocalStorage({ namespace: "graphiql" });
  const place = (name) => (EDITED.test(name) ? `${name}:${traits.join("-")}` : name);
  return {
    getItem: (name) => localStorage.getItem(place(name)),
    setItem: (name, value) => localStorage.setItem(place(name), value),
    removeItem: (name) => localStorage.removeItem(place(name)),
    clear: () => shared.clear(),
  };
}
