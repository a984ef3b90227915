//! The style sheets, the scripts and the icon, which are built into the binary.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;

pub const PAGE_CSS: &str = include_str!("page/page.css");
pub const CONSOLE_CSS: &str = include_str!("console.css");
pub const TIMELINE_CSS: &str = include_str!("timeline.css");
pub const ICON: &str = include_str!("page/icon.svg");

const ASSETS: [(&str, &str, &str); 9] = [
    ("/assets/page.css", "text/css; charset=utf-8", PAGE_CSS),
    ("/assets/page.js", "text/javascript; charset=utf-8", include_str!("page/page.js")),
    ("/assets/forms.js", "text/javascript; charset=utf-8", include_str!("page/forms.js")),
    ("/assets/live.js", "text/javascript; charset=utf-8", include_str!("page/live.js")),
    ("/assets/morph.js", "text/javascript; charset=utf-8", include_str!("page/morph.js")),
    ("/assets/icon.svg", "image/svg+xml", ICON),
    ("/assets/console.css", "text/css; charset=utf-8", CONSOLE_CSS),
    ("/assets/timeline.css", "text/css; charset=utf-8", TIMELINE_CSS),
    ("/assets/payer.css", "text/css; charset=utf-8", include_str!("payer/payer.css")),
];

pub fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    ASSETS.into_iter().fold(Router::new(), |router, (path, media_type, content)| {
        router.route(path, get(([(CONTENT_TYPE, media_type)], content)))
    })
}
