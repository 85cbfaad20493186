-- A server's database after one finished job, and a kill during a second one.
PRAGMA foreign_keys = OFF;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE frames (
    job_id TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
    id     INTEGER NOT NULL,
    event  TEXT NOT NULL,
    data   TEXT NOT NULL, -- JSON
    PRIMARY KEY (job_id, id)
) STRICT;
INSERT INTO "frames" VALUES('61ca9064a60d4387b872dbd693d6395c',1,'job.started','{"kind":"job_started","job_id":"61ca9064a60d4387b872dbd693d6395c","time":"2026-12-25T21:28:00.911373Z","tck_id":"kit","network":"open","tests":[{"index":0,"test_id":"main","test_name":"Main","steps":1,"skipped":false}]}');
INSERT INTO "frames" VALUES('61ca9064a60d4387b872dbd693d6395c',2,'test.started','{"kind":"test_started","job_id":"61ca9064a60d4387b872dbd693d6395c","time":"2026-12-25T21:28:00.958876Z","test_id":"main","index":0,"attempt":1}');
INSERT INTO "frames" VALUES('61ca9064a60d4387b872dbd693d6395c',3,'step.started','{"kind":"step_started","job_id":"61ca9064a60d4387b872dbd693d6395c","time":"2026-12-25T21:28:00.959689Z","test_id":"main","test_index":0,"step_id":"say","step_type":"util/log","position":"execution/0","top_position":"execution/0","attempt":1,"checkpoint":null,"step_index":0,"step_name":"main[say]:util/log","phase":"execution","inputs":{"message":"hello"}}');
INSERT INTO "frames" VALUES('61ca9064a60d4387b872dbd693d6395c',4,'step.completed','{"kind":"step_completed","job_id":"61ca9064a60d4387b872dbd693d6395c","time":"2026-12-25T21:28:00.973692Z","test_id":"main","test_index":0,"step_id":"say","step_type":"util/log","position":"execution/0","top_position":"execution/0","attempt":1,"checkpoint":null,"result":{"step_name":"main[say]:util/log","step_type":"util/log","cac":[],"phase":"EXECUTION","status":"PASSED","started_at":"2026-12-25T21:28:00.959689Z","finished_at":"2026-12-25T21:28:00.973692Z","duration_s":0.014003,"inputs":{"message":"hello"},"output":null,"request":null,"response":null,"exchanges":[],"assertions":[],"nested_declared":0,"error":null,"error_code":null,"error_origin":null,"error_context":null,"error_traceback":null}}');
INSERT INTO "frames" VALUES('61ca9064a60d4387b872dbd693d6395c',5,'test.completed','{"kind":"test_completed","job_id":"61ca9064a60d4387b872dbd693d6395c","time":"2026-12-25T21:28:00.974554Z","index":0,"attempt":1,"result":{"test_id":"main","test_name":"Main","dataspace_version":null,"status":"COMPLETED","execution":[{"step_name":"main[say]:util/log","step_type":"util/log","cac":[],"phase":"EXECUTION","status":"PASSED","started_at":"2026-12-25T21:28:00.959689Z","finished_at":"2026-12-25T21:28:00.973692Z","duration_s":0.014003,"inputs":{"message":"hello"},"output":null,"request":null,"response":null,"exchanges":[],"assertions":[],"nested_declared":0,"error":null,"error_code":null,"error_origin":null,"error_context":null,"error_traceback":null}],"started_at":"2026-12-25T21:28:00.958876Z","finished_at":"2026-12-25T21:28:00.974554Z","total_duration_s":0.015678,"assertion_summary":{"declared":0,"total":0,"passed":0,"failed_hard":0,"failed_soft":0},"metadata":{},"callback_results":[],"error":null}}');
INSERT INTO "frames" VALUES('61ca9064a60d4387b872dbd693d6395c',6,'job.completed','{"kind":"job_completed","job_id":"61ca9064a60d4387b872dbd693d6395c","time":"2026-12-25T21:28:01.008992Z","status":"COMPLETED"}');
INSERT INTO "frames" VALUES('f28985c4c8c94009ac223b6953d493bf',1,'job.started','{"kind":"job_started","job_id":"f28985c4c8c94009ac223b6953d493bf","time":"2026-12-25T21:28:01.089744Z","tck_id":"main","network":"open","tests":[{"index":0,"test_id":"main","test_name":"Main","steps":1,"skipped":false}]}');
INSERT INTO "frames" VALUES('f28985c4c8c94009ac223b6953d493bf',2,'test.started','{"kind":"test_started","job_id":"f28985c4c8c94009ac223b6953d493bf","time":"2026-12-25T21:28:01.113524Z","test_id":"main","index":0,"attempt":1}');
INSERT INTO "frames" VALUES('f28985c4c8c94009ac223b6953d493bf',3,'step.started','{"kind":"step_started","job_id":"f28985c4c8c94009ac223b6953d493bf","time":"2026-12-25T21:28:01.114191Z","test_id":"main","test_index":0,"step_id":"nap","step_type":"flow/delay","position":"execution/0","top_position":"execution/0","attempt":1,"checkpoint":null,"step_index":0,"step_name":"main[nap]:flow/delay","phase":"execution","inputs":{"seconds":100}}');
CREATE TABLE jobs (
    number      INTEGER PRIMARY KEY AUTOINCREMENT,
    id          TEXT NOT NULL UNIQUE,
    status      TEXT NOT NULL,
    finished_us INTEGER, -- null while the job is live
    trace       TEXT,    -- paths of the job's files
    transcript  TEXT,
    record      TEXT NOT NULL -- JSON, without the result
) STRICT;
INSERT INTO "jobs" VALUES(1,'61ca9064a60d4387b872dbd693d6395c','COMPLETED',1798234081009213,'data/2026-12-25/21-28-00-909_61ca9064a60d4387b872dbd693d6395c.jsonl','logs/2026-12-25/21-28-00-909_61ca9064a60d4387b872dbd693d6395c.log','{"job_id":"61ca9064a60d4387b872dbd693d6395c","status":"COMPLETED","tck_id":"kit","package_id":"90c4085fcf39","package_name":"kit","runtime_vars":{"note":"hi"},"created_at":"2026-12-25T21:28:00.88518Z","started_at":"2026-12-25T21:28:00.911373Z","finished_at":"2026-12-25T21:28:01.009213Z","total_duration_s":0.09784,"current_test":"Main","current_step":"main[say]:util/log","waiting_for":null,"result":null,"error":null,"memory":{"state":{},"events":[{"timestamp":"2026-12-25T21:28:00.88518Z","event_type":"lifecycle","description":"The job is QUEUED","data":null},{"timestamp":"2026-12-25T21:28:00.911373Z","event_type":"lifecycle","description":"The job is RUNNING","data":null},{"timestamp":"2026-12-25T21:28:01.008992Z","event_type":"lifecycle","description":"The job is COMPLETED","data":null}]}}');
INSERT INTO "jobs" VALUES(2,'f28985c4c8c94009ac223b6953d493bf','RUNNING',NULL,'data/2026-12-25/21-28-01-087_f28985c4c8c94009ac223b6953d493bf.jsonl','logs/2026-12-25/21-28-01-087_f28985c4c8c94009ac223b6953d493bf.log','{"job_id":"f28985c4c8c94009ac223b6953d493bf","status":"RUNNING","tck_id":"Main","package_id":null,"package_name":null,"runtime_vars":{},"created_at":"2026-12-25T21:28:01.080254Z","started_at":"2026-12-25T21:28:01.089744Z","finished_at":null,"total_duration_s":null,"current_test":"Main","current_step":null,"waiting_for":null,"result":null,"error":null,"memory":{"state":{},"events":[{"timestamp":"2026-12-25T21:28:01.080254Z","event_type":"lifecycle","description":"The job is QUEUED","data":null},{"timestamp":"2026-12-25T21:28:01.089744Z","event_type":"lifecycle","description":"The job is RUNNING","data":null}]}}');
CREATE TABLE packages (
    id     TEXT PRIMARY KEY,
    record TEXT NOT NULL -- JSON
) STRICT;
INSERT INTO "packages" VALUES('90c4085fcf39','{"package_id":"90c4085fcf39","name":"kit","version":"1.0","format":"PLAIN","size_bytes":763,"uploaded_at":"2026-12-25T21:28:00.403428Z","checksum":"c6e604e7018fd2ac53183c4fec6e03d630d4febdb2388a75f90e54c56b30578e","file_path":"packages/packages/90c4085fcf39/kit-1.0.tck"}');
CREATE TABLE results (
    job_id TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE,
    result TEXT NOT NULL -- JSON
) STRICT;
INSERT INTO "results" VALUES('61ca9064a60d4387b872dbd693d6395c','{"tck_id":"Kit","package_name":"","status":"COMPLETED","tests":[{"test_id":"main","test_name":"Main","dataspace_version":null,"status":"COMPLETED","execution":[{"step_name":"main[say]:util/log","step_type":"util/log","cac":[],"phase":"EXECUTION","status":"PASSED","started_at":"2026-12-25T21:28:00.959689Z","finished_at":"2026-12-25T21:28:00.973692Z","duration_s":0.014003,"inputs":{"message":"hello"},"output":null,"request":null,"response":null,"exchanges":[],"assertions":[],"nested_declared":0,"error":null,"error_code":null,"error_origin":null,"error_context":null,"error_traceback":null}],"started_at":"2026-12-25T21:28:00.958876Z","finished_at":"2026-12-25T21:28:00.974554Z","total_duration_s":0.015678,"assertion_summary":{"declared":0,"total":0,"passed":0,"failed_hard":0,"failed_soft":0},"metadata":{},"callback_results":[],"error":null}],"started_at":"2026-12-25T21:28:00.911373Z","finished_at":"2026-12-25T21:28:00.991664Z"}');
CREATE INDEX jobs_by_status ON jobs (status, number);
CREATE INDEX jobs_by_finish ON jobs (finished_us);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('jobs',2);
COMMIT;
