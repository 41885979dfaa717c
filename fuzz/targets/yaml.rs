//! Any bytes: what is written reads back as itself, and formatting keeps the meaning and settles.

#![no_main]

use bumpalo::Bump;
use ytt_yaml::{Error, FileId, Node, read, write};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = read::decode(bytes, FileId::default()) else { return };
    let _ = read::template(&text, &Bump::new(), read::Options { strict: true, ..read::Options::default() });
    let formatted = ytt_yaml::format(&text, read::Options::default());
    let Ok(documents) = rewrite(&text) else { return };
    for (document, _) in documents.iter().filter(|(_, is_exact)| *is_exact) {
        assert!(matches!(&rewrite(document).expect(document)[..], [(again, _)] if again == document), "{document}");
    }
    if let Ok(formatted) = formatted {
        assert_eq!(rewrite(&formatted).expect(&formatted), documents, "{formatted}");
        assert_eq!(ytt_yaml::format(&formatted, read::Options::default()).expect(&formatted), formatted);
    }
});

/// Each document that is not empty, as the writer prints it, and whether that keeps every type.
fn rewrite(text: &str) -> Result<Vec<(String, bool)>, Error> {
    let (arena, guard) = (Bump::new(), &mut |size| size < 1 << 20);
    let documents = read::plain(text, &arena, read::Options::default())?.documents;
    let written = documents.iter().filter(|document| !document.is_empty_document()).map(|document| {
        let _ = write::json(&mut Vec::new(), document, write::JsonStyle::default(), guard);
        let mut out = Vec::new();
        write::yaml(&mut out, document, guard)?;
        Ok((String::from_utf8(out).unwrap(), !has_whole_float(document.value)))
    });
    written.collect()
}

/// As in the reference, `4.0` is written as `4`.
fn has_whole_float(node: Node<'_>) -> bool {
    let mut children = node.items().unwrap_or_default().iter().flat_map(|item| [item.key, item.value]);
    matches!(node, Node::Float(float) if float.fract() == 0.0) || children.any(has_whole_float)
}
