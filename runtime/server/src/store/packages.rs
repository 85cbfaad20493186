//! The records of uploaded packages.

use rusqlite::{Connection, OptionalExtension, Result, params};

use super::{Page, json_column};
use crate::json_text;
use crate::packages::Package;

pub fn insert(connection: &Connection, package: &Package) -> Result<()> {
    connection
        .execute("INSERT INTO packages VALUES (?, ?)", params![package.package_id, json_text(package).get()])
        .map(drop)
}

pub fn find(connection: &Connection, id: &str) -> Result<Option<Package>> {
    connection.query_one("SELECT record FROM packages WHERE id = ?", [id], json_column).optional()
}

pub fn update(connection: &Connection, package: &Package) -> Result<()> {
    let record = json_text(package);
    connection.execute("UPDATE packages SET record = ? WHERE id = ?", [record.get(), &package.package_id]).map(drop)
}

/// One page of those whose id or names hold `search`, and the number of them all.
pub fn list(connection: &Connection, search: &str, newest_first: bool, page: Page) -> Result<(Vec<Package>, u32)> {
    const MATCHING: &str = "FROM packages WHERE instr(lower(concat_ws(' ', id, record ->> 'tck_name',
        record ->> 'tck_version', record ->> 'tck_id', record ->> 'name', record ->> 'version')), lower(?))";
    let order = if newest_first { "julianday(record ->> 'uploaded_at') DESC, rowid DESC" } else { "id" };
    let mut query = connection.prepare(&format!("SELECT record {MATCHING} ORDER BY {order} LIMIT ? OFFSET ?"))?;
    let packages = query.query_map(params![search, page.limit, page.offset], json_column)?.collect::<Result<_>>()?;
    Ok((packages, connection.query_one(&format!("SELECT count(*) {MATCHING}"), [search], |row| row.get(0))?))
}

/// Those that no server has yet tried to open.
pub fn unexamined(connection: &Connection) -> Result<Vec<Package>> {
    let query = "SELECT record FROM packages WHERE record ->> 'tck_id' IS NULL AND record ->> 'error' IS NULL";
    connection.prepare(query)?.query_map([], json_column)?.collect()
}

pub fn remove(connection: &Connection, id: &str) -> Result<Option<Package>> {
    connection.query_one("DELETE FROM packages WHERE id = ? RETURNING record", [id], json_column).optional()
}
