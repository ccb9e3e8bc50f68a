//! A crowd does not fit in the processor's cache, so a tick asks for each agent before it gets there.

const LINE: usize = 64;

/// Starts to load a value, without waiting for it.
pub(crate) fn prefetch<T: ?Sized>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    for offset in (0..size_of_val(value)).step_by(LINE) {
        branches::prefetch_read_data::<_, 0>(start.wrapping_add(offset));
    }
}
