//! The two containers: the ZIP file of a package, and the compressed tar inside an encrypted payload.

use std::io::{self, Cursor, Read, Seek, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use testlab_contract::Limits;
use zip::unstable::read::ZipIterable;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use crate::entries::{Budget, Entries};
use crate::{Error, Result};

/// Room for an entry's headers, long name and padding.
const OVERHEAD_PER_ENTRY: u64 = 8 << 10;
const FILE_MODE: u32 = 0o644;

/// The size of the largest container whose entries can be within the limits.
pub fn largest_container(limits: &Limits) -> u64 {
    limits.package_entries.saturating_add(2).saturating_mul(OVERHEAD_PER_ENTRY).saturating_add(limits.package_bytes)
}

/// Unlike `ZipArchive`, this shows every entry of a repeated name and keeps no table of them in memory.
fn zip_directory<R: Read + Seek>(zip: R) -> Result<ZipIterable<R>> {
    ZipIterable::try_new(zip, Default::default()).map_err(Error::archive)
}

pub fn zip_has(bytes: &[u8], name: &str) -> Result<bool> {
    let mut zip = zip_directory(Cursor::new(bytes))?;
    let entries = zip.files().map_err(Error::archive)?;
    Ok(entries.map_while(|entry| entry.ok()).any(|entry| entry.name_raw() == name.as_bytes()))
}

pub fn read_zip(bytes: &[u8], limits: &Limits) -> Result<Entries> {
    let mut entries = Entries::new();
    visit_zip(|| Cursor::new(bytes), limits, |name, size, file| read_entry(&mut entries, name, size, file))?;
    Ok(entries)
}

/// Gives `visit` the name, the declared size and the content of each entry of a ZIP file that is within the limits on
/// a package. `open` is called twice, for readers with positions of their own.
pub fn visit_zip<R: Read + Seek, E: From<Error>>(
    open: impl Fn() -> R,
    limits: &Limits,
    mut visit: impl FnMut(String, u64, &mut dyn Read) -> std::result::Result<(), E>,
) -> std::result::Result<(), E> {
    let mut zip = zip_directory(open())?;
    let mut budget = Budget::new(limits);
    for entry in zip.files().map_err(Error::archive)? {
        budget.spend(entry.map_err(Error::archive)?.size())?;
    }
    let mut files = zip.files_with_reader(open(), Default::default()).map_err(Error::archive)?;
    while let Some(file) = files.next() {
        let mut file = file.map_err(Error::archive)?;
        visit(file.name().map_err(Error::archive)?.into_owned(), file.size(), &mut file)?;
    }
    Ok(())
}

pub fn read_tar_gz(bytes: &[u8], limits: &Limits) -> Result<Entries> {
    // The tar reader holds extension headers in memory, so the stream itself needs a limit too.
    let mut tar = tar::Archive::new(GzDecoder::new(bytes).take(largest_container(limits)));
    let entries = read_tar(&mut tar, limits);
    if tar.into_inner().limit() == 0 { Err(Error::TooLarge(limits.package_bytes)) } else { entries }
}

fn read_tar(tar: &mut tar::Archive<impl Read>, limits: &Limits) -> Result<Entries> {
    let mut budget = Budget::new(limits);
    let mut entries = Entries::new();
    for file in tar.entries().map_err(Error::archive)? {
        let file = file.map_err(Error::archive)?;
        budget.spend(file.size())?;
        if file.header().entry_type().is_file() {
            let name = String::from_utf8(file.path_bytes().into_owned()).map_err(Error::archive)?;
            read_entry(&mut entries, name, file.size(), file)?;
        }
    }
    Ok(entries)
}

/// Reads one entry. It must have its declared `size`, because that is what was counted against the limit.
fn read_entry(entries: &mut Entries, name: String, size: u64, reader: impl Read) -> Result<()> {
    if entries.contains_key(&name) {
        return Err(Error::RepeatedEntry(name));
    }
    let mut content = Vec::new();
    let read = reader.take(size.saturating_add(1)).read_to_end(&mut content);
    if read.map_err(|cause| Error::archive(format!("{name}: {cause}")))? as u64 != size {
        return Err(Error::archive(format!("{name} does not have its declared size")));
    }
    entries.insert(name, content.into());
    Ok(())
}

/// The bytes depend on the entries alone: times, modes and the system are fixed.
pub fn write_zip(entries: &Entries) -> io::Result<Vec<u8>> {
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::default())
        .system(System::Unix)
        .unix_permissions(FILE_MODE);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        zip.start_file(name, options)?;
        zip.write_all(content)?;
    }
    Ok(zip.finish()?.into_inner())
}

pub fn write_tar_gz(entries: &Entries) -> io::Result<Vec<u8>> {
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    for (name, content) in entries {
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(tar::EntryType::Regular);
        header.set_size(content.len() as u64);
        header.set_mode(FILE_MODE);
        tar.append_data(&mut header, name, content.as_ref())?;
    }
    tar.into_inner()?.finish()
}
