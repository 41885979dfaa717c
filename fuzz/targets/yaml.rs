//! Any bytes: what is written reads back as itself, and formatting keeps the meaning and settles.

#![no_main]

use bumpalo::Bump;
use ytt_yaml::{Error, FileId, read, write};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = read::decode(bytes, FileId::default()) else { return };
    let _ = read::template(&text, &Bump::new(), read::Options { strict: true, ..read::Options::default() });
    let formatted = ytt_yaml::format(&text, read::Options::default());
    let Ok(documents) = rewrite(&text) else { return };
    for document in &documents {
        assert_eq!(rewrite(document).expect(document), std::slice::from_ref(document));
    }
    if let Ok(formatted) = formatted {
        assert_eq!(rewrite(&formatted).expect(&formatted), documents, "{formatted}");
        assert_eq!(ytt_yaml::format(&formatted, read::Options::default()).expect(&formatted), formatted);
    }
});

/// Each document that is not empty, as the writer prints it.
fn rewrite(text: &str) -> Result<Vec<String>, Error> {
    let (arena, guard) = (Bump::new(), &mut |size| size < 1 << 20);
    let documents = read::plain(text, &arena, read::Options::default())?.documents;
    let written = documents.iter().filter(|document| !document.is_empty_document()).map(|document| {
        let _ = write::json(&mut Vec::new(), document, write::JsonStyle::default(), guard);
        let mut out = Vec::new();
        write::yaml(&mut out, document, guard)?;
        Ok(String::from_utf8(out).unwrap())
    });
    written.collect()
}
