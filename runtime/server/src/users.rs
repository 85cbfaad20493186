//! The users of a server, as its administrator manages them. A running server sees each change at once.

use std::path::{Path, PathBuf};

use aws_lc_rs::digest::{SHA256, digest};
use jiff::Timestamp;
use rusqlite::{Connection, TransactionBehavior};
use serde::{Deserialize, Serialize};
use testlab::Participant;

use crate::store::{self, users};
use crate::{Error, random_hex};

/// Lets secret scanners, and a server that has no users left, tell a user's token.
pub(crate) const TOKEN_PREFIX: &str = "tlu_";
const TOKEN_BYTES: usize = 32;
const LONGEST_NAME: usize = 64;

/// An administrator or a participant. This is also its stored form.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct User {
    pub name: String,
    pub admin: bool,
    /// What a participant's jobs may reach, each as `SCHEME://HOST:PORT`.
    pub origins: Vec<String>,
    pub created_at: Timestamp,
}

pub struct Users {
    connection: Connection,
    file: PathBuf,
}

impl Users {
    pub fn open(data_dir: &Path) -> Result<Self, Error> {
        Ok(Self { connection: store::connect(data_dir)?, file: data_dir.join(store::DATABASE) })
    }

    /// The database that holds them.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Gives the user and their token, of which only a hash is kept.
    pub fn add(&self, name: &str, admin: bool, origins: &[String]) -> Result<(User, String), Error> {
        let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || "._-@".contains(letter));
        if !is_plain || !name.starts_with(char::is_alphanumeric) || name.chars().count() > LONGEST_NAME {
            return Err(Error(format!(
                "{name:?} cannot be a user's name; use up to {LONGEST_NAME} letters, digits and `._-@`, starting with \
                 a letter or a digit"
            )));
        }
        let mut user = User { name: name.to_owned(), admin, origins: Vec::new(), created_at: crate::now() };
        user.list(origins)?;
        let token = format!("{TOKEN_PREFIX}{}", random_hex::<TOKEN_BYTES>()?);
        if !users::insert(&self.connection, &user, &hash_of(token.as_bytes()))? {
            return Err(Error(format!("there is a user {name} already; for a new token, remove and add them again")));
        }
        Ok((user, token))
    }

    pub fn list(&self) -> Result<Vec<User>, Error> {
        Ok(users::all(&self.connection)?)
    }

    /// Their token stops working, and their jobs stay.
    pub fn remove(&self, name: &str) -> Result<User, Error> {
        users::remove(&self.connection, name)?.ok_or_else(|| unknown(name))
    }

    /// Lists more origins for a participant's later jobs.
    pub fn allow(&mut self, name: &str, origins: &[String]) -> Result<User, Error> {
        self.change(name, |user| user.list(origins))
    }

    /// Takes origins off a participant's list.
    pub fn disallow(&mut self, name: &str, origins: &[String]) -> Result<User, Error> {
        self.change(name, |user| {
            for origin in user.canonical(origins)? {
                let unlisted = || Error(format!("{origin} is not listed for {name}; see `testlab users list`"));
                user.origins.remove(user.origins.iter().position(|listed| *listed == origin).ok_or_else(unlisted)?);
            }
            Ok(())
        })
    }

    fn change(&mut self, name: &str, change: impl FnOnce(&mut User) -> Result<(), Error>) -> Result<User, Error> {
        let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut user = users::named(&transaction, name)?.ok_or_else(|| unknown(name))?;
        change(&mut user)?;
        users::update(&transaction, &user)?;
        transaction.commit()?;
        Ok(user)
    }
}

impl User {
    fn list(&mut self, origins: &[String]) -> Result<(), Error> {
        if self.admin && !origins.is_empty() {
            let remedy = "their jobs reach what the settings `network` and `allow` give";
            return Err(Error(format!("an administrator has no list of origins; {remedy}")));
        }
        self.origins.extend(self.canonical(origins)?);
        self.origins.sort();
        self.origins.dedup();
        Ok(())
    }

    fn canonical(&self, origins: &[String]) -> Result<Vec<String>, Error> {
        Ok(Participant::new(&self.name, origins).map_err(|refusal| Error(refusal.0))?.origins())
    }
}

/// A token is 256 random bits, so a slow hash would add nothing.
pub(crate) fn hash_of(token: &[u8]) -> String {
    hex::encode(digest(&SHA256, token))
}

fn unknown(name: &str) -> Error {
    Error(format!("there is no user {name:?}; see `testlab users list`"))
}
