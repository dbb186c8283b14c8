// Storage of the API key. Each tab has its own key, and a new tab starts with the last one that signed in.

const KEY = "elysium.key";
// A sign-out is recorded under the key's id, because a tab that is showing another page hears no event.
const signedOut = (id) => `elysium.signed-out.${id}`;

/** The key of a sign-in link, or null if the text is not such a link. */
export function keyInLink(text) {
  const given = text.match(/\/\S*#(?:\S*&)?key=([^&\s]*)/)?.[1];
  if (given === undefined) return null;
  try {
    return decodeURIComponent(given);
  } catch {
    return given;
  }
}

/** Takes the key out of `#key=...`, and out of the address bar and this tab's history. */
export function takeKeyFromAddress() {
  const key = keyInLink(location.href);
  if (key !== null) history.replaceState(history.state, "", location.pathname + location.search);
  return key;
}

/** Only a tab that has never had a key takes another tab's. */
export const storedKey = withStorage(() => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY));

export const storeKey = withStorage((key, id) => {
  localStorage.removeItem(signedOut(id));
  for (const storage of [sessionStorage, localStorage]) storage.setItem(KEY, key);
});

/** Signs the key out of every tab, and leaves this tab without one. A key that the server has refused has no `id`. */
export const forgetKey = withStorage((key, id) => {
  if (id) localStorage.setItem(signedOut(id), "true");
  if (localStorage.getItem(KEY) === key) localStorage.removeItem(KEY);
  sessionStorage.setItem(KEY, "");
});

export const isSignedOut = withStorage((id) => localStorage.getItem(signedOut(id)) !== null);

/** A browser may forbid storage. The key then lasts until the page is left. */
function withStorage(use) {
  return (...values) => {
    try {
      return use(...values);
    } catch {
      return null;
    }
  };
}
