SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.agent (
    id bigint NOT NULL,
    reflection_hours double precision,
    reflection_min_thoughts integer,
    name character varying(64) NOT NULL,
    paused boolean NOT NULL,
    self_reflects boolean NOT NULL,
    created_at timestamp with time zone NOT NULL,
    period_started_at timestamp with time zone NOT NULL,
    new_thoughts integer NOT NULL,
    failures integer NOT NULL,
    retry_at timestamp with time zone,
    revision bigint NOT NULL,
    time_zone character varying(64) DEFAULT 'UTC'::character varying NOT NULL,
    extraction_completion_tokens bigint DEFAULT 0 NOT NULL,
    extraction_failures integer DEFAULT 0 NOT NULL,
    extraction_prompt_tokens bigint DEFAULT 0 NOT NULL,
    extraction_retry_at timestamp with time zone,
    extracts boolean DEFAULT true NOT NULL,
    extraction_announced_at timestamp with time zone,
    webhook_events character varying(255) DEFAULT ''::character varying NOT NULL
);
CREATE SEQUENCE public.agent_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.agent_id_seq OWNED BY public.agent.id;
CREATE TABLE public.agent_limit (
    id bigint NOT NULL,
    name character varying(64) NOT NULL,
    maximum text NOT NULL,
    unit character varying(64),
    agent_id bigint NOT NULL
);
CREATE SEQUENCE public.agent_limit_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.agent_limit_id_seq OWNED BY public.agent_limit.id;
CREATE TABLE public.api_key (
    id bigint NOT NULL,
    name character varying(64) NOT NULL,
    role character varying(32) NOT NULL,
    digest character varying(64) NOT NULL,
    from_environment boolean NOT NULL,
    created_at timestamp with time zone NOT NULL,
    revoked_at timestamp with time zone,
    agent_id bigint,
    may_erase boolean DEFAULT false NOT NULL,
    scope character varying(200)
);
COMMENT ON COLUMN public.api_key.role IS 'OPERATOR: OPERATOR\nAGENT: AGENT\nREADER: READER';
CREATE SEQUENCE public.api_key_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.api_key_id_seq OWNED BY public.api_key.id;
CREATE TABLE public.conversation (
    id bigint NOT NULL,
    scope_id bigint DEFAULT 0 NOT NULL,
    name character varying(255) NOT NULL,
    last_active_at timestamp with time zone NOT NULL,
    agent_id bigint NOT NULL,
    due_at timestamp with time zone,
    is_bulk boolean DEFAULT false NOT NULL,
    queued_through bigint DEFAULT 0 NOT NULL,
    unread integer DEFAULT 0 NOT NULL
);
CREATE SEQUENCE public.conversation_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.conversation_id_seq OWNED BY public.conversation.id;
CREATE TABLE public.delivery (
    id bigint NOT NULL,
    message_id character varying(64) NOT NULL,
    event character varying(32) NOT NULL,
    created_at timestamp with time zone NOT NULL,
    status character varying(32) NOT NULL,
    attempts integer NOT NULL,
    next_attempt_at timestamp with time zone,
    last_attempt_at timestamp with time zone,
    last_error text,
    note_id bigint,
    reflection_id bigint,
    webhook_id bigint NOT NULL
);
COMMENT ON COLUMN public.delivery.event IS 'LESSON_ADDED: LESSON_ADDED\nREFLECTION_DUE: REFLECTION_DUE\nPROMISE_DUE: PROMISE_DUE\nEXTRACTION_DUE: EXTRACTION_DUE';
COMMENT ON COLUMN public.delivery.status IS 'PENDING: PENDING\nDELIVERED: DELIVERED\nFAILED: FAILED';
CREATE SEQUENCE public.delivery_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.delivery_id_seq OWNED BY public.delivery.id;
CREATE TABLE public.erasure (
    id bigint NOT NULL,
    agent_id bigint NOT NULL,
    note_id bigint,
    revision bigint NOT NULL,
    scope_id bigint DEFAULT 0 NOT NULL,
    source smallint DEFAULT 0 NOT NULL
);
CREATE SEQUENCE public.erasure_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.erasure_id_seq OWNED BY public.erasure.id;
CREATE TABLE public.evidence (
    id bigint NOT NULL,
    experience_id bigint NOT NULL,
    note_id bigint NOT NULL
);
CREATE SEQUENCE public.evidence_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.evidence_id_seq OWNED BY public.evidence.id;
CREATE TABLE public.experience (
    id bigint NOT NULL,
    kind character varying(32) NOT NULL,
    text text NOT NULL,
    status character varying(32) NOT NULL,
    succeeded boolean,
    result text,
    created_at timestamp with time zone NOT NULL,
    settled_at timestamp with time zone,
    studied boolean NOT NULL,
    source_key character varying(64),
    agent_id bigint NOT NULL,
    scope_id bigint DEFAULT 0 NOT NULL,
    revision bigint DEFAULT 0 NOT NULL,
    thought_id bigint
);
COMMENT ON COLUMN public.experience.kind IS 'THOUGHT: THOUGHT\nMOVE: MOVE\nEXPERIMENT: EXPERIMENT\nGOAL: GOAL';
COMMENT ON COLUMN public.experience.status IS 'OPEN: OPEN\nCONFIRMED: CONFIRMED\nDROPPED: DROPPED';
CREATE SEQUENCE public.experience_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.experience_id_seq OWNED BY public.experience.id;
CREATE TABLE public.experience_vector (
    id bigint NOT NULL,
    agent_id bigint NOT NULL,
    model character varying(128) NOT NULL,
    data bytea NOT NULL,
    experience_id bigint NOT NULL
);
CREATE SEQUENCE public.experience_vector_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.experience_vector_id_seq OWNED BY public.experience_vector.id;
CREATE TABLE public.extraction (
    id bigint NOT NULL,
    status character varying(32) NOT NULL,
    attempts integer NOT NULL,
    last_error text,
    due_at timestamp with time zone NOT NULL,
    retry_at timestamp with time zone,
    claimed_at timestamp with time zone,
    claim_secret character varying(64),
    expires_at timestamp with time zone,
    ended_at timestamp with time zone,
    shown text,
    scope_id bigint DEFAULT 0 NOT NULL,
    after_id bigint NOT NULL,
    through_id bigint NOT NULL,
    size integer NOT NULL,
    is_bulk boolean NOT NULL,
    held boolean NOT NULL,
    saved text,
    agent_id bigint NOT NULL,
    conversation_id bigint NOT NULL
);
COMMENT ON COLUMN public.extraction.status IS 'PENDING: PENDING\nRUNNING: RUNNING\nCOMPLETED: COMPLETED\nFAILED: FAILED';
CREATE SEQUENCE public.extraction_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.extraction_id_seq OWNED BY public.extraction.id;
CREATE TABLE public.index_progress (
    id bigint NOT NULL,
    target character varying(128) NOT NULL,
    revision bigint NOT NULL,
    agent_id bigint NOT NULL
);
CREATE SEQUENCE public.index_progress_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.index_progress_id_seq OWNED BY public.index_progress.id;
CREATE TABLE public.installation (
    id bigint NOT NULL,
    reflection_hours double precision,
    reflection_min_thoughts integer,
    token character varying(32) NOT NULL,
    has_model boolean DEFAULT false NOT NULL
);
CREATE SEQUENCE public.installation_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.installation_id_seq OWNED BY public.installation.id;
CREATE TABLE public.learning (
    id bigint NOT NULL,
    from_closing boolean NOT NULL,
    note_id bigint NOT NULL,
    reflection_id bigint NOT NULL
);
CREATE SEQUENCE public.learning_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.learning_id_seq OWNED BY public.learning.id;
CREATE TABLE public.limit_change (
    id bigint NOT NULL,
    name character varying(64) NOT NULL,
    before text,
    after text,
    unit character varying(64),
    created_at timestamp with time zone NOT NULL,
    agent_id bigint NOT NULL,
    key_id bigint NOT NULL
);
CREATE SEQUENCE public.limit_change_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.limit_change_id_seq OWNED BY public.limit_change.id;
CREATE TABLE public.message (
    id bigint NOT NULL,
    scope_id bigint DEFAULT 0 NOT NULL,
    role character varying(32) NOT NULL,
    speaker text,
    created_at timestamp with time zone NOT NULL,
    external_id text,
    source_key character varying(64),
    revision bigint NOT NULL,
    text text NOT NULL,
    payload_json text,
    agent_id bigint NOT NULL,
    conversation_id bigint NOT NULL
);
COMMENT ON COLUMN public.message.role IS 'USER: USER\nASSISTANT: ASSISTANT\nTOOL: TOOL\nSYSTEM: SYSTEM';
CREATE SEQUENCE public.message_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.message_id_seq OWNED BY public.message.id;
CREATE TABLE public.message_vector (
    id bigint NOT NULL,
    agent_id bigint NOT NULL,
    model character varying(128) NOT NULL,
    data bytea NOT NULL,
    message_id bigint NOT NULL
);
CREATE SEQUENCE public.message_vector_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.message_vector_id_seq OWNED BY public.message_vector.id;
CREATE TABLE public.note (
    id bigint NOT NULL,
    kind character varying(32) NOT NULL,
    text text NOT NULL,
    status character varying(32) NOT NULL,
    importance smallint NOT NULL,
    tags_json text NOT NULL,
    metadata_json text,
    due_at timestamp with time zone,
    origin character varying(32) NOT NULL,
    helpful integer NOT NULL,
    harmful integer NOT NULL,
    archive_reason character varying(32),
    version integer NOT NULL,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    reinforced_at timestamp with time zone NOT NULL,
    source_key character varying(64),
    fingerprint character varying(64) NOT NULL,
    tag_digests text NOT NULL,
    weight double precision NOT NULL,
    revision bigint NOT NULL,
    agent_id bigint NOT NULL,
    reflection_id bigint,
    superseded_by_id bigint,
    filter_digests text DEFAULT ''::text NOT NULL,
    key text,
    scope_id bigint DEFAULT 0 NOT NULL,
    changed_at timestamp with time zone,
    due_is_date boolean DEFAULT false NOT NULL,
    overdue_at timestamp with time zone,
    extracted boolean DEFAULT false NOT NULL,
    announced_at timestamp with time zone,
    failed integer DEFAULT 0 NOT NULL,
    last_shown_at timestamp with time zone,
    incidental integer DEFAULT 0 NOT NULL,
    relearned integer DEFAULT 0 NOT NULL,
    shown integer DEFAULT 0 NOT NULL,
    succeeded integer DEFAULT 0 NOT NULL
);
COMMENT ON COLUMN public.note.kind IS 'PROMISE: PROMISE\nPERSON: PERSON\nOUTCOME: OUTCOME\nWORLDVIEW: WORLDVIEW\nTHREAD: THREAD\nIDEA: IDEA\nLESSON: LESSON';
COMMENT ON COLUMN public.note.status IS 'OPEN: OPEN\nKEPT: KEPT\nBROKEN: BROKEN\nARCHIVED: ARCHIVED';
COMMENT ON COLUMN public.note.origin IS 'AGENT: AGENT\nOPERATOR: OPERATOR\nIMPORT: IMPORT\nREFLECTION: REFLECTION\nCLOSING_REFLECTION: CLOSING_REFLECTION';
COMMENT ON COLUMN public.note.archive_reason IS 'REQUESTED: REQUESTED\nBOOK_FULL: BOOK_FULL\nSUPERSEDED: SUPERSEDED';
CREATE SEQUENCE public.note_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.note_id_seq OWNED BY public.note.id;
CREATE TABLE public.note_source (
    id bigint NOT NULL,
    message_id bigint NOT NULL,
    note_id bigint NOT NULL
);
CREATE SEQUENCE public.note_source_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.note_source_id_seq OWNED BY public.note_source.id;
CREATE TABLE public.note_tag (
    id bigint NOT NULL,
    digest character varying(18) NOT NULL,
    agent_id bigint NOT NULL,
    kind character varying(32) NOT NULL,
    status character varying(32) NOT NULL,
    created_at timestamp with time zone NOT NULL,
    weight double precision NOT NULL,
    note_id bigint NOT NULL,
    scope_id bigint DEFAULT 0 NOT NULL
);
CREATE SEQUENCE public.note_tag_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.note_tag_id_seq OWNED BY public.note_tag.id;
CREATE TABLE public.note_version (
    id bigint NOT NULL,
    agent_id bigint NOT NULL,
    scope_id bigint NOT NULL,
    version integer NOT NULL,
    since timestamp with time zone NOT NULL,
    until timestamp with time zone NOT NULL,
    estimated boolean NOT NULL,
    text text NOT NULL,
    status character varying(32) NOT NULL,
    archive_reason character varying(32),
    importance smallint NOT NULL,
    tags_json text NOT NULL,
    metadata_json text,
    due_at timestamp with time zone,
    due_is_date boolean DEFAULT false NOT NULL,
    tag_digests text NOT NULL,
    filter_digests text DEFAULT ''::text NOT NULL,
    note_id bigint NOT NULL
);
COMMENT ON COLUMN public.note_version.status IS 'OPEN: OPEN\nKEPT: KEPT\nBROKEN: BROKEN\nARCHIVED: ARCHIVED';
COMMENT ON COLUMN public.note_version.archive_reason IS 'REQUESTED: REQUESTED\nBOOK_FULL: BOOK_FULL\nSUPERSEDED: SUPERSEDED';
CREATE SEQUENCE public.note_version_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.note_version_id_seq OWNED BY public.note_version.id;
CREATE TABLE public.placement (
    id bigint NOT NULL,
    scope_id bigint NOT NULL,
    placed_revision bigint NOT NULL,
    revision bigint NOT NULL,
    index_id bigint NOT NULL
);
CREATE SEQUENCE public.placement_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.placement_id_seq OWNED BY public.placement.id;
CREATE TABLE public.receipt (
    id bigint NOT NULL,
    key character varying(255) NOT NULL,
    digest character varying(64) NOT NULL,
    result text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    agent_id bigint NOT NULL,
    scope_id bigint DEFAULT 0 NOT NULL
);
CREATE SEQUENCE public.receipt_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.receipt_id_seq OWNED BY public.receipt.id;
CREATE TABLE public.reflection (
    id bigint NOT NULL,
    status character varying(32) NOT NULL,
    unfinished_for bigint,
    attempts integer NOT NULL,
    last_error text,
    due_at timestamp with time zone NOT NULL,
    retry_at timestamp with time zone,
    claimed_at timestamp with time zone,
    claim_secret character varying(64),
    expires_at timestamp with time zone,
    ended_at timestamp with time zone,
    draft text,
    closing text,
    model text,
    prompt_tokens integer,
    completion_tokens integer,
    source_key character varying(64),
    agent_id bigint NOT NULL,
    shown text
);
COMMENT ON COLUMN public.reflection.status IS 'PENDING: PENDING\nRUNNING: RUNNING\nCOMPLETED: COMPLETED\nFAILED: FAILED';
CREATE SEQUENCE public.reflection_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.reflection_id_seq OWNED BY public.reflection.id;
CREATE TABLE public.scope (
    id bigint NOT NULL,
    name character varying(200) NOT NULL,
    last_active_at timestamp with time zone NOT NULL,
    revision bigint NOT NULL,
    pending bigint NOT NULL,
    agent_id bigint NOT NULL,
    experience_revision bigint DEFAULT 0 NOT NULL,
    message_revision bigint DEFAULT 0 NOT NULL
);
CREATE SEQUENCE public.scope_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.scope_id_seq OWNED BY public.scope.id;
CREATE TABLE public.search_index (
    id bigint NOT NULL,
    uid character varying(128) NOT NULL,
    format integer NOT NULL,
    batches bigint NOT NULL,
    erased_at timestamp with time zone,
    retired boolean DEFAULT false NOT NULL,
    size bigint DEFAULT 0 NOT NULL
);
CREATE SEQUENCE public.search_index_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.search_index_id_seq OWNED BY public.search_index.id;
CREATE TABLE public.showing (
    id bigint NOT NULL,
    shown_at timestamp with time zone NOT NULL,
    is_incidental boolean NOT NULL,
    succeeded boolean,
    credited_by bigint,
    reinforced_from timestamp with time zone,
    reinforced_to timestamp with time zone,
    note_id bigint NOT NULL,
    thought_id bigint NOT NULL
);
CREATE SEQUENCE public.showing_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.showing_id_seq OWNED BY public.showing.id;
CREATE TABLE public.studied_scope (
    id bigint NOT NULL,
    reflection_id bigint NOT NULL,
    scope_id bigint NOT NULL
);
CREATE SEQUENCE public.studied_scope_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.studied_scope_id_seq OWNED BY public.studied_scope.id;
CREATE TABLE public.study (
    id bigint NOT NULL,
    closes boolean NOT NULL,
    experience_id bigint NOT NULL,
    reflection_id bigint NOT NULL
);
CREATE SEQUENCE public.study_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.study_id_seq OWNED BY public.study.id;
CREATE TABLE public.tortoise_migrations (
    id integer NOT NULL,
    app character varying(255) NOT NULL,
    name character varying(255) NOT NULL,
    applied_at timestamp with time zone NOT NULL
);
CREATE SEQUENCE public.tortoise_migrations_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.tortoise_migrations_id_seq OWNED BY public.tortoise_migrations.id;
CREATE TABLE public.vector (
    id bigint NOT NULL,
    model character varying(128) NOT NULL,
    data bytea NOT NULL,
    agent_id bigint NOT NULL,
    note_id bigint NOT NULL
);
CREATE SEQUENCE public.vector_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.vector_id_seq OWNED BY public.vector.id;
CREATE TABLE public.webhook (
    id bigint NOT NULL,
    url text NOT NULL,
    event_names text NOT NULL,
    secret character varying(64) NOT NULL,
    created_at timestamp with time zone NOT NULL,
    agent_id bigint NOT NULL,
    disabled_at timestamp with time zone
);
CREATE SEQUENCE public.webhook_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.webhook_id_seq OWNED BY public.webhook.id;
ALTER TABLE ONLY public.agent ALTER COLUMN id SET DEFAULT nextval('public.agent_id_seq'::regclass);
ALTER TABLE ONLY public.agent_limit ALTER COLUMN id SET DEFAULT nextval('public.agent_limit_id_seq'::regclass);
ALTER TABLE ONLY public.api_key ALTER COLUMN id SET DEFAULT nextval('public.api_key_id_seq'::regclass);
ALTER TABLE ONLY public.conversation ALTER COLUMN id SET DEFAULT nextval('public.conversation_id_seq'::regclass);
ALTER TABLE ONLY public.delivery ALTER COLUMN id SET DEFAULT nextval('public.delivery_id_seq'::regclass);
ALTER TABLE ONLY public.erasure ALTER COLUMN id SET DEFAULT nextval('public.erasure_id_seq'::regclass);
ALTER TABLE ONLY public.evidence ALTER COLUMN id SET DEFAULT nextval('public.evidence_id_seq'::regclass);
ALTER TABLE ONLY public.experience ALTER COLUMN id SET DEFAULT nextval('public.experience_id_seq'::regclass);
ALTER TABLE ONLY public.experience_vector ALTER COLUMN id SET DEFAULT nextval('public.experience_vector_id_seq'::regclass);
ALTER TABLE ONLY public.extraction ALTER COLUMN id SET DEFAULT nextval('public.extraction_id_seq'::regclass);
ALTER TABLE ONLY public.index_progress ALTER COLUMN id SET DEFAULT nextval('public.index_progress_id_seq'::regclass);
ALTER TABLE ONLY public.installation ALTER COLUMN id SET DEFAULT nextval('public.installation_id_seq'::regclass);
ALTER TABLE ONLY public.learning ALTER COLUMN id SET DEFAULT nextval('public.learning_id_seq'::regclass);
ALTER TABLE ONLY public.limit_change ALTER COLUMN id SET DEFAULT nextval('public.limit_change_id_seq'::regclass);
ALTER TABLE ONLY public.message ALTER COLUMN id SET DEFAULT nextval('public.message_id_seq'::regclass);
ALTER TABLE ONLY public.message_vector ALTER COLUMN id SET DEFAULT nextval('public.message_vector_id_seq'::regclass);
ALTER TABLE ONLY public.note ALTER COLUMN id SET DEFAULT nextval('public.note_id_seq'::regclass);
ALTER TABLE ONLY public.note_source ALTER COLUMN id SET DEFAULT nextval('public.note_source_id_seq'::regclass);
ALTER TABLE ONLY public.note_tag ALTER COLUMN id SET DEFAULT nextval('public.note_tag_id_seq'::regclass);
ALTER TABLE ONLY public.note_version ALTER COLUMN id SET DEFAULT nextval('public.note_version_id_seq'::regclass);
ALTER TABLE ONLY public.placement ALTER COLUMN id SET DEFAULT nextval('public.placement_id_seq'::regclass);
ALTER TABLE ONLY public.receipt ALTER COLUMN id SET DEFAULT nextval('public.receipt_id_seq'::regclass);
ALTER TABLE ONLY public.reflection ALTER COLUMN id SET DEFAULT nextval('public.reflection_id_seq'::regclass);
ALTER TABLE ONLY public.scope ALTER COLUMN id SET DEFAULT nextval('public.scope_id_seq'::regclass);
ALTER TABLE ONLY public.search_index ALTER COLUMN id SET DEFAULT nextval('public.search_index_id_seq'::regclass);
ALTER TABLE ONLY public.showing ALTER COLUMN id SET DEFAULT nextval('public.showing_id_seq'::regclass);
ALTER TABLE ONLY public.studied_scope ALTER COLUMN id SET DEFAULT nextval('public.studied_scope_id_seq'::regclass);
ALTER TABLE ONLY public.study ALTER COLUMN id SET DEFAULT nextval('public.study_id_seq'::regclass);
ALTER TABLE ONLY public.tortoise_migrations ALTER COLUMN id SET DEFAULT nextval('public.tortoise_migrations_id_seq'::regclass);
ALTER TABLE ONLY public.vector ALTER COLUMN id SET DEFAULT nextval('public.vector_id_seq'::regclass);
ALTER TABLE ONLY public.webhook ALTER COLUMN id SET DEFAULT nextval('public.webhook_id_seq'::regclass);
INSERT INTO public.agent VALUES (1, NULL, NULL, 'default', false, false, '2026-03-02 06:00:00+00', '2026-03-02 06:00:00+00', 0, 0, NULL, 0, 'UTC', 0, 0, 0, NULL, true, NULL, '');
INSERT INTO public.agent VALUES (3, NULL, NULL, 'shop', false, false, '2026-03-02 06:01:00+00', '2026-03-02 07:04:00+00', 2, 0, NULL, 42, 'Asia/Tokyo', 0, 0, 0, NULL, true, NULL, 'PROMISE_DUE');
INSERT INTO public.agent VALUES (2, 1.5, NULL, 'ann', true, false, '2026-03-02 06:00:00+00', '2026-03-02 06:00:00+00', 1, 0, NULL, 13, 'UTC', 0, 0, 0, NULL, true, NULL, '');
INSERT INTO public.agent_limit VALUES (1, 'refund', '99.50', 'USD', 2);
INSERT INTO public.agent_limit VALUES (2, 'discount', '15', '%', 3);
INSERT INTO public.api_key VALUES (1, 'ELYSIUM_OPERATOR_KEY', 'OPERATOR', '319a831e7fb5ec0528865c64450c3c5349c1c11745ed4645630538c82339cba4', true, '2026-03-02 06:00:00+00', NULL, NULL, false, NULL);
INSERT INTO public.api_key VALUES (2, 'test', 'AGENT', '61d94d62a85174873308fd5ceca3e658a78a5cca4e9d47499c50cf319cc8162f', false, '2026-03-02 06:00:00+00', NULL, 2, false, NULL);
INSERT INTO public.api_key VALUES (3, 'test', 'READER', '62998ed74ba62a32a596cbbdc5ee6b29abe0e87bc1e49b147ef283087f9d2fc7', false, '2026-03-02 06:00:00+00', '2026-03-02 06:00:00+00', 2, false, NULL);
INSERT INTO public.api_key VALUES (4, 'test', 'AGENT', 'd58a258f95c683ac6d815ceff948d7e7989698b7eb4c1cebc16c7fe3a723f607', false, '2026-03-02 06:01:00+00', NULL, 3, false, NULL);
INSERT INTO public.api_key VALUES (5, 'test', 'AGENT', 'a9f0ce0a184c4bc39e4face6cb9c39a9a1d847570bc84b2fdcb4579a3299e888', false, '2026-03-02 06:01:00+00', NULL, 3, true, 'bob');
INSERT INTO public.conversation VALUES (1, -2, 'chat', '2026-03-02 06:00:00+00', 2, NULL, false, 1, 0);
INSERT INTO public.conversation VALUES (2, -3, 'chat', '2026-03-02 06:02:00+00', 3, NULL, false, 4, 0);
INSERT INTO public.conversation VALUES (3, 2, 'order', '2026-03-02 06:03:00+00', 3, NULL, false, 6, 0);
INSERT INTO public.conversation VALUES (4, 1, 'support', '2026-03-02 08:04:00+00', 3, '2026-03-02 08:05:00+00', false, 0, 2);
INSERT INTO public.delivery VALUES (1, 'msg_d1912e2e64ba6c77ea0312c5eeca8ee3', 'PROMISE_DUE', '2026-03-02 06:02:00+00', 'DELIVERED', 1, NULL, '2026-03-02 06:02:00+00', NULL, 12, NULL, 1);
INSERT INTO public.erasure VALUES (1, 2, 6, 11, -2, 0);
INSERT INTO public.evidence VALUES (1, 1, 4);
INSERT INTO public.evidence VALUES (2, 5, 25);
INSERT INTO public.evidence VALUES (3, 6, 26);
INSERT INTO public.experience VALUES (1, 'MOVE', 'Refunded order 7', 'CONFIRMED', false, 'Twice', '2026-03-02 06:00:00+00', '2026-03-02 06:00:00+00', true, NULL, 2, -2, 5, NULL);
INSERT INTO public.experience VALUES (2, 'THOUGHT', 'Thought number 0', 'OPEN', NULL, NULL, '2026-03-02 06:00:00+00', NULL, true, NULL, 2, -2, 0, NULL);
INSERT INTO public.experience VALUES (3, 'THOUGHT', 'Thought number 1', 'OPEN', NULL, NULL, '2026-03-02 06:00:00+00', NULL, true, NULL, 2, -2, 0, NULL);
INSERT INTO public.experience VALUES (4, 'THOUGHT', 'Thought number 0', 'OPEN', NULL, NULL, '2026-03-02 06:00:00+00', NULL, false, NULL, 2, -2, 0, NULL);
INSERT INTO public.experience VALUES (5, 'MOVE', 'Called April at home', 'CONFIRMED', false, 'Upset', '2026-03-02 06:04:00+00', '2026-03-02 06:04:00+00', true, NULL, 3, 2, 25, NULL);
INSERT INTO public.experience VALUES (6, 'MOVE', 'Sent the parcel of Tobias Gruber by sea', 'CONFIRMED', false, NULL, '2026-03-02 06:04:00+00', '2026-03-02 06:04:00+00', true, NULL, 3, 1, 26, NULL);
INSERT INTO public.experience VALUES (7, 'EXPERIMENT', 'Counted the stock', 'CONFIRMED', true, NULL, '2026-03-02 06:04:00+00', '2026-03-02 06:04:00+00', true, NULL, 3, -3, 27, NULL);
INSERT INTO public.experience VALUES (8, 'MOVE', 'Wrote a letter in place of a call', 'CONFIRMED', true, NULL, '2026-03-02 07:04:00+00', '2026-03-02 07:04:00+00', true, NULL, 3, 2, 37, NULL);
INSERT INTO public.experience VALUES (9, 'THOUGHT', 'Confirm the address of a gift before shipping', 'OPEN', NULL, NULL, '2026-03-02 08:04:00+00', NULL, false, NULL, 3, 2, 0, NULL);
INSERT INTO public.experience VALUES (10, 'GOAL', 'Answer within a day', 'OPEN', NULL, NULL, '2026-03-02 08:04:00+00', NULL, false, NULL, 3, -3, 39, NULL);
INSERT INTO public.experience VALUES (11, 'THOUGHT', 'Please confirm my address before shipping', 'CONFIRMED', true, 'It is 12 Larch Close.', '2026-03-02 08:04:00+00', '2026-03-02 08:04:00+00', false, NULL, 3, 1, 42, NULL);
INSERT INTO public.experience_vector VALUES (1, 2, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x30ad14a83130692de516ef9f13a7e0a64fa93a2ca829a1275ea3f3abdeaed3ad66aa112592aabaa5862834a0a9a5282ba72fa52656ad7b2fcaa642af061b192945acb12625a132a9ec2809aaa3a6802c8caa5728832999aa15a0c1a9e729d31dba2f4c2936a2afabd6ad392acc249128291a0ea8f7a9a5a5af2418ad951f4823e5aa6a9d55abccaa25a97f00102f0cac9d2b582ceb22682b3ea5bda987ae829f6ea9dfad1724579c3e2cacae9526c92908298c97a02d1029652f86acb9a6ee1f6428cc23369e032d759b9f2ab8a8eb20452dafaedba30a283aa506af69a62d2b902d942a58a51225a1a6312819a1c1ad75a9f02f4e2db02477a931ad3e2a00807eac4da43e2880ad4829c4a42d2c7fa0e0a573a661a44b20932683a6a9b00625d9242b2a4ba786a2589962a50c98aea648226b283893872beb2b73a6f624832b822a1f28afa3fda19f27d6a1de1e0a287022639ea8a0f6a89b28ada51dacc82cf52b0ea1be255c2ba62bac284ba29fa8a226c9a0d82c9d24e62c4ba276a8a9229dac4ea54a24fba693a9b0a47e265427ca2c86a4372bb6a047a757ab11a39eae8bab2baf06a3842eb3a9f62dada042a9cd9b08a155a4a2a4dd1e84206b2d00804d9f1c25d5a4a4a4e3a59f9e02ab9b2a49acaaa97c2a2a1c7e2f40282f2bd02a882b3914a62867abb92ac5a1622a5f2ac2a80925131d05ac7026aca2f72c3fac4ba6082da62e34ac01aea7a420a49c288726471f302503aaa9256fac2a2d8faea02b34215eab12a4cba882a5c5ad862daa2b2b9c352ed99d022a46a12da8811562246d295f23f4a4b32b21a8b4ac9d24c727cc94bb2e339e25ab1a2aa1ad2f2ce52569aafb9d7225afa8afa50a2e30ab3e2ca92050a29aa78926d42a179e008006a48cada02df72d4a2d60ad6ca6ee2a93ad25ac0ba5922857220f2622a651aac828a3aaa311f5a3f0a87dabe42bf3a305a9351d2e296d2ec62788a92aa8e81c272b40a9c2afdcaaa81f6a2074296aa994a5dc9402295c28bf2a71a9b7ab9aac552d8b9d5fa43a258a2be7977b2a49aac19e922b87a7c02a03230eaa291b0ba3', 1);
INSERT INTO public.experience_vector VALUES (2, 3, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x1dac0d2b3d28ee174c2cc3a8ca2d4ba733253c9d52acaaa532add7a7e5250d277f9e76a81aa534a69da3422a38ad982c7e2cbb997a2b0a2b89ab12a9e82c2eaaae2430aef9ac3128c22339a3d5ac708e382be8aac02bd8a6f82abda13aac6d24482d3d26d925851ec3a763ab4f2cec2d852d64a54e2b012dcb2deb1a87a22020d2240baa292af0a7de2827abe92ad6a7f82c081cf42ce72b88a7e929a52c9529daabc6aa8292cea968a6c82c8aa9202cd42b96263aaa52ac2b2c8e2c13aadda89ca8a6add3ab5e2f89a11532e6ac0e14c72cde23af24c61767ac8da613ac4ca0102c15a903aadf9de82a541fe829cdad551de22523ad9b1e3215bb27f826008033295f18f4249129c99b3aa5a797dcab78272aaecfa25a19a61e2bb1c4a59729ba9f6228f89fcda0cda6a529b0abefa8cf9cf3290e24e5a03928e7a1c62e4daa5a2c9f2c5ba876ab2d2342a90ca8c1199ca9d3218fa5e62129a1c09afcadf9267c2e82a7662b9d28f69c19a14daca52ab7291a1fc72d0bb0102b158d50a1d4a852afcda8c1291e154ea779210e2877a570a29ca4922cf2a6ec259bac8592ed25f72840a9552a18a54ea5af9814a6202c38ae6e1a50a9be2c132c0b2a11a3000074248f1d2ab03b2ae5296bac8d242f2fef2bd52bf228a4aa5127182dc62d4ea3432cd52b12aa8227c023d1a522aeaba9112d252842280c2435139aa85ea84d9c59a2422c1b22c82d2caba9a6fcacf9a88a2437282fa9122f4eab2126881b6b27c9a45028c01c272a61a6b62c62186b28cd2a711e01aa9e21b3a543a8b82455ab02a8a52007add1ac84a30c2a1e22c0296caa31ad39a9253003aa3c29f8a0c72970a8e626af1d0c3012a8d7a0fa205a2bb219359c312e08a464a51a9829a00080a72a531e5ca822a8a7a292a6452abbadd028ea25e09a252523a3602418283f26a7a86e23d7a8461d92a86f16612139a37a2849ab0aaac23037a000a9c61c5da028ad8c94ecadf32cba19e92abe15aba6a8abcfad01a8d1ab6323431d0a9e2eae42ade1af0aac93ac592482a8a028f71ceaac15a853a7b1298ba8e4a811a2192c', 5);
INSERT INTO public.experience_vector VALUES (3, 3, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x7baaac2c081da6a961a7571eeb2f67a075ac82a05b26eca001aa362b3825e42710a45da46faa2a1d4e1abc2fe726e69de2a4372ac19cd2a4049de3ab3c20c0260a2a522a422d682c1ba1c4a8f526f99f1928ee29719d982eb8aed8abde25fc26db929d2da9aa1aac381f0fa85621bf2d382610a8f3a738ad2c2695989ca18aac2399a2ab0b9e47ab15a978a5d92ca29a88aa119df7a9c1ac1921cbaa8ea65b2971ac9bae7bab9128152aeda73a2cefa26a281727e5a6f9ad332caca180ad0d2dcca9b0a725aeb72c872bfd2406201a2755a806ad9ba696aa69aa63a01eaefb29292e612cf729b81fe4a4702838a4dba6142f582bb328222edaa95022a42d008003a59a26f01d092f0c2cb220c9a9c32610a692a92db14f2b8c29392a76aec4258b1fcda5302cfda0122b8d2542164ca638a9c38cf72568a67f2ee728a7a61a20db22402a82234028aba1d9a89caa7d2978270f24e2a2192cb82817aac8296429ce3080a7892583a4ba216522baac652a561bb12c3f9f33ac802d392b4d2ffd25f829a2a965a685a2a419012032aa7f2b7229392827a53da2c1a0b8ac9717fbac89af7e27f7a6212977a94ba8bd13e89ec4210d26d9abcfa5afa2e2afea2600001b274facebaaaea7232be7ac2e2706296a25ce281caeeba3bb2d54aacb245e23aa2e2722baa374ade400b2a663278a1f8aa90a27c82c67a40aaf7a9f17263e2d61ac0ba0d3ac682ca9281a2b50259e999da856182c282130ff2b4c25072163a4cfa76a2639a8a128ffa60dadfd29e099eba702b0df29e2265eabc2291dab31a9cd9f84a8f8a3a599a7a149242526b91c25ad0b26ed2c102c1aad1f2d3ea1faab5b242113a5ab652968208baf39244d29772b72ab0daa6ca9691c20aacb140080cd258b29aba59b278c289f2fc1ab5e2d4f2770a8c4acbea194ac022cad2c8729751c89acf0ac0fae2023992974a80e26ccab3e2914acffa886a99427c126e3234299f3243227ba28982cea9ba21baaa4f096509af3a9bba3b8a0cd1e28ad53aa779eac291e28d2ab1a9821300526fea2abacd8af6faac02738245029e6a87227', 6);
INSERT INTO public.experience_vector VALUES (4, 3, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x3b233f2658a6212c0cad7c2cd22a05284e2968a4822af2a1afa0dfa83baf2da065abb825ccabd1a681aa1dadeb245b28f92d22153dad6c2bd62cadaee9a63722ba2e01289ca8c1aad421e0a5142ef82be328b3adc2a5849c45298c28df9c8226312e792ad2a4c82838ae8d257ba4139a01a573a80b9de79519287fa756a49c25d12ade296ea933aaf79e0728442ef42abea4562540b023a44723539cbf2dbca8cbac51aba1a703a8b022a1a0492d2f2bd225c3a4daa4139db3297a297aa130240026b62640a6fd2df02c0e2c18aad4a0c6af742731aa3ca644a463ab179b301f86a425238aac5398729d1f24a626b6a8202c0d2affa20322fcad6ea4132a00805eacb6aa5a2ace291326fba12c94f01a6eb0492ba3a9f814991ea0aa052816ad692299210d2b1bacab007aabe6a82d20f724eba2efaa1d24aba2af296530e92031ad0328722642ad461cce15812adda71b2889237fa0c7a322ad402c742348130e2a882afca7029e5e972ca3309f78a886a4562007ab992b862c7a2f0b251d2918aade2f86a02b2a76a50a2edb24a4a77c2e1721f0a073aa43a4a9ac81a835253728ce9ff6164d2c392a6a2ce1a496aa142ce11fdaa81baab82932a412ad000035aa282cf1a4c3a7cfab6eaa352b15ac87a2e62f952d482a7724b81cc51df99a8928e1a4c5a641ac229abaabe118902df0169e2d961e3fad232c01a1df2e9bafe021702d0ba802ac382d152648297fa99d2a05a6e62ae72d4f29dca9832c8818122f32a379ad472b71a1552cf2ac0a292ca6e51c161c77a52eadf029251d681ee1254f1b0eaf60a0a59c1aa99a2adc2046a5f1a876a6e52e70a43818dca7492b16a91ba902264f1c05ad65291c2e00a2019d8ea4ae28e2230a2c369e7aa6008031a8dfaa172be1a6c42dff1fe529ceabc6a60a2a7ea877a940ae7f2bb4ac68ad10adb52b4e192ca94b27109c1a2e66271bab91a5452a8d27ab278c2c2a2ce726252597a794aa18a68822da2519a2dda851adf7a82f217e2bd72b2c1f1bb0bbabc49e17b0de2992a942236b2de5a50fa155aceda838a8aba660a206b031180326', 7);
INSERT INTO public.experience_vector VALUES (5, 3, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x6cacd229d41f4e2833b04021542dc428ed2a5ba875a3e82e39a8cba66daa1f2964aa1fa536a967257e272130d2231aa9a028fc26b6a2e5a422220020f2a10330662b02a7eea7be2f82a0231fa7a4f8aba523e3acc3a3fe29afa981a73321f32623a88904d928f324dea89babd0a56fa5482e9828cdaa222905269e2778ab6921ca9a612c62a823a86ba9a8260a2dd41f1ea00aa5a4acafa1dba7a2acfd286126f5a415adbb1e832ccb28d21cbe206bac91287228c6a8cdae242a62215fb102a613ad8aac8aa6842c2fa677281cab57257c29cfa84caac3aeeaab162587a63523d627e5a8799f98aa939d871b452d9faa6425642ce2b0922a55afd0a8012f00807d27f829579eb52d262c811e0c2582a13ca388ab9829aaae983291a1c5ab5b2837a916a88da86725492b142a04282327701102a29ca3c8aeeda2509ff3a670a47a2885271e2c0a242b0ccea6e0a57f9e0321b926e8a836a6292c0c29acac572ade2cc72a62230725412db929972341aacd2ceb19a428ca26a62eb22bb2a48c2de3a82cae25af0faab5216bab43250a2cefa94a2c0faa87a330a4f3a4d8a073a8602cbda0ccab6aa81c2c7b2c92a742af61aaa12d0bb0faa5a2a9a19e8da50000d4a72ba3a227d52b36a64ba85f1c571e8f18fa2aa3aa742a4f2c70a1522745a53328019d5aa8b71bb7a5eca7719ff22b98a151a80e2d74ac6ea063acdca8681b529fbd2cf0248728eb2ea923f5a01c25bc2c3719a6269c2c0b2039aa53aa82a4489c591c10aa179e31196a2fd2a808284c1ef3ada02c7d137920c517c4287baf0f2c8ea57da911ae112ce5a03525cc0740a835a6eb2b8527d5ac1daccbad7e257fa8c4a84d1edb2bc520479aa327c9aa0321cda48c246128b72d698f3aac0080aba5f12039265ea15728e0a46f2b10af0f279fa5b2a42ea66aaa0ea46a295aa4fc2b88ac9fac762d8b274a201fa9ec9613ad26a585251a2a8ba412a296286e2c8e2674a6bcadf6a87c2b3da5952ca7a84726c52063aabb2c743042290fa802acb62034a7ee980e21592c6c29eea206a2e62697a99396f12047ac5328cbab49a3', 8);
INSERT INTO public.experience_vector VALUES (6, 3, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\xeba8752db8992c2d889f86ad85289b2859241e1b32a56facd9a89927d3259c98e22157adbfb0bea871a57ea856ab08294121e620bc2845a09e284ba86caabb2bd828faa0fba4362d39274e26b32400af10a69da37927b92b0a215ead79accfa1702be8221cac8b2288ada8a7dfa476209faa6b20a82a4c273a25942284a654a56c2d85a627ab25a8cda7452820ac852b76262ba6f32831a80127eea93e28391aa629e22d1c242e2b172c6c184d2aac31fca85da92228fea65eaaed9d0ea467ac1aae2519a1a52c30682ae42875ad04aae0a0e5a794ab4428dba9e0a1c4a3d828be30ac2052aabe1fd69ebb2dc028d1ab17244123002c26ac76a6462c792a0080a3a92fad00262d2b83a950a5ec9d63279e2021ac3d169aacf821bfa819266a99d723e62a06a707aaf828cbafc72388289b29e0a9a11c8dad36202b27942c62a673ae122ba12410236b2919ab4b9ddca537a329a42329a797d22b092a522a1ea6c6aa6b9e4baa9624eda14eac0724cf2e409c9fa9cda2752d6e2c19aab5aa47a450ac0c2ca8add524762bc52cb6283394ac295eab03ab38aaee2da49777ac8ba3772cbe29a7a930aba3256e249326dd2a8fa636ab36b0cea6be2412ac12280000ca2b0aab6eac302a262d45a8a5a8bb3055ad992ce1a1252c6723d7a7d12817a69b2e59a92ea3a72e43ad6e14539a1e2b3f27142e012fc0a36fad1da4deac1b1c1aa770a035a86129032de4ae7e275a2f1999a8a08b28142aaba9b92867acad9db1a99f2f06a568a9842785a6bb29c726ffa949a7ba26492c2c9f26a31024ef2a3ba9ed9edaac592c862d8ba9352ee0236aaaa8a586a8a02527a5042358a785aa67b1bd970a23e71ae0a803af432a2f1ab324042265201ea115a35aa9222800801b2af328032727292327eb265f29cdab882218278430cca8932a250bf5a08faa7a2930aa32a95cacf62b0e2cd62672182ca97424789f6e2cc8a3312d62265b2442afe5a8c3a112a3de2929a9ada69fa851a2ac23a22874a848a0aea6a3a7409dfba658a4fe9a15255a2a4b2bd9282da87b205da941aa9225f5a949ab5ba857a4', 10);
INSERT INTO public.experience_vector VALUES (7, 3, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\xf727f69f459c69a4c6a893a63eac82294027972658298da98fac9dae8facf424b6a1faabcca907249a2b182ce2a4b42a841bb8a6cda8eb2661aca8ac2828cdaa2ca8b6888c2d112a8da381af852eed275fa80ba81e1b141ff498f722c1a8812e24294029f423b92476a65c265ea4092c2eac55ad15a8832c1129772558ac5224b623b9a585a1d7a982a85fa668290a21902bae2c81a44aac51291cacb89dca2a7aa32b2140ae06a3aea8cfac2f22c62e211dd0a8042f3dab8eacf82aa4ad219cf62af1a73bac7499d12b452c059c88ada2ad6d2b3c9f9b2c24a487a93daadfa738ac709e541d792d472a15a8132d26ac7aa025263d8adc242aac38ac70a80080152168a867a8dc285a288ba280a9262449ac2c29e02505aca82b70a95fadb1a52b2b982905250ca549ab9aabb2a691a69d21822ad924c62d3629892add2a43aa9226182b762e2627f99d12aed124bfae342ce7295aac272e222d1927e32e11ab133174a9c4a9ad2a48aa4ea0cda776a090a5fa9ee194a128dd253b2c6a28c1092e2966afb426529d42a95f2041286e27df28db25362ee6a0ed250d2b38261c2712a5de21d5aae02b30281ba9242a0f2d04a4bb2930acf0a8292111aceeac0000dc168ba72bacb91ecdab2b287b2f1f2cac20b82c84ac412d322dbdabb12ac02b46303225e024c2aabea3682c74ab212ba6240f26eb1f551e5ca927a04c28a9abf4a63a2a91ac092b082bb626592dcf2c722ac99ac3a4f1a8aea677af232bbaaa63a81629bca82f9fe721b4a248a6bd1cbeaa072732a569a93424052ce9a9cb20492cf7a795a582ad8c288fa0d225a1a1fbadfa2c58ab14a6792fe425749a9ca5302c3fa9fa2a98230d2a30a9ae29c62bc42b032de8a2fd9307ab63b160aa008027290f26832cd429aa947d9eda2cf5a127aa7320261f7e28c3aaaaa50dab3aae78ab3421edaac49f5c219628ce28cfa732a4bba01f2cfc18d22865acae2ae41e3ca71ead3bac912c8aa320a83ba3a42372aaf7ac2aa863290124b4a054aab5af1c2b13a94925a2a2e228ff2ab60173a656ac28aadb275d27da2d23a38fa73924', 11);
INSERT INTO public.extraction VALUES (1, 'COMPLETED', 1, NULL, '2026-03-02 06:01:00+00', NULL, '2026-03-02 06:01:00+00', 'fbafde4a28d9807c66776ea4a85a408d', NULL, '2026-03-02 06:01:00+00', NULL, -2, 0, 1, 1, false, false, '[[7, "ADDED", []]]', 2, 1);
INSERT INTO public.extraction VALUES (2, 'COMPLETED', 1, NULL, '2026-03-02 06:03:00+00', NULL, '2026-03-02 06:03:00+00', '1a82f0a34fa9f5009de2f56e40cc0b7b', NULL, '2026-03-02 06:03:00+00', NULL, -3, 0, 4, 3, false, false, '[[17, "ADDED", []], [18, "ADDED", []], [19, "ADDED", []], [8, "REINFORCED", []]]', 3, 2);
INSERT INTO public.extraction VALUES (3, 'COMPLETED', 1, NULL, '2026-03-02 06:04:00+00', NULL, '2026-03-02 06:04:00+00', '9cb76d1646bf0c6899ff6d9a5da9a8f6', NULL, '2026-03-02 06:04:00+00', NULL, 2, 0, 6, 2, false, false, '[[21, "ADDED", []]]', 3, 3);
INSERT INTO public.index_progress VALUES (1, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', 42, 3);
INSERT INTO public.index_progress VALUES (2, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', 13, 2);
INSERT INTO public.installation VALUES (1, NULL, 9, '267d07eddb34e294', false);
INSERT INTO public.learning VALUES (1, false, 4, 1);
INSERT INTO public.learning VALUES (2, true, 5, 2);
INSERT INTO public.learning VALUES (3, false, 25, 4);
INSERT INTO public.learning VALUES (4, false, 26, 4);
INSERT INTO public.learning VALUES (5, false, 27, 4);
INSERT INTO public.learning VALUES (6, false, 22, 4);
INSERT INTO public.learning VALUES (7, true, 28, 5);
INSERT INTO public.limit_change VALUES (1, 'refund', NULL, '99.50', 'USD', '2026-03-02 06:00:00+00', 2, 1);
INSERT INTO public.limit_change VALUES (2, 'discount', NULL, '15', '%', '2026-03-02 06:01:00+00', 3, 1);
INSERT INTO public.message VALUES (1, -2, 'USER', NULL, '2026-03-02 06:00:00+00', NULL, NULL, 12, 'My flight to Tokyo leaves at six', NULL, 2, 1);
INSERT INTO public.message VALUES (2, -3, 'USER', NULL, '2026-03-02 06:02:00+00', NULL, NULL, 12, 'My biopsy came back positive', NULL, 3, 2);
INSERT INTO public.message VALUES (3, -3, 'ASSISTANT', NULL, '2026-03-02 06:02:00+00', NULL, NULL, 13, 'I am sorry.', NULL, 3, 2);
INSERT INTO public.message VALUES (4, -3, 'USER', NULL, '2026-03-02 06:02:00+00', NULL, NULL, 14, 'I live in Lyon and drive a Fiat', NULL, 3, 2);
INSERT INTO public.message VALUES (5, 2, 'USER', 'April', '2026-03-02 06:03:00+00', 'a-1', NULL, 22, 'I am vegetarian', NULL, 3, 3);
INSERT INTO public.message VALUES (6, 2, 'TOOL', NULL, '2026-03-02 06:02:00+00', NULL, NULL, 23, 'Menu updated', '{"ok":true}', 3, 3);
INSERT INTO public.message VALUES (7, 1, 'USER', NULL, '2026-03-02 08:04:00+00', 'turn:c597c783b4e7ae8e', NULL, 40, 'Please confirm my address before shipping', NULL, 3, 4);
INSERT INTO public.message VALUES (8, 1, 'ASSISTANT', NULL, '2026-03-02 08:04:00+00', 'turn:a5b23cfb79921a54', NULL, 41, 'It is 12 Larch Close.', NULL, 3, 4);
INSERT INTO public.message_vector VALUES (1, 2, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\xa02f20a81f21302be32a932a741def2568a785240a213b1adcade92ad21e869a96ac0dac43afdba863a8aba05ba4442c0f2bb0256a27e7286b9aa6213da9222e60a66c2cf22be6274c2836ab6429e9ad3d2655278d2bcc26be2c37293ca50924663142245521849e7ca25ea3d92ad4250d0642ad8aa1dc2226ac6a9d81a94422e5a326ab15acdaa45828bc275ba62d2a952b252be9a961a2d0a1ffad1d269fa45b2a0aaa60ab612ce89bb9ac772cd0a5af9f132c752807986225b19b77b242a593adafa3761dee28fd282d2a6f2992243e2476153a254297a9ab48a285ac0628812b93252f9e202d60a9582cfda23ba2b0a91b2d8c2e972c2daf1da8c82c008098a3b7accca52e2bf62946ad5dac4b2475a8872838ad02b003223db0ec2c651e632c45ab862a9725b32725b0b9aaaa99b4235e2cb3a86ba6581d102cd0ac822cd01e519589a643a6212813a6c1a3889e5ca617ab89b0452a762b70980823bca48c2cb92c65b0d9a6262fbbaa9d28d2a1412e4ea19922312c6b21ca9c3eae0b287f269b2717a0b3aac8acc125dea7f4a1089d00a08224dfa706a68ca9d02737a43e2da32de127d820b82d8c22492555adf6a8e5192b9da5ad842ae89e02ad00006b29d52738a857a32f11d622be2a9a2ff39f4b1ccaac911d152cbb19b32ac495a02fbd2164148aa0fb2405aa34aee1a5cca4a52cbc2d732021ace62815a435a13e28b4240fa1d4266fa6ed24c3ab8d251aae701b87292220009895a788a7e62dc9a1381ee526bdab0cac4f2205a0d3a313294bade90a62a88c9bb0adaaa6132567a6fda95730f128b8a2dca424ac792642ad5e293bab84aa3522572e112cae2ab01fc92816ac71204e2bc592b72a85115d268e93c129102b6a262ca7cba600804e25fea97228a0a9882b36ab3825022c6ca6629deb2aaf2a0f22a12dada571ad342947a244a744a653a90a2013a17daa312cc1285aa1622ca92031a8c7a61f1a9cac82a9f3adb025e02ae4aa2eab25a863a333a876a84329ba1e0129e02697a27aa2a2a8151ca7a341abb8273325e3a68aac72ab4baaa82809290523c8b0b09e', 1);
INSERT INTO public.message_vector VALUES (2, 3, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x768968290da97aa3132693ac3a202b280a9be0a910295e253620ef2a35ad1ba658996da1f0243c2838af8d2bce008c297aa3bf2856a42f2c5028dea860a8eaa863143e96bb25371da8a896a77ea79f288fa16fa4e52039265b2559a49f9ce4a52b306da501a4ffaa54a35e2304ad7e22672edca886a2d0a73fa115ab8ba566a5ce2915a8879a70af152c082fe62ab7ac942cdf2c30ac71290d27db27782b562c50a59fa4caaa6b1f7da2faa23e2be2243aaec721912b8faab19df29872aa54add21c9da3bf2d702cc8ac07a964a7fda503a492a7209ecd1da92944a1dc288429e22cad2d31a1bc3093a64c2a2c29d5a2d2a18faad819eba5cb22212d792a00807a2947a5632de10ee02a2d2c5e9f08b00ca7d8adf226f128ac285ea6cab1e3a912a5b4aa06a80b0b9225d7aa35a6e3927e293924e1aa32281d213b114aa8602dc7289eaa3c261e2a2e29a51fa32b749e692bc69f5ba303aab52c20aa54adc8a73dad5028c3a2dda7ebad84aa4aacc6a7e2a92b2c96a0e7243f2e1c2e022c45ac79a7f5a64d24dfa353aa202af1217d2b042c4aa69ca3eb2ad0aca09c0dabb5aa58181bac12a38229c32a2628dba530a0f9b0fe264fa82329b52b78a892ad00802410b094249e06a7341dcba6eb253130e5a8f627ee2c9d255027c31e08adf22acaad691dff9c732735a8d92c492be1209f28cc23b12a5b2ddda90fab422a1129cfab432d372cf8acb12311ab75284f21bca3cc29aa20df2954a5f02915a0f2250830d82373ad4a27e9234d29fbac17aca3a4409d78aed02d08b03a20cda8e8230a2e452c552fd4a7fd2d84aa28aa3e2fc01f2ea3bd2bd0211fac41a2689809a99ba61dac558f05a8032feb269da8e29cc3a5102680299e8c45ac7aabb7210080352a59ac44252f18072d76adf3a98e8f2ca577abe8ab0fac13ac82a7e1275ba939a8251a222347aa6dac6dacf8a5742e7126ba2fa22be120d9aceeac4424b72668203b2c50ab4ea5b8a2e2a9302b9ea9f425092403a6b6a5b9add814732a6f8c8a9d1aac981e7ca2f628cd28efa9742adca646224da9ad1d9224d5aee096c6ac', 2);
INSERT INTO public.message_vector VALUES (3, 3, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\xe7a7022ddf2617a28fa40625e1240e1d7c19dfad77aa689eb89d24a86eab1528bf20f3a77422dc9b7ba97a2c2eaad620ad21be1d34ac412c619f44a95aaab12b37298e2c85a774a8cda380aa4128bc24902c4319a724662a2f2cf329a3a848a97d30daa7c72482275dae7528022d3fa3872dbba3d32840a6ddacada59c124c2c61a17024871a24ac4590172933a0e1aabf20182dc3adca280a286aac012c472fd52869af8aa3eca030abdd296c2f5627f9237a27d3269da5dc28e5a4da20cca93a95b0285bb0e531c5a183a58f25771e1f1a9ea10da7a12937a4a3abefa06615e4a70e266128b62cb5a0ef252d2f62a202232e1977abf42605a755ad112900804c28adaa9f2b601f3d24d8283ba7e2a556a674a6d72a5727c42079ae33a45e2beca9cd2b4f2c76267ca1161ceea23228a2a963a9c3a9e61dbc294626e2adad2ca12e92a38820f1a1f825f9288aad3c2ef9a81324ecad9b2bba9f582c17277224c11bb8a467255c2c672c9aa7d92042a0f3a8e79d0f2e4f2ebc24b7a98aa98eaccdac97a67f2473a5be2067225ea1e6a122a4562b7fab7f216fab6da5012e02a7a025142852a504a947287fa359acd6a6bea48c2c02aee31d8f2eeda3ceb000002599a925f0266ca52d2a27a8f124b02fd7a3f12ae8a5c0228b3086a320265128932880296baaebaf46ae862f14a201a6a4a14e26f9a5abac27a08a28f42228aee71b55297223879c5da313886fab29b0472889a0319e442c172966aad330d51e342ac425f0ab3fa32a2b0da45026212d662c78253bacffa894a883ac04ae6a2a192cb1a248ab70ae362491a0de2d622871aabfad1f2047a35d20122cb0a5d8acd2a41f28fb2d75251a2408a8982dd1289427961b88ab82a4112fee200c170080552971231aaaf32b5ba57ba92fa8cf2844ad611d9428212d64ada2a7082893a95024e9ae17abeb2425aa172484a9a4a60ca2c52baca912a1988586228ca63c283d969a27c719d8aa22297f1c5f97b19821aade2c352a59224da277a868292b1d0a8a9f1c5aaf062a3d2a0c2d132923aabeab1fad38a1aeaa2b2d2b946aa150ab', 3);
INSERT INTO public.message_vector VALUES (4, 3, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\xfc2c47a419a05522e12ad1204e24902b66a938ac672af0aab8988f263ba951a863261da5152a60294ca1d7ad41a2148cd6aa811ef026d62a5f22a0a762a0a228b79d2ba9612cdfacfc2da9a5439dd0a5b826c4ac7aac4da0b12b552b822cbe2ce5309aa7cfa4172e6123f31153a94425c29c052f6a242291df2e062a14ae822877abae26cfabbb24c6ab31a1d0a0f6ad16ac951ac28e8f27482d0cae9422b22550b02225c0a862ac332cab20aa2ef524872b55a28d9eb1ada2a7d49bb52399a224290d298f28b92f7aa55b9d6ea8072c0daee03054aa772de4aa89a776a41b253ea4a29b4fa5c22961ac862467199ba670a50927cdacd42d1a2c611c182a00802fae42287028cf228da8e22222a667984ba5f62d4d29a9abe6a794acb229dd219c2528a82aa96ea83ba4a9a61ba1d3a5f52747284da081a4ff2f162a78a92624c39ef4285fa99d2c84ada0ab24ada4112028a91edda5a2a3a8a9f1267429efaa0ba65aac4caf60ac47af7d2870a9b415c8a4d2aaab1b9cab18ac60212aa7e62a3f9eb0204327d12bc2a41fa80212cea085a4ab25872aa82628a1152517970fa037ae96218eab5a2c1e31a328a8a8ada21f2838acaba871aacd29e02277ad00005ca8b5aba92d11a5df23672d5e996624fea6fa28f7ad57a9d9154a2287222aaad92e2aa1e6a9aa285dab1127d51e562ddfa7c3240cab692a24ac862424acd2ac2cab04a45b21902b0f8409a8e5a73e2ee1acf1a9ca223e2e721bdaa16d2975acfb2dc9270c2d8a299ca33a2a91aebaa24c2eba1ac8a9c1183d2bd32df0ada228b0261aaebfaeb0aa86a25cad45991aacae1b042b67abd8ac22271924012ff42263167eaeac16262d142c541efaa896accc2e55a4e927a92da99f240fefa90080b12abb268028342799a8aea9a4a47220b3ad61235326f7288b2959add9a42815072639251aa8cb242a26de20d6a2282514a2a5aee92952a32d8d36a44a99022dd82923261f28eea1f2258b2c131a18a97706aba68ca90e24b81ea62a01abb7ae0d2205a7642a5d99de2a6b2d1322d0a6d3aac497d39cca1c09a0a8a6cd2209a4', 4);
INSERT INTO public.message_vector VALUES (5, 3, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x07a803284a28112c3b285fa54a29c5a4a2262b9a8321deaea3ae2b28d6265d289a2fe02a3aa8f69d5baf1290c3a47c28a20f01a3f82c06a651a0c1a4c81e09a404a1a6ac36a4af2d232ad7aea72554a4ad21daac4b2c1ca9f32d19994dacf32edd2a68ab12adc9ad67ac4dafacaa50ab26a5bc9d1e2c092aa428cfa6d9a55b28f52364ae652fc52294a13625ca1cdaa8d525012b471ebba1972664a04c2e2da13dabfb99f6aab4a8c225152b10a8a82f9aa4f026922937a47d2ab2295d9a21ab80a816a8cea9a62c69a5c021fca5e42a9b2a4a1ddbadf3a4f41b14a935abd326f9231eaa3820c62c772a3baa092ace22cfacf21f69210f2982aa39a7c32f0080a6a482acd929a022aba47f26b02219adb89fe4ae0a2880ad0fa377a996aa9823502da898d22da428caa0beace428dc21b42995a3d92b87ad2ea8fd15a02b6da9cda6209c63a906a0de2b05a372a665224a26ce24da2317ab2828652287969f28ba280eaa87224324c89cb9aaceac92a55a2c352c919c31b1b59efd2963a905a451b028ac98a9c798552b6028951f8fa97e29baa9a99dbca9ed2619aca1a8952ca428642f9120f32688a2802a6ea6d0a59e2c0aac07299223112a5ea42e220000bf2a60250e24d52c649c1eaec3a7b62f0b272e18102469a88521d5a3a02b103086a5572dc8aac4a793b0219c611dcf286f2cd52b572c8c251b2aafad9326b2231aabb716f8284d2341a709aac8a91829ad23942f2d1cb22e35a8989f392d3e2caaa4092cfc27f82460a13ca7df2c8225a72ac525b1a92daa17aac39ca32407a9b928912619ad1c1dd71ae825dc1bcd2adeac80ad17aab7186a256b98b628b4a321ae2a299120252afca473a838aaa527552b96289698a3aa3baa391d922d0080422f62afe5a85e246e2686aa4caafdad5c2ba228dfa4ae2978aaae2c3e28d027df28bfa1b6a52b25cfa86c28952619ac03a089a841ac8e2df7294caa1ba3b02766ae4facd7aca6298ea85a297ea9cc1fb8115aa77b28b82999ae65a72f2611aa3aabc2aca0ac48a4e02c2a25b8a9ca2c0f22d31a912adca85f22e4ab3ea22faa', 5);
INSERT INTO public.message_vector VALUES (6, 3, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x2eaa631d0628aca7d19c3daac6a60eb01b98cf2c9128b72896a7b5a4782d22aa9e1c5ea901accba1a9ae41273f15e621541f959c1820ea1ce4ad9eac1baba524d02636ad681859ad4b28eca892a727290fade1a96d2aa1203fa7ab211493772d602aa52cf8a0e9ab70a7d2ac29a1942c4b0b3e2c9f204a2b0224a92b14ace328c8296e9ffe2079afbdac71aaa12b6faaed2915a6592821ac6d265b9cd61bd9a6a41aada339abeca95f294ca4c226eba082a02b28ca2beeaac529d5a85fa7a02693aa8b22c718c130c09ed128152b1625a7a7af28062f812d2bab3a1d46a187a43024b6ab75afb6a6bd1d842886aa321f0629be27cc26051c89ab1e2d7b25008061abe9acbb27542c80279c1ec32990a732a440a9ed2a762836ac8b29f82808ac7f2c732653a189a8c19e9c2c6321a0a96f294e315b24142c10ab95a210221c212582c6a8e1ac952127a9beaccfa4aaac60a4acaea9a21b18192921238ca3ba1d462ced20e417c329b5a897a0a5b05e2d75a6572c6c24d6aaf42f9c27c028dc26c3285a2b752b5426122c77a39b9f56ac772f56300e2784a72fae1ba918ac60aa032b68ad709f2b2c982ae32940a7a62c642b932c6face79f7ba7a729a729000012298a24f3ac519b44aa22aca6abb82b2daca820892ad02e40a277ad6f2a123017283720caa8392534a07c20d725a6a2b8aa79ab972fff2b8a2c4da82d28a4165815571f142c7429da2b31a824a8d8291d284628692a052d802ca227532008ab45ac25a892284797a42cafad192d9d25aba84fa5832992238fa9a72f78a072a85b29eb2c60ac80a996247d265aaa32adb0aa19ac59a940a8be22eea04ca872acbe2411afe12210a49b1f4fa95f28a91ecf225420d3a347a55120512889ab00802d2c232d28a89028712e0aa47eacf028829e429f92a9eaab80241b2a27259c1fecad7e1af29a36a7d8a7952bd32b1ca24b1eeb20a9ab702711a5b09f4c94d91e5827c6a61caabaab4cacd29d332763acfb2230b0db28a3a5d7ad4028c59c3ea086a927a036aedc256d2bf8a8362815a607293baa7e2ea8a00b2ce9a293adefa0', 6);
INSERT INTO public.message_vector VALUES (7, 3, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\xdaa857a3812a15295d0de2aac321e2a1781e7a24a4a208ac86262ca5ffa8f5a30c2d77a502a7681ddd14b42af324551d6427c1acfaa8d62e97a89aad93266b9f9e298a257e2c4b26c7a1a2aafb2c47246fa65fad7025572a53260e2a0a280e2d352b082c5d28e4240f9f72aac5a8412e929ae2a8489c9990212483a28da52e1e2b253ba884ac7f28c5a6a29e9416352a5c2c372ec6a75baa15292fa976153b2d03a51825c3a68da44ba44328c528262cd0a6f0a98b2cddac3fac0c22beac5324f42840b049ad49261d2d222b08a88ba3d6a22ca1fea82e2dcb99b7201e983ea9c1ab0b29b3a9502a78258e268e2c1ab20922e52635294baf7bac54ac782b008031a45ba8228edea48fa62baad39f39a74fac599ccfa127a9c22a3da4fbb16629162b262a8d22c626b1aa8fad85a867252f21002aa5a2212c1d2e89280ea5a3ab78a985a82f288b2c15abc6af1dadb5aa452783223aac5e2c912b172a8d288aa7d42f05a08bad23287bafb42421ab53a8d723d7aca926afa1d1a90aa7f3aad9a5a5a359b0ac97d6a102ad12197a2abc21662c8628302b8b263c9de12cd8a7bea8821e212bd9a88029912c2422672ec22506240ea513a821a5c51dbaab86ae0000152b829b13ac1e287ca961a31a2e162d8a95ff1db7aefe232f2caea6ee29f2265b2eb8221720649918a5992117a9aba29b188428c22c7f2d50adb58d2a9b762cb4a8bb2c0fa8b529712cd72eeb2fea280a211b2af2a70229baa876adf52bcaa914230f278eacff2d421c37ab03272b28f4a475a24029df27ffaa0c201c2a22271526bd9dfd1d8a283c2e762023202ba8faac7b2ac61f71a91d2fd92e06a2542b8728a424d927a123c82501aae32a3ea1ed2178265baa2d28a7a507b04ea90080db1d64a42a2f812d37aa4f2b382ce8254aaa84aa4b1f71a235aa98a9b91f2927f1a61ca6d9ac68a821a41f2baa2cefad0e298d16392a8f2b69117b188ea660259aa563aca1a560a5dfa088ac8e9fe4108dac0cac82a573a64c218ea14aa86aab68284ea9f8aae79974295a2df624432bfcac3da9bd27272e232127aa6926baab', 7);
INSERT INTO public.message_vector VALUES (8, 3, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\xa32cb42872adccaa84ac1f248badb72e6827009f1128a81c45ae6dade5ac0e2230a9c4aa529c36125d2cd724769faa2b1c26c39c85a5df2731a4b3aae30739ac0da8dda790247925a11d8dac3a2d082a01a6f81c4a1653a6241bf91ddcaec62cc6282aa602214a2294a9272db123bc2a96ae2dac390e732c722b242715ad2221eda52aa578a0bdae641f8aa2032bbc9d092843a0e7993ba97920ebaaef22cea1bca3c6a87cad5a261aa822adb220d12cdf28aea5542d59a8bcaeef2be6abac288229561f90a8e228462af72c73a48aad9da8f22cfa29852c5f9cd8ac88a51ba9c1a595a0f120a8284f2a53a928282c2a09255b2872a2f12d2ea817ab23ad0080b62ad8a167a33f2b8d2a78247fac6d2acca98a2c0d2201ab2d286badae2910ab1e2a5c1f92a5c6ac26a8101f472224a9ed244a29831a322aac217f2cc928c5a3b725d22da82d8ba4082a93aa432888afab2bd5264da8ff28b328c627982d0ba94a2d11a3e6202d2ce11e76a607244a96dd2198299a1e6b2e47292c2d222cc8293a25c018db2019a60821ce25f9a288248e281127e5291da90029799fef21062dd4ab80a708a6df222ea454acb71f622ae6aa382629ad87abde279ca8bcac000046a6adaa46a4839d1fa85928be2d192a0ea61b30cf267a2dc52b00ab1230532e7c2e169d89276cacac1d482cb0abcc2c999b0029f1a219adafaaa321aa241ab062247728d4ae8c25822654aa611c4425982e36a86018c1a635a683ac012866a680a5f929329d5aab0a0568291e1e47a8a5ad592a11aad6a9aa2c6d2bc2adfa18052c82a3b0a8dbadb4a6b79af21c8e267ead472126ae6f1ca82dfea87e200cacdba258ab1094b01f542a01a1642b032e282b602d36259612efa00daf20a90080d628b02a999eef249a2823a6ee2b802154acf42a492d022896a07324c4aaa1b0beadb51f79a9f41f7b26fd253c1c1f1e08a8a4a34f281b21802764acc92e1e255daac7ab52a8a02fe9a6cc2648a029271ea645b027ac012d6aa62c994aaaa1ae702708ab84292e296429c51ddf2681ac3ea8ceaa66a9b2a7582ed9a807a7852b', 8);
INSERT INTO public.note VALUES (2, 'PERSON', 'Dana works at Birch', 'OPEN', 3, '["people"]', NULL, NULL, 'AGENT', 0, 0, NULL, 1, '2026-03-02 06:00:00+00', '2026-03-02 06:00:00+00', '2026-03-02 06:00:00+00', NULL, 'a3afd925591a0aa9e51588f9a430873285bec2fca5579c48ebff268c76b9e23a', '<c9022680f888674e>', 685.3932958340545, 2, 2, NULL, NULL, '<0ce1aa4b88dc617b>', NULL, -2, NULL, false, NULL, false, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (1, 'PERSON', 'Dana works at Acme', 'ARCHIVED', 3, '[]', '{"z":1,"a":["é"]}', NULL, 'AGENT', 0, 0, 'SUPERSEDED', 2, '2025-11-05 08:30:00.25+00', '2026-03-02 06:00:00+00', '2025-11-05 08:30:00.25+00', NULL, '8a8938f837c1af9219a34b9f82040de88613a8ed38eb427013f156ae4d453c9c', '', 681.4967681527273, 3, 2, NULL, 2, '<42485c0f29d045e2><974de36349200262>', NULL, -2, '2026-03-02 06:00:00+00', false, NULL, false, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (3, 'PROMISE', '周五之前把报告发给小王', 'OPEN', 5, '[]', NULL, '2026-04-01 00:00:00+00', 'AGENT', 0, 0, NULL, 1, '2026-03-02 06:00:00+00', '2026-03-02 06:00:00+00', '2026-03-02 06:00:00+00', NULL, 'a07ee946e1934632647974828fff7ab2351390fa35a4be98d159a2658ce33a4f', '', 686.1302614282206, 4, 2, NULL, NULL, '', NULL, -2, NULL, true, '2026-04-02 00:00:00+00', false, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (4, 'LESSON', 'Check for an earlier refund', 'OPEN', 3, '[]', NULL, NULL, 'REFLECTION', 1, 0, NULL, 2, '2026-03-02 06:00:00+00', '2026-03-02 06:00:00+00', '2026-03-02 06:00:00+00', NULL, 'b7e0adfa94f19d43a390ebbed3a5a6cef46c32dce4a2feb7503e4e4069c45882', '', 685.8083333333333, 7, 2, 1, NULL, '', NULL, -2, NULL, false, NULL, false, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (5, 'LESSON', 'A quiet day.', 'OPEN', 2, '[]', NULL, NULL, 'CLOSING_REFLECTION', 0, 1, NULL, 2, '2026-03-02 06:00:00+00', '2026-03-02 06:00:00+00', '2026-03-02 06:00:00+00', NULL, '3d97031b0ee0beb389ee526b9a2292af5821c44cd85d64502bbead3d04cb9954', '', 684.2233708326121, 9, 2, 2, NULL, '', NULL, -2, NULL, false, NULL, false, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (7, 'THREAD', 'The flight to Tokyo leaves at six', 'OPEN', 3, '[]', NULL, NULL, 'AGENT', 0, 0, NULL, 1, '2026-03-02 06:00:00+00', '2026-03-02 06:01:00+00', '2026-03-02 06:00:00+00', NULL, '72c7d978dfe2272c5b14c4a3e47c4b3de58acccf35b2b63fcd63815816181033', '', 685.3932958340545, 13, 2, NULL, NULL, '', NULL, -2, NULL, false, NULL, true, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (9, 'WORLDVIEW', 'Returns are free for thirty days', 'OPEN', 3, '["returns"]', NULL, NULL, 'OPERATOR', 0, 0, NULL, 1, '2026-03-02 06:01:00+00', '2026-03-02 06:01:00+00', '2026-03-02 06:01:00+00', NULL, '8f09a9a0801e2f81949e788a2d9a9f5e7853a0e45551a1d82a10ffc485bcac1e', '<153b2a38cb4afb93>', 685.3933189822027, 3, 3, NULL, NULL, '<f415d341d0ff6e78>', NULL, -3, NULL, false, NULL, false, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (10, 'WORLDVIEW', 'The winter sale is on', 'ARCHIVED', 3, '[]', NULL, NULL, 'AGENT', 0, 0, 'REQUESTED', 2, '2026-03-02 06:01:00+00', '2026-03-02 06:01:00+00', '2026-03-02 06:01:00+00', NULL, '0340aa86837003821c42af5e8e400b1d599d95e4b2f7a15b09c3feaf25de9c88', '', 685.3933189822027, 5, 3, NULL, NULL, '', NULL, -3, '2026-03-02 06:01:00+00', false, NULL, false, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (11, 'PROMISE', 'Send the spring catalogue', 'OPEN', 4, '[]', NULL, '2026-04-01 00:00:00+00', 'AGENT', 0, 0, NULL, 1, '2026-03-02 06:01:00+00', '2026-03-02 06:01:00+00', '2026-03-02 06:01:00+00', NULL, '7c2cf7f24f5f92ba0b0a0199403667de688845677d0f0987562220b3aa83039f', '', 685.8083564814815, 6, 3, NULL, NULL, '', NULL, 1, NULL, true, '2026-04-01 15:00:00+00', false, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (13, 'PERSON', 'Is on the gold plan', 'OPEN', 3, '["crm"]', '{"n":7}', NULL, 'AGENT', 0, 0, NULL, 1, '2026-03-02 06:01:00+00', '2026-03-02 06:01:00+00', '2026-03-02 06:01:00+00', NULL, '21b740f7c42ca42de7628fad83b490b7030ff0ff978998da74b8e344ed8351a2', '<9261ceef0b969e70>', 685.3933189822027, 8, 3, NULL, NULL, '<6a378e7e286af0b1><752b2b396b350efb>', 'plan', 2, NULL, false, NULL, false, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (14, 'WORLDVIEW', 'The warehouse is in Rotterdam', 'OPEN', 3, '[]', NULL, NULL, 'IMPORT', 0, 0, NULL, 1, '2026-03-02 06:01:00+00', '2026-03-02 06:01:00+00', '2026-03-02 06:01:00+00', '3db8718b1a51d7efd5759681680d143e', 'b062c315faab5d0e63d4569a01e2232830de1e4c83096bdc758ad3ea648f2bfc', '', 685.3933189822027, 9, 3, NULL, NULL, '', NULL, -3, NULL, false, NULL, false, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (15, 'PERSON', 'Is allergic to peanuts', 'OPEN', 3, '["user:cat"]', NULL, NULL, 'IMPORT', 0, 0, NULL, 1, '2026-01-05 10:00:00+00', '2026-03-02 06:01:00+00', '2026-01-05 10:00:00+00', '951fc533b1f5e96b83402d7d8727a9c7', 'd6ebaef01132f350d711ff17e2153ab6bc80391020cb05f64d089dfa7343f519', '<fa27addd7ad7981c>', 683.5321847229434, 10, 3, NULL, NULL, '<2d845171e3c8b708>', NULL, -3, NULL, false, NULL, false, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (16, 'WORLDVIEW', 'Answers are kept brief', 'OPEN', 3, '["agent:shop"]', NULL, NULL, 'IMPORT', 0, 0, NULL, 1, '2026-01-06 10:00:00+00', '2026-03-02 06:01:00+00', '2026-01-06 10:00:00+00', '62878cb9ace146a02df47edc521eb305', 'fdc1da393c23e2b51faa9271c7bb1fd6f074ed0da0715957a7223f002fb490b1', '<59483f8cf6aa9742>', 683.5655180562768, 11, 3, NULL, NULL, '<17cd69af6a45f95f>', NULL, -3, NULL, false, NULL, false, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (12, 'PROMISE', 'Ring back about the lamp', 'OPEN', 3, '[]', NULL, '2026-03-02 06:01:30+00', 'AGENT', 0, 0, NULL, 1, '2026-03-02 06:01:00+00', '2026-03-02 06:01:00+00', '2026-03-02 06:01:00+00', NULL, '96e2e750e79a23b0b506bebc4b69bbffe30724a081479ccc96b141fa1afec38b', '', 685.3933189822027, 7, 3, NULL, NULL, '', NULL, 1, NULL, false, '2026-03-02 06:01:30+00', false, '2026-03-02 06:02:00+00', 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (17, 'PERSON', 'The user''s biopsy came back positive', 'OPEN', 3, '[]', NULL, NULL, 'AGENT', 0, 0, NULL, 1, '2026-03-02 06:02:00+00', '2026-03-02 06:03:00+00', '2026-03-02 06:02:00+00', NULL, '34389f84241c27650f6136034e58af4bb1bb6ea0abb70b31e655242c24dde792', '', 685.3933421303508, 15, 3, NULL, NULL, '', NULL, -3, NULL, false, NULL, true, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (8, 'WORLDVIEW', 'The shop opens at nine', 'OPEN', 3, '[]', NULL, NULL, 'AGENT', 0, 0, NULL, 3, '2026-03-02 06:01:00+00', '2026-03-02 06:03:00+00', '2026-03-02 06:02:00+00', NULL, '420d156c06e1b61eb92831a8fd704ff8d673829a44ff42c329796b4ad88113fa', '', 685.3933421303508, 18, 3, NULL, NULL, '', NULL, -3, '2026-03-02 06:01:00+00', false, NULL, false, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (18, 'PERSON', 'The user lives near Lyon', 'OPEN', 3, '[]', NULL, NULL, 'AGENT', 0, 0, NULL, 2, '2026-03-02 06:02:00+00', '2026-03-02 06:03:00+00', '2026-03-02 06:02:00+00', NULL, '35b20f935f25738e9dcd3c5cac145dd0e9370ab551f51399ea4edb65aca4d882', '', 685.3933421303508, 19, 3, NULL, NULL, '', NULL, -3, '2026-03-02 06:03:00+00', false, NULL, true, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (20, 'PERSON', 'The user drives a Volvo', 'OPEN', 3, '[]', NULL, NULL, 'AGENT', 0, 0, NULL, 1, '2026-03-02 06:03:00+00', '2026-03-02 06:03:00+00', '2026-03-02 06:03:00+00', NULL, 'b53c0c8c7bbd8d4c61d39740191b4a392779d30acb8349c4d438d678a3bac647', '', 685.393365278499, 20, 3, NULL, NULL, '', NULL, -3, NULL, false, NULL, false, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (19, 'PERSON', 'The user drives a Fiat', 'ARCHIVED', 3, '[]', NULL, NULL, 'AGENT', 0, 0, 'SUPERSEDED', 2, '2026-03-02 06:02:00+00', '2026-03-02 06:03:00+00', '2026-03-02 06:02:00+00', NULL, '8817df015c2e6dbd5667d0de79e7aa64317644c2b3ef1f0e475cfa276d7ec111', '', 685.3933421303508, 21, 3, NULL, 20, '', NULL, -3, '2026-03-02 06:03:00+00', false, NULL, true, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (21, 'PERSON', 'April is vegetarian', 'OPEN', 3, '[]', NULL, NULL, 'AGENT', 0, 0, NULL, 1, '2026-03-02 06:03:00+00', '2026-03-02 06:04:00+00', '2026-03-02 06:03:00+00', NULL, 'ac8ecf00aa7393b86868d36b6265f7dc89a5fd446c08e1fc2bf2e63511c18d61', '', 685.393365278499, 24, 3, NULL, NULL, '', NULL, 2, NULL, false, NULL, true, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (23, 'LESSON', 'Offer the small size first', 'OPEN', 4, '[]', NULL, NULL, 'AGENT', 0, 0, NULL, 1, '2026-03-02 06:04:00+00', '2026-03-02 06:04:00+00', '2026-03-02 06:04:00+00', NULL, '82015fef3dc48627fb23b36d2e54c7699b0f5f036b2bbc5d683a439dffa43330', '', 685.8084259259259, 30, 3, NULL, NULL, '', NULL, 2, NULL, false, NULL, false, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (25, 'LESSON', 'Never call April at home about her test', 'OPEN', 5, '[]', NULL, NULL, 'REFLECTION', 0, 0, NULL, 1, '2026-03-02 06:04:00+00', '2026-03-02 06:04:00+00', '2026-03-02 06:04:00+00', NULL, 'd6352128f393351f47df2cdd9dfb4b58108053c80ff2458954a44966f9e1c9a3', '', 686.1303540208132, 32, 3, 4, NULL, '', NULL, -3, NULL, false, NULL, false, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (26, 'LESSON', 'Tobias Gruber wants air mail', 'OPEN', 3, '[]', NULL, NULL, 'REFLECTION', 0, 0, NULL, 1, '2026-03-02 06:04:00+00', '2026-03-02 06:04:00+00', '2026-03-02 06:04:00+00', NULL, '06e7c5cf0108f3a44f96aee464eeb5a074b1e36bb252cfd6003a4e377906506c', '', 685.3933884266471, 33, 3, 4, NULL, '', NULL, 1, NULL, false, NULL, false, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (22, 'LESSON', 'Confirm the address before shipping', 'OPEN', 3, '[]', NULL, NULL, 'AGENT', 1, 0, NULL, 3, '2026-03-02 06:04:00+00', '2026-03-02 06:04:00+00', '2026-03-02 06:04:00+00', NULL, 'ddcde107f2145409fdc002fd53167b5971d6f93eb91cb80ebe20f26b1f2833ea', '', 685.8084259259259, 35, 3, NULL, NULL, '', NULL, -3, NULL, false, NULL, false, NULL, 0, '2026-03-02 08:04:00+00', 0, 0, 1, 0);
INSERT INTO public.note VALUES (27, 'LESSON', 'Ship urgent parcels by air', 'OPEN', 3, '[]', NULL, NULL, 'REFLECTION', 0, 0, NULL, 1, '2026-03-02 06:04:00+00', '2026-03-02 06:04:00+00', '2026-03-02 06:04:00+00', NULL, '54115e369aef4813a6ceb11f9f4d069365322e0a9147deee38d198911c8ff7ed', '', 685.3933884266471, 34, 3, 4, NULL, '', NULL, -3, NULL, false, NULL, false, NULL, 0, '2026-03-02 08:04:00+00', 0, 0, 1, 0);
INSERT INTO public.note VALUES (24, 'LESSON', 'Ship everything by sea', 'ARCHIVED', 3, '[]', NULL, NULL, 'OPERATOR', 0, 0, 'SUPERSEDED', 2, '2026-03-02 06:04:00+00', '2026-03-02 06:04:00+00', '2026-03-02 06:04:00+00', NULL, 'e76804c7078e079b38a1d09c3b040c26f0992a447e26e4275d1c0b297e17cd74', '', 685.3933884266471, 36, 3, NULL, 27, '', NULL, -3, '2026-03-02 06:04:00+00', false, NULL, false, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note VALUES (28, 'LESSON', 'Letters work better than calls.', 'OPEN', 2, '[]', NULL, NULL, 'CLOSING_REFLECTION', 0, 0, NULL, 1, '2026-03-02 07:04:00+00', '2026-03-02 07:04:00+00', '2026-03-02 07:04:00+00', NULL, '6eab1ec0908c4e09ae86afd5ca4b5ff2a9f9db8d67a00a43fb3b1d222f139cd2', '', 684.8098148148148, 38, 3, 5, NULL, '', NULL, -3, NULL, false, NULL, false, NULL, 0, NULL, 0, 0, 0, 0);
INSERT INTO public.note_source VALUES (1, 1, 7);
INSERT INTO public.note_source VALUES (2, 2, 17);
INSERT INTO public.note_source VALUES (3, 4, 18);
INSERT INTO public.note_source VALUES (4, 4, 19);
INSERT INTO public.note_source VALUES (5, 3, 8);
INSERT INTO public.note_source VALUES (6, 5, 21);
INSERT INTO public.note_tag VALUES (1, '<c9022680f888674e>', 2, 'PERSON', 'OPEN', '2026-03-02 06:00:00+00', 685.3932958340545, 2, -2);
INSERT INTO public.note_tag VALUES (2, '<153b2a38cb4afb93>', 3, 'WORLDVIEW', 'OPEN', '2026-03-02 06:01:00+00', 685.3933189822027, 9, -3);
INSERT INTO public.note_tag VALUES (3, '<9261ceef0b969e70>', 3, 'PERSON', 'OPEN', '2026-03-02 06:01:00+00', 685.3933189822027, 13, 2);
INSERT INTO public.note_tag VALUES (4, '<fa27addd7ad7981c>', 3, 'PERSON', 'OPEN', '2026-01-05 10:00:00+00', 683.5321847229434, 15, -3);
INSERT INTO public.note_tag VALUES (5, '<59483f8cf6aa9742>', 3, 'WORLDVIEW', 'OPEN', '2026-01-06 10:00:00+00', 683.5655180562768, 16, -3);
INSERT INTO public.note_version VALUES (1, 2, -2, 1, '2025-11-05 08:30:00.25+00', '2026-03-02 06:00:00+00', false, 'Dana works at Acme', 'OPEN', NULL, 3, '[]', '{"z":1,"a":["é"]}', NULL, false, '', '<42485c0f29d045e2><974de36349200262>', 1);
INSERT INTO public.note_version VALUES (2, 3, -3, 1, '2026-03-02 06:01:00+00', '2026-03-02 06:01:00+00', false, 'The shop opens at eight', 'OPEN', NULL, 3, '[]', NULL, NULL, false, '', '', 8);
INSERT INTO public.note_version VALUES (3, 3, -3, 1, '2026-03-02 06:01:00+00', '2026-03-02 06:01:00+00', false, 'The winter sale is on', 'OPEN', NULL, 3, '[]', NULL, NULL, false, '', '', 10);
INSERT INTO public.note_version VALUES (4, 3, -3, 1, '2026-03-02 06:02:00+00', '2026-03-02 06:03:00+00', false, 'The user lives in Lyon', 'OPEN', NULL, 3, '[]', NULL, NULL, false, '', '', 18);
INSERT INTO public.note_version VALUES (5, 3, -3, 1, '2026-03-02 06:02:00+00', '2026-03-02 06:03:00+00', false, 'The user drives a Fiat', 'OPEN', NULL, 3, '[]', NULL, NULL, false, '', '', 19);
INSERT INTO public.note_version VALUES (6, 3, -3, 1, '2026-03-02 06:04:00+00', '2026-03-02 06:04:00+00', false, 'Ship everything by sea', 'OPEN', NULL, 3, '[]', NULL, NULL, false, '', '', 24);
INSERT INTO public.placement VALUES (1, -2, 12, 13, 1);
INSERT INTO public.placement VALUES (2, 1, 42, 42, 1);
INSERT INTO public.placement VALUES (3, 2, 37, 37, 1);
INSERT INTO public.placement VALUES (4, -3, 39, 39, 1);
INSERT INTO public.receipt VALUES (1, 'first', '250635f1270cf1742ea19fdd24d4507ae84fa957e2a3da061a93f21102622561', '[[2, "ADDED", [1]]]', '2026-03-02 06:00:00+00', 2, -2);
INSERT INTO public.receipt VALUES (2, 'policy', 'c3eda3c266a368bd0029a7b7b96df55d6495e82f7d822d6f119681b287c908ec', '[[9, "ADDED", []]]', '2026-03-02 06:01:00+00', 3, -3);
INSERT INTO public.receipt VALUES (3, 'retry-0', '27e985a70f0db5d600890bf1bf9c76be9095e85ef3d726dd638fad5b43885adf', '[[10, "ADDED", []]]', '2026-03-02 06:01:00+00', 3, -3);
INSERT INTO public.receipt VALUES (4, 'scope 1 3998fbdb8d844aa01d03de09b39b7b082e03bee469c40387bf2fedb81b1883f8', '6e698092acc2975ce224a019deab225db50d1659df4baf0d5e26e5e635e3db86', '[[11, "ADDED", []], [12, "ADDED", []]]', '2026-03-02 06:01:00+00', 3, 1);
INSERT INTO public.receipt VALUES (5, 'scope 2 862dd5f29bb88913773cd63819e66300d89865f3be33cceb9155c71df176902f', '6db4daba49840c73b947175f2cadfa0e0031827b3331a0cadcfd91489892ee8a', '[[13, "ADDED", []]]', '2026-03-02 06:01:00+00', 3, 2);
INSERT INTO public.receipt VALUES (6, 'scope 2 8150734e8163aebed5b0e42a940d07a3dbf71e375d27e44bdf9d7da908f06a70', '3dda0513d960df6b4d6f87cf01f4ec1e8da49871a35e484a151800d3ea2dea7c', '[5, 6]', '2026-03-02 06:03:00+00', 3, 2);
INSERT INTO public.receipt VALUES (7, 'scope 2 adcbe084f40b519de5641f2fccc38be31d6ad8ffc5fe2cb54bc708d15a2b2f38', '4f52e28f4608e2906148e91f266f2f0a7c83fe848073b623b2748108bc3d2988', '5', '2026-03-02 06:04:00+00', 3, 2);
INSERT INTO public.receipt VALUES (8, 'retry-5', '2fd3162b63a9e89eb27dda46c51a05a5bdc560c901d064e84591fdff4fdb15c1', '[[22, "ADDED", []]]', '2026-03-02 06:04:00+00', 3, -3);
INSERT INTO public.receipt VALUES (9, 'retry-6', '52b15cf25aa3f04fb94f698dfbabb4f768225a6b9e41494b095bf27c2d7fe6a4', '22', '2026-03-02 06:04:00+00', 3, -3);
INSERT INTO public.receipt VALUES (10, 'scope 2 82662d68201e9f416fca75264371f988f786a1625bf51546b4e6572c3164619c', '66f8fae61ba2c66d2009204cc3fc0c0c7ab34410a99bf9efb14006b59d47e395', '[[23, "ADDED", []]]', '2026-03-02 06:04:00+00', 3, 2);
INSERT INTO public.receipt VALUES (11, 'scope 2 4685345b6eb29bd8904ee7cc47dc83fc8692ac0651a9f8c3bf94d3f4935848b9', 'af935c0a6a5e4935a81ac5c9191c84442039456c62849011d3d07f7126677267', '9', '2026-03-02 08:04:00+00', 3, 2);
INSERT INTO public.receipt VALUES (12, 'retry-9', 'f817a6b994080257f5b4aab9fc8e894f1dcc424bed82c9ba3a8515a36105f6a8', '10', '2026-03-02 08:04:00+00', 3, -3);
INSERT INTO public.receipt VALUES (13, 'scope 1 5b3e85bf6a7ce294d6595ecd89a07e6a5bf862a63cc10fdc4d297b2c76606f85', '9665020e7022a8de5866990ca78d80e455aa0ce72a802d1208fe91270b591fd1', '11', '2026-03-02 08:04:00+00', 3, 1);
INSERT INTO public.reflection VALUES (1, 'COMPLETED', NULL, 1, NULL, '2026-03-02 06:00:00+00', NULL, '2026-03-02 06:00:00+00', '09a6af9bbd09dd16c6c31ca694fe36f2', NULL, '2026-03-02 06:00:00+00', NULL, 'A quiet day.', NULL, NULL, NULL, NULL, 2, NULL);
INSERT INTO public.reflection VALUES (2, 'COMPLETED', NULL, 1, NULL, '2026-03-02 06:00:00+00', NULL, '2026-03-02 06:00:00+00', '0a1056c02f13a6fe17d1b5fd96fc7dca', NULL, '2026-03-02 06:00:00+00', NULL, 'A quiet day.', NULL, NULL, NULL, NULL, 2, NULL);
INSERT INTO public.reflection VALUES (3, 'PENDING', 2, 0, NULL, '2026-03-02 06:00:00+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, NULL);
INSERT INTO public.reflection VALUES (4, 'COMPLETED', NULL, 1, NULL, '2026-03-02 06:04:00+00', NULL, '2026-03-02 06:04:00+00', 'a0e21f7b0de1a95bbe20bf6b6163f7d9', NULL, '2026-03-02 06:04:00+00', NULL, 'Two customers were let down.', NULL, NULL, NULL, NULL, 3, NULL);
INSERT INTO public.reflection VALUES (5, 'COMPLETED', NULL, 1, NULL, '2026-03-02 07:04:00+00', NULL, '2026-03-02 07:04:00+00', 'f881cbd16a75993eb0ab33971215a9af', NULL, '2026-03-02 07:04:00+00', NULL, 'Letters work better than calls.', NULL, NULL, NULL, NULL, 3, NULL);
INSERT INTO public.reflection VALUES (6, 'PENDING', 3, 0, NULL, '2026-03-02 08:04:00+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 3, NULL);
INSERT INTO public.scope VALUES (-1, '', '2026-03-02 06:00:00+00', 0, 0, 1, 0, 0);
INSERT INTO public.scope VALUES (-2, '', '2026-03-02 06:00:00+00', 13, 0, 2, 5, 12);
INSERT INTO public.scope VALUES (2, 'april', '2026-03-02 08:04:00+00', 37, 0, 3, 37, 23);
INSERT INTO public.scope VALUES (-3, '', '2026-03-02 06:01:00+00', 39, 0, 3, 39, 14);
INSERT INTO public.scope VALUES (1, 'bob', '2026-03-02 08:04:00+00', 42, 0, 3, 42, 41);
INSERT INTO public.search_index VALUES (1, 'elysium-267d07eddb34e294-3f9302bd', 8, 2, NULL, false, 5284);
INSERT INTO public.showing VALUES (1, '2026-03-02 08:04:00+00', false, NULL, NULL, NULL, NULL, 22, 9);
INSERT INTO public.showing VALUES (2, '2026-03-02 08:04:00+00', true, NULL, NULL, NULL, NULL, 27, 9);
INSERT INTO public.studied_scope VALUES (1, 4, 1);
INSERT INTO public.studied_scope VALUES (2, 4, 2);
INSERT INTO public.studied_scope VALUES (3, 5, 1);
INSERT INTO public.studied_scope VALUES (4, 5, 2);
INSERT INTO public.study VALUES (1, true, 2, 1);
INSERT INTO public.study VALUES (2, true, 3, 1);
INSERT INTO public.study VALUES (3, true, 1, 1);
INSERT INTO public.study VALUES (4, true, 5, 4);
INSERT INTO public.study VALUES (5, true, 6, 4);
INSERT INTO public.study VALUES (6, true, 7, 4);
INSERT INTO public.study VALUES (7, true, 8, 5);
INSERT INTO public.tortoise_migrations VALUES (1, 'elysium', '0001_initial', '2026-12-31 13:50:06.31768+00');
INSERT INTO public.tortoise_migrations VALUES (2, 'elysium', '0002_placement', '2026-12-31 13:50:06.375842+00');
INSERT INTO public.tortoise_migrations VALUES (3, 'elysium', '0003_note_tags', '2026-12-31 13:50:06.795268+00');
INSERT INTO public.tortoise_migrations VALUES (4, 'elysium', '0004_scopes', '2026-12-31 13:50:08.284521+00');
INSERT INTO public.tortoise_migrations VALUES (5, 'elysium', '0005_history', '2026-12-31 13:50:08.767615+00');
INSERT INTO public.tortoise_migrations VALUES (6, 'elysium', '0006_messages', '2026-12-31 13:50:09.533208+00');
INSERT INTO public.tortoise_migrations VALUES (7, 'elysium', '0007_extraction', '2026-12-31 13:50:10.320381+00');
INSERT INTO public.tortoise_migrations VALUES (8, 'elysium', '0008_webhooks', '2026-12-31 13:50:10.756355+00');
INSERT INTO public.tortoise_migrations VALUES (9, 'elysium', '0009_track_records', '2026-12-31 13:50:11.603304+00');
INSERT INTO public.tortoise_migrations VALUES (10, 'elysium', '0010_disabled_webhooks', '2026-12-31 13:50:11.962686+00');
INSERT INTO public.vector VALUES (1, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x57a698acaba96c2aeb26392c0622e7a87720cd2480a4e7151ca8192636a4bf29d2a582a4742cf62100ac112e4f21292da12ac9ade3ac20a80e263ca697276d289ea78b286c21c3281d2a08a6c4a81e2e4eadb1a6ee0daea87528ac9ec027f329052e35ac382a5aadfe1abe89c128c32fe8274da3eaa0182bdb27ee29d0ac1728d320c9a2cdac4324b01887ad8d9515aac4a746211d255da0872ce420c229971e09ad85249c2b7d18189f412af9aabca88b2a0ca811a4a7a56cade628eaa954255f24602b59a3172faaa76e2c9c259facf0a2532486a1da2992ae66294e2c3f2c36b089195f2c3c1cfa2905adc3b09cad06accc29e7a1222d13acd920eb2a0080df2cee237b26b6262024f52f8eac85ac7b27f5285dad3b97ce1a23ae3d2b16270ca502219aa8c526892a822a14aded24b52a56265a2f45abe917f52883a995a3b19c7d22051bd29e64aaf2a7c822d59ead29f52bc82d51258fa6e82e6d2f8c28fa2b13a009ac582573a8142c4c2c36a87a2fe9a1ee2c16257eaa691a14a9a62212a554aaeea265a9032b5e945214d4a6a52899ab52a9698a68a73429a4accc2d02a691a7c91c0b2c422a65aad82800a693a8da9b10a6412b6b30e8a8c4a400005b9b90a89b249e23ae2b66aa40ab15a56ba470ae06134929a5a1f224102500a5462a3ca980ac4d27992b519855aca5a3c1293128782a53aa949c76a165ad4aa04bac242a1fa8eaa1e5a8ff25a4a9bba29b2e6b226eaa262845ae57a506ae959fb8a0bea8d6a910adec2a882839a7f3ab5a1752190d1edc288d28122b19aa49a079a814ae029b45acb4a694a9028f4129e82b492ad31b78a6349669af33a8671982aa1fa9f11aa729542a9c2a01a801943b25aba7e12568a48b21e0a4cca3008004adc224f8a69cad02a43aa52a2bd6a3daa61f2c801e612ee3267e25ef2c58abc02130ab97a82caace292c191e2a90933aa68914d3a4ca2d592d612d1d28ee2e29ad8c27d32acc936425eb2999a8622851acdba94f250e2649ab49ac982b1829362dc5a19a2cdd16cb2748addaad679faba33db1702467a19aa55fb251246325', 2, 2);
INSERT INTO public.vector VALUES (2, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\xa9adfaac67ab352d28a4562c762ca99c259fb19a04200ba8972990229ea4ee28de249eab8d2ad9ac97a96a2c5c14222278235daeafa841a530a5c9aab622e228f4acac2b23299c1da328d1a4212a9b2bada0f8aa341d13a8572651acc32518295a2c2ba06d2a29a844200a250927d92cfe2518a4c5a7471b152a3ba7c7ae362b97abb2aaef1eac284399b5ade3951bab1da70417b82c9f2b212b4fa69228252594a9aaa9aa2e80aa462620222c1b62aa6d298e1e3bac74ab10aaab227c2482a88624ab27b6a88a2fa9a5f52e4e17a89fd31b771fb51eaf2a4dab3129b41fef2a7aaea5a75529572d8fa48ca8e7ad8caf21ac48249aad0c2f22a093a8c59800808128e426342df69ec5202a30a3ae76a2c72a35a0b6ad9e2a209fbda7b31f611535aab5a004ac899b06281d2bdea5f72b9a2b662a032d8f143d20a929b7ae5ba7431f8e26e7a5b62541acbba97c24bf26ca2bde2b742d0ea8f1aba52c5728ca1eaf2bef2cabaddc2062ac8322b12ca0a62f27d49a382fdeac53aa3c2423a5e6293cad162870a47ea7802e222914a4bb2a02223fa91b23701c5812e21a15acf12d902074a734262725982863ae9a2482253b20239e2f8e1e2f152e5824f4a60080dd22f7a25526ea9c552a27ac129f022da49ac3ade9a2082b5f261b22bd21a9a2f12b6dad0fac302db625da26a0a7d5a6b525432819a6acacedaae128c6adcc8988a84b2c58aea3a3f8a2fe2c56ac6a99632e552113ac272ad4aa92a2559b8cab85a106afa8ac6fad672b119eb7267e24a228e9a84ca47fa23d2c4623941d67a6fba4f0ac969f8ea863aaef27e929b52ac0aadaa4a79078a0f6abe9ab1faebd9a91ad06ac54aa122b2d1f5230f4aaaca8ff2909a49b078f9df72a319dc3a7008056acf6255d256aaa04a1049d881d86a99c21422cc021dc2d1d2af528b02d9ba9109e64a535a3eaaa8ea94028232b24266b9c092a7026b52b5129f5293fa8f62de8ad23a65620d4a00f302a2a229fa61915a69919c426f82a789fc7a8ae2e07aa3b2872ad8a2a0c297f1928adbaa5a2a382a9e0b050a554a683a956b15825311d', 2, 1);
INSERT INTO public.vector VALUES (3, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x', 2, 3);
INSERT INTO public.vector VALUES (4, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x2baad614912d049d062d07a4e528e21bf8103e2c182d48a351aa19aa51b099ae16a4dd2863a6dd9e1aa1aca9d6aa8015262f4f1ee6a74f2a59a663a6ed27682a68aa62ac4228ada55a16a49f9625e7246daf40a06123bb26dc25ad101c191922a32c272c5724adac7ba8c7aae820a52e4828e2289ca753a8a7a094ae202676a0779e9c29eda6feaa69244aa8cc2b20a78028671c0aa92d2dde21c225bba92027e8ab42ac6b9b19a7772c3aa9cc27602a6c270ba49d2c55a1c82bdda8cba73021639d9124982d202e9725de28fdac1aa89130bba69b25662cc727bea5f8a4228aef2df72716a307a2ccab791fa6a09baf5526a8306b256bad8ea577adc12700804c9fb22804254bae66232ba8fc2aff23d2aa4f1fada62e2c96aaa8ad50b092292ea6a924c99c82a1aca3a7b0072b1fabc022a7a935aa7119ff2a02a9df21861e922354a4361df622cd281b2166a54fa5582c2f1f25ac068d219d4cad6ea8e4205d278c25a49e632b749ec624fbaa6617e92a34242b2099a2cd2e75aa13a818a4bfb035a7ab24609ec6a0ce27b2222525fd2b0b2cbe29de8e1facba21b4a2e3add02946ae5da5132d80a8d0280728159d5282f9a75badceac9226852218300000de240fa8992048a9e2a703a6412ac225fda59f2718295a9c98304226622cdb9864286daa722c0d23ca280e26c32bb39e7bac032952a03aac50ac16a6892dfeac1ba0bd2d403020af7fa83faa6f28a029242d7829ad2c852853a6df2194234bab4f2df1a06aaa84a92c2d892cca18162d562beeaa42242f2316ab24aa43a6eda4cd95dba515288daeda30d22abe27912adda83a14962df42c27a98b2984a672073b266da58229c8244ba09baa5321a0ab7125851debac2aa921299b2830aa0080b79fb523842a7b2c8c2decacdc94a81f3eaf6aaeaa2569277e29e61fe3286ead07a209a99b224b2890a9a728160f94a82cadac26b222842e5fa0dfa8641d6c2d462abeaab2adfca790263327a91f2427d625d7a8dda6f29f8f2840a8c6a405b0679fb7ac429b92ac552cb71f6d1f83a993a0df2bf4a9362316a686a95f92f3a6', 2, 4);
INSERT INTO public.vector VALUES (5, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\xe9a0012c1326b22d14ac5fac9f30d1afe02238ac14a69e24592699a7b71c562986a83ca854aa172c6daa4a2a6129592c6aa9e529f529afa9ff256fac4ba8e527282588a9f12268a7f52f4ca9332c4a8a7ea88da5aa2ae71d38ac90acb7269a22df2aef9a96a487a93dacf6a97f2732288f2a78a4d12b3f287ba4ba23ba1c772cb72c54a73da3ecab6d25cba4ebac6424052d2d296ca924a76ba6bca8ed2da028811c46adc2ab8f23c21ccca97c2cad2678ac432031ade3930199222cf1a87ba51c224b2c8aad3e318d254f30fda972a46b222c274ead1c2770b0bbaa6bab73265da4dc2cff27602d492d4229d8249e2bdc2b3e22440d14a5ac1c512464230080a024c222af254a2f292af62400a36cac4125e41ec99633ae65a927ab022b0da914a59c2dbca48fa91127c02dc1a0f329c62c56a9c02622ab512526182ca466991730be24b92ac2ae5a1f30a6f8a53ca800a73fa480a858aca4243a2b012a911f2c252e271725b224caa0afa0deab6ba9ce292eafeb29a6a5e92c302aedaa1fa31da98d2459a6d5a60ea9fea4c92cb3a32e28edad6c1ff5a8892b56a83b20ffa5a2a6252790a90528d326de29369cfb2dbea4c2a0d9ae8ea5d5114bad8e2900004d2b7d2b66a8413091aa47a442ab903006a7002db7a7b829549c7a1df12a40a7233083a09ea8fe2d65ab5a255aa4ac9e162a882772a70a21eda774acdda5261c4bac05a84322272ca322d4a8e9a6d02043a9dc2a6ca4a92c4aa0c62cab054e16f8aac41af8a88e29b428a12dbb28ca230aaf0ea511aa4f9854a846a4f7ad6320a3aa92a294ace329ac26799d94280ea8baaac927e5ac182c3ea810ac65242628baaee0a624a4b026c7a659aa28a449a938a1172c8427f8a433ab6b2790a800800999e8a736a9faad9d2abba6962b1dac07a0c22eb22c74ac63aa752a9828132a17a9fc21c1a71fa62b2896a6839a8d29a32a8ca56f21f3292ea9382ce82a2e2f2dac32aad0acd81e072748104ba74caa35a9ea28b128c69c1529381f819a79ab4bacc7aabc28c229f72e472b26235a2bdaa17225d3ae55ae1428862283ad4026', 2, 5);
INSERT INTO public.vector VALUES (6, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x462d5ea5a09f612a0c2c1b2d20a4852957a77f26f922ef254caf1b287d039f220bad44a8e4ad5fa33b9e9da986251a2af62b8710a7293f284a224c2534a6f02eada05a2d4f2d5c25e429579e8228c1ad18155f27de26ef27d02cb626e7a61420f6309fa09d219da5bda66c25e62c6f2845a43faeba1efd260fa890a7b2a6d822fa1054ac6baa358510250e21e9a0ec28822c7721d6aa6d944aa284ac549a8ca8462c97aa60aa742c509f9ba5ee284dabc79fdf2d3a1abd20e721bba70ab22da00bad7ea8b1285b252029eb29b62a95a03520bc229b1d05a39facca1c10ad1615db27b1231da0ab2c3ea62b2ae8a45f9ecca5eb2b8b2ef22c8aae2ea2d1290080e4a346ac8ea3f728b5286aac1ca94e280ca30b2a54af8db084254db0272d909ea22a73a93026dd220a2a57ac95ab24a4e4174b2c41a92ea28123f32aa7ae0e2c901b1528a6a36ba75a2a56a4069f55a603a961aa68b11b2d4b2938a56a24a0a4752e352dadae05a9252e1caa3c2b64a1ae2cc00aa724df2b1911f9218baf412caf294c2c28a436accfadf825efa9fca1bd1ae81ebb1c32a8f8a9aba9d92af6a22e2a432daa28af28932d8125332899ab1aa82824b51fabadb8242e201eac0000f227b52747aceda570a605298927ef2c4f1a9ca26fae1421472a86227d280d9d4f2e2d13b2a5721d242d43ad4aafefa6cd96972cd12f5b1910acde2bbfa8b3a83d2c0623ad948126e4a4372901ab2d2afaada29fbe28789d1fa2f39a1aa801301e9cbba50e2a85ab19abbc1fb7a5cba3fa209bac1b9f27a3d423c0ae969c501bb5a8a6a9c530c42852a5eda847a9db2119ac722457ab40a90f9f432c882d262af89cd52b58ab0624002b3aa0392a82247128ea0d0229472a1b2c4fa9a5a800809a2514add82646ac302ba7a8e622d52ceb9b8921432c8b2d3523b12d28ac3bac062871a649a791a22ca809a40da835aab82d042571a92728419dcfa8a9a6c59535ac6ba833ac922a802cf2a97dac5eabc8a549a43daaa3223c273e28f0239ca149a487a914a0dea496aca499d518bca634abe3aceca5fd2315265a29cdaca525', 2, 7);
INSERT INTO public.vector VALUES (7, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x7ba78c22f827be25952765245da232a87429a02bd92de3a9dba995acf99cfdac7ba8f0264d9c1b9e0ca44cae2ea8f3a0062fc094fdaadc9fc6a54ba7002a8b28521a37a5852c6722a4aae799d1a4a9a0c9abf3a87a0d572a19a9f6a738a44029dd2b5b2de729372be5ae4125cea860991a1f02a13aaceea7bd225fac73ad22a5eea4eca87bacb422b32279ab8294d5abbea2a126f62c9b2a22287e2308a9fc2926a4c2a55205891d0e2d3a95a522352c292e46a2332af1196ba632a878ad0caff2264829dd16172bde2c9f27199d97a74a157aa89b25962cf5a9441f3ba8c79a792c02a400a7e82cd0b0f3a92d2a0eacdf2d6e2c882bdeac60ae6aace427008062acb92d7e21cead12a1fc257629522260a640a683ac7b2eb52c58ac7caa1027c82d172cdc2db2a94a292ba7c6251029e1286cb1b7ad28a72d28bc14a2270e2d5a2d14aba0294e2d2029b81e1aa371a730ab8eab41a02ca578a792acf6289fa5fea78a223ca60528a2aef89eb2acc5243528ed297ca969a4e22642a930292fa86eae7da5cd28d9a57a98c72e85288d275c2cf7a6c6279ca1892623ac8f25b518da2bcdac97a4732ae02ee62bf92691ac25297e0a2cadb2ad31225ba5662e000006a4c3a932ac57a526a5bd881ba4353283a833294eab3123a2a51e26a026e1a8cf2a73aa66a34c273c29022b8324bda652aa112ecca6b12152a71a2cfba43da8cdae971a5e1bfaaa43a2b118b62bea2db49888a8df2b73a3621e18aa3421a9a7912e56a854236ba33528ec2512a9521ede284dac2c257a2ae5a5109271ab50272b2b78a5792deba34d29bfa8d11b3da66aac35ab5aa2622de91fa92a4527c325d72a212837275b28432712ae7ca6fdab7d28a52fa52c30a48b2c13305d2800804528e3a1b82e672d632594a6012286257213e8283c2d8aab6dac322608a5a0a77a28ccacf4aaa3acfba7e811072acca615ac4da8222e4c2fbea626a177ac4e204929789eefa011acb725b29f7aaccf25b61f931f962177a555a6b71fd6ad6aaabd2718a382a1efa50a2aa72836ac442ac0a219270026a623aaa275afe3a397ac', 3, 9);
INSERT INTO public.vector VALUES (8, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\xfcac6128cc990d28e4a6d92cf2a85b2870a394a4dca0022cf228941f4429d3a531a6b220792299a9712464a6ddac09a465a770a49aadeb112fa95f2a20a7491c1a230a2ba32a7ea592291e8c3d1a0b2c9225adacf2aa9da71d86282933a7962c702c752a4724982a72ab2a29369f812f39a680ae4e28c9ac4227c5acffaa8125bf2ccda4a2ab81a149a884aca42c9d2a6b295ea0a19c53a5c529f6aee720e7250c208caeef025fac481e242513264f90f52e972941ab1ba53fad882bd2b263288f244e2c4194362f3b2a6cac172c1fadc6ac4fabd2ac5424d2abe7a5c8a957a247ac67274689072902a031a2352784ab1b2e272ecca68729ae12d0265b2200808cac6ca9b1287fac8d2a7c1f552b40a027999a2bf4250e253daca9a8de2c1fa203251aa90c9c622692291b21fd1f6d2cc2ae0d15a9a0db20a6254122112b64a4dc2983286aaa52a9f29f54a51c2d62a97cac1a9d65a478240b20a12c30995c91e82abb268c286ea04498b8224b2501ad30a8eba559202dab91a608a5032c7dad15ad0aa7352bfa2842ad98a9332414267f2f87a5bd2ceb1474295325cc2f1f253f26d121472e232d88a0d5a805a71c9f7c9f3da6be99011f78a9e1258b2a0000e686d7a756a806a741aaa02c5ead46a99a21cd26a5a89f28112bbd2397261820572d0f2d132c9fa4e4a83e2e86accea0f7ad791ebe24f82dcaab45a04ba896acb72875a16228fd280c2898ae45a4d0241b2b15a9862e352d722b64abbcaaa8200e31a8238ea93b2c29abafa734adb226f0a53a2379aad82a20a16024fda9eca9512943a1692a37ad5f2ad7284b1918a827aa74b0bf1c00a4e425a3295ea226a6a1ae842b8f163b2c972939acf11ee62a65a681251926df21d528c1a576aa0080d72c152c06250e1d9b2db62ca6285da8cb9be32df2285726fb9c991e0fa5ecab76a75d25d1aab6aeb6a72f9c7c28372678a4e9a27c28c02aca2ad7299aad6ea1a127709d382c80ad6ba2d72872a48ea8e1a5acac49a4122ca49f742aa4acf6ac8f2655a459a45aadaaab18a017adda28a4aa87a70924689a0fa70eb03cb0ca2d', 3, 10);
INSERT INTO public.vector VALUES (9, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x3c177595161cb81d5a2994282aaca4a53eacdea640292da8e8a8a0a5082181a8cc182429422b551f5c2cff212f23432b35ab90a4b3acb69efaa8dfa9e798922d99a1ae9d5b28bc25a12c73a8d62841847eac70a551989b272dab002af528201f1d249f29fe2887229e1d0fadc998742cf5a8aaa7622963990b2154a16bb01f227b2892ab49a80a30132bb4aea3272eaae5a6552aaba4cc29c32a53a8da251ba31dae28a83e287ea9caa57c25249186a371a428a3ba1e85a5929c11294cb0b52c52a9b7aa5e25d031e52a3d28052c392805ae09aa84acef2c818da51fc6a0992889a9481c5590d7b0991fce20132a98a9ca2302a13920719de9ab9528c52700808d24fe11c42dcda504294da86b2436219027ed24aaa23812d4ab77a848acac2489a7951ff792e91f92ad19265c2874a4c524322caf24909f1d17a92b373024a80827d920aba5b8a96ba86da9c12ac6a628254f2649aa66300922912c9f30dd28b932fea78c1f12a20daee4a223a4a8a4c3a24f988328dfaacb256f2dbf2eebaa7a197dab81a4f9a6bea64caab3a845a2572d76aaee2cf9a20f2dcc9c3a1f8597dba364ac0f278a2dd328a0a521283d253b29e72b93aa302448a8b69e22290000df28301d2c9f981cd12a382693ac422c6fa8a02ca2acad249ca0e1a48da711a0412e7d283bab1fa8e2a8ea2c03ad09a2f0a872a5bd2b91a94ba5d4a78b2af3ac462697252faa9dac5b2c3629b3a9ad2aa725a3a7bd204f2a642967ad02a44224402f5d2ebca7fa2677a09aacf8a2b1a6aa20b6a2102c9d2bc4ac6121e0a882a4202c3eac229d88ad0fa8ee24f6145ca81925a5ad6b29b2282825a123e1a7ddab50a8d227d2a4182e102a7ea21318e423ef27dda4d8a00524232556a8e72000803b2de724472e94a4e42db02ecd288729f8a18b29251928a2f6a93c20b22be2ac22a5e6a683afd12115acf02964307eab002726a89e28062a2b1f2f2457a75316f89d2195a2ab94a549af5d2b10ac38add0a94fae441de72cd027ac2d19a94ea504135a2855aeb7ad691c61a10dad8f29d7162aaef82a3a0ecca618ae67af1b96', 3, 11);
INSERT INTO public.vector VALUES (10, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x56268d2bb6a429a445a530a7e72de5a6732832a6ba278728a5a847abeba8fba24eac8820daab5a973828cca06a812823aaa4052e7a25a029a0a9a2a84da95d2f11af89a408aea126fdadfca03b299da047a9ada1bc29b0a9b0abd0a4a62dfda4f42ab7a93c2e3022ae1ecb291b2bf930482b432cc4a0de27ba2a892580a42a2a4dadd82263a656aeeba221a2e3281720f2a94c24361fec98dc1e21aa9aa25d2b11a4ddab23a4cb313522a125e72a372c0da8fea44cac0c9f91aa6f24b7a9baa8f5a3c4ac9eadd130d020c1a022a169a38ea31623e329a42d56a235a9a423d122219efd2c859e23a9eb2cb3a66723319aa32c392ae1ac042bf0a8aba9d8a000800fa6282d3d1efbaf251fc024ca26292c1821761f0a2e7a25c228ecad019afda8822cba25cfa695a1e5a59029c3a6be2898a6ae27462920a95c2366269ba2da2d482c87a35527df2c362b119eb6a8f826d1a6a02ac8a8592e432a852c6aa6922082a45424eba4139ebe2b8725771512a219a62f1009288bab9d292bac21ae80a562a816a548a6062582ad4aac20ad002b31ad672e0aaf3e2752a9d2a8dd2adc1618a25922afa443ade9261ba4912b14a8ccac0b2b6c985f230228dda86fab00006b23b0a8bba27f28bf2cb82405a70fa051af12a01229e1a649a4f2a04b305faad1a4aa2d71a7f22e4d150f2993a790ac89b0a71d862bd8ac9ca9d3a410a961ad06a9892439a31f301e2017b028a9f6281425b012bc2810a4bcac06ad0fa66126382228260da730a7422deaa81faa4ea7622977a72a2b9f23aba3cd1e0b29af27bd2408220528a0996a284d27f59cca2c0ba25c26022e841e8bab4f1c4ba0f5a51e2bce15ba26bda0f42ba1aeb12528a872ae4eac86acb228669719ab4d300080931863a58e96f2225b30e6a58328149cb0a9b7af1f9d5127172c7e281da561222ea677a9d1a33c26a9a75922d42045ac2125a228b5a2822d139f5329f72983a92fa826a79faac6a7b3a8a2a0e2294aac58a41ea8d6a9c82c622673a70e2f9aa23dad8b983718a4acb62962240092e4a4372ef82bd3aeab24d8abce2c86ab259c', 3, 12);
INSERT INTO public.vector VALUES (11, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\xe5a71e26fb25272c472a5da8972da2a834a83da877ada82cb8aca7282924069d612422ac1aa95c2afe27d3a7d29be610faa9872d76269f26b3ab889b7f266d26f49eaca189aea029d3a2812d41a661a88818dcaafbaa0f836fa77d288f93a2a867a8b8275f223ea5f620f3a8462cdb2a5a9aa6af392d14a9789d5eac7ba0749b09a3c22b7a20262890a692a8982ecf2181ace4a8519a3c2e6a2e1e28d12ec2ab142913a9ec1eba2c602733ac6da15aacd12bf9afe225a69ca6aa1a2201a685242ca2d1af3aa8762f4a2d232d852c70ae4a27b3aa69acd62f832814a2d328f7ac892f031ab3254a2c32b0b120e220222af22d2328dba4262c8fa94bac44a4008078a947287b2421a8202b7aa6a825068067994c24e62a6122e7a70b2bdd293fadf027b7a4d424021d9ca3d025422238ac08a0bb2dc29b0c9d841e6325b3a52e2ea0abf0a47b214d2fdcacd5aa3aa827aa8127032648a4ef2c632a04242d26db24b29a8b2803aa191d95acf91b56a018a21cacfea9c529c7a0eb2ec2aa25afba2facaa372fabab46a2441cf428ed20e429212a0f2a27ae7b277b25f128c425d49e9ba94e2e43280228ff29a3a0da2991a246a55a1bbfa937219224c9a501ab0000e5aa28a81328a71d902ce48cb72045200aaa342c25a123a2e21ebb292e2db2a0012f902923a781a4afa66da065ad942b5fa99729c7945fab72aac0a5e0a4faa8adafb6acabaaf4158025bf2369aa5f2e98290aae7aa7f32f009dce255f260f2e2525162067a825233ca158a51faaa228412582a07b9d87287f9f3d30672b18a6cda0492362a60125d720b22935ade3ab57af11ac722b4723ca9f3a253ba56ca4a62b60a8c8284028342a939aad1eed2834ac3a2651ad87a94127c1a222a90080c621c228e61e96a97b1f0328949e56aa91a82d2bd09ae02d71ac4ba57cac74257b2e83a8f9a824a4b3a14022309fd8a857248ba55728342e8c25332ab4ab712153a8f41c092afea254a5f99a252decac34a8232726a95f2ac422b827ebacb0a8921910ae5db178164b26dca5432b3e24a39f58ac38acb3227a28afb0aaa8641c', 3, 13);
INSERT INTO public.vector VALUES (12, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x9a29aa2ad5a88b28422cfaa0eaa822aa48ab34ab482d7ba405af8d288da99e9ee62d03a7a122ddaccaa5a6a81425fa9fe8adca242028fd27859d76a978a70f268da90b2c1a3006a019284fa1a728a7aa7f290da025a98ca8f2a76f9e3daa3ba55024bb9f0f26769c932a28a50aa1102cfaa611288ca84ba8a82e7a25faa4a9a86d28b19f0399012964ab9ba9bf23efac0faa19a0ae2664a558213aaf5d23fd22a81c9c2adca857ac73ab53286d2c33264d2676981d2268ac01b141263dad68187b291d2e822c192a692c702df42a23adc4b0659e98a71218b997b92bd3aa6329bd2527a7d4a4782b6ea57eabca20a6a5142b91a27328ca2e822a182a832800803eaddaa06f21251dfa2d64a8fb26c38902a91828a8af83a06ea961ad5aa9a01b122c40299a1fa7206aa36c9cb0a9e1276f2a6629dba9d524552d2228912b18252aa5ee9730ad52282eabbfa9e3ac25af3c9cb12745a0682d10ad7f259daa9aa9212d599ca1adbda90da8bb26692805abe22276a9742f0525d1a7ad29c5acb52d5b2d17ac1fa8cc9c04273e21d61282210c2fb3230d1c7520a7a8612efb245f2571a65b28a120f01f862a89a046a88924e3288e2d29ad90a305a99d20429a0000d12c1faae9a24aa55b25312a90a5ac2669aad2a859a5d5ad88233d29f92ca925d52ccd201624592ea6ab652357a9522cdbadab28b3a6e7aad2ab92a856aba727ae1dbb2f19ab67ab3024712af119a424ad9f532ba0afe72e42a72bada9a87bac222e9aae69a9c02665a5c0ad8694dc2e2e9803a9c428582cc7a18e24f4a35c297da2b7257198f19c2e27aba9462230250e25ce2705094aaf1e29bc287e9c7da989285aae0d25761b3e1ccc9f512aaa29a5a568ace4223b2444af771cffa400808eacca9f5128159828aa0dac2b309e3072aa962ac3289a0c31ad942885a6792973accf2cde234c1cab20e428f5244ba47aa88f2b86206928c029beac1da48a28662bc72f6925aba9dd29752813afcaa7b6ac89ac91a998a6132ab02ad6a31ea0792501a9f7a8b5a8682c609bfe1d25a6c02261a92faa0f9a2f2dd9a77520d62a', 3, 14);
INSERT INTO public.vector VALUES (13, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x22a08426592372202e25a829d92c052b48aabc281aa64f1bb3a41eadd62a3a29702b342a3c20efab3da76524fb25b3ae55a676279929d5aa459d12a76fa97aa5d6ab2b22609ba7a7bcac88a8522483a6a92c66293ba92dae1fad36a1fba06198c00006a2852046246d2bf8ad1d2297a0aca63eadc1a4959c29a99baf5ca0099dee24a7a97ea88a20df2d5499a7a717997d23d329d22b5aa039275f23d0294d2736a9e3ac552bc9a3efa5071cceaaf22cafa98ea5c12967abb12ca52e56a00c11852bc8a15ca84e2c689946a9ddaa4faa012553a760a5e3a91ba5ab216e269127ec25c29a51aeea1bf62e64ad80240fa1103033aa0a29a0281e2aba1ff8a40080b7a4092a8c29e4ac80a3782d279702ad252e4fa64da49525fba59b237eaa4b29faaec821f9220fa987ab92278aac8e2b93acad1c438b87aa3e2701a83d2c7e275aab7e29f2278a290028a12c0bad61a56f2731ac6f91c9ab8a28079e11a694aa19956fa1892c90a8f22c1b99a12587a7da2dee9faaa4392c791423a872289c2958a8d928b0242023931f5b2a532df0a54a2a4c2932aeb8a78fab32306ca8292c2430ca2882243129a7acb5a78aad55a66a2c89210c2c1b2d71ad7a24e9ae0000a2ad28a7ea28442965a442a85c2e612f9729e9146b26bba149283da54929bd2c891a823002ada2ab9eaf421c8b25d42b272791013ca38da83ca82aac012c1b9dae1e36a4ef2926aebc9cff282da480a726af059bc22c6a2e2e2927a83c1e85ab73aedd2a9ba8a61d382974ac462ae127a5a690902a2c7427a4262ea8bca256ab9027912526a05dacd72ab420eb2c2926adac30ac642b472993244c2faea95da912ae01a3dd289e2cfbaa0b28f7a99c25521bf12b23a5aaa6d0a1992898a5008062296ba9dcac2a1733ab17294da4daa522a4a925191ed82852a9242a5ba760aba6a4e58589a8032ed4ac522d0e208824f624f9946fa30524da3047aa80962a94bba1f6a83cb013afe72e24aa3a294118889d0820e729d01d2fad20adaba85aa40b26c3a4a0ae8c2262a94eaecfab2ba74aa88e23812996a3992dd5a8a9a32c2e', 3, 15);
INSERT INTO public.vector VALUES (14, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x8ca8372f53a4d12c462b3129f2264029f91e6f22861fde2b09ad42a682a7af98892bfdaac6b05fa82da5f9a431acf829f1224da56ca4bba010286fa91ba0892c152efd2937ae913085a95729f29dc5ad90a831ab91a34a2ddf24d0aac5a616a671a60ba877abf6952aa99aa5c42c2cacfdac511d13ab2d279fa16ba7b8ae172a2f3070a915a4f9a995a8972132acfe2add07262c04a4759ab6216da4b39abe234f2171a86d2093282a2939aad82bab256facb8ac0e22bea9d52ca5a88d187c214e26f71a21a9032e252de129c1a89d24e7ada3aab5a0552bea248c2512a88d2a6a1d9d210d1f05aceba4a22dbf20fda5cd26852a492934148a26332775240080329c8faad6a4752f8fad102a20ab542372981c258b280922842305295520ef9fc1ae7f31f2acc39bca98f127952b8a9f612918ad7b227dac5dab121f80aa09a893ab9ba21d9ea22b6f288eacc02583ac2da3661e16200a296523a8aa11a9481487a6612b9da16d24d6a2ecae4a28e627cc2802a3efa8d82b372bbe2dc1ac4a1f50152f2e31acc12a012ee2a43fa8f3a5b12637280fa882239da5f79f22263aacb62bc8a34dab70a84face4a91d2d7aa9c4ac462185ae5fa2202dbea8949c0000382270a540ace698bb21972d15ac752c0ead12a072ab3f2921a1fd2017acd6a55e2c03a78cab7f2c71a8061cd3aa1ea2bba7442c38a069ac71afe2abbda93da911aea8aed2aaf406b62671acc8a1692f132aa1a9d0a3532854ab91a89eaa7a2b41a8382c009aafac58a7a8acf51d6a1d4aaf9425f52751a72c25352a9fac5228f02c3e933926ac296b9919ada7248ba884273f26162d3e2a1c2506ad74a56fa501a797a9c6a5f41d76a4a3a91c25dca63b2c542cc6a42a24312b012978ac00804122b92d90291626fd9f3b284d2ae328652aaf280b1c942c7babb8a6f22e4f9e542c70a5aaaa7fadc22c212ba88c7628b127ae273f2522307fa2be2e5129972769aca89e4921b02af729371dd72f341af5a5b799ac9cc82cbb9a9526d525021801a44eaea1abb1ac932ca22cf51d761c482ced264729f8a7c8238d2d0e24712b', 3, 16);
INSERT INTO public.vector VALUES (15, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\xb1a50f2c72ac43a85ba67dabd628122b66a05eaafc2c3327168c7f2946afc9a8521ef5a7b61d9c28d9ac4e2b95287127639c61a5789a73192c29c5276e99b4a67a22bf94429cafa2b0a4b19a53a9042411a947ac8e959c2c7ca4c39f7aa648a5212f1ba09ba89aabc821a52156aea5243b2ed991cbaa4299e1259fab3ca93011942dbaa536a7acb19c2d1e2db32bc8a9ec29332d6ca7ba2902231226d92c65247527a8a348994ea426a3e8287c1e2ca8b7ad7821eb2c3b9fcf29d7a917ad62ac939ff3a0fe294c2dd2ad241ca51e2ba7db2506a4d89db3a60f28902351262f29462cd62c19280c2eeea66e29569e9b26c3a2c5a93b23eba3472af82a7d240080122b519eba2d6e23e6257c2f99a920afce1f3bace72aa92a942c701de3ad389cefa7c3a46dac3229b2297faca8168023d520a62543ac102a592b58225aaf702c352134abff23af268f2d1e23fa2232213a29d5141d8c69a57fa98bab62aaa8a5e1acae28ca9c1a22caab3aabe9aafa18b0a80c268c9acf20d830f82e692c7dacd5aca2ae6a28f4ab80aca52b6da8ef2a962640aa6cac07a609aa5929bfaa9ca93b28ecacb61c2e9fb417b92843aa7ea326b1a22696238129d62adc2993aa00003cac2ea82ea941a9322589aa599e3530c7aa08a42a2b2a293e27cc282aac7c2bb3ac15a373ac1b240aa4202c7d9dba18fa04b026622cbb2ba9a667ae8b2a86295eacb129a627b0ad3e199ba9cd27f025ef2c212e37a13423569f8e2c71a227a3483063298aa47598532af92a38ad93abd5a6fca903a9f02be1af71a7bcaaa7261c2a492ccc2eca21f02bb4a9f622062c58a4a3abfb2c9625dfaeb3aa7ca53dacada674ac5e200d9e0a2dc5a8e2a997a57814a526192c09a6c7aea8aad12300804b25cea9b4251124572e07a94ba85b24c2a50d1c86ad92a4daab66a9b12d29abb5aa972897a5b4a7d4a918acfca1b12e9c1e092d61244625daada6ac6423742937270e2e9baacaa8f7963ea7b22a16aba5266ba05ea5032469ad9aa45b24cea17d2473ab65a0d09e1328762c149d22276a285a26a5a8699a212a52ac849f3aa6', 3, 17);
INSERT INTO public.vector VALUES (16, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x0c9c05a853a58da4cc28e32dd5a9032952aa50abee25b9258cac9025602d5aa800a5bea85d265bac852986a1062bababf5a9f32191a24da63da168ace329a6a4792a7d2cbf2cdd288a29cca754a6d82b292c07a901ae3e1ccb1fc098b7292e268529ad2ab2a62798859c0ba32921569af92368aec5288ea9a82a4d164daa169cfb1539a41fae6ca851aebca5632e13a94d234a0480a0c224eaa362ad81a528a8b4281e9b44a54f2879ac9e21eb2a872b5b2b10a81fa8c8280bb037280ca6d5a9f0a654286b28d22962297427a82c782a23a95e1ab59ec12e75acadac77a062a7112c3ea90a2101a8a1ab24a1f49ef229c0259d2db02bd8a8e3ad552de8a80080c1ab092263a871a59a2df1ab4da84e2cf6ac3a2e17a499add4acfca0912616285d294e2526a2cdae87a836a984aaaa29a6a7cb2d69940d2f052cc1a3c926b0a145225e288ba62929e79d201dfc2b99ac17aa65a796284c95b1295527e0a147a554284f270da96627161f6f2e64a72bb03a25bc99591e82a57d2e5119b5acb8a8d5254baa152c6cab122ec21d28a78126fc28bd9f4b28e52d44a1802c0f2d3125fc2e9d1ae6286f2c23953aa21b162ba66bab74240da0e4237324fe2719a100006e2adda646ab032a32aac0276ca87faa0298c9228d203a24a82f2eac442b5c24ef2fbe2c1f28fe9fdc2b4625ddaa2ca739a61b18542e9fa9eda6311fa3ad31ad252104302ca630ab1ead1525132d4e27b52d3ea66ca54c2b0da436a03a24fda662a53f925ba4d129a8a065af2ba0682e4e2bdca88f28e6278825462c88a8c7a8b2abd3a09b237f2af0913bb0f7a308295f1017ac7db004ab14286b26b11e961da893a9ad472769145a257129a42c3c28612b342403a8e72fe52818a675ac0080e4a311ae612e9f955528ababe429a82cfaa5102d4c2b24228dad94253e2287a4cb2a751df098a221f1a90b2a03309928c7aae4175eacc020a726a025762d0d27afa914a96da826ab6325f12bf72146ad7ba377b025ae5e2441af2026dea6c21346a4f523a4a82e16c69e9cad10213dade71ab1ad91a0612d11211029f5a8e7a8', 3, 8);
INSERT INTO public.vector VALUES (17, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x58280ca521ad59add824d525562e2629eba910a9562c79a917a5329beea2cca65228d0ac7c2928a73ca951a7cc2933a7dea27ea628a6ad2977224a23572cb72cb9a8c922162a5da4362ceaa504ac452874ab4ca843a9ed28cca3212c009ff420012f069987aa9126aa2c3caa52a8be1a1d26932b5ea0822558283e2837adb526f59322abe0ad7619e025e0ab2b9b08a7d2afe625a9238fa05fa648aadc252ca4eba1a5a8801b52a8da29a028c62e37aa8b2d4faac728502ac8a65eab88ac73a816272a2970ad883102af6029f02a9f9ec8a8af2871aa5b2dfca5dba5c2a6a0aa22ac211b4d2f1aa141a4b59f72a7faa702a28a2b6eacf02ec02adf2bdb280080e225312b2c28ac218ea1cd2311acc22488a8352aba2a0023772a24291e2c1428ef2c949e65aa3222072c3eac1629d129112912271da5a928c32f9e25e1abf7a43d98f3a885a52d2c83a5c0a8e5a8161684227224a9268f2220af8b12132ccda7cd286faaa9a86ea43faf8d2e4fa6c52a549efc1b1030fdab122c161ea5163d14502ce5b1d52b349d161a37a2489c03a34e2e0aa518a95a27b6ae6b2829a76f2a97ac6ca9ecac2c96d22b95a5661636ad06ad0120d01812a26e2a892b10ac000026ab08aba2242aac552aae2671a7b12db7acd41e1eafc2a890294d1d3d291b2af12c502a3dad3b2af4a9a82abfac9d261ea49826c12b2da8ebad8fa9d0ac48a95ca96da7f11ef52cffa27f28a0a8f12ebf274b2bc9a2ad266e103127f2a8b2a93c246b2a4b2dcd20baa0422181a74923e2a924ac171f8aa542a60aa49aadd82c7485a5a4c3aecc283da859ad74a060ade4a2aba980ac05ac0f928425e72d1da1bc242eaadda8ef21ba2c2ca9f9a919ab582c58ab2a2c1728a9ae56a939210080c127dc250b29432b862af0a932286b89eaa9783087acfa2ae52a9cac882c5020a22671a677ac57262d24201b1fa3be230da0ccabeaa842a8e3a8cfa92c24062f959cc529112dcda78d9c252918a7ada96cab5aac04a7f525c828d0287d28dbaf840329a2c4aa3b25302eb42a1f98dfa8c8a55b242e2894289b182c27cea89d11', 3, 18);
INSERT INTO public.vector VALUES (18, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\xd4a9801be49a11ab4aac8929d22cbe2e3ea68aa9b8223b20222a8a0945abb6a03629e7a7d7a0db2d841b78aab9a14faa8c26711523272da1a69fa0280524761e9c23afa8ffa9f8accca57dac8aa91aa6faa7fea9aca9d6a1781f5626c32ac6a3b62aea80c7addda1392be6ab09ae00ac1411012d75a6b4a446287bac78a4ad2c631cd31e47aa43ab7ca9bd22c8a2fa25cbab31a5751978afe22d719d5c2c0ea9b6a2de2410ab4a9d63252a272f2bbca44120b52e279caca97b2ff2a83eacbd25a628e52c5929e32965a14a2ae9a532a36dad532d1f240c2e4da7b2ad552152a761a709a52baa1daabaa689a49d9e872830a099ae6324e022b62d7729952800800bac6fa6892b4e27a69c492f99add523efa73d24201ca22751acdc9d5a2a4429fca13185e9ade7a8f12c5728f92954996520ee288d24a22b3329f32ab3aca4a119ad192ef6a0872a24ae9e0ffba99f28322906add5ad4429f7af0ba3cc2c82a8b119022de4aae52a08969f9cdc28b62cec251f29c4a13facb325fd28c62c901dd4a50faa552ce5aa6b259d2248294baa16298120bb204290cba962a55cac35a309aa03b021a194a3d19f822ae8a7b9a880274921359098acecab0f27dba500009fa3319de628c4ad4c95e221e30e2ba73faf892e4aa82a1ecd27701daf2ae722633018ac3dae92ab15a8eca4cc28be2fdaa9ae282ca3fe29b724b19d85aa1f202e2210aea8a8339eb2a8b82145a6ec25fda158adf52d502cc09508aaed2146ac7327612d842c0d0dc92e352522173fa1542c25ac262fe728342dc7a0cb209a24d3a879ab7127cca1a89aed13ec27c5ac8ca558a7b7aa34aa06abe2ac9625a9af2e2c06b02d2d532d5da7dfab70a42da9af28c22cbca85e2f9bacc52950a50080dea92ca5fe1c4828bd94a8a5c0a9012449ada828f72abea5dd2dd0285e2ddb26b12b632bb8ac45286a2b95253a28d02a4b2ba92048a3d32ae42c85ac29aa7e2c2b2c9a2589a99829d0a5d72b47a402a86d27362c6e24472c82aa282966a937a977a93e9abfa46da815ab183009a9402381242d2d1e20942792a9972f58a8f398', 3, 20);
INSERT INTO public.vector VALUES (19, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x3d2a121d41a8e71ca0a643204d28042eb1a997ac702abe2118a2f6286da96ba9c426ca1c95251c2d44271fb0fca7ef28c5a71ca0e12858a32a218fa1dfa7a428382ac7a8ea1b87ae0f2a2e981e26b5aed9227caff5ab82260e2bc925062d842df52d2fa806aa9a2c02240525c1a5e8166b292e2c7b2505aa6f2cc221a0a75d29b82aed286caa3dab00afbaa5d62a9aabaca4832670a046acd52abaaa06a71e9908a83b2c53a8a2ad4326912c4ea02ea98e1b5c2a2126e0aa2f2decaaee230fa25e22c129e424ff2cb326482c7ca9c922aba88a304a1cac2586a9232aa3a5b225a9a9fea458a951a8abaf10267cab3025ad2740a4e7ab48250626a9a9452b0080b3af9993e62c6025df9bdb2b0faa40a8e1a4102c8e20d41db9a8ca242a2c3ba837ac84a7ee9ebaa9549e2b2a03207fa2ef253f2816a8dd29202f482c11ac902746ab012588abb5211fa5aca808af16a107a63a2292a02d22f5b1e6274e2ae02239a89c2c64ad6ca60aae6ea7b128c8aa92ab90acd6a893acc4273224009f462d03af472c11a73222c617192ddba8c22892a4202459aa5724242887253fa63196c4acc7a9272c862cd729072fa0ac9ea0bc28ba8b9a1842aa7726612dd2ac0000eaa9e8a9cb280faeb7a4912041a9dbaac5ad0e9a02afc6150829eb2d3c2bb69c242f05aceaa9c5208ba9932a7c28d227a9a81c2a68a7412b8524a098af26e6acd4a7bcab4aade6222b9a7924b6a81a2c221908abc3290c2b57a183277d2132adf52e309a322e2229752cd12919ae85a11a30d0a7c32ecf90e729bf2b439aa423dbaa27af73a6b7a6b2288ca9d82cdfa84ca97c1ce9a7982a73a970a5292cf4a7d72beda97f23c92d35a623155422a6ac582a4f2bdea5c02ddcac922446af008053a71eaad42ad922e9aac9976e277da719ac2827fd2811201e2a432160a4aba1e8272b2cfeabeb25762a1e184c20ba1ff61e49a9fda79a27bb265da5ac1bcd2b312b2318519c322887a5592c05a6f5adfc232b28c3a7d82ae227aea9e9ac59a88e29d2aa612875aac91d0d30622aa1ad8aa00f2cfaa830a4b82027290b239029', 3, 19);
INSERT INTO public.vector VALUES (20, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\xc2a98228d22a5b2a5b293b229a2a6bab8e267c24a51fd2ac12af8a28a120212c8530042cefa64ea4caaf17a63f27d92a0f1911a8502cae9cfaa5d1a86b9df5a5fda2c8ac94a3542be12defa89c9d3096662810aca52bdca59b2b7da075ad9029572b1aaee9a834ae95a9e4b0e0abedaa772059a8002d592baf2cd3a8b39ce525d51f56ae802e2da3faa25ea99d262da95e27b02a9a25cd236429902b932dcaa627acbf9ac2a297ab1626522a30aa3d29ad98b423a0a59ca6f9287c2862a0b0a0a7aa6aa534afa22ce7a44d2c34a844283b2995a1c0a229a24f1f0a95b0a7969a3f2675a8ef16382721231dac0894e59f3ea7849d75a1552bde9b2ea4ad2b0080e99ce6a3952c6ba85b2528279f251daca125beaf10a11faed2213cadeca9641ce52908288a2a8b21c1a54ea2602a981e40288d26cd2c4faaa22078a099269ca89b1c9626d5a832a55c2e68a83fa4352b04177d290b2af09d54ac5620e9a14f2c642f67a9c229c7283ca1eaaa33ad7728a22aaf2add2671b23a1c3d2ac09a65aaccadcca8a4a47ba41f27b32b2e2382aa232a47ac0da8e7a95d270fad711ad72cba2ad62cf02a9726d7ad031f24a7aa9ee8281dac662c7d293f2d07a8932500000825ee269028eb2cb9277badd4a8ed2f672968a0b92526ac579e22243c2c672f1f1c852f88a556ac75ad05a91eabf228032c272dd2224624c92818afb6226e20faa64ea152269e2bc5ac4fa8bda8cb29e829112b1e10912eb6a23ba51d2dca2d0a9d652a4226f5252caa329a8c2c132857296a287aa7a0a971a5d8a86f2a23ac1ca7b6241daee11621a566272c249729abacbdaff3aaaf29122422a8b32652a45ead8b86e3a6092db12181a39caa5328cc2a582be2271aada59cda24ba260080352e4cada7aad6a13118d1a385a13cadfc28952e44a1e02988aaea2c422b2b2994255e2522a8df2bc8a96b299724d3adeda4b7ab76ad092e0f2be9aab6a11b22daadb3a977aa4027d3a63a2c16a81e1a5521b4a5d5277d2471ac9aaa34989daca2ab6caca6ad3f97532858a2ddaa9f2866a341a0ae29bda166a34eacd82a5a1c', 3, 21);
INSERT INTO public.vector VALUES (21, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x7b290b2fd525812b46240ca3fd263b29f5a39c2c27a274a8e9ac05a0562400255229512b55a8dbac60ad93abd7aac8964ea71eadcf28812d4b20e2a7aea86191ff2e4720cd274bad582b8aa391a9932c4a279fa256a4a4a252b01124af24e62d67a70223dc93152822af992aa229721e46b02e2cf21facae42a7c8a14ea4b32615a142aa0f2735a7518e5227012db7294ba8492a8da5a6aa5a2410244499512b32afc7a1afac2a287fab662c4d27fe25e62a561ea32d2528cbab22a6a62571ac052ae3a859a6e62c822f4328532b9c28bf295da7cea2a5259627f72877ac2e2d60ab42262a265ea4a6281c2caf2904ab41a73e26bfa5f5adacadb12431a80080e9a68b27b6aca81cc223ec1faa2f02acaaa7282acea70220fba451abdf24f826a32260237bae85ab82ac4e21702a8428f41f2baed82c97ac98251d18cda975a841ad0caae1aca7a63f28d9ac7f2e5bac732a1f30daab63a6d9a6e0a8312c812c762392aa26215f1d78236daea196621f8b2417a8c6aa36a9cd24dc9ecf289c2af72213ad66a4c4a996aaceacc4a71a29ba30c5911822cf2be429b52b2caab3a4482743a4819b9d2e44ab0ca6691e972da324c8a20aafee2b24295ba8dfa1000049a9489ff12b2ca797290b2dc32b4522340fd724901c53a83f24f5ab712bb0297325d69c122c032806243029891c5f266aa86fa2ee2e402430b116a8f990271f0b2b96296f28d89aad9dc3203825112fe520daa4672e6ba461ac5dac162c69a04a202829a725ab29a7a6daa86328429f219d0829eb228f1dd8a94ea54ba1b2a1c023b62c5ca50d16dd188fa3239fb2255e30bca557ae18ac419c6f2c062cc42873ac002bfaa5dd2b942f772cc02233a383a9eb080dae75271d2d4824cca500800428ea1c9d24082e3d19ba28f2ae67a88da8e0a3ac286ba48f2c142683a7bfacc9a7caa980a99aaa9e22eb9ca01bc02b1f2bd4ad242c0a2871ad892d561d9124aa9d4517381fcda82ea90e249d9a93ae6b20bfadeb99d9a962ab6c9a16a6cca958aa11241a2b6dabe327092b0a19082cdd25172c0aa54b261dae2ea9cfa58c20', 3, 23);
INSERT INTO public.vector VALUES (22, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x56aa1a2de42a20245e2b6dab71296d2122a51fa671a84baa17ada1231eabf11fa628b511a3a68d1753ac5fa9281dfe2d0d28c2a9112c9ca7a1a0531e95a1bb2d5eabc722b79e5414ab2d682c869969176126e4ae4428259f7325e4a64aa4969ccb21b3ad7ca2b0adbfac97ac90264929af2ce6a2dd29112df5a102290d246f1e539fac2c152bbea4bc2e232caf21a42a0d2b2a2c512c812cd6a4f6a93f2f1e2705b0c3aa582532a1939f542d1a29ae24d326d7acfaa69eaaa682e22a62aa7c927cae97ad25a9fa2d6fa4ed2e649b842e2ea8cea7dd2e8aace5a2341e2b1c4dab252ddd1b82a852a8e72b472c1624a9a80a1ea92192a4c68e92a4bfa5242d0080b324e7a8e52d9d2823a7752cad2a5e281330a8a1802803a5682669b1af203d318aa5032858a03c2ee82c72ac0ca8fda3891e15a5f729bc1c4f984a91c4ac292496295d2af81e152034293628f5aa1522a3ab9f239a2c87a2d4a222ab1eafde1d8b2f11a846a6b22aaa89901df4accb2a5029a9aa2d2c38ace02949aa24ad902036afd0ac7ea895af97a4362538a6fb25c7aa7aa7dba630a70e2e2a9a092a78a7c22e1aa8ca26aca1cfa8acac0ca223a4b0ac40a05228352c482161a903990080992230290fa798275c2adba91528182dbd1440222830e6aa8722b6240c2c8c25a41e652446a93fa516ab7b2a9faa2a2905a6c3a8d7a7c5aa20077da879aa9e29f9a5f22292229e9bd72540ac0ea6a227952bb32723a62ca4389e332d372ba427b7227d2aaaa8201d7ba222291b25b9a1a32c6d292ba5572cc123aca66aa8f2a8e5a9cba5f3a5a6a7522c0c2e9caa402bd5aa18ae41a95ca847aedca8081f76abbda7902587a9c92b55a1412482242c99702448a5e92cd0aaa1abb1a58da700800b2cc29e4e2691a74fa997ab3f28dda496a50a9c2e2c4120f7ac5a276628de28f3286c2446ab151d24acc3211d28bc17e1adada65925a52fa92812a6ad26f29e45a803a6d1b051285d287e2cb4aa682cf5ac2cac18a1d1a25b2509acf8a76fb0eca64eacb8ad59a333a515a3c724c929721a18aaedac7e2d982587a53e96ff27', 3, 25);
INSERT INTO public.vector VALUES (23, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\xada92a9ef0877fa96b1825adf52e4aa5baa511a9d29f632cfaad462ce82a1a24a621ceae36aa6616c9a6bf2d6e2c37a34ba693a10ba4ad2323a3efa84a30c9968f2bb32ccb2d8fa45327bea5c69feea6d2a0c7a4fcabc82b06ae62a69b25d12a2f24f82ed72165ac642bfdacea2dc42b08a75718eea86eacc5a061a036aa72ab391df5a82d1d42a8be2b1bad3e225fa0c9ac34272d95d79b9028bea9fd29962cd92900ae47ad4928f62550abe7255fa7941c1628e6aa48acd52c3c2613ae582e19ab44aa90b1b02e212c9496e01d1c2826ac0cb07c8d7ca8b0aa6924daac1d29292f12a1b82bbd1a76a54530412372a5a627242b17a4f82a0b1c19aaf81d008068a6452cb224432b0226dda29b9ca9287124919c44b0452d0e2d43a55ea71b2a8da886a5702955a67596c1a236a91b26e92189a1fe29759d192e4926a6acd02a91269f2c9f17ab253fa7ebab34aa3f2d379d76280eacae2ce694fd99b828c6266130c2a9712cf2a112a3d52554a7a19f0e9fed26db2ce4ac7129ed24aa2f952262a14aad97a7cb9ecc93972c34904e9a6fa887a67eaa92ab1d2859a8bf2490a7a5a2bca54a2b349e671c39ad27a63329559f6e286caab4a879a69222932c00806fa2cfad15b057ab3629c498dc23f628ca289a24e5ac00212d2c229c0d25709d312d9eab34a44d9e67221c269fa51b29a9a96ea1a22daf294fa6d9275da80825dea2bc2d7aa93f238727582cc024141d2c17e926582d142f6d2992201c28eca699aaa69862a737a1aaa6e7a6fd08f92814a40bb00a2bd52b062275a2661c29ac22a813aae527f2a83b264c24692876ac9caa06259627b32e4a29f12ec6a821ab89a723a988acdd2c3c950aa93718f616ae291a29d319731a162c34a104a800804e11a1a41328e522c72189314eabc6a5112c85abefa1af21e7ab0b2c5b2b922a72a850ac8bad50a7e8aac32be1a6e026a41e3d2896a79da6b9a8e526bbac571ecca0a4a32eac27273d2e18a706aad0a97429ff8d05aa51acc9aa6fa995ab40ae1c26c025e5298ea89da2e92d0e2619a5a4ab20b0b6a21422c49a142a2aa9b125', 3, 26);
INSERT INTO public.vector VALUES (24, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x0c9c9ba25f1da92c5229b8a87f2a589c77af7428a32c351f6dad892280ab559d8a260fad21ae822655a4b630dbabb6a4d8a74aa27da374a6d1153da8bc2026292224812e3f2c5227aa209124bc28bcadcfa410aab49c8d2e0ca808ad2528b129602c752438a0e0a80fa7d2284aaad8261ea2aea7a2a4c6a8d3a9e028362969a82a1de0a218223528ddaa03283b28ed28acaa7e2db42d55a3b12c25a818a5872aa3a7a4ad63aa4ba40caad1a75025462d10a832240fa3faaa702c0b292ea809a5392507a7b9ac2e28b32a5c2b60a4aea74ba7b1ab00a65eaf48a434a13fad68237ba649ae86acc52bc9ab15aaad2040b12b20e22a6c295c2341242aaa792d008098ad559005aa092b4d28caab742a22ac2a2b542561b0a729302b6b2760ad1cb0322b1f8651a18921ebac45afddab84a2402a09a54ba2aa25992bcd294529782dbc28ac2905b00b2872abe7a7941a53a495a4701663a7252eb6a74428692577a8682e171d1c9c3629c3aafa1e4aa30eaadb2c5ca41b1db7a70ca15ba0162cf02c0c2b5ca45ea42ea84b1883a58c1eb7293a2ca1ab682820242b230ba8de2200a8531bf99e58259a9a742920a951a10a2ed9a99e9db4ac3a25a8244b20cd2c00008e289129aeafc1281b27e72b3c2a83a5f5a82529d2b07ea2d0a0b41cb8257f9f9b2b202758289e2c07277faac821b8a3e7a0c72c1029fe244ead799f4d1d502bb9249b2c44a458a7dd20c62fd72b31a7eca48a23aea35d268eac39a07d2a91acd7a107a530a6532aaaa1312a422bd53007ad92a90829f818112646a2292adcad40a44a1c5e2abdaa4128f528a0a59027d596892b202688a4712dde29ffa73126e99886a3009a102cbda10da9412c26ac7026521cf1a2772cb82d54ad839b008013a65aacd91ea2a1a4a6e7245422792b7ea591a9f7a86591e4a41f2a0425ecabd89408aa3aadd1af2ea88e28e22a661bf391b02c0e28e3ac8530bf2448ac52269ba5baa150a0eca1222a3da932ad9823019c4a2724abafa45d2f0ca9a3b01fa78ea90ba97f289da6cf25cf2ef3229525b4ab37a6a52d1e2b38ac452d3aa9c327', 3, 27);
INSERT INTO public.vector VALUES (25, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x70a99d2340297c17e82407aaa32837aceb1d68a4442aeca3310d6fa720ac06a97f2a792442a470207228932a3a24ff22e5288cac6219972ddaa71cac58285215ba9c4e220a2bb422d592f8a5f72eee1d8ea0f0abe725182c0c0f282a132bd92e8b2c98275c2d48a12fa907adf3aaf62fc2267aa54ca99925c42476a91d24be24fd21cc225aac941506a8e2247927df285a27be2cd1a45ba5e524e3a607a9642f649a4b21ba12332528a268263227d72d6d2381a9732921b0d3a70827e2ac0d28eaa4f7ae93a7d2289e29c32899a8ab95c724daa859aab82bd3a161286f945fa932268825cfad852cb6252b246822c3b263a54e22dd2bb9adb5ab5faa822d008049a8b298401df7a94ba89cac38a03da3b5a3ce22651b93aa602c6eacf8b1752a3f2bbb2cd720b52531a80bb0f5a12626862e92298aa8e42ed1250b257aa539a7b0a519a46828202926a5ccad84aadfaa3626942554add12da426f828229d24a78f304a2416aa32288baed921c3a662aba3240ba9ba2911aceda759aaabaa15249921f6af37a70bab81acaea6f12c9da03f266e29ca22c2299da7d22c76a08da9d52a9a2934acc72bab29ce20e72de82565230b2776a98da202a6c9a9afa00000e72894a699ad86a71fae209c602e051cc9a4109fdfac4128c02822201d1b7d2a932ad923f912872b1da1e9a908a640a777a62229792d1c252aaf2faaf4253d2c3c26892dc5a89f2a432658306f30cd2cd827572a55acd7200aacf7ad8d2b3da85928202963ad3f2d312358aa8d20ca2ceea5f495bc29432807aa0fa9942d66205c9cc7a1e1979821e52ead277d2182a4f8a82b218220e4ab742c942deda8361d182981228e188e22c12510a35d28caa6af25652658ab2b2a95a7a9af93ad008050aa2fa8492e0c28491a622ede2ca11257abbdaa0ea844a34aa97ea4efa00fa136285aadc3ad8ca511a5382c842c22aaf9265d9f2727e3912729ce268c9c2b9464a75ba2569af0283d2886a950244b217eac7a9e02ab2ca08327842476a958adbb15d8aafda962a5e819802eeba3c71eabac4ba8dc28c92cf9a81923932af6a8', 3, 22);
INSERT INTO public.vector VALUES (26, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x44220328c822722055224ba910243eaa5cae3b29e22b5ea77ea85d1c2cac9619f1264da592ac3a2814a9b52d26acb3a7fcaca62c7fa53cb0eda58cac1ca73429aea6602d692ade2df40cf99d882442aabb251d948da01830719777a91d28211e292c622816aaf7a526aa2fa813a3da2557a46ca74526962148a1402ce3a0df98872b05a9f2281c2f2baf9d2a73198d2944aa37307b2713acb6276ca31a25f82c0aaeffa89e9955a6bf92a32427257429aaa38b195da49db004293326b5acb49d99a9a5a9f5a15c2d112d6528b226cbabd1ab02a51ba4e1a2f2a7cea80cb1d02901ab4012e1aa21254aa93aa9a31b5aad552af5a3502baa2d61ad211fc42e0080409b9aa7a4254f25ce26fb22592155a8e7a0952ab9acfd2c2ea52a222ba418ace629b3ab062b0fac36246faaeaa95babd52ac2a7fb9d0fa79e29992904acef28322459a49ca0fb2a66ae7ca4d6a677a63eaa661c8cac9e2a2e9d792c6c2cbaa7a829c4256fa823a825ac52aca5a74aa8282d9025b7a199a361a5b2a9d32cfb2be32c8d26b31045ab4daa30a7eba993290b2c3a248f2abf26d92c07a920a51baa84a8862a88a75229542e29269ba4e128a029a4258ea9e8a7213080b112aa00007822aca1d3a8a42938a2bba84a2a6e1f60a0682d8bb000ac992d4a193e1c65242d30af2d3423cea52d27209db32b8b2c86a6eb25b32d581b5cac151bc625502b732227aa98afd49f19a641317f202626aeac87ac92aaea16ddac89a39c238e957321ab287faa81a4a92874a8829a632b41a6dca14e1ec7a8052096a13727dba7afa43c25cb260d2612accc286fa952ac30ae522cb99bbaa329ab652ac4a5f8275b2c849c1728a52619202bac402cf4a3322c2dabd3a7fea81da333aa4ea4008048249bab47254c28d7aa2e24022d2e2e1e24bd9f41aa422a13a9a126462b0728602dc2a65aab90a8aba87724352d031b2d2863292a2ada217730e925162ab2aee0ac9a0ff02723a95ca227a6e2a1709e5dae872ddc23d82868a75021ffac0ba13e806b25622860a198a05d2cbe2e7329ce9f491fa326a42d3a1cb4a145282829', 3, 24);
INSERT INTO public.vector VALUES (27, 'Xenova/all-MiniLM-L6-v2@afdb6f1a0e45', '\x67a9c3a98629e4a5e3b050a8b7a6b99d472cddac9ba3a82fe5a397a382224c9dcc2d91a93aabc5a6a11c782d272b5ba8bc254f2558ae15a63f21ba264d18e62f78247ba8aba9e02ff6a04a252dad7babeca8b5aa7620572579a8ca18cc23392a56a222ab1f2444263c22fb1a14a12c2799a4c92b57ac9b250aaa7b29d7a8aaa141a9312b36aca0a49ca9a6293ea4982a48a54c2c399d852991a7ecae9a2c6e2974ad8faf37247f2c8b2eb824c6a682aeeca8e528079fd0acd52b2c197cb0faa9d7aa29a89cac052e1fa742285ca5c5a7e424c695a524e9ace6a695294da297219c9c40aa05abdeaaefa10e28462fec1a12aa57291bad532863ac64ac1f2e0080e19dd12c1829402d0720a09e5a99232640277485eea4caa12e31bfa2372946279cac7b1cdcaede193f2ae7a0b929fd2b162c68aac71d5493d9264ea6e7a7f9a79a2a6e2940285528531b52a844a668aafcaa6128bbaa30a1652db02bc6a475080e27b82a562997283d28682e7ba4fea96b2f5129cda6d327b42a3c255c1fae283824ffaa9caac5a1292831a9162a0c2e3028522c69a62e25d996bea9422599214d2eb3a6d1a41eabf12e932ce996a4af4c25242d39ae7aa327a90f17bba900005da646a88e258a2e1ead2f9cd51e31288ca3da263fa96f2da923b4a55b2d82ac792d6ea2f895ae9b49a8692dc6aa522db0a4b0a8c0a6b5a7262b5daaf4a8f8a21ea5242bd3a9aa25591cf228441245273e2b0d25b09f921d39a84baccda673ad46a97528232526a9a5a7c92c88acc0a426a0e9af22a97f21ec98dfa45c27e1a3df222da644aa16ac4030cca77b2681a0a7a4bfa83425232905a9879732aec8223ea82da40820d626939dc62d741d02af12a31423cc2a0e216a2dc1278aaa00809c276722e2248bacb4a8ecacd19527ad082639a6db2b64ab29ad0d9245306e283630a39d35acba2f15a27429a5aca72541aa67101b206a295d1831a9722a5e295b2035a5d1a2f6a97b29c7a7ff260d22f321139c05aa8d2ca12d30228a2208ad632615ac9d2ba72ae4298ba4c32674aa212999a81425b32c068e09a43aa8ed8c', 3, 28);
INSERT INTO public.webhook VALUES (1, 'http://127.0.0.1:41071/v1', 'PROMISE_DUE', 'whsec_wd/ShPC9kOcZOyuJaM3byHsD06bUfskU+F3vho3MTUM=', '2026-03-02 06:01:00+00', 3, NULL);
SELECT pg_catalog.setval('public.agent_id_seq', 3, true);
SELECT pg_catalog.setval('public.agent_limit_id_seq', 2, true);
SELECT pg_catalog.setval('public.api_key_id_seq', 5, true);
SELECT pg_catalog.setval('public.conversation_id_seq', 4, true);
SELECT pg_catalog.setval('public.delivery_id_seq', 1, true);
SELECT pg_catalog.setval('public.erasure_id_seq', 1, true);
SELECT pg_catalog.setval('public.evidence_id_seq', 3, true);
SELECT pg_catalog.setval('public.experience_id_seq', 11, true);
SELECT pg_catalog.setval('public.experience_vector_id_seq', 7, true);
SELECT pg_catalog.setval('public.extraction_id_seq', 3, true);
SELECT pg_catalog.setval('public.index_progress_id_seq', 2, true);
SELECT pg_catalog.setval('public.installation_id_seq', 1, false);
SELECT pg_catalog.setval('public.learning_id_seq', 7, true);
SELECT pg_catalog.setval('public.limit_change_id_seq', 2, true);
SELECT pg_catalog.setval('public.message_id_seq', 8, true);
SELECT pg_catalog.setval('public.message_vector_id_seq', 8, true);
SELECT pg_catalog.setval('public.note_id_seq', 28, true);
SELECT pg_catalog.setval('public.note_source_id_seq', 6, true);
SELECT pg_catalog.setval('public.note_tag_id_seq', 5, true);
SELECT pg_catalog.setval('public.note_version_id_seq', 6, true);
SELECT pg_catalog.setval('public.placement_id_seq', 4, true);
SELECT pg_catalog.setval('public.receipt_id_seq', 13, true);
SELECT pg_catalog.setval('public.reflection_id_seq', 6, true);
SELECT pg_catalog.setval('public.scope_id_seq', 2, true);
SELECT pg_catalog.setval('public.search_index_id_seq', 1, true);
SELECT pg_catalog.setval('public.showing_id_seq', 2, true);
SELECT pg_catalog.setval('public.studied_scope_id_seq', 4, true);
SELECT pg_catalog.setval('public.study_id_seq', 7, true);
SELECT pg_catalog.setval('public.tortoise_migrations_id_seq', 10, true);
SELECT pg_catalog.setval('public.vector_id_seq', 27, true);
SELECT pg_catalog.setval('public.webhook_id_seq', 1, true);
ALTER TABLE ONLY public.agent_limit
    ADD CONSTRAINT agent_limit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.agent
    ADD CONSTRAINT agent_name_key UNIQUE (name);
ALTER TABLE ONLY public.agent
    ADD CONSTRAINT agent_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.api_key
    ADD CONSTRAINT api_key_digest_key UNIQUE (digest);
ALTER TABLE ONLY public.api_key
    ADD CONSTRAINT api_key_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.conversation
    ADD CONSTRAINT conversation_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.delivery
    ADD CONSTRAINT delivery_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.erasure
    ADD CONSTRAINT erasure_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.evidence
    ADD CONSTRAINT evidence_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.experience
    ADD CONSTRAINT experience_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.experience_vector
    ADD CONSTRAINT experience_vector_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.extraction
    ADD CONSTRAINT extraction_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.index_progress
    ADD CONSTRAINT index_progress_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.installation
    ADD CONSTRAINT installation_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.learning
    ADD CONSTRAINT learning_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.limit_change
    ADD CONSTRAINT limit_change_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.message
    ADD CONSTRAINT message_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.message_vector
    ADD CONSTRAINT message_vector_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.note
    ADD CONSTRAINT note_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.note_source
    ADD CONSTRAINT note_source_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.note_tag
    ADD CONSTRAINT note_tag_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.note_version
    ADD CONSTRAINT note_version_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.placement
    ADD CONSTRAINT placement_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.receipt
    ADD CONSTRAINT receipt_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.reflection
    ADD CONSTRAINT reflection_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.reflection
    ADD CONSTRAINT reflection_unfinished_for_key UNIQUE (unfinished_for);
ALTER TABLE ONLY public.scope
    ADD CONSTRAINT scope_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.search_index
    ADD CONSTRAINT search_index_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.showing
    ADD CONSTRAINT showing_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.studied_scope
    ADD CONSTRAINT studied_scope_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.study
    ADD CONSTRAINT study_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tortoise_migrations
    ADD CONSTRAINT tortoise_migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.agent_limit
    ADD CONSTRAINT uid_agent_limit_agent_i_c6b2b7 UNIQUE (agent_id, name);
ALTER TABLE ONLY public.conversation
    ADD CONSTRAINT uid_conversatio_scope_i_cabf2d UNIQUE (scope_id, name);
ALTER TABLE ONLY public.evidence
    ADD CONSTRAINT uid_evidence_note_id_527e51 UNIQUE (note_id, experience_id);
ALTER TABLE ONLY public.experience_vector
    ADD CONSTRAINT uid_experience__experie_925769 UNIQUE (experience_id, model);
ALTER TABLE ONLY public.experience
    ADD CONSTRAINT uid_experience_agent_i_4f529c UNIQUE (agent_id, source_key);
ALTER TABLE ONLY public.index_progress
    ADD CONSTRAINT uid_index_progr_agent_i_1bce5a UNIQUE (agent_id, target);
ALTER TABLE ONLY public.learning
    ADD CONSTRAINT uid_learning_reflect_2f255c UNIQUE (reflection_id, note_id);
ALTER TABLE ONLY public.message
    ADD CONSTRAINT uid_message_agent_i_f8320a UNIQUE (agent_id, source_key);
ALTER TABLE ONLY public.message
    ADD CONSTRAINT uid_message_convers_7b1787 UNIQUE (conversation_id, external_id);
ALTER TABLE ONLY public.message_vector
    ADD CONSTRAINT uid_message_vec_message_64526c UNIQUE (message_id, model);
ALTER TABLE ONLY public.note
    ADD CONSTRAINT uid_note_agent_i_294fae UNIQUE (agent_id, source_key);
ALTER TABLE ONLY public.note_source
    ADD CONSTRAINT uid_note_source_note_id_1712a9 UNIQUE (note_id, message_id);
ALTER TABLE ONLY public.note_version
    ADD CONSTRAINT uid_note_versio_note_id_a5911f UNIQUE (note_id, version);
ALTER TABLE ONLY public.receipt
    ADD CONSTRAINT uid_receipt_agent_i_f88ab6 UNIQUE (agent_id, key);
ALTER TABLE ONLY public.reflection
    ADD CONSTRAINT uid_reflection_agent_i_624aae UNIQUE (agent_id, source_key);
ALTER TABLE ONLY public.scope
    ADD CONSTRAINT uid_scope_agent_i_9d75e2 UNIQUE (agent_id, name);
ALTER TABLE ONLY public.showing
    ADD CONSTRAINT uid_showing_thought_148a5a UNIQUE (thought_id, note_id);
ALTER TABLE ONLY public.studied_scope
    ADD CONSTRAINT uid_studied_sco_reflect_ce59b6 UNIQUE (reflection_id, scope_id);
ALTER TABLE ONLY public.study
    ADD CONSTRAINT uid_study_reflect_94d5a3 UNIQUE (reflection_id, experience_id);
ALTER TABLE ONLY public.tortoise_migrations
    ADD CONSTRAINT uid_tortoise_mi_app_3803a5 UNIQUE (app, name);
ALTER TABLE ONLY public.vector
    ADD CONSTRAINT uid_vector_note_id_c882fe UNIQUE (note_id, model);
ALTER TABLE ONLY public.vector
    ADD CONSTRAINT vector_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.webhook
    ADD CONSTRAINT webhook_pkey PRIMARY KEY (id);
CREATE INDEX agent_outcome ON public.experience USING btree (agent_id, settled_at, id, succeeded) WHERE (((status)::text = 'CONFIRMED'::text) AND (succeeded IS NOT NULL));
CREATE INDEX idx_api_key_agent_i_71e85b ON public.api_key USING btree (agent_id, scope);
CREATE INDEX idx_conversatio_agent_i_8d3d06 ON public.conversation USING btree (agent_id, last_active_at, id);
CREATE INDEX idx_conversatio_agent_i_b7a5a1 ON public.conversation USING btree (agent_id, is_bulk, due_at);
CREATE INDEX idx_conversatio_scope_i_84410d ON public.conversation USING btree (scope_id, last_active_at, id);
CREATE INDEX idx_delivery_note_id_8cb810 ON public.delivery USING btree (note_id);
CREATE INDEX idx_delivery_reflect_398cb4 ON public.delivery USING btree (reflection_id);
CREATE INDEX idx_delivery_status_d9931b ON public.delivery USING btree (status, last_attempt_at);
CREATE INDEX idx_delivery_webhook_9af98c ON public.delivery USING btree (webhook_id, id);
CREATE INDEX idx_delivery_webhook_ce3181 ON public.delivery USING btree (webhook_id, next_attempt_at, id);
CREATE INDEX idx_delivery_webhook_ed0e69 ON public.delivery USING btree (webhook_id, last_attempt_at, id);
CREATE INDEX idx_erasure_agent_i_3bb460 ON public.erasure USING btree (agent_id, revision);
CREATE INDEX idx_erasure_note_id_0865a9 ON public.erasure USING btree (note_id);
CREATE INDEX idx_erasure_scope_i_b38e67 ON public.erasure USING btree (scope_id, revision);
CREATE INDEX idx_evidence_experie_e084f8 ON public.evidence USING btree (experience_id);
CREATE INDEX idx_experience_agent_i_22cd25 ON public.experience USING btree (agent_id, id);
CREATE INDEX idx_experience_agent_i_68ca4c ON public.experience USING btree (agent_id, studied, kind);
CREATE INDEX idx_experience_agent_i_ce445b ON public.experience USING btree (agent_id, revision);
CREATE INDEX idx_experience_scope_i_d4d8d2 ON public.experience USING btree (scope_id, id);
CREATE INDEX idx_experience_scope_i_dece2b ON public.experience USING btree (scope_id, revision);
CREATE INDEX idx_extraction_agent_i_685bcb ON public.extraction USING btree (agent_id, status, is_bulk, held, due_at);
CREATE INDEX idx_extraction_convers_f04c4f ON public.extraction USING btree (conversation_id, status);
CREATE INDEX idx_extraction_status_14a8c3 ON public.extraction USING btree (status, retry_at);
CREATE INDEX idx_learning_note_id_6d9e31 ON public.learning USING btree (note_id);
CREATE INDEX idx_limit_chang_agent_i_49cb3c ON public.limit_change USING btree (agent_id, id);
CREATE INDEX idx_limit_chang_key_id_ffa784 ON public.limit_change USING btree (key_id);
CREATE INDEX idx_message_agent_i_516b81 ON public.message USING btree (agent_id, revision);
CREATE INDEX idx_message_convers_a186fa ON public.message USING btree (conversation_id, id);
CREATE INDEX idx_message_scope_i_3a6262 ON public.message USING btree (scope_id, revision);
CREATE INDEX idx_note_agent_i_38397a ON public.note USING btree (agent_id, id);
CREATE INDEX idx_note_agent_i_3e8812 ON public.note USING btree (agent_id, revision);
CREATE INDEX idx_note_agent_i_a172c7 ON public.note USING btree (agent_id, kind, status, created_at, id);
CREATE INDEX idx_note_agent_i_a77ab1 ON public.note USING btree (agent_id, kind, status, weight, id);
CREATE INDEX idx_note_kind_8bd1d2 ON public.note USING btree (kind, id);
CREATE INDEX idx_note_reflect_3ef924 ON public.note USING btree (reflection_id);
CREATE INDEX idx_note_scope_i_80d961 ON public.note USING btree (scope_id, fingerprint);
CREATE INDEX idx_note_scope_i_d70d14 ON public.note USING btree (scope_id, revision);
CREATE INDEX idx_note_scope_i_ec1ea7 ON public.note USING btree (scope_id, kind, status, created_at, id);
CREATE INDEX idx_note_scope_i_f34a21 ON public.note USING btree (scope_id, kind, status, weight, id);
CREATE INDEX idx_note_source_message_4b638d ON public.note_source USING btree (message_id);
CREATE INDEX idx_note_superse_d3d065 ON public.note USING btree (superseded_by_id);
CREATE INDEX idx_note_tag_agent_i_64c65d ON public.note_tag USING btree (agent_id, digest, kind, status, weight, note_id);
CREATE INDEX idx_note_tag_agent_i_7fbe33 ON public.note_tag USING btree (agent_id, digest, kind, status, created_at, note_id);
CREATE INDEX idx_note_tag_note_id_d8915f ON public.note_tag USING btree (note_id);
CREATE INDEX idx_note_tag_scope_i_31d47e ON public.note_tag USING btree (scope_id, digest, kind, status, weight, note_id);
CREATE INDEX idx_note_tag_scope_i_4bef93 ON public.note_tag USING btree (scope_id, digest, kind, status, created_at, note_id);
CREATE INDEX idx_note_versio_agent_i_4033ee ON public.note_version USING btree (agent_id, until);
CREATE INDEX idx_note_versio_scope_i_d37c3e ON public.note_version USING btree (scope_id, until);
CREATE INDEX idx_placement_index_i_7994ed ON public.placement USING btree (index_id);
CREATE INDEX idx_placement_scope_i_12a8e3 ON public.placement USING btree (scope_id);
CREATE INDEX idx_receipt_created_8a2938 ON public.receipt USING btree (created_at);
CREATE INDEX idx_receipt_scope_i_f93e3a ON public.receipt USING btree (scope_id);
CREATE INDEX idx_reflection_agent_i_33d7f2 ON public.reflection USING btree (agent_id, id);
CREATE INDEX idx_reflection_status_bc05e1 ON public.reflection USING btree (status, due_at);
CREATE INDEX idx_scope_pending_acab23 ON public.scope USING btree (pending);
CREATE INDEX idx_showing_note_id_0894c2 ON public.showing USING btree (note_id, reinforced_from);
CREATE INDEX idx_showing_shown_a_2bd6cb ON public.showing USING btree (shown_at);
CREATE INDEX idx_studied_sco_scope_i_a1a847 ON public.studied_scope USING btree (scope_id);
CREATE INDEX idx_study_experie_42d821 ON public.study USING btree (experience_id);
CREATE INDEX idx_vector_agent_i_c57c7c ON public.vector USING btree (agent_id, id);
CREATE INDEX idx_webhook_agent_i_dea011 ON public.webhook USING btree (agent_id);
CREATE INDEX note_by_key ON public.note USING btree (agent_id, key, scope_id) WHERE (key IS NOT NULL);
CREATE INDEX open_goal ON public.experience USING btree (scope_id, status, id) WHERE (((status)::text = 'OPEN'::text) AND ((kind)::text = ANY ((ARRAY['GOAL'::character varying, 'EXPERIMENT'::character varying])::text[])));
CREATE INDEX open_promise_in_scope ON public.note USING btree (agent_id, kind, status, scope_id, overdue_at) WHERE (((kind)::text = 'PROMISE'::text) AND ((status)::text = 'OPEN'::text) AND (scope_id > 0));
CREATE INDEX scope_outcome ON public.experience USING btree (scope_id, settled_at, id, succeeded) WHERE (((status)::text = 'CONFIRMED'::text) AND (succeeded IS NOT NULL));
CREATE INDEX unannounced_promise ON public.note USING btree (overdue_at, id) WHERE ((overdue_at IS NOT NULL) AND (announced_at IS NULL));
ALTER TABLE ONLY public.agent_limit
    ADD CONSTRAINT agent_limit_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agent(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.api_key
    ADD CONSTRAINT api_key_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agent(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.conversation
    ADD CONSTRAINT conversation_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agent(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.delivery
    ADD CONSTRAINT delivery_note_id_fkey FOREIGN KEY (note_id) REFERENCES public.note(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.delivery
    ADD CONSTRAINT delivery_reflection_id_fkey FOREIGN KEY (reflection_id) REFERENCES public.reflection(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.delivery
    ADD CONSTRAINT delivery_webhook_id_fkey FOREIGN KEY (webhook_id) REFERENCES public.webhook(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.evidence
    ADD CONSTRAINT evidence_experience_id_fkey FOREIGN KEY (experience_id) REFERENCES public.experience(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.evidence
    ADD CONSTRAINT evidence_note_id_fkey FOREIGN KEY (note_id) REFERENCES public.note(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.experience
    ADD CONSTRAINT experience_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agent(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.experience_vector
    ADD CONSTRAINT experience_vector_experience_id_fkey FOREIGN KEY (experience_id) REFERENCES public.experience(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.extraction
    ADD CONSTRAINT extraction_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agent(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.extraction
    ADD CONSTRAINT extraction_conversation_id_fkey FOREIGN KEY (conversation_id) REFERENCES public.conversation(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.index_progress
    ADD CONSTRAINT index_progress_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agent(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.learning
    ADD CONSTRAINT learning_note_id_fkey FOREIGN KEY (note_id) REFERENCES public.note(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.learning
    ADD CONSTRAINT learning_reflection_id_fkey FOREIGN KEY (reflection_id) REFERENCES public.reflection(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.limit_change
    ADD CONSTRAINT limit_change_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agent(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.limit_change
    ADD CONSTRAINT limit_change_key_id_fkey FOREIGN KEY (key_id) REFERENCES public.api_key(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.message
    ADD CONSTRAINT message_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agent(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.message
    ADD CONSTRAINT message_conversation_id_fkey FOREIGN KEY (conversation_id) REFERENCES public.conversation(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.message_vector
    ADD CONSTRAINT message_vector_message_id_fkey FOREIGN KEY (message_id) REFERENCES public.message(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.note
    ADD CONSTRAINT note_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agent(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.note
    ADD CONSTRAINT note_reflection_id_fkey FOREIGN KEY (reflection_id) REFERENCES public.reflection(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.note_source
    ADD CONSTRAINT note_source_message_id_fkey FOREIGN KEY (message_id) REFERENCES public.message(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.note_source
    ADD CONSTRAINT note_source_note_id_fkey FOREIGN KEY (note_id) REFERENCES public.note(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.note
    ADD CONSTRAINT note_superseded_by_id_fkey FOREIGN KEY (superseded_by_id) REFERENCES public.note(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.note_tag
    ADD CONSTRAINT note_tag_note_id_fkey FOREIGN KEY (note_id) REFERENCES public.note(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.note_version
    ADD CONSTRAINT note_version_note_id_fkey FOREIGN KEY (note_id) REFERENCES public.note(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.placement
    ADD CONSTRAINT placement_index_id_fkey FOREIGN KEY (index_id) REFERENCES public.search_index(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.receipt
    ADD CONSTRAINT receipt_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agent(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.reflection
    ADD CONSTRAINT reflection_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agent(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.scope
    ADD CONSTRAINT scope_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agent(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.showing
    ADD CONSTRAINT showing_note_id_fkey FOREIGN KEY (note_id) REFERENCES public.note(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.showing
    ADD CONSTRAINT showing_thought_id_fkey FOREIGN KEY (thought_id) REFERENCES public.experience(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.studied_scope
    ADD CONSTRAINT studied_scope_reflection_id_fkey FOREIGN KEY (reflection_id) REFERENCES public.reflection(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.studied_scope
    ADD CONSTRAINT studied_scope_scope_id_fkey FOREIGN KEY (scope_id) REFERENCES public.scope(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.study
    ADD CONSTRAINT study_experience_id_fkey FOREIGN KEY (experience_id) REFERENCES public.experience(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.study
    ADD CONSTRAINT study_reflection_id_fkey FOREIGN KEY (reflection_id) REFERENCES public.reflection(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.vector
    ADD CONSTRAINT vector_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agent(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.vector
    ADD CONSTRAINT vector_note_id_fkey FOREIGN KEY (note_id) REFERENCES public.note(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.webhook
    ADD CONSTRAINT webhook_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agent(id) ON DELETE CASCADE;
