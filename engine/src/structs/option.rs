//! What `nothing` means to an `Option`. It is the rules' word for no value, and also their empty list.
//!
//! Serde does not say what an `Option` holds until it is known to be `Some`, so this goes by the names of types. The
//! compiler does not promise their form, but one that is not recognised only makes an empty collection read as `None`.

const COLLECTIONS: [&str; 6] = ["Vec", "VecDeque", "HashSet", "BTreeSet", "HashMap", "BTreeMap"];

/// `Vec`, for an `Option<Vec<u8>>`.
fn inside_option<T: ?Sized>() -> Option<&'static str> {
    let mut names = std::any::type_name::<T>().split('<').filter_map(|path| path.rsplit("::").next());
    names.next().filter(|&outer| outer == "Option").and(names.next())
}

pub fn is_option<T: ?Sized>() -> bool {
    inside_option::<T>().is_some()
}

pub fn is_optional_collection<T: ?Sized>() -> bool {
    inside_option::<T>().is_some_and(|name| COLLECTIONS.contains(&name))
}
