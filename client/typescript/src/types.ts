/** The types of the methods' inputs and results. All that the schema defines are generated from it. */

import type * as api from "./generated.js";
import type { Time } from "./scalars.js";

export type {
  AgentFragment as Agent,
  ApiKeyFragment as ApiKey,
  BriefingFragment as Briefing,
  ConversationFragment as Conversation,
  ExperienceFragment as Experience,
  ExperienceHitFragment as ExperienceHit,
  ExperienceInput,
  ExperienceKind,
  ExperienceStatus,
  ExtractionBatchFragment as ExtractionBatch,
  ExtractionProgressFragment as ExtractionProgress,
  HealthFragment as Health,
  LessonInput,
  LimitCheckFragment as LimitCheck,
  LimitFragment as Limit,
  MessageFragment as Message,
  MessageHitFragment as MessageHit,
  MessageRole,
  NoteChanges,
  NoteFilter,
  NoteFragment as Note,
  NoteKind,
  NoteOrder,
  NoteRestoredFragment as NoteRestored,
  NoteStatus,
  NoteVersionFragment as NoteVersion,
  PitfallFragment as Pitfall,
  ReflectionFragment as Reflection,
  ScopeErasedFragment as ScopeErased,
  ScopeFragment as Scope,
  SearchHitFragment as SearchHit,
  ShownFragment as Shown,
  StandingSentenceFragment as StandingSentence,
  StoredMessageFragment as StoredMessage,
  ThoughtOpenedFragment as ThoughtOpened,
  WeekFragment as Week,
} from "./generated.js";

export type PitfallOptions = Omit<api.PitfallsQueryVariables, "agent">;

/** A note for `rememberAll`. Its kind defaults to `WORLDVIEW`. */
export type NoteInput = Omit<api.NoteInput, "kind"> & { kind?: api.NoteKind };

/** The result of a save. With `findSimilar`, `similar` holds notes that say nearly the same, or the opposite. */
export type NoteSaved = api.NoteSavedFragment & { similar: api.NoteFragment[] };

/** A private lesson. `replaces` holds the shared notes that give way to it once it is shared. */
export type WaitingLesson = api.WaitingLessonsQuery["agent"]["waitingLessons"][number];

/** A lesson with its `cursor`, which resumes `watchLessons` after it. */
export type WatchedLesson = api.LessonAddedSubscription["lessonAdded"];

/** `hits` has lessons, then other notes. If `degraded`, matches may be missing or misplaced. */
export type SearchResult = Required<api.SearchResultFragment>;

/** What a reflection's callback is given. `prompt` holds the task, the experience and the book, for a model. */
export type ReflectionClaim = api.ReflectionClaimFragment;

/** What an extraction's callback is given. `prompt` holds the task, the messages and related notes, for a model. */
export type ExtractionClaim = api.ExtractionClaimFragment;

/** How a reflection ends: with up to four lessons. With none, `closing` becomes the lesson. */
export interface Conclusion {
  lessons?: (api.LessonInput | string)[];
  closing?: string;
}

export type Reflector = (claim: ReflectionClaim) => string | Conclusion | PromiseLike<string | Conclusion>;
export type Extractor = (claim: ExtractionClaim) => string | PromiseLike<string>;
export type Model = (claim: ReflectionClaim | ExtractionClaim) => string | PromiseLike<string>;

export interface WriteOptions {
  /** The client makes one for each call. Pass your own to make a call safe to repeat after your process restarts. */
  idempotencyKey?: string | undefined;
}

export interface AuthorOptions {
  /** Set it in a tool: what a model wrote has its secrets masked, and without a scope it is private. */
  byModel?: boolean | undefined;
}

export interface SaveOptions extends WriteOptions, AuthorOptions {
  /** Fills the result's `similar`, at a search's cost. */
  findSimilar?: boolean | undefined;
}

export interface ScopeOptions {
  /** Reads every scope. It needs a client without one. */
  allScopes?: boolean | undefined;
}

export interface BriefingOptions {
  /** The briefing's budget, which open promises may exceed. */
  maxCharacters?: number | undefined;
  /** Has a reranker read the best matches, which orders them better and takes a few times as long. */
  thorough?: boolean | undefined;
  /** The present conversation, whose last `inContext` messages the model has, so that they are not quoted. */
  conversation?: string | undefined;
  inContext?: number | undefined;
  /** Leaves out of `situational` whatever does not match the situation. */
  matchesOnly?: boolean | undefined;
}

/** In a turn, `inContext` is 0 unless you give it. */
export interface TurnOptions extends Omit<BriefingOptions, "conversation">, WriteOptions {}

export interface ListOptions extends api.NoteFilter, ScopeOptions {
  order?: api.NoteOrder | undefined;
  /** Reads the notes as they were at this moment, or at the end of this day. */
  asOf?: Time | undefined;
}

export interface SearchOptions extends Omit<ListOptions, "order">, Pick<BriefingOptions, "thorough"> {
  /** How many of each of notes, messages and experience to find, up to 100. It defaults to 10. */
  first?: number | undefined;
  /** Leaves out messages and experience, which is quicker. So does a filter on anything but time. */
  notesOnly?: boolean | undefined;
}

export interface UpdateOptions extends api.NoteChanges, AuthorOptions {
  /** Refuses the edit if the note's `version` is no longer this. */
  ifVersion?: number | undefined;
}

export interface ExperienceOptions extends ScopeOptions {
  kinds?: api.ExperienceKind[] | undefined;
  statuses?: api.ExperienceStatus[] | undefined;
  succeeded?: boolean | undefined;
}

export interface SettleOptions {
  succeeded?: boolean | undefined;
  status?: "CONFIRMED" | "DROPPED" | undefined;
}

export interface ClaimOptions {
  /** The longest prompt that your model takes. */
  maxCharacters?: number | undefined;
}

export interface StopOptions {
  /** Ends the listening without an error, as closing the client does. */
  signal?: AbortSignal | undefined;
}
