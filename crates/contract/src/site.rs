//! Finds a profile's routes under the base URL that a user gave.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use reqwest::Method;

use crate::data::new_key;
use crate::exchange::Redactor;
use crate::outcome::{Outcome, Stop};
use crate::server::Server;
use crate::session::Session;
use crate::{Error, Plan, Profile};

pub struct Site<'a> {
    pub plan: &'a Plan,
    pub server: &'a Server,
    pub profile: &'static Profile,
    /// What goes before a route's path.
    pub api: String,
    /// Where Umavez has its control API, if this is Umavez.
    pub root: String,
    notes: Mutex<BTreeSet<String>>,
}

impl<'a> Site<'a> {
    pub fn find(
        plan: &'a Plan,
        server: &'a Server,
        profile: &'static Profile,
    ) -> Result<Self, Error> {
        let base = plan.base_url.as_str();
        let unversioned = profile.our_prefix.trim_end_matches("/v1");
        let ours = [profile.our_prefix, "/v1", unversioned];
        let root = ours.iter().find_map(|prefix| base.strip_suffix(prefix)).unwrap_or(base).into();
        let mut site =
            Self { plan, server, profile, api: base.into(), root, notes: Mutex::default() };
        match site.find_api() {
            Ok(api) => site.api = api,
            Err(
                Stop::Differs(why)
                | Stop::Untested(why)
                | Stop::Unprepared(why)
                | Stop::Broken(why),
            ) => {
                return Err(Error::CannotStart(Redactor::of([plan.secret()]).line(&why)));
            }
        }
        Ok(site)
    }

    /// Posts an empty body, which can pay nothing, to the main route under each likely prefix.
    fn find_api(&self) -> Outcome<String> {
        let (base, profile) = (&self.plan.base_url, self.profile);
        if self.plan.has_admin_token() {
            self.require_umavez()?;
        }
        let mut prefixes = match base.ends_with("/v1") {
            true => vec![""],
            false => vec![profile.provider_prefix, profile.our_prefix, "/v1", ""],
        };
        let mut seen = BTreeSet::new();
        prefixes.retain(|prefix| seen.insert(*prefix));
        let (session, path) =
            (Session::open(self, profile.main_route())?, profile.main_route().path);
        let (mut tried, mut is_key_refused) = (Vec::new(), false);
        for prefix in prefixes {
            let url = format!("{base}{prefix}{path}");
            let status = session.call(Method::POST, path).at(&url).key(&new_key()).send()?.status;
            if ![401, 403, 404, 405].contains(&status) {
                return Ok(format!("{base}{prefix}"));
            }
            is_key_refused |= [401, 403].contains(&status);
            tried.push(format!("POST {url} answered {status}"));
        }
        let problem = match is_key_refused {
            true => "the server refused the API key",
            false => "the server lacks this profile's routes. Correct --base-url or --profile",
        };
        Err(Stop::Broken(format!("{}: {problem} ({})", profile.name, tried.join("; "))))
    }

    /// The token may have come from the environment, and must not go to a provider.
    fn require_umavez(&self) -> Outcome {
        let session = Session::with_key(self, self.profile.main_route(), "");
        let url = format!("{}/profiles.json", self.root);
        let reply = session.call(Method::GET, "").at(&url).anonymous().send()?;
        if reply.status == 200 && reply.header("Umavez-Request-Id").is_some() {
            return Ok(());
        }
        Err(Stop::Broken(format!(
            "{url} does not answer as Umavez does, so the admin token was not sent. For another \
             server, give only --api-key, and unset UMAVEZ_ADMIN_TOKEN"
        )))
    }

    /// Something that the reader of the report should know, whatever the results.
    pub fn note(&self, note: String) {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner).insert(note);
    }

    pub fn into_notes(self) -> Vec<String> {
        Vec::from_iter(self.notes.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}
