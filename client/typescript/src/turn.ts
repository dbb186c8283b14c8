/** One turn of a model's loop: a thought, its briefing, and the messages that came of it. */

import { digest } from "./conversations/json.js";
import { checkName, type Indexed, readAll, save } from "./conversations/sending.js";
import { digestOf } from "./conversations/shapes.js";
import { InvalidError, UnreachableError } from "./errors.js";
import { SettleDocument, ThinkDocument } from "./generated.js";
import { newIdempotencyKey, type Requests } from "./requests.js";
import { describe, shortened, storable } from "./text.js";
import type { Briefing, Experience, SettleOptions, ThoughtOpened, TurnOptions } from "./types.js";

// The server's bound on the text and the result of an experience.
const MAX_EXPERIENCE = 32_000;

interface Opening extends ThoughtOpened {
  situation: string;
  conversation: string | null;
  idempotencyKey: string;
}

/** Put `briefing.standing` in the system prompt and send `prompt`. Then set `reply`, or `add` the turn's messages. */
export class Turn {
  readonly briefing: Briefing;
  /** The situational part of the briefing, and then the situation. It is stored without the briefing. */
  readonly prompt: string;
  /** It is settled when the turn ends. */
  thought: Experience;
  /** The model's answer. Without one, it is the last thing that the model said in the added messages. */
  reply: string | undefined;
  /** Set it if you know the outcome. */
  succeeded: boolean | undefined;
  /** Set it if the reply does not say what came of the turn. */
  result: string | undefined;
  readonly #requests: Requests;
  readonly #opening: Opening;
  readonly #added: Indexed[] = [];
  #history: Indexed[] = [];
  #ending: Promise<void> | undefined;

  private constructor(requests: Requests, opening: Opening) {
    this.#requests = requests;
    this.#opening = opening;
    this.briefing = opening.briefing;
    this.prompt = [opening.briefing.situational, opening.situation].filter(Boolean).join("\n\n");
    this.thought = opening.thought;
    // In JavaScript, a misspelt property throws and does not lose what it was given.
    Object.seal(this);
  }

  /** @internal */
  static async open(requests: Requests, situation: string, conversation: string | null, options: TurnOptions) {
    if (typeof situation !== "string") {
      throw new InvalidError("`situation` must be text, such as the user's message.", { field: "situation" });
    }
    if (conversation !== null) checkName(conversation);
    const idempotencyKey = options.idempotencyKey ?? newIdempotencyKey();
    // If an earlier attempt with this key failed, that stays on record, and this attempt gets its own thought.
    for (let attempt = digest(idempotencyKey); ; attempt = digest(attempt)) {
      const present = options.inContext && conversation !== null ? { conversation } : {};
      const variables = {
        ...options,
        ...present,
        situation: shortened(situation, MAX_EXPERIENCE),
        idempotencyKey: `turn:${attempt}`,
      };
      const { thoughtOpen } = await requests.send(ThinkDocument, variables);
      if (thoughtOpen.thought.succeeded === false) continue;
      return new Turn(requests, { ...thoughtOpen, situation: storable(situation), conversation, idempotencyKey });
    }
  }

  /** @internal */
  async run<Result>(work: (turn: Turn) => Result | PromiseLike<Result>): Promise<Result> {
    let result: Result;
    try {
      result = await work(this);
    } catch (error) {
      await this.fail(error);
      throw error;
    }
    if (typeof result === "string") this.reply ??= result;
    else if (result && !this.reply && !this.result && !this.#added.length) {
      this.#requests.context.logger.warn("A turn has no reply to store. Return its text, or set `turn.reply`.");
    }
    await this.end();
    return result;
  }

  /**
   * Takes one message or many, as `addMessages` does.
   *
   * System messages are left out, since they hold the briefing. You can pass a whole transcript: what comes before the
   * user's message with the turn's situation is not added, but shows what was edited or regenerated.
   */
  add(messages: object | readonly object[]): void {
    // It does not throw, because a stream that has failed may still report its messages.
    if (this.#ending)
      this.#requests.context.logger.warn("Messages came after their turn had ended, and are not stored.");
    const entries = readAll(Array.isArray(messages) ? messages : [messages]).filter(({ role }) => role !== "SYSTEM");
    const situation = this.#opening.situation.trim();
    const asked = [...entries.entries()].filter(([, { role }]) => role === "USER");
    // In a whole transcript, the last question may hold more than the situation, such as the briefing.
    const found = asked.findLast(([, { text }], number) => {
      const isLast = number > 0 && number === asked.length - 1;
      return isLast ? text.includes(situation) : [situation, this.prompt.trim()].includes(text.trim());
    });
    const start = found?.[0] ?? 0;
    if (!this.#history.length) this.#history = entries.slice(0, start);
    // A transcript that is added again, as it grows, starts with the question and all that followed it.
    const added = entries.slice(start);
    const isAgain = this.#added.every((one, at) => added[at] && digestOf(added[at], false) === digestOf(one, false));
    this.#added.push(...added.slice(isAgain && added[0]?.role === "USER" ? this.#added.length : 0));
  }

  /** Stores the messages and settles the thought. Only the first call of `end`, `fail` or `drop` counts. */
  end(): Promise<void> {
    return this.#finish({ succeeded: this.succeeded });
  }

  /** Ends the turn as failed, or drops it for an `AbortError`. It only logs a failure to store. */
  fail(error: unknown): Promise<void> {
    if ((error as Error | undefined)?.name === "AbortError") return this.drop();
    return this.#logged(this.#finish({ succeeded: false }, [this.result, describe(error)].filter(Boolean).join("\n")));
  }

  /** Ends a turn that was stopped. Unless `succeeded` is set, that says nothing, so no reflection studies it. */
  drop(): Promise<void> {
    const status = this.succeeded === undefined ? "DROPPED" : "CONFIRMED";
    return this.#logged(this.#finish({ succeeded: this.succeeded, status }));
  }

  #finish(outcome: SettleOptions, result = this.result || (this.reply ?? this.#lastSaid())): Promise<void> {
    this.#ending ??= this.#store(result, outcome);
    return this.#ending;
  }

  /** A failure to store must not take the place of the caller's own error. */
  #logged(ending: Promise<void>): Promise<void> {
    return ending.catch(({ message }) =>
      this.#requests.context.logger.warn(`A turn was not stored in full. ${message}`),
    );
  }

  /** It takes one request. The thought is settled even if a message is refused. */
  async #store(result: string | undefined, outcome: SettleOptions): Promise<void> {
    const { conversation, recorded } = this.#opening;
    const ending = { ...outcome, result: result && shortened(String(result), MAX_EXPERIENCE) };
    const settle = async () => {
      if (!recorded) return;
      this.thought = (await this.#requests.send(SettleDocument, { ...ending, id: this.thought.id })).experienceSettle;
    };
    if (conversation === null) return settle();
    const turn = recorded ? { thought: this.thought.id, ending } : { thought: undefined, ending: undefined };
    try {
      const entries = [...this.#history, ...this.#said()];
      const saved = await save(this.#requests, conversation, entries, { newFrom: this.#history.length, turn });
      this.thought = saved.thought ?? this.thought;
    } catch (error) {
      if (!(error instanceof UnreachableError)) await settle();
      throw error;
    }
  }

  /** The ids come from the idempotency key, so a retry stores nothing twice, unlike a repeated "yes". */
  #said(): Indexed[] {
    const { situation, idempotencyKey } = this.#opening;
    const hasQuestion = this.#added[0]?.role === "USER";
    const hasReply = !this.reply || this.reply === this.#lastSaid();
    return [
      ...readAll(hasQuestion ? [] : [{ role: "user", content: situation }]),
      ...this.#added,
      ...readAll(hasReply ? [] : [{ role: "assistant", content: this.reply }]),
    ].map((one, index) => ({
      ...one,
      index,
      externalId: `turn:${digest([idempotencyKey, index, one.role, one.text])}`,
    }));
  }

  #lastSaid(): string | undefined {
    return this.#added.findLast(({ role, text }) => role === "ASSISTANT" && text)?.text;
  }
}
