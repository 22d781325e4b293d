//! Counts and bytes as text, and a quick test of all bytes in a text.

/// `1 change`, `2 changes`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", plural(count))
}

/// The ending of a regular noun.
pub fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Whether `test` holds for every byte. A large report asks this of millions of short texts, so the bytes are taken in
/// pieces of fixed size, which compile to vector code. The last piece overlaps the one before it.
#[inline]
pub fn all_bytes(text: impl AsRef<[u8]>, test: impl Fn(u8) -> bool) -> bool {
    let all = |piece: &[u8]| piece.iter().fold(0, |failed, byte| failed | u8::from(!test(*byte))) == 0;
    let bytes = text.as_ref();
    if let Some(last) = bytes.last_chunk::<16>() {
        bytes.as_chunks::<16>().0.iter().all(|piece| all(piece)) && all(last)
    } else if let Some((first, last)) = bytes.first_chunk::<8>().zip(bytes.last_chunk::<8>()) {
        all(first) & all(last)
    } else if let Some((first, last)) = bytes.first_chunk::<4>().zip(bytes.last_chunk::<4>()) {
        all(first) & all(last)
    } else {
        all(bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_failing_byte_is_found_at_any_position() {
        for length in 0..50 {
            assert!(all_bytes(vec![1; length], |byte| byte == 1));
            for at in 0..length {
                let mut bytes = vec![1; length];
                bytes[at] = 2;
                assert!(!all_bytes(bytes, |byte| byte == 1), "{at} of {length}");
            }
        }
    }
}
