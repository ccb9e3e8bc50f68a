//! The Stagecue rule language: text in, a checked program out.
