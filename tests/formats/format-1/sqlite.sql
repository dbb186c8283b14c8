BEGIN TRANSACTION;
CREATE TABLE "agent" (
    "id" INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL,
    "reflection_hours" REAL,
    "reflection_min_thoughts" INT,
    "name" VARCHAR(64) NOT NULL UNIQUE,
    "paused" INT NOT NULL,
    "self_reflects" INT NOT NULL,
    "created_at" TIMESTAMP NOT NULL,
    "period_started_at" TIMESTAMP NOT NULL,
    "new_thoughts" INT NOT NULL,
    "failures" INT NOT NULL,
    "retry_at" TIMESTAMP,
    "revision" BIGINT NOT NULL
);
INSERT INTO "agent" VALUES(1,NULL,NULL,'default',0,0,'2026-03-02 09:00:00+00:00','2026-03-02 09:00:00+00:00',0,0,NULL,0);
INSERT INTO "agent" VALUES(2,1.5,NULL,'ann',1,0,'2026-03-02 09:00:00+00:00','2026-03-02 09:00:00+00:00',1,0,NULL,10);
CREATE TABLE "agent_limit" (
    "id" INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL,
    "name" VARCHAR(64) NOT NULL,
    "maximum" TEXT NOT NULL,
    "unit" VARCHAR(64),
    "agent_id" BIGINT NOT NULL REFERENCES "agent" ("id") ON DELETE CASCADE,
    CONSTRAINT "uid_agent_limit_agent_i_c6b2b7" UNIQUE ("agent_id", "name")
);
INSERT INTO "agent_limit" VALUES(1,'refund','99.50','USD',2);
CREATE TABLE "api_key" (
    "id" INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL,
    "name" VARCHAR(64) NOT NULL,
    "role" VARCHAR(32) NOT NULL  /* OPERATOR: OPERATOR\nAGENT: AGENT\nREADER: READER */,
    "digest" VARCHAR(64) NOT NULL UNIQUE,
    "from_environment" INT NOT NULL,
    "created_at" TIMESTAMP NOT NULL,
    "revoked_at" TIMESTAMP,
    "agent_id" BIGINT REFERENCES "agent" ("id") ON DELETE CASCADE
);
INSERT INTO "api_key" VALUES(1,'ELYSIUM_OPERATOR_KEY','OPERATOR','319a831e7fb5ec0528865c64450c3c5349c1c11745ed4645630538c82339cba4',1,'2026-03-02 09:00:00+00:00',NULL,NULL);
INSERT INTO "api_key" VALUES(2,'test','AGENT','6220704f1dc20c2eb6b435d0776b935526dc61b994a24e7305f472fa9d5224cc',0,'2026-03-02 09:00:00+00:00',NULL,2);
INSERT INTO "api_key" VALUES(3,'test','READER','a6c1b27521d225d25f778999baab16de5ae838030ca5bb46ad4323c2303ea5ef',0,'2026-03-02 09:00:00+00:00','2026-03-02 09:00:00+00:00',2);
CREATE TABLE "erasure" (
    "id" INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL,
    "agent_id" BIGINT NOT NULL,
    "note_id" BIGINT,
    "revision" BIGINT NOT NULL
);
INSERT INTO "erasure" VALUES(1,2,6,10);
CREATE TABLE "evidence" (
    "id" INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL,
    "experience_id" BIGINT NOT NULL REFERENCES "experience" ("id") ON DELETE CASCADE,
    "note_id" BIGINT NOT NULL REFERENCES "note" ("id") ON DELETE CASCADE,
    CONSTRAINT "uid_evidence_note_id_527e51" UNIQUE ("note_id", "experience_id")
);
INSERT INTO "evidence" VALUES(1,1,4);
CREATE TABLE "experience" (
    "id" INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL,
    "kind" VARCHAR(32) NOT NULL  /* THOUGHT: THOUGHT\nMOVE: MOVE\nEXPERIMENT: EXPERIMENT\nGOAL: GOAL */,
    "text" TEXT NOT NULL,
    "status" VARCHAR(32) NOT NULL  /* OPEN: OPEN\nCONFIRMED: CONFIRMED\nDROPPED: DROPPED */,
    "succeeded" INT,
    "result" TEXT,
    "created_at" TIMESTAMP NOT NULL,
    "settled_at" TIMESTAMP,
    "studied" INT NOT NULL,
    "source_key" VARCHAR(64),
    "agent_id" BIGINT NOT NULL REFERENCES "agent" ("id") ON DELETE CASCADE,
    CONSTRAINT "uid_experience_agent_i_4f529c" UNIQUE ("agent_id", "source_key")
);
INSERT INTO "experience" VALUES(1,'MOVE','Refunded order 7','CONFIRMED',0,'Twice','2026-03-02 09:00:00+00:00','2026-03-02 09:00:00+00:00',1,NULL,2);
INSERT INTO "experience" VALUES(2,'THOUGHT','Thought number 0','OPEN',NULL,NULL,'2026-03-02 09:00:00+00:00',NULL,1,NULL,2);
INSERT INTO "experience" VALUES(3,'THOUGHT','Thought number 1','OPEN',NULL,NULL,'2026-03-02 09:00:00+00:00',NULL,1,NULL,2);
INSERT INTO "experience" VALUES(4,'THOUGHT','Thought number 0','OPEN',NULL,NULL,'2026-03-02 09:00:00+00:00',NULL,0,NULL,2);
CREATE TABLE "index_progress" (
    "id" INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL,
    "target" VARCHAR(128) NOT NULL,
    "revision" BIGINT NOT NULL,
    "agent_id" BIGINT NOT NULL REFERENCES "agent" ("id") ON DELETE CASCADE,
    CONSTRAINT "uid_index_progr_agent_i_1bce5a" UNIQUE ("agent_id", "target")
);
INSERT INTO "index_progress" VALUES(1,'elysium-5ca4576b69619c5f-cfa515e0',10,2);
CREATE TABLE "installation" (
    "id" INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL,
    "reflection_hours" REAL,
    "reflection_min_thoughts" INT,
    "token" VARCHAR(32) NOT NULL
);
INSERT INTO "installation" VALUES(1,NULL,9,'5ca4576b69619c5f');
CREATE TABLE "learning" (
    "id" INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL,
    "from_closing" INT NOT NULL,
    "note_id" BIGINT NOT NULL REFERENCES "note" ("id") ON DELETE CASCADE,
    "reflection_id" BIGINT NOT NULL REFERENCES "reflection" ("id") ON DELETE CASCADE,
    CONSTRAINT "uid_learning_reflect_2f255c" UNIQUE ("reflection_id", "note_id")
);
INSERT INTO "learning" VALUES(1,0,4,1);
INSERT INTO "learning" VALUES(2,1,5,2);
CREATE TABLE "limit_change" (
    "id" INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL,
    "name" VARCHAR(64) NOT NULL,
    "before" TEXT,
    "after" TEXT,
    "unit" VARCHAR(64),
    "created_at" TIMESTAMP NOT NULL,
    "agent_id" BIGINT NOT NULL REFERENCES "agent" ("id") ON DELETE CASCADE,
    "key_id" BIGINT NOT NULL REFERENCES "api_key" ("id") ON DELETE CASCADE
);
INSERT INTO "limit_change" VALUES(1,'refund',NULL,'99.50','USD','2026-03-02 09:00:00+00:00',2,1);
CREATE TABLE "note" (
    "id" INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL,
    "kind" VARCHAR(32) NOT NULL  /* PROMISE: PROMISE\nPERSON: PERSON\nOUTCOME: OUTCOME\nWORLDVIEW: WORLDVIEW\nTHREAD: THREAD\nIDEA: IDEA\nLESSON: LESSON */,
    "text" TEXT NOT NULL,
    "status" VARCHAR(32) NOT NULL  /* OPEN: OPEN\nKEPT: KEPT\nBROKEN: BROKEN\nARCHIVED: ARCHIVED */,
    "importance" SMALLINT NOT NULL,
    "tags_json" TEXT NOT NULL,
    "metadata_json" TEXT,
    "due_at" TIMESTAMP,
    "origin" VARCHAR(32) NOT NULL  /* AGENT: AGENT\nOPERATOR: OPERATOR\nIMPORT: IMPORT\nREFLECTION: REFLECTION\nCLOSING_REFLECTION: CLOSING_REFLECTION */,
    "helpful" INT NOT NULL,
    "harmful" INT NOT NULL,
    "archive_reason" VARCHAR(32)   /* REQUESTED: REQUESTED\nBOOK_FULL: BOOK_FULL\nSUPERSEDED: SUPERSEDED */,
    "version" INT NOT NULL,
    "created_at" TIMESTAMP NOT NULL,
    "updated_at" TIMESTAMP NOT NULL,
    "reinforced_at" TIMESTAMP NOT NULL,
    "source_key" VARCHAR(64),
    "fingerprint" VARCHAR(64) NOT NULL,
    "tag_digests" TEXT NOT NULL,
    "weight" REAL NOT NULL,
    "revision" BIGINT NOT NULL,
    "agent_id" BIGINT NOT NULL REFERENCES "agent" ("id") ON DELETE CASCADE,
    "reflection_id" BIGINT REFERENCES "reflection" ("id") ON DELETE SET NULL,
    "superseded_by_id" BIGINT REFERENCES "note" ("id") ON DELETE SET NULL,
    CONSTRAINT "uid_note_agent_i_294fae" UNIQUE ("agent_id", "source_key")
);
INSERT INTO "note" VALUES(1,'PERSON','Dana works at Acme','ARCHIVED',3,'[]','{"z":1,"a":["é"]}',NULL,'AGENT',0,0,'SUPERSEDED',2,'2025-11-05 08:30:00.250000+00:00','2026-03-02 09:00:00+00:00','2025-11-05 08:30:00.250000+00:00',NULL,'8a8938f837c1af9219a34b9f82040de88613a8ed38eb427013f156ae4d453c9c','',6.81496768152727327126e+02,3,2,NULL,2);
INSERT INTO "note" VALUES(2,'PERSON','Dana works at Birch','OPEN',3,'["people"]',NULL,NULL,'AGENT',0,0,NULL,1,'2026-03-02 09:00:00+00:00','2026-03-02 09:00:00+00:00','2026-03-02 09:00:00+00:00',NULL,'a3afd925591a0aa9e51588f9a430873285bec2fca5579c48ebff268c76b9e23a','<c9022680f888674e>',6.85397462500721189838e+02,2,2,NULL,NULL);
INSERT INTO "note" VALUES(3,'PROMISE','周五之前把报告发给小王','OPEN',5,'[]',NULL,'2026-04-01 00:00:00+00:00','AGENT',0,0,NULL,1,'2026-03-02 09:00:00+00:00','2026-03-02 09:00:00+00:00','2026-03-02 09:00:00+00:00',NULL,'a07ee946e1934632647974828fff7ab2351390fa35a4be98d159a2658ce33a4f','',6.86134428094887312016e+02,4,2,NULL,NULL);
INSERT INTO "note" VALUES(4,'LESSON','Check for an earlier refund','OPEN',3,'[]',NULL,NULL,'REFLECTION',1,0,NULL,2,'2026-03-02 09:00:00+00:00','2026-03-02 09:00:00+00:00','2026-03-02 09:00:00+00:00',NULL,'b7e0adfa94f19d43a390ebbed3a5a6cef46c32dce4a2feb7503e4e4069c45882','',685.8125,6,2,1,NULL);
INSERT INTO "note" VALUES(5,'LESSON','A quiet day.','OPEN',2,'[]',NULL,NULL,'CLOSING_REFLECTION',0,1,NULL,2,'2026-03-02 09:00:00+00:00','2026-03-02 09:00:00+00:00','2026-03-02 09:00:00+00:00',NULL,'3d97031b0ee0beb389ee526b9a2292af5821c44cd85d64502bbead3d04cb9954','',6.84227537499278810157e+02,8,2,2,NULL);
CREATE TABLE "receipt" (
    "id" INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL,
    "key" VARCHAR(255) NOT NULL,
    "digest" VARCHAR(64) NOT NULL,
    "result" TEXT NOT NULL,
    "created_at" TIMESTAMP NOT NULL,
    "agent_id" BIGINT NOT NULL REFERENCES "agent" ("id") ON DELETE CASCADE,
    CONSTRAINT "uid_receipt_agent_i_f88ab6" UNIQUE ("agent_id", "key")
);
INSERT INTO "receipt" VALUES(1,'first','250635f1270cf1742ea19fdd24d4507ae84fa957e2a3da061a93f21102622561','[[2, "ADDED", [1]]]','2026-03-02 09:00:00+00:00',2);
CREATE TABLE "reflection" (
    "id" INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL,
    "status" VARCHAR(32) NOT NULL  /* PENDING: PENDING\nRUNNING: RUNNING\nCOMPLETED: COMPLETED\nFAILED: FAILED */,
    "unfinished_for" BIGINT  UNIQUE,
    "attempts" INT NOT NULL,
    "last_error" TEXT,
    "due_at" TIMESTAMP NOT NULL,
    "retry_at" TIMESTAMP,
    "claimed_at" TIMESTAMP,
    "claim_secret" VARCHAR(64),
    "expires_at" TIMESTAMP,
    "ended_at" TIMESTAMP,
    "draft" TEXT,
    "closing" TEXT,
    "model" TEXT,
    "prompt_tokens" INT,
    "completion_tokens" INT,
    "source_key" VARCHAR(64),
    "agent_id" BIGINT NOT NULL REFERENCES "agent" ("id") ON DELETE CASCADE,
    CONSTRAINT "uid_reflection_agent_i_624aae" UNIQUE ("agent_id", "source_key")
);
INSERT INTO "reflection" VALUES(1,'COMPLETED',NULL,1,NULL,'2026-03-02 09:00:00+00:00',NULL,'2026-03-02 09:00:00+00:00','4e8ef91108160cb5af681fdcdbcabda2',NULL,'2026-03-02 09:00:00+00:00',NULL,'A quiet day.',NULL,NULL,NULL,NULL,2);
INSERT INTO "reflection" VALUES(2,'COMPLETED',NULL,1,NULL,'2026-03-02 09:00:00+00:00',NULL,'2026-03-02 09:00:00+00:00','05aa0f4a86e8d0ef534956fee833cd91',NULL,'2026-03-02 09:00:00+00:00',NULL,'A quiet day.',NULL,NULL,NULL,NULL,2);
INSERT INTO "reflection" VALUES(3,'PENDING',2,0,NULL,'2026-03-02 09:00:00+00:00',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2);
CREATE TABLE "search_index" (
    "id" INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL,
    "uid" VARCHAR(128) NOT NULL,
    "format" INT NOT NULL,
    "batches" BIGINT NOT NULL
);
INSERT INTO "search_index" VALUES(1,'elysium-5ca4576b69619c5f-cfa515e0',2,4);
CREATE TABLE "study" (
    "id" INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL,
    "closes" INT NOT NULL,
    "experience_id" BIGINT NOT NULL REFERENCES "experience" ("id") ON DELETE CASCADE,
    "reflection_id" BIGINT NOT NULL REFERENCES "reflection" ("id") ON DELETE CASCADE,
    CONSTRAINT "uid_study_reflect_94d5a3" UNIQUE ("reflection_id", "experience_id")
);
INSERT INTO "study" VALUES(1,1,1,1);
INSERT INTO "study" VALUES(2,1,2,1);
INSERT INTO "study" VALUES(3,1,3,1);
CREATE TABLE "tortoise_migrations" (
    "id" INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL,
    "app" VARCHAR(255) NOT NULL,
    "name" VARCHAR(255) NOT NULL,
    "applied_at" TIMESTAMP NOT NULL,
    CONSTRAINT "uid_tortoise_mi_app_3803a5" UNIQUE ("app", "name")
);
INSERT INTO "tortoise_migrations" VALUES(1,'elysium','0001_initial','2026-12-25 09:39:36.663796+00:00');
CREATE TABLE "vector" (
    "id" INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL,
    "model" VARCHAR(128) NOT NULL,
    "data" BLOB NOT NULL,
    "agent_id" BIGINT NOT NULL REFERENCES "agent" ("id") ON DELETE CASCADE,
    "note_id" BIGINT NOT NULL REFERENCES "note" ("id") ON DELETE CASCADE,
    CONSTRAINT "uid_vector_note_id_c882fe" UNIQUE ("note_id", "model")
);
CREATE INDEX "idx_api_key_agent_i_d2bbfb" ON "api_key" ("agent_id");
CREATE INDEX "idx_erasure_agent_i_3bb460" ON "erasure" ("agent_id", "revision");
CREATE INDEX "idx_experience_agent_i_22cd25" ON "experience" ("agent_id", "id");
CREATE INDEX "idx_experience_agent_i_68ca4c" ON "experience" ("agent_id", "studied", "kind");
CREATE INDEX "idx_limit_chang_agent_i_49cb3c" ON "limit_change" ("agent_id", "id");
CREATE INDEX "idx_limit_chang_key_id_ffa784" ON "limit_change" ("key_id");
CREATE INDEX "idx_receipt_created_8a2938" ON "receipt" ("created_at");
CREATE INDEX "idx_reflection_agent_i_33d7f2" ON "reflection" ("agent_id", "id");
CREATE INDEX "idx_reflection_status_bc05e1" ON "reflection" ("status", "due_at");
CREATE INDEX "idx_note_agent_i_38397a" ON "note" ("agent_id", "id");
CREATE INDEX "idx_note_agent_i_179b65" ON "note" ("agent_id", "kind", "status");
CREATE INDEX "idx_note_agent_i_0135fc" ON "note" ("agent_id", "kind", "created_at", "id");
CREATE INDEX "idx_note_agent_i_9761d7" ON "note" ("agent_id", "fingerprint");
CREATE INDEX "idx_note_agent_i_16bda2" ON "note" ("agent_id", "created_at", "id");
CREATE INDEX "idx_note_agent_i_798450" ON "note" ("agent_id", "weight", "id");
CREATE INDEX "idx_note_agent_i_3e8812" ON "note" ("agent_id", "revision");
CREATE INDEX "idx_note_kind_8bd1d2" ON "note" ("kind", "id");
CREATE INDEX "idx_note_reflect_3ef924" ON "note" ("reflection_id");
CREATE INDEX "idx_note_superse_d3d065" ON "note" ("superseded_by_id");
CREATE INDEX "idx_evidence_experie_e084f8" ON "evidence" ("experience_id");
CREATE INDEX "idx_learning_note_id_6d9e31" ON "learning" ("note_id");
CREATE INDEX "idx_study_experie_42d821" ON "study" ("experience_id");
CREATE INDEX "idx_vector_agent_i_c57c7c" ON "vector" ("agent_id", "id");
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('tortoise_migrations',1);
INSERT INTO "sqlite_sequence" VALUES('installation',1);
INSERT INTO "sqlite_sequence" VALUES('agent',2);
INSERT INTO "sqlite_sequence" VALUES('api_key',3);
INSERT INTO "sqlite_sequence" VALUES('search_index',1);
INSERT INTO "sqlite_sequence" VALUES('agent_limit',1);
INSERT INTO "sqlite_sequence" VALUES('limit_change',1);
INSERT INTO "sqlite_sequence" VALUES('note',6);
INSERT INTO "sqlite_sequence" VALUES('receipt',1);
INSERT INTO "sqlite_sequence" VALUES('experience',4);
INSERT INTO "sqlite_sequence" VALUES('index_progress',4);
INSERT INTO "sqlite_sequence" VALUES('reflection',3);
INSERT INTO "sqlite_sequence" VALUES('study',3);
INSERT INTO "sqlite_sequence" VALUES('evidence',1);
INSERT INTO "sqlite_sequence" VALUES('learning',2);
INSERT INTO "sqlite_sequence" VALUES('erasure',1);
COMMIT;
