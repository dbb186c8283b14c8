import { advised } from "./advice.js";
import { attempt, EXTRACTION, listen, REFLECTION } from "./claims.js";
import { isFilled } from "./conversations/json.js";
import { addMessages } from "./conversations/sending.js";
import { ForbiddenError, NotFoundError } from "./errors.js";
import * as api from "./generated.js";
import { type ClientOptions, checkedScope, readOptions, refuseUnknown } from "./options.js";
import { Requests } from "./requests.js";
import type { DateTime, Json, JsonObject } from "./scalars.js";
import { watchLessons, watchPromises } from "./subscriptions.js";
import { Transport } from "./transport.js";
import { Turn } from "./turn.js";
import type * as t from "./types.js";

const VERSIONS_PER_PAGE = 100;
// A second attempt at such a write could undo someone else's, or report the first attempt as a conflict.
const NO_RETRY = { retry: false };

/** An agent's memory. An operator's tasks, such as making keys, go through `execute`. */
export class Client {
  readonly #requests: Requests;

  constructor(options?: ClientOptions);
  /** @internal */
  constructor(requests: Requests);
  constructor(source: ClientOptions | Requests = {}) {
    if (source instanceof Requests) {
      this.#requests = source;
    } else {
      const { url, key, timeoutMs, ...context } = readOptions(source);
      this.#requests = new Requests(new Transport(url, key, timeoutMs), context);
    }
  }

  /** The server's address. */
  get url(): string {
    return this.#requests.transport.url;
  }

  /** A client that reads this scope and the shared notes, and writes this scope. It costs no request. */
  scoped(scope: string): Client {
    return new Client(this.#requests.with({ scope: checkedScope(scope) }));
  }

  /** A client without this one's scope. A bound key stays bound. */
  unscoped(): Client {
    return new Client(this.#requests.with({ scope: undefined }));
  }

  /** A client for this agent's memory, on the same key. */
  forAgent(name: string): Client {
    return new Client(this.#requests.with({ agent: name }));
  }

  /** Ends all calls and subscriptions, also those of `scoped` and `forAgent` clients. A program can exit without it. */
  close(): void {
    this.#requests.transport.close();
  }

  /**
   * Runs any query or mutation and returns its `data`, or throws its first error.
   * Set `retry` if running it twice does no harm: a query, or a mutation with an `idempotencyKey`.
   */
  execute<Data = JsonObject>(document: string, variables: object = {}, { retry = false } = {}): Promise<Data> {
    return this.#requests.execute(document, variables, { retry });
  }

  // Thoughts and experience

  /**
   * Opens a thought, runs `work` with its briefing, and returns what `work` does. A string is taken as the reply.
   *
   * It then stores the turn's messages, unless `conversation` is `null`, and settles the thought: as failed, if `work`
   * throws.
   */
  async turn<Result>(
    situation: string,
    conversation: string | null,
    work: (turn: Turn) => Result | PromiseLike<Result>,
    options: t.TurnOptions = {},
  ): Promise<Result> {
    return (await this.openTurn(situation, conversation, options)).run(work);
  }

  /** A turn that you `end`, `fail` or `drop` yourself, for a reply that is streamed. */
  openTurn(situation: string, conversation: string | null, options: t.TurnOptions = {}): Promise<Turn> {
    return Turn.open(this.#requests, situation, conversation, options);
  }

  /** Records a thought, and returns it with the briefing that opens it. */
  async think(situation: string, options: t.BriefingOptions & t.WriteOptions = {}): Promise<t.ThoughtOpened> {
    return (await this.#requests.sendOnce(api.ThinkDocument, { ...options, situation })).thoughtOpen;
  }

  /** The briefing that `think` would return. It records no thought. */
  async briefing(situation?: string, options: t.BriefingOptions = {}): Promise<t.Briefing> {
    return (await this.#requests.send(api.BriefingDocument, { ...options, situation })).briefing;
  }

  /** What the briefing of a thought showed, and why. It is kept for 90 days. */
  async shown(thought: string): Promise<t.Shown[]> {
    return (await this.#requests.send(api.ShownDocument, { thought })).experience?.shown ?? [];
  }

  /** What the user has said that briefings keep in mind. */
  async standingSentences(): Promise<t.StandingSentence[]> {
    return (await this.#requests.send(api.StandingSentencesDocument, {})).standingSentences;
  }

  /** Takes a standing sentence of the message with this id out of briefings, until it is said again. */
  async removeStandingSentence(message: string, text: string): Promise<t.Message> {
    return (await this.#requests.send(api.RemoveStandingSentenceDocument, { message, text })).standingSentenceRemove;
  }

  /** Records experience. A reflection studies a move once it is `CONFIRMED`, which it is if `succeeded` is given. */
  async record(
    text: string,
    kind: t.ExperienceKind = "MOVE",
    { idempotencyKey, ...fields }: Omit<t.ExperienceInput, "text" | "kind"> & t.WriteOptions = {},
  ): Promise<t.Experience> {
    const experience = { ...fields, text, kind };
    return (await this.#requests.sendOnce(api.RecordDocument, { experience, idempotencyKey })).experienceRecord;
  }

  /** Says how an experience ended, or what a thought concluded. */
  async settle(id: string, result?: string, options: t.SettleOptions = {}): Promise<t.Experience> {
    return (await this.#requests.send(api.SettleDocument, { ...options, id, result })).experienceSettle;
  }

  /** The experience of this client's scope, or that which has none, the last recorded first. */
  experience(options: t.ExperienceOptions = {}): AsyncGenerator<t.Experience, void> {
    return this.#requests.pages(api.ExperienceDocument, options, (data) => data.agent.experience);
  }

  // Tool calls

  /**
   * Advice from earlier tool calls. With `tool` and `input` it warns before a call, and with `error` too it gives the
   * fix that worked. With none of these it lists the commonest pitfalls.
   */
  async pitfalls(options: t.PitfallOptions = {}): Promise<t.Pitfall[]> {
    return (await this.#requests.send(api.PitfallsDocument, options)).pitfalls;
  }

  /** Deletes a pitfall and its moves for good. It needs an operator key, or one with `mayErase`. */
  async erasePitfall(id: string): Promise<void> {
    await this.#requests.send(api.ErasePitfallDocument, { id }, NO_RETRY);
  }

  /**
   * Wraps the function of the tool `name`, whose first argument is its input, so that a failure comes with the fix that
   * worked before: in a text, in an object's `advice`, or in an error's message. A call that works sends no request,
   * and a server that takes over `timeoutMs` gives no advice.
   */
  advised<Args extends unknown[], Result>(
    name: string,
    tool: (...args: Args) => Result,
    { timeoutMs = 1000 } = {},
  ): (...args: Args) => Promise<Awaited<Result>> {
    return advised(this.#requests, name, tool, timeoutMs);
  }

  // Notes

  /** Saves a note, or reinforces the open note that it repeats. The notes that it supersedes are archived. */
  async remember(
    text: string,
    kind: t.NoteKind = "WORLDVIEW",
    { findSimilar, byModel, idempotencyKey, ...fields }: Omit<t.NoteInput, "text" | "kind"> & t.SaveOptions = {},
  ): Promise<t.NoteSaved> {
    const variables = { note: { ...fields, text, kind }, findSimilar, byModel, idempotencyKey };
    return { similar: [], ...(await this.#requests.sendOnce(api.RememberDocument, variables)).noteSave };
  }

  /** Saves up to 1,000 notes, all or none, and returns them in order. */
  async rememberAll(notes: readonly t.NoteInput[], options: t.WriteOptions & t.AuthorOptions = {}): Promise<t.Note[]> {
    const inputs = notes.map((note) => ({ ...note, kind: note.kind ?? "WORLDVIEW" }));
    const { notesSave } = await this.#requests.sendOnce(api.RememberAllDocument, { ...options, notes: inputs });
    return notesSave.map((saved) => saved.note);
  }

  /** Edits a note: what is left out is kept, and `null` clears. `status` marks a promise kept, or archives. */
  async update(id: string, { ifVersion, byModel, ...changes }: t.UpdateOptions): Promise<t.Note> {
    return (await this.#requests.send(api.UpdateDocument, { id, changes, ifVersion, byModel }, NO_RETRY)).noteUpdate;
  }

  /** Brings an archived note back with the status that it had, and applies any changes in the same step. */
  async restore(id: string, { ifVersion, byModel, ...changes }: t.UpdateOptions = {}): Promise<t.NoteRestored> {
    return (await this.#requests.send(api.RestoreDocument, { id, changes, ifVersion, byModel }, NO_RETRY)).noteRestore;
  }

  /** Lets every scope read a private note, or a copy of a scope's note, in the words of `text` if it is given. */
  async share(id: string, text?: string): Promise<t.Note> {
    return (await this.#requests.send(api.ShareDocument, { id, text }, NO_RETRY)).noteShare;
  }

  /** Says that a note still holds, and restarts its decay. */
  async reinforce(id: string): Promise<t.Note> {
    return (await this.#requests.send(api.ReinforceDocument, { id })).noteReinforce;
  }

  /** Finds notes, messages and experience, by words or by a whole question. */
  async search(query: string, options: t.SearchOptions = {}): Promise<t.SearchResult> {
    const { first, thorough, allScopes, asOf, notesOnly, ...filter } = options;
    const { createdAfter, createdBefore, ...ofNotes } = filter;
    const isSet = (one: unknown) => isFilled(one as Json);
    const isOfNotes = notesOnly || [filter.shared, filter.pinned].includes(false) || Object.values(ofNotes).some(isSet);
    const variables = { query, filter, first, thorough, allScopes, asOf, notesOnly: isOfNotes };
    return { messages: [], experience: [], ...(await this.#requests.send(api.SearchDocument, variables)).search };
  }

  /** One note, archived or not. */
  async note(id: string): Promise<t.Note | null> {
    return (await this.#requests.send(api.NoteDocument, { id })).note;
  }

  /** All the notes that pass the filter. */
  notes({ order, allScopes, asOf, ...filter }: t.ListOptions = {}): AsyncGenerator<t.Note, void> {
    return this.#requests.pages(api.NotesDocument, { filter, order, allScopes, asOf }, (data) => data.notes);
  }

  /** Every version of a note, the oldest first and the present one last. Empty if there is no such note. */
  async history(id: string): Promise<t.NoteVersion[]> {
    const versions: t.NoteVersion[] = [];
    for (;;) {
      const variables = { id, last: VERSIONS_PER_PAGE, before: versions[0]?.version };
      const { note } = await this.#requests.send(api.HistoryDocument, variables);
      if (!note) return [];
      versions.unshift(...note.history);
      if (note.history.length < VERSIONS_PER_PAGE) return versions;
    }
  }

  /** Every open promise, the overdue first. */
  async promises(options: t.ScopeOptions = {}): Promise<t.Note[]> {
    return (await this.#requests.send(api.PromisesDocument, options)).promises;
  }

  /** Each open promise once for its due date, as it becomes overdue. Those that are already overdue come first. */
  watchPromises({ signal, ...variables }: t.ScopeOptions & t.StopOptions = {}): AsyncGenerator<t.Note, void> {
    return watchPromises(this.#requests, variables, signal);
  }

  // Lessons

  /** The lesson book, strongest first. */
  async lessons(options: t.ScopeOptions = {}): Promise<t.Note[]> {
    return (await this.#requests.send(api.LessonsDocument, options)).lessons;
  }

  /** The private lessons of the agent's reflections, which its scopes read only after `share`. */
  async waitingLessons(): Promise<t.WaitingLesson[]> {
    return (await this.#requests.send(api.WaitingLessonsDocument, {})).agent.waitingLessons;
  }

  /** Adds a lesson outside a reflection. */
  async learn(
    text: string,
    { findSimilar, byModel, idempotencyKey, ...fields }: Omit<t.LessonInput, "text"> & t.SaveOptions = {},
  ): Promise<t.NoteSaved> {
    const variables = { lesson: { ...fields, text }, findSimilar, byModel, idempotencyKey };
    return { similar: [], ...(await this.#requests.sendOnce(api.LearnDocument, variables)).lessonSave };
  }

  /** Says whether following a lesson helped or misled. */
  async rate(id: string, options: { helpful: boolean } & t.WriteOptions): Promise<t.Note> {
    return (await this.#requests.sendOnce(api.RateDocument, { ...options, id })).lessonRate;
  }

  /** The current position, to pass as `after` to `watchLessons`. */
  async lessonCursor(): Promise<string> {
    return (await this.#requests.send(api.LessonCursorDocument, {})).lessonCursor;
  }

  /**
   * Each new lesson once, in order, across dropped connections and restarts.
   *
   * It starts after the lesson whose `cursor` is `after` ("0" for all), or else when the iteration does.
   * An operator key with no agent named receives every agent's lessons, and a client without a scope every scope's.
   */
  watchLessons(options: { after?: string | undefined } & t.StopOptions = {}): AsyncGenerator<t.WatchedLesson, void> {
    const { signal, ...variables } = options;
    return watchLessons(this.#requests, variables, signal);
  }

  // Conversations

  /**
   * Stores a chat in the shape of the Vercel AI SDK, OpenAI or Anthropic, and returns the messages that were new.
   *
   * Pass the whole transcript each turn, a window on it, or only the new turn. What is already stored is left out, and
   * what was edited or regenerated is withdrawn. With `append`, every message without an id of its own is new.
   */
  async addMessages(
    messages: readonly object[],
    conversation: string,
    { append = false, ...others }: { append?: boolean | undefined } = {},
  ): Promise<t.Message[]> {
    refuseUnknown(Object.keys(others));
    return addMessages(this.#requests, messages, conversation, append);
  }

  /** A conversation's messages in order, with their payloads. One that does not exist is empty. */
  messages(conversation: string, options: { newestFirst?: boolean } = {}): AsyncGenerator<t.StoredMessage, void> {
    return this.#requests.pages(api.MessagesDocument, { ...options, conversation }, (data) => data.messages);
  }

  /** The conversations of this client's scope, or those that have none, the one with the latest message first. */
  conversations(options: t.ScopeOptions = {}): AsyncGenerator<t.Conversation, void> {
    return this.#requests.pages(api.ConversationsDocument, options, (data) => data.conversations);
  }

  /** The messages that the note with this id was extracted from. */
  async sources(note: string): Promise<t.Message[]> {
    return found((await this.#requests.send(api.SourcesDocument, { note })).note, "note").sources;
  }

  // Reflections and extractions

  /**
   * Carries out the reflection that is waiting, or returns `null` at once if there is none.
   *
   * The callback returns its model's answer to `claim.prompt`, or a conclusion. The lease is renewed while it runs. If
   * it throws, the attempt is abandoned, to be offered again after a delay, and the error goes on to the caller. A
   * refusal or a cut-off answer does the same with `InvalidError`.
   *
   * A scoped client takes its scope's reflection. Any other takes the agent's, and then any scope's. A key that is
   * bound to a scope cannot reflect.
   */
  reflect(callback: t.Reflector, options: t.ClaimOptions = {}): Promise<t.Reflection | null> {
    return attempt(this.#requests, REFLECTION, callback, options);
  }

  /** Draws notes from the next batch of messages, or returns `null` at once if none is waiting. It works as `reflect`. */
  extract(callback: t.Extractor, options: t.ClaimOptions = {}): Promise<t.NoteSaved[] | null> {
    return attempt(this.#requests, EXTRACTION, callback, options);
  }

  /** Does as `reflect` each time that a reflection falls due. A failed attempt is logged, and the listening goes on. */
  reflectForever(callback: t.Reflector, options: t.ClaimOptions & t.StopOptions = {}): Promise<void> {
    return listen(this.#requests, [REFLECTION], callback, options);
  }

  /** Does as `reflect` and `extract` whenever either falls due, reflections first. */
  workForever(callback: t.Model, options: t.ClaimOptions & t.StopOptions = {}): Promise<void> {
    return listen<t.ReflectionClaim | t.ExtractionClaim>(this.#requests, [REFLECTION, EXTRACTION], callback, options);
  }

  /** The reflections of this client's scope, or the agent's own, the newest first. */
  reflections(options: t.ScopeOptions = {}): AsyncGenerator<t.Reflection, void> {
    return this.#requests.pages(api.ReflectionsDocument, options, (data) => data.agent.reflections);
  }

  /** The experience that the reflection with this id studies, the oldest first. */
  studied(reflection: string): AsyncGenerator<t.Experience, void> {
    const experience = (data: api.StudiedQuery) => found(data.reflection, "reflection").experience;
    return this.#requests.pages(api.StudiedDocument, { reflection }, experience);
  }

  /** The agent's backlog of messages, and the tokens that the server's model has used on them. */
  async extraction(): Promise<t.ExtractionProgress> {
    const { extraction } = (await this.#requests.send(api.ExtractionDocument, {})).agent;
    if (!extraction) throw new ForbiddenError("This concerns all scopes, so it needs a key and a client without one.");
    return extraction;
  }

  // The agent and its scopes

  /** The agent's settings, limits and counts, and how near its next reflection is. */
  async agent(): Promise<t.Agent> {
    return (await this.#requests.send(api.AgentDocument, {})).agent;
  }

  /** How outcomes and promises went in each of the `last` weeks, which default to 12, the oldest first. */
  async weeks(options: { last?: number } & t.ScopeOptions = {}): Promise<t.Week[]> {
    return (await this.#requests.send(api.WeeksDocument, options)).agent.weeks;
  }

  /** Compares an amount with the operator's limit. Test the result's `allowed`, which an unknown name never is. */
  async checkLimit(name: string, amount: number | string): Promise<t.LimitCheck> {
    return (await this.#requests.send(api.CheckLimitDocument, { name, amount })).limitCheck;
  }

  /** The agent's scopes that this client can see, by name. */
  scopes(options: { startingWith?: string; containing?: string } = {}): AsyncGenerator<t.Scope, void> {
    return this.#requests.pages(api.ScopesDocument, options, (data) => data.agent.scopes);
  }

  /** The records of `elysium export`: all that this client's scope holds, or without one the whole agent. */
  async *export(): AsyncGenerator<Json, void> {
    let after: string | null = null;
    do {
      const { memoryExport }: api.ExportQuery = await this.#requests.send(api.ExportDocument, { after });
      yield* memoryExport.records;
      after = memoryExport.next;
    } while (after !== null);
  }

  /** The key that this client uses. */
  async viewer(): Promise<t.ApiKey> {
    return (await this.#requests.send(api.ViewerDocument, {})).viewer;
  }

  /** How each part of the server is doing. */
  async health(): Promise<t.Health> {
    return (await this.#requests.send(api.HealthDocument, {})).health;
  }

  // Erasing, which needs an operator key or one that may erase

  /** Until when the server keeps a copy from before an upgrade or a restore, which no erasure reaches. */
  async safetyCopyExpiresAt(): Promise<DateTime | null> {
    return (await this.#requests.send(api.SafetyCopyExpiresAtDocument, {})).safetyCopyExpiresAt;
  }

  /** Gives a scope a time zone of its own, such as `Asia/Tokyo`, or with null the agent's. A new scope is created. */
  async setTimeZone(scope: string, timeZone: string | null): Promise<t.Scope> {
    return (await this.#requests.send(api.SetTimeZoneDocument, { scope, timeZone }, { retry: true })).scopeUpdate;
  }

  /** Deletes a scope for good, with its keys. */
  async eraseScope(scope: string, options: { dryRun?: boolean } = {}): Promise<t.ScopeErased> {
    const retry = Boolean(options.dryRun);
    return (await this.#requests.send(api.EraseScopeDocument, { ...options, scope }, { retry })).scopeErase;
  }

  /** Deletes a conversation for good, and returns how many messages it had. */
  async eraseConversation(conversation: string): Promise<number> {
    return (await this.#requests.send(api.EraseConversationDocument, { conversation }, NO_RETRY)).conversationErase;
  }

  /** Deletes a message for good. */
  async eraseMessage(id: string): Promise<void> {
    await this.#requests.send(api.EraseMessageDocument, { id }, NO_RETRY);
  }

  /** Deletes a note for good. */
  async eraseNote(id: string): Promise<void> {
    await this.#requests.send(api.EraseNoteDocument, { id }, NO_RETRY);
  }

  /** Deletes an experience for good. */
  async eraseExperience(id: string): Promise<void> {
    await this.#requests.send(api.EraseExperienceDocument, { id }, NO_RETRY);
  }
}

function found<T>(value: T | null, field: string): T {
  if (value === null) throw new NotFoundError(`There is no such ${field}. Check \`${field}\`.`, { field });
  return value;
}
