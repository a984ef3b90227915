//! The options in a report's Repeat line.

use umavez_check::shell_word;
use umavez_gateway::{DEMO_ADMIN_TOKEN, DEMO_API_KEY};

use super::Options;

impl Options {
    /// What a command must carry to repeat a scenario in this folder. Reports end up in logs, so a
    /// credential is named by its variable unless it is the public one.
    pub fn repeat_words(&self) -> Vec<String> {
        fn all<'a, T: ToString + 'a>(values: impl IntoIterator<Item = &'a T>) -> Vec<String> {
            values.into_iter().map(ToString::to_string).collect()
        }
        let given = [
            ("--profile", all(&self.profile)),
            ("--start", all(&self.start)),
            ("--webhook-url", all(&self.webhook_url)),
            ("--webhook-events", all(&self.webhook_events)),
            ("--state", all(&self.state)),
            ("--settle", all(&self.settle)),
            ("--expect", all(&self.criteria.expect)),
            ("--deny", all(&self.criteria.deny)),
            ("--allow", all(&self.criteria.allow)),
            ("--url", all(&self.url)),
            ("--client-url", all(&self.client_url)),
            ("--listen", all(&self.listen)),
            ("--allow-host", all(&self.allow_host)),
            ("--patience", all(&self.patience)),
            ("--timeout", all(&self.timeout)),
            ("--jobs", all(&self.jobs)),
        ];
        let credential = match (self.api_key.as_deref(), self.admin_token.as_deref()) {
            (Some(DEMO_API_KEY), _) => Some(format!("--api-key {DEMO_API_KEY}")),
            (Some(_), _) => Some(r#"--api-key "$UMAVEZ_API_KEY""#.to_owned()),
            (None, Some(token)) if self.url.is_some() && token != DEMO_ADMIN_TOKEN => {
                Some(r#"--admin-token "$UMAVEZ_ADMIN_TOKEN""#.to_owned())
            }
            _ => None,
        };
        let options = given.iter().flat_map(|(name, values)| {
            values.iter().map(move |value| format!("{name} {}", shell_word(value)))
        });
        let command = self
            .command
            .first()
            .map(|_| "--".to_owned())
            .into_iter()
            .chain(self.command.iter().map(|word| shell_word(word)));
        let intercept = self.intercept.then(|| "--intercept".to_owned());
        options.chain(intercept).chain(credential).chain(command).collect()
    }
}
