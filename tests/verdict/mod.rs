//! The verdict, through the control API.
