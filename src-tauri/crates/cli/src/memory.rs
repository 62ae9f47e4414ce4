//! Keeps a long-running engine from holding on to memory that it has freed.

/// glibc keeps freed memory for later use, so after one large diff an idle engine would stay as large as it was then.
pub fn release_unused() {
    #[cfg(target_env = "gnu")]
    // SAFETY: `malloc_trim` takes no pointer, and locks the heaps that it trims.
    #[allow(unsafe_code)]
    unsafe {
        libc::malloc_trim(0);
    }
}
