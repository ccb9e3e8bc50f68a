//! The Basic Animation System: motion commands in, poses out.
