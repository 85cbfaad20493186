use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;
use testlab::package::SigningKey;
use testlab::report::Terminal;
use testlab_server::{User, Users};

use crate::session;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a participant or an administrator, and print their token, once
    Add {
        name: String,
        /// They may upload packages, and see every job
        #[arg(long)]
        admin: bool,
        /// An origin that their jobs may reach, such as https://edc.example.com or https://*.example.com
        #[arg(long, value_name = "ORIGIN")]
        allow: Vec<String>,
        /// Print one JSON document
        #[arg(long)]
        json: bool,
    },
    /// List the users
    List {
        /// Print one JSON document
        #[arg(long)]
        json: bool,
    },
    /// List more origins that a participant's jobs may reach
    Allow {
        name: String,
        #[arg(required = true, value_name = "ORIGIN")]
        origins: Vec<String>,
        /// Take them off the list instead
        #[arg(long)]
        remove: bool,
    },
    /// Remove a user. Their token stops working, and their jobs stay
    Remove { name: String },
}

#[derive(Serialize)]
struct Added {
    #[serde(flatten)]
    user: User,
    token: String,
}

pub fn run(command: Command) -> Result<ExitCode> {
    let (terminal, settings) = (Terminal::stdio(), session::settings()?);
    let mut users = Users::open(&settings.data_dir.value)?;
    let file = users.file().display().to_string();
    match command {
        Command::Add { name, admin, allow, json } => {
            let (user, token) = users.add(&name, admin, &allow)?;
            let has_admin = settings.api_token.is_some() || users.list()?.iter().any(|user| user.admin);
            if json {
                session::print_json(&terminal, &Added { user, token })?;
            } else {
                terminal.out(&format!("Added to {file}:\n{}Token, which is not shown again: {token}\n", line(&user)));
            }
            if !admin && SigningKey::find(&settings.keys_dir).is_ok_and(|key| key.is_none()) {
                let folder = settings.keys_dir.display();
                terminal.err(&format!(
                    "warning: {folder} has no identity, so their evidence will not be signed; make one with `testlab keygen`, \
                     and name its folder in the setting `keys_dir`\n"
                ));
            }
            if !has_admin {
                terminal.err("note: the API now needs a token. To upload packages, add a user with --admin\n");
            }
        }
        Command::List { json: true } => session::print_json(&terminal, &users.list()?)?,
        Command::List { json: false } => match users.list()?.as_slice() {
            [] => terminal.out(&format!("There are no users in {file}.\n")),
            all => terminal.out(&all.iter().map(line).collect::<String>()),
        },
        Command::Allow { name, origins, remove: false } => terminal.out(&line(&users.allow(&name, &origins)?)),
        Command::Allow { name, origins, remove: true } => terminal.out(&line(&users.disallow(&name, &origins)?)),
        Command::Remove { name } => {
            terminal.out(&format!("Removed {}.\n", users.remove(&name)?.name));
            if settings.api_token.is_none() && users.list()?.is_empty() {
                terminal.err("warning: no user is left, so a server on loopback needs no token now; set `api_token`\n");
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn line(User { name, admin, origins, .. }: &User) -> String {
    let role = match origins.as_slice() {
        _ if *admin => "administrator".to_owned(),
        [] => format!("participant, with no origin yet: see `testlab users allow {name} ORIGIN`"),
        origins => format!("participant, may reach {}", origins.join(", ")),
    };
    format!("{name:<20} {role}\n")
}
