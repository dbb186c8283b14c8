/** Claiming a reflection or an extraction, and holding its lease while the user's callback does the work. */

import { ClaimExpiredError, NotFoundError } from "./errors.js";
import * as api from "./generated.js";
import { type DocumentTypeDecoration, isTransient, newIdempotencyKey, type Requests } from "./requests.js";
import { subscribe } from "./subscriptions.js";
import { describe, storable } from "./text.js";
import { delay, timing } from "./timing.js";
import type {
  ClaimOptions,
  Conclusion,
  ExtractionClaim,
  NoteSaved,
  Reflection,
  ReflectionClaim,
  StopOptions,
} from "./types.js";

const ERROR_CHARACTERS = 1_000;

type Claimed = ReflectionClaim | ExtractionClaim;

/** A kind of job, with its operations. `finish` sends what the callback returned. */
interface Kind<Claim, Result> {
  name: string;
  due: DocumentTypeDecoration<unknown, api.ReflectionDueSubscriptionVariables>;
  claim: DocumentTypeDecoration<{ claim: Claim | null }, api.ClaimReflectionMutationVariables>;
  renew: DocumentTypeDecoration<unknown, api.RenewReflectionMutationVariables>;
  abandon: DocumentTypeDecoration<unknown, api.AbandonReflectionMutationVariables>;
  finish(requests: Requests, claim: string, answer: unknown): Promise<Result>;
}

export const REFLECTION: Kind<ReflectionClaim, Reflection> = {
  name: "reflection",
  due: api.ReflectionDueDocument,
  claim: api.ClaimReflectionDocument,
  renew: api.RenewReflectionDocument,
  abandon: api.AbandonReflectionDocument,
  async finish(requests, claim, answer) {
    if (typeof answer === "string") {
      return (await requests.send(api.AnswerReflectionDocument, { claim, reply: answer })).reflectionAnswer;
    }
    if (!isConclusion(answer)) throw new TypeError("The callback must return a string or `{ lessons, closing }`.");
    const lessons = [answer.lessons ?? []].flat().map((one) => (typeof one === "string" ? { text: one } : one));
    return (await requests.send(api.CompleteReflectionDocument, { ...answer, claim, lessons })).reflectionComplete;
  },
};

export const EXTRACTION: Kind<ExtractionClaim, NoteSaved[]> = {
  name: "extraction",
  due: api.ExtractionDueDocument,
  claim: api.ClaimExtractionDocument,
  renew: api.RenewExtractionDocument,
  abandon: api.AbandonExtractionDocument,
  async finish(requests, claim, reply) {
    if (typeof reply !== "string") throw new TypeError("The callback must return a string.");
    const { extractionAnswer } = await requests.send(api.AnswerExtractionDocument, { claim, reply });
    return extractionAnswer.map((saved) => ({ ...saved, similar: [] }));
  },
};

/** Carries out the job that is waiting, if there is one. */
export async function attempt<Claim extends Claimed, Result>(
  requests: Requests,
  kind: Kind<Claim, Result>,
  callback: (claim: Claim) => unknown,
  options: ClaimOptions,
): Promise<Result | null> {
  const claim = await take(requests, kind, options, newIdempotencyKey());
  return claim && carryOut(requests, kind, claim, callback);
}

/** Carries out jobs as they fall due, one at a time. An aborted signal lets the attempt in progress finish. */
export async function listen<Claim extends Claimed>(
  requests: Requests,
  kinds: Kind<Claim, unknown>[],
  callback: (claim: Claim) => unknown,
  { signal, ...options }: ClaimOptions & StopOptions,
): Promise<void> {
  const { transport, context } = requests;
  const listening = transport.task(signal);

  /** The server may send an event only once for each connection, so a transient error must not lose it. */
  async function takeWithRetries(kind: Kind<Claim, unknown>): Promise<Claim | null> {
    const idempotencyKey = newIdempotencyKey();
    for (let failures = 0; !listening.signal.aborted; failures++) {
      try {
        return await take(requests, kind, options, idempotencyKey);
      } catch (error) {
        if (!isTransient(error)) throw error;
        if (listening.signal.aborted) break;
        context.logger.warn(`The ${kind.name} could not be claimed, and will be tried again. ${error.message}`);
        await transport.sleep(delay(failures, error), listening.signal);
      }
    }
    return null;
  }

  /** After each attempt it starts again from the first kind of job, so that a backlog cannot hold that up. */
  async function workOff(): Promise<void> {
    for (const kind of kinds) {
      const claim = await takeWithRetries(kind);
      if (!claim) continue;
      await carryOut(requests, kind, claim, callback).catch((error) => {
        context.logger.warn(`An attempt at ${kind.name} ${claim.id.split(".")[0]} failed. ${describe(error)}`);
      });
      return workOff();
    }
  }

  let work = Promise.resolve();
  try {
    // The agent is named, because an operator key would otherwise receive every agent's events.
    const { agent } = await requests.send(api.AgentNameDocument, {}, { signal });
    const named = requests.with({ agent: agent.name });
    await Promise.all(
      kinds.map(async ({ due }) => {
        for await (const _ of subscribe(named, due, {}, listening.signal)) {
          work = work.then(workOff);
          await work;
        }
      }),
    );
  } catch (error) {
    if (!listening.signal.aborted) throw error;
  } finally {
    listening.abort();
  }
}

async function take<Claim>(
  requests: Requests,
  kind: Kind<Claim, unknown>,
  options: ClaimOptions,
  idempotencyKey: string,
): Promise<Claim | null> {
  try {
    return (await requests.send(kind.claim, { ...options, idempotencyKey })).claim;
  } catch (error) {
    if (!(error instanceof ClaimExpiredError || error instanceof NotFoundError) || error.field === "agent") throw error;
    // The retries outlasted the lease of a claim whose response was lost, or an erasure has ended it.
    return take(requests, kind, options, newIdempotencyKey());
  }
}

async function carryOut<Claim extends Claimed, Result>(
  requests: Requests,
  kind: Kind<Claim, Result>,
  claim: Claim,
  callback: (claim: Claim) => unknown,
): Promise<Result> {
  try {
    return await kind.finish(requests, claim.id, await whileRenewing(requests, kind, claim, callback));
  } catch (cause) {
    const error = storable(describe(cause).slice(0, ERROR_CHARACTERS));
    // If this fails too, the attempt has already ended, or its lease runs out to the same effect.
    await requests.send(kind.abandon, { claim: claim.id, error }, { retry: false }).catch(() => {});
    throw cause;
  }
}

async function whileRenewing<Claim extends Claimed>(
  requests: Requests,
  kind: Kind<Claim, unknown>,
  claim: Claim,
  callback: (claim: Claim) => unknown,
): Promise<unknown> {
  const lease = requests.transport.task();
  const timer = setInterval(() => {
    requests.send(kind.renew, { claim: claim.id }, { signal: lease.signal }).catch(({ message }) => {
      if (lease.signal.aborted) return;
      requests.context.logger.warn(`The lease on the ${kind.name} was not renewed. ${message}`);
    });
  }, timing.renewal);
  try {
    return await callback(claim);
  } finally {
    clearInterval(timer);
    lease.abort();
  }
}

function isConclusion(answer: unknown): answer is Conclusion {
  return typeof answer === "object" && answer !== null && ("lessons" in answer || "closing" in answer);
}
