//! One account never slows another.
