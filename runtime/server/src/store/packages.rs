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

/// One page by id, and the number of all packages.
pub fn list(connection: &Connection, page: Page) -> Result<(Vec<Package>, u32)> {
    let mut query = connection.prepare("SELECT record FROM packages ORDER BY id LIMIT ? OFFSET ?")?;
    let packages = query.query_map([page.limit, page.offset], json_column)?.collect::<Result<_>>()?;
    Ok((packages, connection.query_one("SELECT count(*) FROM packages", [], |row| row.get(0))?))
}

pub fn remove(connection: &Connection, id: &str) -> Result<Option<Package>> {
    connection.query_one("DELETE FROM packages WHERE id = ? RETURNING record", [id], json_column).optional()
}
