//! Encrypts data that may not fit in memory, piece by piece. Its key is wrapped for readers as a package's is.
//!
//! A piece's nonce is its number and whether it is the last, so none can be moved, repeated or cut off unnoticed.

use std::io::{self, BufRead, Cursor, Read, Write};

use aws_lc_rs::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey};
use serde_json::Value;

use crate::cipher::{Secret, random};
use crate::open::{content_key, player_key};
use crate::wrap::Wrap;
use crate::{Access, Error, Recipient, Result};

const PIECE_BYTES: usize = 64 << 10;
const TAG_BYTES: usize = 16;

/// The key of one stream. It must not encrypt a second.
pub struct StreamKey(Secret);

impl StreamKey {
    pub fn generate() -> Result<Self> {
        random().map(Self)
    }

    /// A list of the key, wrapped for each reader.
    pub fn wrap(&self, readers: &[Recipient]) -> Result<Value> {
        let wraps: Vec<Wrap> = readers.iter().map(|reader| Wrap::new(&self.0, reader)).collect::<Result<_>>()?;
        serde_json::to_value(wraps).map_err(Error::crypto)
    }

    pub fn unwrap(wraps: Value, access: &Access) -> Result<Self> {
        let wraps: Vec<Wrap> = serde_json::from_value(wraps).map_err(|cause| Error::malformed("a reader", cause))?;
        content_key(player_key(access)?, &wraps, access).map(Self)
    }

    /// Flushing it writes the last piece, and so ends the stream.
    pub fn encrypting<W: Write>(&self, writer: W) -> Result<Encrypting<W>> {
        Ok(Encrypting { writer, pieces: self.pieces()?, piece: Vec::with_capacity(PIECE_BYTES + TAG_BYTES) })
    }

    pub fn decrypting<R: Read>(&self, reader: R) -> Result<Decrypting<R>> {
        Ok(Decrypting { reader, pieces: self.pieces()?, piece: Cursor::default() })
    }

    fn pieces(&self) -> Result<Pieces> {
        let key = UnboundKey::new(&CHACHA20_POLY1305, self.0.as_ref()).map_err(Error::crypto)?;
        Ok(Pieces { key: LessSafeKey::new(key), count: 0, has_ended: false })
    }
}

struct Pieces {
    key: LessSafeKey,
    count: u64,
    has_ended: bool,
}

impl Pieces {
    fn next_nonce(&mut self, is_last: bool) -> Nonce {
        let mut nonce = [0; 12];
        nonce[3..11].copy_from_slice(&self.count.to_be_bytes());
        nonce[11] = is_last.into();
        (self.count, self.has_ended) = (self.count + 1, is_last);
        Nonce::assume_unique_for_key(nonce)
    }
}

pub struct Encrypting<W> {
    writer: W,
    pieces: Pieces,
    piece: Vec<u8>,
}

impl<W: Write> Encrypting<W> {
    /// Only the last piece is shorter than the others. It may be empty.
    fn write_piece(&mut self) -> io::Result<()> {
        let nonce = self.pieces.next_nonce(self.piece.len() < PIECE_BYTES);
        self.pieces.key.seal_in_place_append_tag(nonce, Aad::empty(), &mut self.piece).map_err(io::Error::other)?;
        let written = self.writer.write_all(&self.piece);
        self.piece.clear();
        written
    }
}

impl<W: Write> Write for Encrypting<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.pieces.has_ended {
            return Err(io::Error::other("the encrypted stream has ended"));
        }
        let taken = bytes.len().min(PIECE_BYTES - self.piece.len());
        self.piece.extend_from_slice(&bytes[..taken]);
        if self.piece.len() == PIECE_BYTES {
            self.write_piece()?;
        }
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        if !self.pieces.has_ended {
            self.write_piece()?;
        }
        self.writer.flush()
    }
}

pub struct Decrypting<R> {
    reader: R,
    pieces: Pieces,
    piece: Cursor<Vec<u8>>,
}

impl<R: Read> BufRead for Decrypting<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.piece.fill_buf()?.is_empty() && !self.pieces.has_ended {
            let mut piece = std::mem::take(&mut self.piece).into_inner();
            piece.clear();
            let length = self.reader.by_ref().take((PIECE_BYTES + TAG_BYTES) as u64).read_to_end(&mut piece)?;
            let nonce = self.pieces.next_nonce(length < PIECE_BYTES + TAG_BYTES);
            let opened = self.pieces.key.open_in_place(nonce, Aad::empty(), &mut piece).map(|plain| plain.len());
            piece.truncate(opened.map_err(|_| io::Error::other("it does not decrypt, so it was cut or changed"))?);
            self.piece = Cursor::new(piece);
        }
        self.piece.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.piece.consume(amount);
    }
}

impl<R: Read> Read for Decrypting<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.piece.read(buffer)
    }
}
