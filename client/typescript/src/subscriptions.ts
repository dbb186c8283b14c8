/** Subscriptions that reconnect by themselves. They use server-sent events, since Node before 22 has no WebSocket. */

import { LessonAddedDocument, LessonCursorDocument, PromiseDueDocument } from "./generated.js";
import { type DocumentTypeDecoration, isTransient, type Requests } from "./requests.js";
import { delay, timing } from "./timing.js";
import type { Note, ScopeOptions, WatchedLesson } from "./types.js";

/**
 * Each new connection reads `variables` again, so a caller can advance its cursor there. After the first connection it
 * retries for ever. Before that, the address may be wrong, so the retries are limited.
 */
export async function* subscribe<Data, Variables extends object>(
  requests: Requests,
  operation: DocumentTypeDecoration<Data, Variables>,
  variables: NoInfer<Variables>,
  signal?: AbortSignal,
): AsyncGenerator<Data, void> {
  const { transport, context } = requests;
  let wasConnected = false;
  let failures = 0;
  const onOpen = () => {
    wasConnected = true;
  };
  while (!transport.isStopped(signal)) {
    const started = performance.now();
    try {
      for await (const event of transport.events<Data>(requests.body(operation, variables), onOpen, signal)) {
        if (transport.isStopped(signal)) return;
        failures = 0;
        yield event;
      }
    } catch (error) {
      if (transport.isStopped(signal)) return;
      if (!isTransient(error) || (!wasConnected && failures >= context.retries)) throw error;
      if (wasConnected && performance.now() - started > timing.stable) failures = 0;
      if (wasConnected && !failures) {
        context.logger.warn(`The subscription was interrupted, and will resume. ${error.message}`);
      }
      await transport.sleep(delay(failures++, error), signal);
    }
  }
}

export async function* watchLessons(
  requests: Requests,
  variables: { after?: string | undefined },
  signal?: AbortSignal,
): AsyncGenerator<WatchedLesson, void> {
  try {
    // The cursor is read before the stream opens, so that a disconnection before the first lesson loses nothing.
    variables.after ??= (await requests.send(LessonCursorDocument, {}, { signal })).lessonCursor;
  } catch (error) {
    if (!requests.transport.isStopped(signal)) throw error;
  }
  for await (const { lessonAdded } of subscribe(requests, LessonAddedDocument, variables, signal)) {
    variables.after = lessonAdded.cursor;
    yield lessonAdded;
  }
}

/** Each connection starts with all that are overdue, so that none is missed. Those already sent are left out here. */
export async function* watchPromises(
  requests: Requests,
  variables: ScopeOptions,
  signal?: AbortSignal,
): AsyncGenerator<Note, void> {
  const sent = new Map<string, string | null>();
  for await (const { promiseDue: promise } of subscribe(requests, PromiseDueDocument, variables, signal)) {
    const due = promise.dueDate ?? promise.dueAt;
    if (sent.get(promise.id) === due) continue;
    sent.set(promise.id, due);
    yield promise;
  }
}
