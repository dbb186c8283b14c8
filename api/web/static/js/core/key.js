// Storage of the API key. Each tab has its own key, and a new tab starts with the last one that signed in.

const NAME = "elysium.key";

/** Takes the key out of `#key=...`, and out of the address bar and this tab's history. */
export function takeKeyFromAddress() {
  const given = location.hash.match(/^#(?:.*&)?key=([^&]*)/)?.[1];
  if (given === undefined) return null;
  history.replaceState(history.state, "", location.pathname + location.search);
  try {
    return decodeURIComponent(given);
  } catch {
    return given;
  }
}

export const storedKey = () => inStorage((storage) => storage.getItem(NAME)).find(Boolean) ?? null;

export const storeKey = (key) => inStorage((storage) => storage.setItem(NAME, key));

export const forgetKey = (key) => inStorage((storage) => storage.getItem(NAME) === key && storage.removeItem(NAME));

export function onKeyRemovedInOtherTab(listener) {
  addEventListener("storage", (event) => event.key === NAME && !event.newValue && listener(event.oldValue));
}

/** A browser may forbid storage. The key then lasts until the page is left. */
function inStorage(use) {
  try {
    return [sessionStorage, localStorage].map(use);
  } catch {
    return [];
  }
}
