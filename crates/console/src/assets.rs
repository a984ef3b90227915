//! The style sheets, the scripts and the icon, which are built into the binary.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;

const ASSETS: [(&str, &str, &str); 9] = [
    ("/assets/page.css", "text/css; charset=utf-8", include_str!("page/page.css")),
    ("/assets/page.js", "text/javascript; charset=utf-8", include_str!("page/page.js")),
    ("/assets/forms.js", "text/javascript; charset=utf-8", include_str!("page/forms.js")),
    ("/assets/live.js", "text/javascript; charset=utf-8", include_str!("page/live.js")),
    ("/assets/morph.js", "text/javascript; charset=utf-8", include_str!("page/morph.js")),
    ("/assets/icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
    ("/assets/console.css", "text/css; charset=utf-8", include_str!("console.css")),
    ("/assets/timeline.css", "text/css; charset=utf-8", include_str!("timeline.css")),
    ("/assets/payer.css", "text/css; charset=utf-8", include_str!("payer/payer.css")),
];

pub fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    ASSETS.into_iter().fold(Router::new(), |router, (path, media_type, content)| {
        router.route(path, get(([(CONTENT_TYPE, media_type)], content)))
    })
}
