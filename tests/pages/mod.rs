//! The console and the payer's pages, without a browser.
