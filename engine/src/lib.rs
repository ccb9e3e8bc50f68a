//! A forward-chaining rule engine with an English-like rule language.
