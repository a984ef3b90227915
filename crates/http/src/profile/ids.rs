//! The ids in paths. The core's are UUIDs, and a profile may spell them in its own way.

use std::convert::Infallible;

use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::request::Parts;
use uuid::Uuid;

use super::Profiles;

/// The `parse_id` of a profile that shows the core's ids as they are.
pub fn parse_uuid(text: &str) -> Option<Uuid> {
    text.parse().ok()
}

/// The id in the path's first parameter. It is for the control API and the console, which take any
/// profile's spelling.
///
/// One that is malformed becomes the nil UUID, which nothing has, so that it gets its 404 at the
/// same step as any other unknown id.
pub struct PathId(pub Uuid);

impl<S: Send + Sync> FromRequestParts<S> for PathId {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Infallible> {
        let parameters = RawPathParams::from_request_parts(parts, state).await.ok();
        let text = parameters.iter().flatten().next().map_or("", |(_, text)| text);
        let id = parts.extensions.get::<Profiles>().and_then(|all| all.parse_id(text));
        Ok(Self(id.unwrap_or_default()))
    }
}
