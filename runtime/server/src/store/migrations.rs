//! Brings a database of any earlier release up to date.

use rusqlite::{Connection, TransactionBehavior};

use crate::Error;

/// The migrations, in order. A database's `user_version` is the number that it has had. Never change a released
/// migration: add another.
const MIGRATIONS: [&str; 2] = [include_str!("migrations/1.sql"), include_str!("migrations/2.sql")];

pub(super) fn apply(connection: &mut Connection) -> Result<(), Error> {
    // The version is read under the write lock, since `testlab users` may open the database at the same time.
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let version: u32 = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
    let Some(missing) = MIGRATIONS.get(version as usize..) else {
        return Err(Error(format!(
            "it has version {version}, and this testlab knows only up to {}; upgrade testlab, or choose another \
             `data_dir`",
            MIGRATIONS.len()
        )));
    };
    for (migration, version) in missing.iter().zip(version + 1..) {
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", version)?;
    }
    Ok(transaction.commit()?)
}
