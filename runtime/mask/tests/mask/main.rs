mod by_name;
mod by_value;
mod properties;
mod stand_ins;

use testlab_mask::{Masker, Source};

fn masker(secrets: &[&str], source: Source) -> Masker {
    let masker = Masker::new();
    secrets.iter().for_each(|secret| masker.add(secret, source));
    masker
}
