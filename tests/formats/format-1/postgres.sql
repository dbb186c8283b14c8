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
    revision bigint NOT NULL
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
    agent_id bigint
);
CREATE SEQUENCE public.api_key_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.api_key_id_seq OWNED BY public.api_key.id;
CREATE TABLE public.erasure (
    id bigint NOT NULL,
    agent_id bigint NOT NULL,
    note_id bigint,
    revision bigint NOT NULL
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
    agent_id bigint NOT NULL
);
CREATE SEQUENCE public.experience_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.experience_id_seq OWNED BY public.experience.id;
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
    token character varying(32) NOT NULL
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
    superseded_by_id bigint
);
CREATE SEQUENCE public.note_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.note_id_seq OWNED BY public.note.id;
CREATE TABLE public.receipt (
    id bigint NOT NULL,
    key character varying(255) NOT NULL,
    digest character varying(64) NOT NULL,
    result text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    agent_id bigint NOT NULL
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
    agent_id bigint NOT NULL
);
CREATE SEQUENCE public.reflection_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.reflection_id_seq OWNED BY public.reflection.id;
CREATE TABLE public.search_index (
    id bigint NOT NULL,
    uid character varying(128) NOT NULL,
    format integer NOT NULL,
    batches bigint NOT NULL
);
CREATE SEQUENCE public.search_index_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.search_index_id_seq OWNED BY public.search_index.id;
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
ALTER TABLE ONLY public.agent ALTER COLUMN id SET DEFAULT nextval('public.agent_id_seq'::regclass);
ALTER TABLE ONLY public.agent_limit ALTER COLUMN id SET DEFAULT nextval('public.agent_limit_id_seq'::regclass);
ALTER TABLE ONLY public.api_key ALTER COLUMN id SET DEFAULT nextval('public.api_key_id_seq'::regclass);
ALTER TABLE ONLY public.erasure ALTER COLUMN id SET DEFAULT nextval('public.erasure_id_seq'::regclass);
ALTER TABLE ONLY public.evidence ALTER COLUMN id SET DEFAULT nextval('public.evidence_id_seq'::regclass);
ALTER TABLE ONLY public.experience ALTER COLUMN id SET DEFAULT nextval('public.experience_id_seq'::regclass);
ALTER TABLE ONLY public.index_progress ALTER COLUMN id SET DEFAULT nextval('public.index_progress_id_seq'::regclass);
ALTER TABLE ONLY public.installation ALTER COLUMN id SET DEFAULT nextval('public.installation_id_seq'::regclass);
ALTER TABLE ONLY public.learning ALTER COLUMN id SET DEFAULT nextval('public.learning_id_seq'::regclass);
ALTER TABLE ONLY public.limit_change ALTER COLUMN id SET DEFAULT nextval('public.limit_change_id_seq'::regclass);
ALTER TABLE ONLY public.note ALTER COLUMN id SET DEFAULT nextval('public.note_id_seq'::regclass);
ALTER TABLE ONLY public.receipt ALTER COLUMN id SET DEFAULT nextval('public.receipt_id_seq'::regclass);
ALTER TABLE ONLY public.reflection ALTER COLUMN id SET DEFAULT nextval('public.reflection_id_seq'::regclass);
ALTER TABLE ONLY public.search_index ALTER COLUMN id SET DEFAULT nextval('public.search_index_id_seq'::regclass);
ALTER TABLE ONLY public.study ALTER COLUMN id SET DEFAULT nextval('public.study_id_seq'::regclass);
ALTER TABLE ONLY public.tortoise_migrations ALTER COLUMN id SET DEFAULT nextval('public.tortoise_migrations_id_seq'::regclass);
ALTER TABLE ONLY public.vector ALTER COLUMN id SET DEFAULT nextval('public.vector_id_seq'::regclass);
INSERT INTO public.agent VALUES (1, NULL, NULL, 'default', false, false, '2026-03-02 09:00:00+00', '2026-03-02 09:00:00+00', 0, 0, NULL, 0);
INSERT INTO public.agent VALUES (2, 1.5, NULL, 'ann', true, false, '2026-03-02 09:00:00+00', '2026-03-02 09:00:00+00', 1, 0, NULL, 10);
INSERT INTO public.agent_limit VALUES (1, 'refund', '99.50', 'USD', 2);
INSERT INTO public.api_key VALUES (1, 'ELYSIUM_OPERATOR_KEY', 'OPERATOR', '319a831e7fb5ec0528865c64450c3c5349c1c11745ed4645630538c82339cba4', true, '2026-03-02 09:00:00+00', NULL, NULL);
INSERT INTO public.api_key VALUES (2, 'test', 'AGENT', '3be43a77557a1fd66487419dcaccffe55a994eff6778b367a80aa568bc083914', false, '2026-03-02 09:00:00+00', NULL, 2);
INSERT INTO public.api_key VALUES (3, 'test', 'READER', '7a1a2689f0bce2a12577585c13c8f628e714c29839e3689288873af372220b7f', false, '2026-03-02 09:00:00+00', '2026-03-02 09:00:00+00', 2);
INSERT INTO public.erasure VALUES (1, 2, 6, 10);
INSERT INTO public.evidence VALUES (1, 1, 4);
INSERT INTO public.experience VALUES (1, 'MOVE', 'Refunded order 7', 'CONFIRMED', false, 'Twice', '2026-03-02 09:00:00+00', '2026-03-02 09:00:00+00', true, NULL, 2);
INSERT INTO public.experience VALUES (2, 'THOUGHT', 'Thought number 0', 'OPEN', NULL, NULL, '2026-03-02 09:00:00+00', NULL, true, NULL, 2);
INSERT INTO public.experience VALUES (3, 'THOUGHT', 'Thought number 1', 'OPEN', NULL, NULL, '2026-03-02 09:00:00+00', NULL, true, NULL, 2);
INSERT INTO public.experience VALUES (4, 'THOUGHT', 'Thought number 0', 'OPEN', NULL, NULL, '2026-03-02 09:00:00+00', NULL, false, NULL, 2);
INSERT INTO public.index_progress VALUES (1, 'elysium-e6c0210973d6f9ba-94ac6be8', 10, 2);
INSERT INTO public.installation VALUES (1, NULL, 9, 'e6c0210973d6f9ba');
INSERT INTO public.learning VALUES (1, false, 4, 1);
INSERT INTO public.learning VALUES (2, true, 5, 2);
INSERT INTO public.limit_change VALUES (1, 'refund', NULL, '99.50', 'USD', '2026-03-02 09:00:00+00', 2, 1);
INSERT INTO public.note VALUES (2, 'PERSON', 'Dana works at Birch', 'OPEN', 3, '["people"]', NULL, NULL, 'AGENT', 0, 0, NULL, 1, '2026-03-02 09:00:00+00', '2026-03-02 09:00:00+00', '2026-03-02 09:00:00+00', NULL, 'a3afd925591a0aa9e51588f9a430873285bec2fca5579c48ebff268c76b9e23a', '<c9022680f888674e>', 685.3974625007212, 2, 2, NULL, NULL);
INSERT INTO public.note VALUES (1, 'PERSON', 'Dana works at Acme', 'ARCHIVED', 3, '[]', '{"z":1,"a":["é"]}', NULL, 'AGENT', 0, 0, 'SUPERSEDED', 2, '2025-11-05 08:30:00.25+00', '2026-03-02 09:00:00+00', '2025-11-05 08:30:00.25+00', NULL, '8a8938f837c1af9219a34b9f82040de88613a8ed38eb427013f156ae4d453c9c', '', 681.4967681527273, 3, 2, NULL, 2);
INSERT INTO public.note VALUES (3, 'PROMISE', '周五之前把报告发给小王', 'OPEN', 5, '[]', NULL, '2026-04-01 00:00:00+00', 'AGENT', 0, 0, NULL, 1, '2026-03-02 09:00:00+00', '2026-03-02 09:00:00+00', '2026-03-02 09:00:00+00', NULL, 'a07ee946e1934632647974828fff7ab2351390fa35a4be98d159a2658ce33a4f', '', 686.1344280948873, 4, 2, NULL, NULL);
INSERT INTO public.note VALUES (4, 'LESSON', 'Check for an earlier refund', 'OPEN', 3, '[]', NULL, NULL, 'REFLECTION', 1, 0, NULL, 2, '2026-03-02 09:00:00+00', '2026-03-02 09:00:00+00', '2026-03-02 09:00:00+00', NULL, 'b7e0adfa94f19d43a390ebbed3a5a6cef46c32dce4a2feb7503e4e4069c45882', '', 685.8125, 6, 2, 1, NULL);
INSERT INTO public.note VALUES (5, 'LESSON', 'A quiet day.', 'OPEN', 2, '[]', NULL, NULL, 'CLOSING_REFLECTION', 0, 1, NULL, 2, '2026-03-02 09:00:00+00', '2026-03-02 09:00:00+00', '2026-03-02 09:00:00+00', NULL, '3d97031b0ee0beb389ee526b9a2292af5821c44cd85d64502bbead3d04cb9954', '', 684.2275374992788, 8, 2, 2, NULL);
INSERT INTO public.receipt VALUES (1, 'first', '250635f1270cf1742ea19fdd24d4507ae84fa957e2a3da061a93f21102622561', '[[2, "ADDED", [1]]]', '2026-03-02 09:00:00+00', 2);
INSERT INTO public.reflection VALUES (1, 'COMPLETED', NULL, 1, NULL, '2026-03-02 09:00:00+00', NULL, '2026-03-02 09:00:00+00', 'a0732543fb91b01491419740f824eadd', NULL, '2026-03-02 09:00:00+00', NULL, 'A quiet day.', NULL, NULL, NULL, NULL, 2);
INSERT INTO public.reflection VALUES (2, 'COMPLETED', NULL, 1, NULL, '2026-03-02 09:00:00+00', NULL, '2026-03-02 09:00:00+00', 'f827fee29e7822957e3708e999b8174e', NULL, '2026-03-02 09:00:00+00', NULL, 'A quiet day.', NULL, NULL, NULL, NULL, 2);
INSERT INTO public.reflection VALUES (3, 'PENDING', 2, 0, NULL, '2026-03-02 09:00:00+00', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2);
INSERT INTO public.search_index VALUES (1, 'elysium-e6c0210973d6f9ba-94ac6be8', 2, 5);
INSERT INTO public.study VALUES (1, true, 1, 1);
INSERT INTO public.study VALUES (2, true, 2, 1);
INSERT INTO public.study VALUES (3, true, 3, 1);
INSERT INTO public.tortoise_migrations VALUES (1, 'elysium', '0001_initial', '2026-12-25 09:39:39.557342+00');
SELECT pg_catalog.setval('public.agent_id_seq', 2, true);
SELECT pg_catalog.setval('public.agent_limit_id_seq', 1, true);
SELECT pg_catalog.setval('public.api_key_id_seq', 3, true);
SELECT pg_catalog.setval('public.erasure_id_seq', 1, true);
SELECT pg_catalog.setval('public.evidence_id_seq', 1, true);
SELECT pg_catalog.setval('public.experience_id_seq', 4, true);
SELECT pg_catalog.setval('public.index_progress_id_seq', 5, true);
SELECT pg_catalog.setval('public.installation_id_seq', 1, false);
SELECT pg_catalog.setval('public.learning_id_seq', 2, true);
SELECT pg_catalog.setval('public.limit_change_id_seq', 1, true);
SELECT pg_catalog.setval('public.note_id_seq', 6, true);
SELECT pg_catalog.setval('public.receipt_id_seq', 1, true);
SELECT pg_catalog.setval('public.reflection_id_seq', 3, true);
SELECT pg_catalog.setval('public.search_index_id_seq', 1, false);
SELECT pg_catalog.setval('public.study_id_seq', 3, true);
SELECT pg_catalog.setval('public.tortoise_migrations_id_seq', 1, true);
SELECT pg_catalog.setval('public.vector_id_seq', 1, false);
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
ALTER TABLE ONLY public.erasure
    ADD CONSTRAINT erasure_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.evidence
    ADD CONSTRAINT evidence_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.experience
    ADD CONSTRAINT experience_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.index_progress
    ADD CONSTRAINT index_progress_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.installation
    ADD CONSTRAINT installation_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.learning
    ADD CONSTRAINT learning_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.limit_change
    ADD CONSTRAINT limit_change_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.note
    ADD CONSTRAINT note_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.receipt
    ADD CONSTRAINT receipt_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.reflection
    ADD CONSTRAINT reflection_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.reflection
    ADD CONSTRAINT reflection_unfinished_for_key UNIQUE (unfinished_for);
ALTER TABLE ONLY public.search_index
    ADD CONSTRAINT search_index_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.study
    ADD CONSTRAINT study_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tortoise_migrations
    ADD CONSTRAINT tortoise_migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.agent_limit
    ADD CONSTRAINT uid_agent_limit_agent_i_c6b2b7 UNIQUE (agent_id, name);
ALTER TABLE ONLY public.evidence
    ADD CONSTRAINT uid_evidence_note_id_527e51 UNIQUE (note_id, experience_id);
ALTER TABLE ONLY public.experience
    ADD CONSTRAINT uid_experience_agent_i_4f529c UNIQUE (agent_id, source_key);
ALTER TABLE ONLY public.index_progress
    ADD CONSTRAINT uid_index_progr_agent_i_1bce5a UNIQUE (agent_id, target);
ALTER TABLE ONLY public.learning
    ADD CONSTRAINT uid_learning_reflect_2f255c UNIQUE (reflection_id, note_id);
ALTER TABLE ONLY public.note
    ADD CONSTRAINT uid_note_agent_i_294fae UNIQUE (agent_id, source_key);
ALTER TABLE ONLY public.receipt
    ADD CONSTRAINT uid_receipt_agent_i_f88ab6 UNIQUE (agent_id, key);
ALTER TABLE ONLY public.reflection
    ADD CONSTRAINT uid_reflection_agent_i_624aae UNIQUE (agent_id, source_key);
ALTER TABLE ONLY public.study
    ADD CONSTRAINT uid_study_reflect_94d5a3 UNIQUE (reflection_id, experience_id);
ALTER TABLE ONLY public.tortoise_migrations
    ADD CONSTRAINT uid_tortoise_mi_app_3803a5 UNIQUE (app, name);
ALTER TABLE ONLY public.vector
    ADD CONSTRAINT uid_vector_note_id_c882fe UNIQUE (note_id, model);
ALTER TABLE ONLY public.vector
    ADD CONSTRAINT vector_pkey PRIMARY KEY (id);
CREATE INDEX idx_api_key_agent_i_d2bbfb ON public.api_key USING btree (agent_id);
CREATE INDEX idx_erasure_agent_i_3bb460 ON public.erasure USING btree (agent_id, revision);
CREATE INDEX idx_evidence_experie_e084f8 ON public.evidence USING btree (experience_id);
CREATE INDEX idx_experience_agent_i_22cd25 ON public.experience USING btree (agent_id, id);
CREATE INDEX idx_experience_agent_i_68ca4c ON public.experience USING btree (agent_id, studied, kind);
CREATE INDEX idx_learning_note_id_6d9e31 ON public.learning USING btree (note_id);
CREATE INDEX idx_limit_chang_agent_i_49cb3c ON public.limit_change USING btree (agent_id, id);
CREATE INDEX idx_limit_chang_key_id_ffa784 ON public.limit_change USING btree (key_id);
CREATE INDEX idx_note_agent_i_0135fc ON public.note USING btree (agent_id, kind, created_at, id);
CREATE INDEX idx_note_agent_i_16bda2 ON public.note USING btree (agent_id, created_at, id);
CREATE INDEX idx_note_agent_i_179b65 ON public.note USING btree (agent_id, kind, status);
CREATE INDEX idx_note_agent_i_38397a ON public.note USING btree (agent_id, id);
CREATE INDEX idx_note_agent_i_3e8812 ON public.note USING btree (agent_id, revision);
CREATE INDEX idx_note_agent_i_798450 ON public.note USING btree (agent_id, weight, id);
CREATE INDEX idx_note_agent_i_9761d7 ON public.note USING btree (agent_id, fingerprint);
CREATE INDEX idx_note_kind_8bd1d2 ON public.note USING btree (kind, id);
CREATE INDEX idx_note_reflect_3ef924 ON public.note USING btree (reflection_id);
CREATE INDEX idx_note_superse_d3d065 ON public.note USING btree (superseded_by_id);
CREATE INDEX idx_receipt_created_8a2938 ON public.receipt USING btree (created_at);
CREATE INDEX idx_reflection_agent_i_33d7f2 ON public.reflection USING btree (agent_id, id);
CREATE INDEX idx_reflection_status_bc05e1 ON public.reflection USING btree (status, due_at);
CREATE INDEX idx_study_experie_42d821 ON public.study USING btree (experience_id);
CREATE INDEX idx_vector_agent_i_c57c7c ON public.vector USING btree (agent_id, id);
ALTER TABLE ONLY public.agent_limit
    ADD CONSTRAINT agent_limit_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agent(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.api_key
    ADD CONSTRAINT api_key_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agent(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.evidence
    ADD CONSTRAINT evidence_experience_id_fkey FOREIGN KEY (experience_id) REFERENCES public.experience(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.evidence
    ADD CONSTRAINT evidence_note_id_fkey FOREIGN KEY (note_id) REFERENCES public.note(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.experience
    ADD CONSTRAINT experience_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agent(id) ON DELETE CASCADE;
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
ALTER TABLE ONLY public.note
    ADD CONSTRAINT note_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agent(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.note
    ADD CONSTRAINT note_reflection_id_fkey FOREIGN KEY (reflection_id) REFERENCES public.reflection(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.note
    ADD CONSTRAINT note_superseded_by_id_fkey FOREIGN KEY (superseded_by_id) REFERENCES public.note(id) ON DELETE SET NULL;
ALTER TABLE ONLY public.receipt
    ADD CONSTRAINT receipt_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agent(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.reflection
    ADD CONSTRAINT reflection_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agent(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.study
    ADD CONSTRAINT study_experience_id_fkey FOREIGN KEY (experience_id) REFERENCES public.experience(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.study
    ADD CONSTRAINT study_reflection_id_fkey FOREIGN KEY (reflection_id) REFERENCES public.reflection(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.vector
    ADD CONSTRAINT vector_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agent(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.vector
    ADD CONSTRAINT vector_note_id_fkey FOREIGN KEY (note_id) REFERENCES public.note(id) ON DELETE CASCADE;
