//! Undoes `Content-Encoding`. The HTTP client could do so, but would take that header and `Content-Length` away from
//! the checks.

use std::io::{self, Read};

use flate2::bufread::{DeflateDecoder, GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};

/// As in curl. Each layer may cost the work of a whole body.
const MOST_LAYERS: usize = 5;
const PIECE_BYTES: u64 = 64 << 10;

/// The codings of a body, in the order in which they were applied.
pub struct Codings(Vec<String>);

/// Completes "the body …".
#[derive(Debug, thiserror::Error)]
pub enum Undecodable {
    #[error("has the unknown `Content-Encoding: {0}`; known are gzip, deflate, br and zstd")]
    Unknown(String),
    #[error("has more than {MOST_LAYERS} content codings")]
    TooManyLayers,
    #[error("does not decompress ({0})")]
    Corrupt(#[from] io::Error),
    #[error("is too large once it is decompressed")]
    TooLarge,
}

impl Codings {
    /// `headers` have their names in lower case.
    pub fn of(headers: &[(String, String)]) -> Self {
        let lists = headers.iter().filter(|(name, _)| name == "content-encoding").map(|(_, list)| list);
        let names = lists.flat_map(|list| list.split(',')).map(|name| name.trim().to_ascii_lowercase());
        Self(names.filter(|name| !name.is_empty() && name != "identity").collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `may_grow_to` is asked as the result grows, with its size so far.
    pub fn undo(&self, mut body: Vec<u8>, mut may_grow_to: impl FnMut(usize) -> bool) -> Result<Vec<u8>, Undecodable> {
        if self.0.len() > MOST_LAYERS {
            return Err(Undecodable::TooManyLayers);
        }
        for coding in self.0.iter().rev() {
            let mut plain = Vec::new();
            let mut drain = |decoder: &mut dyn Read| {
                while decoder.take(PIECE_BYTES).read_to_end(&mut plain)? > 0 {
                    may_grow_to(plain.len()).then_some(()).ok_or(Undecodable::TooLarge)?;
                }
                Ok(())
            };
            match (coding.as_str(), body.as_slice()) {
                (_, []) => Ok(()),
                ("gzip" | "x-gzip", coded) => each_gzip_member(coded, drain),
                ("deflate", coded) if has_zlib_header(coded) => drain(&mut ZlibDecoder::new(coded)),
                ("deflate", coded) => drain(&mut DeflateDecoder::new(coded)),
                ("br", coded) => drain(&mut brotli_decompressor::Decompressor::new(coded, PIECE_BYTES as usize)),
                ("zstd", coded) => each_zstd_frame(coded, drain),
                _ => Err(Undecodable::Unknown(coding.chars().take(40).collect())),
            }?;
            body = plain;
        }
        Ok(body)
    }
}

/// `deflate` means zlib, but some servers send the bare stream, and browsers take both.
fn has_zlib_header(coded: &[u8]) -> bool {
    coded.first_chunk().is_some_and(|header| header[0] & 0x0f == 8 && u16::from_be_bytes(*header).is_multiple_of(31))
}

/// Browsers ignore what follows the last member, such as a line end.
fn each_gzip_member(
    mut coded: &[u8],
    mut drain: impl FnMut(&mut dyn Read) -> Result<(), Undecodable>,
) -> Result<(), Undecodable> {
    loop {
        drain(&mut GzDecoder::new(&mut coded))?;
        if !coded.starts_with(b"\x1f\x8b") {
            return Ok(());
        }
    }
}

fn each_zstd_frame(
    mut coded: &[u8],
    mut drain: impl FnMut(&mut dyn Read) -> Result<(), Undecodable>,
) -> Result<(), Undecodable> {
    while !coded.is_empty() {
        let skipped = match StreamingDecoder::new(&mut coded) {
            Ok(mut frame) => drain(&mut frame).map(|()| 0)?,
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { length, .. })) => length,
            Err(error) => return Err(io::Error::other(error).into()),
        };
        coded = coded.get(skipped as usize..).unwrap_or_default();
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use flate2::Compression;
    use flate2::read::{DeflateEncoder, GzEncoder, ZlibEncoder};
    use ruzstd::encoding::{CompressionLevel, compress_to_vec};

    use super::*;

    const TEXT: &[u8] = b"the order is rejected, rejected, rejected";

    fn undo(header: &str, body: Vec<u8>, limit: usize) -> Result<Vec<u8>, Undecodable> {
        Codings::of(&[("content-encoding".into(), header.into())]).undo(body, |size| size <= limit)
    }

    fn all(mut encoder: impl Read) -> Vec<u8> {
        let mut coded = Vec::new();
        encoder.read_to_end(&mut coded).unwrap();
        coded
    }

    fn coded() -> Vec<(&'static str, Vec<u8>)> {
        let gzip = |plain: &[u8]| all(GzEncoder::new(plain, Compression::fast()));
        let zstd = |plain: &[u8]| compress_to_vec(plain, CompressionLevel::Fastest);
        let skippable_frame = b"\x50\x2a\x4d\x18\x01\0\0\0x".to_vec();
        vec![
            ("GZip", [gzip(&TEXT[..9]), gzip(&TEXT[9..]), b"\r\n".to_vec()].concat()),
            ("deflate", all(ZlibEncoder::new(TEXT, Compression::fast()))),
            ("deflate", all(DeflateEncoder::new(TEXT, Compression::fast()))),
            ("br", BASE64_STANDARD.decode("GygA+B0JNk7yue8V6zI6NJYh1yBjZGpqlH1KAZV0vPuZaQA=").unwrap()),
            ("zstd", [zstd(&TEXT[..9]), skippable_frame, zstd(&TEXT[9..])].concat()),
            ("zstd , identity, gzip", gzip(&zstd(TEXT))),
        ]
    }

    #[test]
    fn every_usual_coding_is_undone_within_the_limit() {
        for (header, body) in coded() {
            assert_eq!(undo(header, body.clone(), 1000).unwrap(), TEXT, "{header}");
            assert!(matches!(undo(header, body, TEXT.len() - 1), Err(Undecodable::TooLarge)), "{header}");
        }
    }

    #[test]
    fn a_body_that_breaks_off_is_not_taken_for_whole() {
        for (header, mut body) in coded() {
            body.truncate(body.len() - 6);
            assert!(matches!(undo(header, body, 1000), Err(Undecodable::Corrupt(_))), "{header}");
        }
    }

    #[test]
    fn an_unknown_coding_is_an_error_unless_there_is_no_body() {
        assert!(undo("compress", TEXT.into(), 1000).unwrap_err().to_string().contains("`Content-Encoding: compress`"));
        assert_eq!(undo("compress", Vec::new(), 0).unwrap(), b"");
        assert!(matches!(undo(&["gzip"; 6].join(","), TEXT.into(), 1000), Err(Undecodable::TooManyLayers)));
    }
}
