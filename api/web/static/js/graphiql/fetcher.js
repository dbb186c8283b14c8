// Sends GraphiQL's operations with the session's key, which stays out of the header editor and so out of its storage.

import { session, signOut } from "../core/session.js";
import { follow } from "./subscription.js";

const CLAIM = "elysium.claim";
const NO_ANSWER = "The server did not answer. Check that it is running, then try again.";

/** Subscriptions end when `signal` is aborted. `onConnection` hears whether one is waiting for the server. */
export function createFetcher({ signal, onConnection }) {
  const { key } = session;
  return ({ query, variables, operationName }, options) => {
    const operation = operationIn(query, operationName);
    const name = operation?.name?.value;
    const headers = new Headers(options?.headers);
    const usesKey = key && !headers.has("Authorization");
    if (usesKey) headers.set("Authorization", `Bearer ${key}`);
    headers.set("Content-Type", "application/json");
    const body = JSON.stringify({ query, operationName: name, variables: { ...claimFor(name), ...variables } });
    const send = (signal) => fetch("/graphql", { method: "POST", headers, body, signal });
    const received = (result) => {
      const refusal = result.errors?.find((error) => error.extensions?.code === "UNAUTHENTICATED");
      if (refusal && usesKey && session.key === key) signOut(refusal.message);
      if (result.data?.reflectionClaim) sessionStorage.setItem(CLAIM, result.data.reflectionClaim.id);
      if (name === "Learn") sessionStorage.removeItem(CLAIM);
      return result;
    };

    if (operation?.operation !== "subscription") {
      return send()
        .then((response) => response.json())
        .then(received, () => ({ errors: [{ message: NO_ANSWER }] }));
    }
    headers.set("Accept", "text/event-stream");
    return {
      subscribe(observer) {
        const stop = new AbortController();
        const onResult = (result) => observer.next(received(result));
        follow(send, { signal: AbortSignal.any([signal, stop.signal]), onResult, onConnection }).then(() => {
          if (stop.signal.aborted) return;
          onConnection(true);
          observer.complete();
        });
        return {
          unsubscribe() {
            stop.abort();
            onConnection(true);
          },
        };
      },
    };
  };
}

/** For a moment after a change of tab, GraphiQL still gives the name of the last tab's operation. */
function operationIn(query, name) {
  const { getOperationAST, parse } = window.GraphiQL.GraphQL;
  try {
    const document = parse(query);
    return getOperationAST(document, name) ?? getOperationAST(document);
  } catch {
    return null; // The server says what is wrong with it.
  }
}

/** The example Learn completes the reflection that was last claimed. */
function claimFor(name) {
  const claim = name === "Learn" && sessionStorage.getItem(CLAIM);
  return claim ? { claim, claimed: true } : {};
}
