//! The users, each with the hash of their token.

use rusqlite::{Connection, OptionalExtension, Result};

use super::json_column;
use crate::{User, json_text};

/// False if the name is taken.
pub fn insert(connection: &Connection, user: &User, token_sha256: &str) -> Result<bool> {
    let record = json_text(user);
    let insert = "INSERT INTO users VALUES (?, ?, ?) ON CONFLICT (name) DO NOTHING";
    Ok(connection.execute(insert, [&user.name, token_sha256, record.get()])? == 1)
}

pub fn update(connection: &Connection, user: &User) -> Result<()> {
    connection.execute("UPDATE users SET record = ? WHERE name = ?", [json_text(user).get(), &user.name]).map(drop)
}

pub fn remove(connection: &Connection, name: &str) -> Result<Option<User>> {
    connection.query_one("DELETE FROM users WHERE name = ? RETURNING record", [name], json_column).optional()
}

pub fn named(connection: &Connection, name: &str) -> Result<Option<User>> {
    connection.query_one("SELECT record FROM users WHERE name = ?", [name], json_column).optional()
}

pub fn with_token(connection: &Connection, token_sha256: &str) -> Result<Option<User>> {
    let mut query = connection.prepare_cached("SELECT record FROM users WHERE token_sha256 = ?")?;
    query.query_one([token_sha256], json_column).optional()
}

pub fn all(connection: &Connection) -> Result<Vec<User>> {
    connection.prepare("SELECT record FROM users ORDER BY name")?.query_map([], json_column)?.collect()
}

pub fn any(connection: &Connection) -> Result<bool> {
    connection.prepare_cached("SELECT 1 FROM users")?.exists([])
}
