//! The HTTP faces of Umavez: three profiles, the control API and the console.
