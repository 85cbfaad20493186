//! Jobs, with their frames and results.

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Result, params};

use super::{Page, json_column};
use crate::jobs::{Frame, Job, Status};
use crate::json_text;

/// Roughly how much of a stream one reader holds in memory at a time.
const STREAM_PAGE_BYTES: usize = 64 << 10;

/// Which jobs to list. A job must match all that is given.
pub struct Filter {
    pub status: Option<Status>,
    pub participant: Option<String>,
    /// A part of its id, or of the name of its TCK, package or participant.
    pub search: Option<String>,
    pub ids: Option<Vec<String>>,
}

pub fn insert(connection: &Connection, job: &Job) -> Result<()> {
    let mut insert =
        connection.prepare_cached("INSERT INTO jobs (id, status, participant, record) VALUES (?, ?, ?, ?)")?;
    insert.execute(params![job.job_id, job.status.as_str(), job.participant, json_text(job).get()]).map(drop)
}

pub fn update(connection: &Connection, job: &Job) -> Result<()> {
    let mut update =
        connection.prepare_cached("UPDATE jobs SET status = ?, finished_us = ?, record = ? WHERE id = ?")?;
    let finished = job.finished_at.map(|time| time.as_microsecond());
    update.execute(params![job.status.as_str(), finished, json_text(job).get(), job.job_id]).map(drop)
}

pub fn set_files(connection: &Connection, id: &str, trace: &str, transcript: &str) -> Result<()> {
    connection.execute("UPDATE jobs SET trace = ?, transcript = ? WHERE id = ?", [trace, transcript, id]).map(drop)
}

pub fn set_result(connection: &Connection, id: &str, result: &str) -> Result<()> {
    connection.execute("INSERT INTO results VALUES (?, ?)", [id, result]).map(drop)
}

/// Frames count from 1 in each job.
pub fn append(connection: &Connection, id: &str, frame: &Frame) -> Result<()> {
    let mut insert = connection.prepare_cached(
        "INSERT INTO frames VALUES (?1, 1 + coalesce((SELECT max(id) FROM frames WHERE job_id = ?1), 0), ?2, ?3)",
    )?;
    insert.execute([id, frame.event, &frame.data]).map(drop)
}

/// The job with this id, without its result.
pub fn find(connection: &Connection, id: &str) -> Result<Option<Job>> {
    connection.prepare_cached("SELECT record FROM jobs WHERE id = ?")?.query_one([id], json_column).optional()
}

pub fn has_final_status(connection: &Connection, id: &str) -> Result<bool> {
    Ok(find(connection, id)?.is_some_and(|job| job.status.is_final()))
}

/// What `take` makes of the job's result, which is JSON.
pub fn result<T>(connection: &Connection, id: &str, take: impl FnOnce(&[u8]) -> T) -> Result<Option<T>> {
    let mut query = connection.prepare_cached("SELECT result FROM results WHERE job_id = ?")?;
    query.query_one([id], |row| Ok(take(row.get_ref(0)?.as_bytes()?))).optional()
}

pub fn trace(connection: &Connection, id: &str) -> Result<Option<String>> {
    Ok(connection.query_one("SELECT trace FROM jobs WHERE id = ?", [id], |row| row.get(0)).optional()?.flatten())
}

/// The ids of one page, which is counted from the newest job and listed from the oldest; and how many jobs match.
pub fn list(connection: &Connection, filter: &Filter, page: Page) -> Result<(Vec<String>, u32)> {
    const MATCHING: &str = "FROM jobs WHERE (?1 IS NULL OR status = ?1) AND (?2 IS NULL OR participant = ?2)
        AND (?3 IS NULL OR id IN (SELECT value FROM json_each(?3)))
        AND (?4 IS NULL OR instr(lower(concat_ws(' ', id, participant, record ->> 'tck_name', record ->> 'tck_version',
            record ->> 'tck_id', record ->> 'package_name', record ->> 'package_id')), lower(?4)))";
    let Filter { status, participant, search, ids } = filter;
    let (status, ids) = (status.map(Status::as_str), ids.as_ref().map(|ids| json_text(ids).to_string()));
    let mut query =
        connection.prepare_cached(&format!("SELECT id {MATCHING} ORDER BY number DESC LIMIT ?5 OFFSET ?6"))?;
    let found =
        query.query_map(params![status, participant, ids, search, page.limit, page.offset], |row| row.get(0))?;
    let mut found: Vec<String> = found.collect::<Result<_>>()?;
    found.reverse();
    let count = format!("SELECT count(*) {MATCHING}");
    Ok((found, connection.query_one(&count, params![status, participant, ids, search], |row| row.get(0))?))
}

pub fn unfinished(connection: &Connection) -> Result<Vec<Job>> {
    connection.prepare("SELECT record FROM jobs WHERE finished_us IS NULL")?.query_map([], json_column)?.collect()
}

/// The next frames after `last` as an event stream's text, and the id of the last of them.
pub fn stream_after(connection: &Connection, id: &str, mut last: i64) -> Result<(String, i64)> {
    let mut query =
        connection.prepare_cached("SELECT id, event, data FROM frames WHERE job_id = ? AND id > ? ORDER BY id")?;
    let mut rows = query.query(params![id, last])?;
    let mut text = String::new();
    while text.len() < STREAM_PAGE_BYTES
        && let Some(row) = rows.next()?
    {
        last = row.get(0)?;
        let (event, data) = (row.get_ref(1)?.as_str()?, row.get_ref(2)?.as_str()?);
        text.extend(["id: ", &last.to_string(), "\nevent: ", event, "\ndata: ", data, "\n\n"]);
    }
    Ok((text, last))
}

/// The id and the time of the job's latest frame.
pub fn last_frame(connection: &Connection, id: &str) -> Result<Option<(i64, Option<Timestamp>)>> {
    let mut query = connection
        .prepare_cached("SELECT id, data ->> 'time' FROM frames WHERE job_id = ? ORDER BY id DESC LIMIT 1")?;
    let time = |text: Option<String>| text?.parse().ok();
    query.query_one([id], |row| Ok((row.get(0)?, time(row.get(1)?)))).optional()
}

/// Removes all finished jobs but the `kept` that finished last, and gives the paths of their files. Each participant's
/// jobs are counted apart, so that nobody can push out another's evidence.
pub fn retire(connection: &Connection, kept: usize) -> Result<Vec<String>> {
    let mut delete = connection.prepare_cached(
        "DELETE FROM jobs WHERE number IN
           (SELECT number FROM
              (SELECT number, row_number() OVER (PARTITION BY participant ORDER BY finished_us DESC) AS place
               FROM jobs WHERE finished_us IS NOT NULL)
            WHERE place > ?)
         RETURNING trace, transcript",
    )?;
    let files = delete.query_map([i64::try_from(kept).unwrap_or(i64::MAX)], |row| Ok([row.get(0)?, row.get(1)?]))?;
    Ok(files.collect::<Result<Vec<[Option<String>; 2]>>>()?.into_iter().flatten().flatten().collect())
}
