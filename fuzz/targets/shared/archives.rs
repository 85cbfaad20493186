//! Edits one entry of a real archive, which gets an input past the archive's checksums.

use std::io::{Cursor, Read, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

/// Puts `inserted` in place of some bytes of `content`.
pub fn splice(content: &mut Vec<u8>, [high, low, removed]: [u8; 3], inserted: &[u8]) {
    let start = usize::from(u16::from_be_bytes([high, low])) % (content.len() + 1);
    content.splice(start..content.len().min(start + usize::from(removed)), inserted.iter().copied());
}

pub fn with_entry_edited(archive_bytes: &[u8], chosen: usize, edit: impl Fn(&mut Vec<u8>)) -> Vec<u8> {
    let mut archive = ZipArchive::new(Cursor::new(archive_bytes)).unwrap();
    let (entries, mut writer) = (archive.len(), ZipWriter::new(Cursor::new(Vec::new())));
    for index in 0..entries {
        let (mut entry, mut content) = (archive.by_index(index).unwrap(), Vec::new());
        entry.read_to_end(&mut content).unwrap();
        if index == chosen % entries {
            edit(&mut content);
        }
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        writer.start_file(entry.name().unwrap(), stored).unwrap();
        writer.write_all(&content).unwrap();
    }
    writer.finish().unwrap().into_inner()
}
