// Every GraphQL operation that the page sends. Each list is bounded, so no view grows with an agent's notes.

const PAGE = `totalCount pageInfo { hasNextPage endCursor }`;
const EXPERIENCE = `id kind text status succeeded result createdAt scope`;
const MESSAGE = `id role speaker text createdAt scope conversation withdrawn toolCall { tool input failed }`;
const VERSION = `version text status importance tags metadata dueAt dueDate pinned expiresAt since estimated`;
const SETTINGS = `reflectionHours reflectionHoursSource reflectionMinThoughts reflectionMinThoughtsSource`;
const NOTE = `id kind text status importance tags dueAt dueDate overdueAt origin helpful harmful archiveReason version
  createdAt reinforcedAt recency strength scope shared extracted isDiscredited pinned expiresAt timeZone
  trackRecord { shown succeeded failed lastShownAt }`;
const LINKS = `supersededBy { id text } supersedes { id text }`;
const NAMED = `id kind text status archiveReason scope shared`;
const PROGRESS = `newThoughts thoughtsNeeded since earliestAt nothingToStudy current { id status retryAt }`;
const SUMMARY = `id name paused reflector selfReflects extracts timeZone lessonCount lessonCapacity
  openPromiseCount(allScopes: true) settings { ${SETTINGS} }
  nextReflection { ${PROGRESS} }`;
const SCOPE_VARIABLES = `$agent: String, $scope: String, $allScopes: Boolean! = false`;
const IN_SCOPE = `scope: $scope, allScopes: $allScopes`;

export const VIEWER = `query Viewer { viewer { id name role scope mayErase agent { name } } }`;

export const CHANGED = `subscription Changed($agent: String) { changed(agent: $agent, allScopes: true,
  areas: [NOTES, EXPERIENCE, MESSAGES, REFLECTIONS, LIMITS, SETTINGS, KEYS, AGENTS]) { area } }`;

export const AGENTS = `query Agents($first: Int!, $after: String) {
  agents(first: $first, after: $after) { ${PAGE} nodes { ${SUMMARY} } } }`;

export const AGENT_NAMES = `query AgentNames($startingWith: String, $first: Int!) {
  agents(startingWith: $startingWith, first: $first) { nodes { name } } }`;

export const AGENT = `query Agent($agent: String, $scope: String) {
  agent(name: $agent) {
    ${SUMMARY} trustsScopes scopesReflect extractionInstructions retentionDays waitingLessons { id }
    scopes(first: 1) { nodes { name } } alike: scopes(startingWith: $scope, first: 1) { nodes { name timeZone } } } }`;

const KNOWN_NOTES = `agent: $agent, scope: $scope, withShared: $withShared, first: $first`;
const FACT_KINDS = `kinds: [PERSON, OUTCOME, WORLDVIEW, THREAD, IDEA]`;

export const ALWAYS_KNOWN = `query AlwaysKnown($agent: String, $scope: String, $withShared: Boolean!, $first: Int!) {
  pinned: notes(${KNOWN_NOTES}, filter: { pinned: true }) { totalCount nodes { ${NOTE} } }
  vital: notes(${KNOWN_NOTES}, filter: { pinned: false, minImportance: 5, ${FACT_KINDS} }) {
    totalCount nodes { ${NOTE} } }
  kept: notes(${KNOWN_NOTES}, filter: { pinned: false, origin: STANDING_SENTENCE }) { totalCount nodes { ${NOTE} } }
  standingSentences(agent: $agent, scope: $scope, first: $first) { text message { ${MESSAGE} } } }`;

export const PITFALLS = `query Pitfalls(${SCOPE_VARIABLES}, $first: Int!) {
  pitfalls(agent: $agent, ${IN_SCOPE}, first: $first) {
    id scope scopes action tool input error fix failures lastFailedAt } }`;

export const SHOWN = `query Shown($id: ID!) { experience(id: $id) { shown {
  section why passages note { ${NAMED} } message { ${MESSAGE} } experience { ${EXPERIENCE} } } } }`;

export const WAITING = `query Waiting($agent: String) { agent(name: $agent) { waitingLessons {
  ${NOTE} replaces { id text } evidence { ${EXPERIENCE} } reflection { id } } } }`;

export const SCOPES = `query Scopes($agent: String, $containing: String, $first: Int!) {
  agent(name: $agent) { scopes(containing: $containing, first: $first) {
    totalCount nodes { name lastActiveAt noteCount openPromiseCount } } } }`;

export const PROMISES = `query Promises(${SCOPE_VARIABLES}, $first: Int) {
  promises(agent: $agent, ${IN_SCOPE}, first: $first) { ${NOTE} } }`;

export const LESSONS = `query Lessons(${SCOPE_VARIABLES}) {
  lessons(agent: $agent, ${IN_SCOPE}) { ${NOTE} ${LINKS} } agent(name: $agent) { nextLessonToLeave { id } } }`;

export const WEEKS = `query Weeks(${SCOPE_VARIABLES}) { agent(name: $agent) { weeks(${IN_SCOPE}) {
  start settled failed promisesKept promisesKeptLate promisesBroken } } }`;

export const REPEATS = `query Repeats(${SCOPE_VARIABLES}) {
  agent(name: $agent) { weeks(${IN_SCOPE}) { start repeatedFailures } } }`;

export const NOTES = `query Notes(
  ${SCOPE_VARIABLES}, $filter: NoteFilter, $order: NoteOrder!, $withShared: Boolean!, $first: Int!, $after: String
) {
  notes(
    agent: $agent, ${IN_SCOPE}, withShared: $withShared, filter: $filter, orderBy: $order, first: $first, after: $after
  ) { ${PAGE} nodes { ${NOTE} ${LINKS} } } }`;

export const NOTE_IN_FULL = `query Note($id: ID!, $versions: Int! = 1) { note(id: $id) {
  ${NOTE} ${LINKS} metadata key updatedAt agent { name } reflection { model } replaces { id text }
  evidence { ${EXPERIENCE} } sources { ${MESSAGE} } settledBy { ${MESSAGE} }
  history(last: $versions) { ${VERSION} } } }`;

/** It reads the notes whose ids are in the variables with these names. */
export function notesNamed(names) {
  const fields = names.map((name) => `${name}: note(id: $${name}) { ...Row }`);
  return `query NotesNamed(${names.map((name) => `$${name}: ID!`).join(", ")}) { ${fields.join(" ")} }
    fragment Row on Note { ${NOTE} ${LINKS} }`;
}

export const NOTE_HISTORY = `query NoteHistory($id: ID!, $versions: Int!, $before: Int!) {
  note(id: $id) { history(last: $versions, before: $before) { ${VERSION} } } }`;

export const SEARCH = `query Search(
  ${SCOPE_VARIABLES}, $query: String!, $filter: NoteFilter, $first: Int!, $typing: Boolean!, $thorough: Boolean!,
  $notesOnly: Boolean!
) {
  search(
    agent: $agent, ${IN_SCOPE}, query: $query, filter: $filter, first: $first, typing: $typing, thorough: $thorough
  ) {
    degraded hits { relevance score why note { ${NOTE} ${LINKS} } }
    messages @skip(if: $notesOnly) { why passage message { ${MESSAGE} previous { role speaker text } } }
    experience @skip(if: $notesOnly) { why passage experience { ${EXPERIENCE} } } }
  health @include(if: $thorough) { reranker { state } } }`;

export const CONVERSATIONS = `query Conversations(${SCOPE_VARIABLES}, $first: Int!, $after: String) {
  conversations(agent: $agent, ${IN_SCOPE}, first: $first, after: $after) {
    ${PAGE} nodes { name scope messageCount lastActiveAt lastMessage { text } } } }`;

const CONVERSATION = `agent: $agent, scope: $scope, conversation: $conversation`;
const TURNS = `pageInfo { hasNextPage } nodes { ${MESSAGE} thought { id } notes { ${NAMED} } settled { ${NAMED} } }`;

export const TRANSCRIPT = `query Transcript(
  $agent: String, $scope: String, $conversation: String!, $at: ID, $atEnd: Boolean!, $first: Int!
) {
  all: messages(${CONVERSATION}, first: 1) { totalCount nodes { id } }
  earlier: messages(${CONVERSATION}, startingAt: $at, first: $first, newestFirst: true) { ${TURNS} }
  later: messages(${CONVERSATION}, startingAt: $at, first: $first) @skip(if: $atEnd) { ${TURNS} } }`;

export const BRIEFING = `query Briefing($agent: String, $scope: String, $situation: String) {
  briefing(agent: $agent, scope: $scope, situation: $situation) {
    text overBudget degraded openPromises { overdue overdueAt } } }`;

export const REFLECTIONS = `query Reflections(${SCOPE_VARIABLES}, $first: Int!, $after: String) {
  agent(name: $agent) { nextReflection(scope: $scope) { ${PROGRESS} }
    reflections(${IN_SCOPE}, first: $first, after: $after) { ${PAGE} nodes {
      id scope status attempts lastError dueAt retryAt endedAt closing model byHand promptTokens completionTokens
      lessons { ${NAMED} } experience(first: 1) { totalCount } } } } }`;

export const STUDIED = `query Studied($id: ID!, $first: Int!, $after: String) {
  reflection(id: $id) { experience(first: $first, after: $after) { ${PAGE} nodes { ${EXPERIENCE} } } } }`;

export const RECENT_EXPERIENCE = `query RecentExperience(${SCOPE_VARIABLES}, $first: Int!, $after: String) {
  agent(name: $agent) { experience(${IN_SCOPE}, first: $first, after: $after) { ${PAGE} nodes { ${EXPERIENCE} } } } }`;

export const SERVER_SETTINGS = `query ServerSettings { settings { ${SETTINGS} } }`;

export const HEALTH = `query Health { health { version indexLag embeddingLag
  database { state detail } index { state detail } embedding { state detail } reranker { state detail }
  llm { state detail } } }`;

export const LIMITS = `query Limits($agent: String) { agent(name: $agent) { limits { name maximum unit } } }`;

export const LIMIT_CHANGES = `query LimitChanges($agent: String, $first: Int!, $after: String) {
  agent(name: $agent) { limitChanges(first: $first, after: $after) {
    ${PAGE} nodes { id name before unitBefore after unit keyName createdAt } } } }`;

export const KEYS = `query Keys($first: Int!, $after: String) {
  apiKeys(first: $first, after: $after) { ${PAGE} nodes {
    id name role scope mayErase createdAt revokedAt agent { name } } } }`;

export const EXTRACTION = `query Extraction($agent: String, $first: Int!, $after: String) {
  agent(name: $agent) { extraction {
    backlog { waiting held setAside } lastError pausedUntil promptTokens completionTokens
    setAside(first: $first, after: $after) { ${PAGE} nodes { id scope conversation size lastError } } } } }`;

export const WEBHOOKS = `query Webhooks($agent: String) {
  webhooks(agent: $agent) { id url events lastError disabledAt } }`;

export const DELIVERIES = `query Deliveries($id: ID!, $first: Int!, $after: String) {
  webhook(id: $id) { deliveries(first: $first, after: $after) {
    ${PAGE} nodes { id event createdAt status attempts nextAttemptAt lastError
      note { ${NAMED} } reflection { scope dueAt } } } } }`;

export const SAFETY_COPY = `query SafetyCopy { safetyCopyExpiresAt }`;

export const ERASURE_PREVIEW = `query ErasurePreview($message: ID, $conversationOf: ID, $experience: ID, $pitfall: ID) {
  erasurePreview(message: $message, conversationOf: $conversationOf, experience: $experience, pitfall: $pitfall) {
    messageCount noteCount experienceCount resultCount
    notes { ${NAMED} } restored { ${NAMED} } experience { id kind text } } }`;

export const SAVE_NOTE = `mutation SaveNote(
  $agent: String, $scope: String, $note: NoteInput!, $idempotencyKey: String
) {
  noteSave(agent: $agent, scope: $scope, note: $note, idempotencyKey: $idempotencyKey) {
    outcome note { id } archived { id text archiveReason } } }`;

export const UPDATE_NOTE = `mutation UpdateNote($id: ID!, $changes: NoteChanges!, $version: Int!) {
  noteUpdate(id: $id, changes: $changes, ifVersion: $version) { id status version } }`;

export const RESTORE_NOTE = `mutation RestoreNote($id: ID!, $changes: NoteChanges!, $version: Int!) {
  noteRestore(id: $id, changes: $changes, ifVersion: $version) {
    note { id status version } archived { text archiveReason } } }`;

export const SHARE_NOTE = `mutation ShareNote($id: ID!, $text: String) { noteShare(id: $id, text: $text) { id } }`;

export const REINFORCE_NOTE = `mutation ReinforceNote($id: ID!) { noteReinforce(id: $id) { id } }`;

export const RATE_LESSON = `mutation RateLesson($id: ID!, $helpful: Boolean!, $idempotencyKey: String) {
  lessonRate(id: $id, helpful: $helpful, idempotencyKey: $idempotencyKey) { id } }`;

export const ERASE_NOTE = `mutation EraseNote($id: ID!) { noteErase(id: $id) }`;

export const ERASE_MESSAGE = `mutation EraseMessage($message: ID!) { messageErase(id: $message) }`;

export const ERASE_EXPERIENCE = `mutation EraseExperience($experience: ID!) { experienceErase(id: $experience) }`;

export const ERASE_PITFALL = `mutation ErasePitfall($pitfall: ID!) { pitfallErase(id: $pitfall) }`;

export const REMOVE_SENTENCE = `mutation RemoveSentence($message: ID!, $text: String!) {
  standingSentenceRemove(message: $message, text: $text) { id } }`;

export const ERASE_CONVERSATION = `mutation EraseConversation($agent: String, $scope: String, $conversation: String!) {
  conversationErase(${CONVERSATION}) }`;

export const ERASE_SCOPE = `mutation EraseScope($agent: String, $scope: String!, $dryRun: Boolean!) {
  scopeErase(agent: $agent, scope: $scope, dryRun: $dryRun) {
    existed notes messages experience lessonsErased lessonsToReview } }`;

export const REQUEST_REFLECTION = `mutation RequestReflection($agent: String, $scope: String) {
  reflectionRequest(agent: $agent, scope: $scope) { id } }`;

export const CLAIM_REFLECTION = `mutation ClaimReflection($agent: String, $scope: String, $idempotencyKey: String) {
  reflectionClaim(agent: $agent, scope: $scope, idempotencyKey: $idempotencyKey) { id reflection { id } } }`;

export const COMPLETE_REFLECTION = `mutation CompleteReflection($claim: ID!, $lessons: [LessonInput!]!) {
  reflectionComplete(claim: $claim, lessons: $lessons, byHand: true) { id } }`;

export const ABANDON_REFLECTION = `mutation AbandonReflection($claim: ID!, $error: String!) {
  reflectionAbandon(claim: $claim, error: $error) { id } }`;

export const CREATE_AGENT = `mutation CreateAgent($name: String!, $timeZone: String!) {
  agentCreate(name: $name, timeZone: $timeZone) { name } }`;

export const UPDATE_AGENT = `mutation UpdateAgent(
  $name: String!, $paused: Boolean, $selfReflects: Boolean, $settings: SettingsChanges, $timeZone: String,
  $extracts: Boolean, $trustsScopes: Boolean, $scopesReflect: Boolean, $extractionInstructions: String,
  $retentionDays: Int
) {
  agentUpdate(
    name: $name, paused: $paused, selfReflects: $selfReflects, settings: $settings, timeZone: $timeZone,
    extracts: $extracts, trustsScopes: $trustsScopes, scopesReflect: $scopesReflect,
    extractionInstructions: $extractionInstructions, retentionDays: $retentionDays
  ) { id } }`;

export const UPDATE_SCOPE = `mutation UpdateScope($agent: String, $scope: String!, $timeZone: String) {
  scopeUpdate(agent: $agent, scope: $scope, timeZone: $timeZone) { name } }`;

export const ERASE_AGENT = `mutation EraseAgent($name: String!) { agentErase(name: $name) }`;

export const UPDATE_SETTINGS = `mutation UpdateSettings($settings: SettingsChanges!) {
  settingsUpdate(changes: $settings) { reflectionHours } }`;

export const ADD_LIMIT = `mutation AddLimit($agent: String, $limit: LimitInput!) {
  limitSet(agent: $agent, limit: $limit, replace: false) { name } }`;

export const UPDATE_LIMIT = `mutation UpdateLimit($agent: String, $name: String!, $changes: LimitChanges!) {
  limitUpdate(agent: $agent, name: $name, changes: $changes) { name } }`;

export const REMOVE_LIMIT = `mutation RemoveLimit($agent: String, $name: String!) {
  limitRemove(agent: $agent, name: $name) { id } }`;

export const CREATE_KEY = `mutation CreateKey(
  $name: String!, $role: Role!, $agent: String, $scope: String, $mayErase: Boolean!, $idempotencyKey: String
) {
  apiKeyCreate(
    name: $name, role: $role, agent: $agent, scope: $scope, mayErase: $mayErase, idempotencyKey: $idempotencyKey
  ) { secret apiKey { name role agent { name } } } }`;

export const REVOKE_KEY = `mutation RevokeKey($id: ID!) { apiKeyRevoke(id: $id) { id } }`;

export const RETRY_EXTRACTION = `mutation RetryExtraction($agent: String, $batch: ID) {
  extractionRetry(agent: $agent, batch: $batch) }`;

export const BACKFILL_EXTRACTION = `mutation BackfillExtraction($agent: String) { extractionBackfill(agent: $agent) }`;

export const CREATE_WEBHOOK = `mutation CreateWebhook(
  $agent: String, $url: String!, $events: [WebhookEvent!]!, $idempotencyKey: String
) {
  webhookCreate(agent: $agent, url: $url, events: $events, idempotencyKey: $idempotencyKey) { secret } }`;

export const TEST_WEBHOOK = `mutation TestWebhook($id: ID!) { webhookTest(id: $id) { error } }`;

export const REMOVE_WEBHOOK = `mutation RemoveWebhook($id: ID!) { webhookRemove(id: $id) }`;
