-- The queries of search, which run on both SQLite and PostgreSQL.
--
-- `:name` is a bound value. `{name}` is written into the text: a list of ids, a dict of ids as rows for VALUES, or a
-- partition's column or condition. A `document_id` is three times a row's id, plus the number of its table.
-- `+ 0` keeps a column's index from being used, and CROSS JOIN makes SQLite start from the table on its left.


-- Documents and segments --------------------------------------------------------------------------------------------

-- name: changes
-- The start of a partition's queue.
SELECT document_id, agent_id, scope_id, revision, departed, size FROM change
WHERE {column} = :id AND revision > :after ORDER BY revision LIMIT :limit;

-- name: contents
-- What is searched of those of these documents that exist, and whether each is a thought that has not failed.
SELECT document_id, c.agent_id, c.scope_id, c.revision, digest, COALESCE(tags_json, '[]'),
    COALESCE(note.text, message.text, experience.text),
    COALESCE(tool || ' ' || SUBSTR(tool_input, 1, 2000), speaker), result,
    experience.kind = 'THOUGHT' AND experience.succeeded IS NOT FALSE
FROM change c
LEFT JOIN note ON c.source = 0 AND note.id = document_id / 3
LEFT JOIN message ON c.source = 1 AND message.id = document_id / 3
LEFT JOIN experience ON c.source = 2 AND experience.id = document_id / 3
WHERE document_id IN ({ids}) AND NOT departed;

-- name: note_segment
-- A page of a partition's changes, with the columns of a segment. `text` is null for a note that it no longer holds.
SELECT c.document_id / 3 AS id, c.revision, created_at AS created, text, data,
    kind, status, importance, pinned, tags_json AS tags, reinforced_at AS reinforced, weight, kind = 'LESSON' AS lesson,
    kind = 'PROMISE' AND status = 'OPEN' AS open_promise,
    CASE WHEN origin = 'STANDING_SENTENCE' THEN importance ELSE 0 END AS standing,
    kind = 'PROMISE' AND status IN ('KEPT', 'BROKEN') AS settled_promise
FROM change c
LEFT JOIN note ON note.id = c.document_id / 3 AND NOT departed AND {condition}
LEFT JOIN document_vector v ON v.document_id = c.document_id AND v.digest = c.digest AND model = :model
WHERE c.{column} = :id AND c.source = 0 AND c.revision > :after ORDER BY c.revision LIMIT :limit;

-- name: message_segment
-- The same for messages, of which a withdrawn one counts as gone. Tool output and system prompts are not `spoken`.
SELECT c.document_id / 3 AS id, c.revision, created_at AS created, text, data,
    COALESCE(tool || ' ' || SUBSTR(tool_input, 1, 2000), speaker) AS speaker,
    role, conversation_id, role IN ('USER', 'ASSISTANT') AS spoken, role = 'USER' AS by_user
FROM change c
LEFT JOIN message ON message.id = c.document_id / 3 AND NOT departed AND NOT withdrawn
LEFT JOIN document_vector v ON v.document_id = c.document_id AND v.digest = c.digest AND model = :model
WHERE c.{column} = :id AND c.source = 1 AND c.revision > :after ORDER BY c.revision LIMIT :limit;

-- name: experience_segment
-- The same for experience. It was `tried` if it is settled, and either was done or says how it went. What a dropped
-- thought had come to so far, such as half a reply, does not say how it went. Nor does a routine failed call.
SELECT c.document_id / 3 AS id, c.revision, created_at AS created, text, data, result, NOT succeeded AS failed,
    status <> 'OPEN' AND (succeeded IS NOT NULL OR CASE kind
        WHEN 'THOUGHT' THEN status = 'CONFIRMED' AND result <> '' ELSE status = 'CONFIRMED' OR result <> '' END)
    AND NOT EXISTS (SELECT 1 FROM pitfall p WHERE p.scope_id = c.scope_id AND p.key = experience.pitfall AND is_routine)
    AS tried, COALESCE(pitfall, '') AS pitfall
FROM change c
LEFT JOIN experience ON experience.id = c.document_id / 3 AND NOT departed AND NOT withdrawn
LEFT JOIN document_vector v ON v.document_id = c.document_id AND v.digest = c.digest AND model = :model
WHERE c.{column} = :id AND c.source = 2 AND c.revision > :after ORDER BY c.revision LIMIT :limit;

-- name: segment_size
-- How many documents of one table a partition has.
SELECT COUNT(*) FROM change WHERE {column} = :id AND revision > 0 AND source = :source AND NOT departed;

-- name: versions_in_force
-- For each note that has changed since a moment, the version that counted then, and whether its words were others.
SELECT note.id, v.id, v.importance, v.text <> note.text OR v.tags_json <> note.tags_json
FROM note_version v CROSS JOIN note
WHERE note.id = v.note_id AND v.{column} = :id AND since <= :moment AND until > :moment;

-- name: version_segment
-- These versions, with the columns of a segment. If only the tags were different, the note's own vector serves.
SELECT v.id, since AS created, v.text, v.tags_json, data
FROM note_version v JOIN note ON note.id = v.note_id
LEFT JOIN change c ON c.document_id = 3 * note.id AND NOT departed AND note.text = v.text
LEFT JOIN document_vector d ON d.document_id = c.document_id AND d.digest = c.digest AND model = :model
WHERE v.id IN ({ids});

-- name: failures_before
-- The last failures before a moment, the latest first, with the start of their texts.
SELECT settled_at, e.id, COALESCE(thought_id, 0) AS thought_id, pitfall, data,
    substr(text, 1, {width}) AS text, substr(result, 1, {width}) AS result
FROM experience e
LEFT JOIN change c ON c.document_id = 3 * e.id + 2 AND NOT departed
LEFT JOIN document_vector v ON v.document_id = c.document_id AND v.digest = c.digest AND model = :model
WHERE e.{column} = :id AND {outcomes} AND NOT succeeded AND settled_at < :moment
ORDER BY settled_at DESC, e.id DESC LIMIT :limit;

-- name: failures_after
-- The same for those that follow a given one, the earliest first.
SELECT settled_at, e.id, COALESCE(thought_id, 0) AS thought_id, pitfall, data,
    substr(text, 1, {width}) AS text, substr(result, 1, {width}) AS result
FROM experience e
LEFT JOIN change c ON c.document_id = 3 * e.id + 2 AND NOT departed
LEFT JOIN document_vector v ON v.document_id = c.document_id AND v.digest = c.digest AND model = :model
WHERE e.{column} = :id AND {outcomes} AND NOT succeeded AND (settled_at, e.id) > (:moment, :after)
ORDER BY settled_at, e.id LIMIT :limit;


-- Vectors -----------------------------------------------------------------------------------------------------------

-- name: vectors
-- The vectors of these documents' present texts.
SELECT c.document_id, data FROM change c
JOIN document_vector v ON v.document_id = c.document_id AND v.digest = c.digest AND model = :model
WHERE c.document_id IN ({ids}) AND NOT departed;

-- name: waiting_scopes
-- The scopes that have something to embed. It steps from one to the next, without reading their queues.
SELECT id FROM (WITH RECURSIVE found(id) AS (
    SELECT MIN(scope_id) FROM change WHERE waiting > 0
    UNION ALL SELECT (SELECT MIN(scope_id) FROM change WHERE waiting > 0 AND scope_id > found.id) FROM found
    WHERE id IS NOT NULL
) SELECT id FROM found) AS scopes WHERE id IS NOT NULL;

-- name: waiting_changes
-- The start of a scope's queue for the embedder: by priority, and then the newest first.
SELECT document_id, size FROM change WHERE waiting > 0 AND scope_id = :scope
ORDER BY waiting DESC, revision DESC LIMIT :limit;

-- name: unchanged
-- The changes of those of these documents that are still at the revision beside them.
SELECT id, document_id FROM change
WHERE document_id IN ({ids}) AND NOT departed AND (document_id, revision) IN (VALUES {revisions});

-- name: requeue_other_models
-- Have each document embedded again that has the vector of another model.
UPDATE change SET waiting = 1
WHERE waiting = 0 AND NOT departed AND document_id IN (SELECT document_id FROM document_vector WHERE model <> :model);

-- name: lock_agents
-- PostgreSQL only: hold up the writes of these scopes' agents until the commit. A writer locks its agent before
-- anything else, so whoever starts here cannot deadlock with one.
SELECT id FROM agent WHERE id IN (SELECT agent_id FROM scope WHERE id IN ({scopes})) ORDER BY id FOR SHARE;


-- Placement ---------------------------------------------------------------------------------------------------------
-- A scope's oldest placement is the one that serves it, so its changes past that one are those that the index lacks.

-- name: index_of_scope
-- The index that has come furthest with a scope, and how far. Any index will do for a scope that is in none.
SELECT uid, COALESCE(p.revision, 0) FROM search_index i
LEFT JOIN placement p ON p.index_id + 0 = i.id AND p.scope_id = :scope WHERE format = :format
ORDER BY COALESCE(p.revision, -1) DESC, retired, i.id DESC LIMIT 1;

-- name: indexes_of_agent
-- The indexes of an agent's scopes, the newest first. A retired one is listed for each scope that it holds. Each row
-- has the revision before the first change that they lack, since another statement might see other placements.
SELECT uid, CASE WHEN retired THEN scope.id END, COALESCE(
    (SELECT MIN((SELECT MIN(revision) FROM change WHERE scope_id = s.id AND revision > COALESCE(
        (SELECT revision FROM placement WHERE scope_id = s.id ORDER BY id LIMIT 1), 0))) - 1
    FROM scope s WHERE pending > 0 AND agent_id = :agent),
    (SELECT revision FROM agent WHERE id = :agent))
FROM placement p JOIN search_index i ON i.id = p.index_id JOIN scope ON scope.id = p.scope_id
WHERE agent_id = :agent AND format = :format GROUP BY 1, 2 ORDER BY MIN(p.id) DESC;

-- name: index_lag
-- The changes that no index has. Copies do not count.
SELECT COALESCE(SUM(
    (SELECT COUNT(*) FROM change WHERE scope_id = scope.id AND revision > COALESCE(
        (SELECT revision FROM placement WHERE scope_id = scope.id ORDER BY id LIMIT 1), 0))), 0)
FROM scope WHERE pending > 0;

-- name: overlooked_scopes
-- The scopes that have something to search and no index, and yet are not pending. A restore leaves them all so.
SELECT id FROM scope WHERE pending = 0 AND revision > 0 AND NOT EXISTS (
    SELECT 1 FROM placement p JOIN search_index i ON i.id = p.index_id WHERE p.scope_id = scope.id AND NOT retired);

-- name: first_erasures
-- The indexes that hold erased words, each with the time of its first erasure.
SELECT index_id, MIN(erased_at) FROM placement WHERE erased_at IS NOT NULL GROUP BY index_id;

-- name: unplaced_scopes
-- The pending scopes that need an index, each with its revision, its size, and whether a retired index holds it.
SELECT id, revision,
    (SELECT COALESCE(SUM(size + {overhead}), {overhead}) FROM change
        WHERE scope_id = waiting.id AND revision > 0 AND NOT departed),
    EXISTS (SELECT 1 FROM placement WHERE scope_id = waiting.id)
FROM (SELECT id, revision FROM scope WHERE pending > 0 AND NOT EXISTS (
    SELECT 1 FROM placement p JOIN search_index i ON i.id = p.index_id WHERE p.scope_id = scope.id AND NOT retired
) LIMIT :limit) AS waiting
ORDER BY ABS(id);

-- name: placements_behind
-- The placements that have changes to take, the oldest first, and whether each is a copy.
SELECT p.index_id, scope.agent_id, scope.id, p.revision, p.placed_revision, pending,
    EXISTS (SELECT 1 FROM placement older WHERE older.scope_id = scope.id AND older.id < p.id)
FROM scope CROSS JOIN placement p
WHERE pending > 0 AND p.scope_id = scope.id
    AND (SELECT MAX(revision) FROM change WHERE scope_id = scope.id) > p.revision
ORDER BY p.id;

-- name: advance_placements
-- Record the revision that an index has reached for each of these scopes.
UPDATE placement SET revision = (SELECT column2 FROM (VALUES {reached}) AS reached WHERE column1 = scope_id)
WHERE index_id + 0 = :index AND scope_id IN ({ids});

-- name: reduce_pending
-- Take these numbers of bytes off what each scope has waiting.
UPDATE scope SET pending = CASE WHEN pending > column2 THEN pending - column2 ELSE 1 END
FROM (VALUES {taken}) AS taken WHERE id = column1;

-- name: clear_pending
-- End the wait of each scope that is placed, and whose placements have all caught up.
UPDATE scope SET pending = 0 WHERE id IN (
    SELECT id FROM scope WHERE pending > 0
    AND EXISTS (
        SELECT 1 FROM placement p JOIN search_index i ON i.id = p.index_id WHERE p.scope_id = scope.id AND NOT retired)
    AND NOT EXISTS (
        SELECT 1 FROM placement p WHERE p.scope_id = scope.id
        AND p.revision < (SELECT MAX(revision) FROM change WHERE scope_id = scope.id))
    {unless_locked});

-- name: replaced_placements
-- The placements in retired indexes whose scope is gone, or whose copy has caught up with them.
SELECT p.id FROM placement p LEFT JOIN placement copy ON copy.scope_id = p.scope_id AND copy.id > p.id
WHERE p.index_id IN (SELECT id FROM search_index WHERE retired) AND (
    NOT EXISTS (SELECT 1 FROM scope WHERE id = p.scope_id) OR copy.id IS NOT NULL AND p.revision < COALESCE(
        (SELECT MIN(revision) FROM change WHERE scope_id = p.scope_id AND revision > copy.revision), p.revision + 1));
