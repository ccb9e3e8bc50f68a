//! Stagecue's rule libraries and the Stage that plays them.
