//! `@ytt:base64`

use std::borrow::Cow;

use base64::{
    DecodeError, Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use ytt_vm::{Args, Builtin, Module, Result, Value, Vm, error};

use super::arguments::{flag, only_string};

pub(super) const MODULE: Module = Module {
    name: "base64",
    functions: &[Builtin::new("base64.decode", decode), Builtin::new("base64.encode", encode)],
};

/// The codec that the `url` and `raw` arguments ask for.
fn codec(args: Args<'_, '_>) -> Result<&'static GeneralPurpose> {
    const fn pair(alphabet: &alphabet::Alphabet) -> [GeneralPurpose; 2] {
        let padded = GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true);
        let raw = padded.with_encode_padding(false).with_decode_padding_mode(DecodePaddingMode::RequireNone);
        [GeneralPurpose::new(alphabet, padded), GeneralPurpose::new(alphabet, raw)]
    }
    static CODECS: [[GeneralPurpose; 2]; 2] = [pair(&alphabet::STANDARD), pair(&alphabet::URL_SAFE)];
    let index = |name| flag(args, name).map(|flag| usize::from(flag == Some(true)));
    Ok(&CODECS[index("url")?][index("raw")?])
}

fn encode<'v>(vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
    let bytes = only_string(args)?;
    let text = vm.slice_with(bytes.len().div_ceil(3) * 4, |_| 0)?;
    let len = codec(args)?.encode_slice(bytes, text).map_err(|cause| error(cause.to_string()))?;
    Ok(Value::bytes(&text[..len]))
}

fn decode<'v>(vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
    let (given, codec) = (only_string(args)?, codec(args)?);
    vm.reserve(2 * given.len())?;
    let is_kept = |byte: &u8| !matches!(byte, b'\r' | b'\n');
    let text = match memchr::memchr2(b'\r', b'\n', given) {
        Some(_) => Cow::Owned(given.iter().copied().filter(is_kept).collect()),
        None => Cow::Borrowed(given),
    };
    vm.string_with(|out| {
        codec.decode_vec(&text, out).map_err(|cause| {
            let at = match cause {
                DecodeError::InvalidByte(at, _) | DecodeError::InvalidLastSymbol(at, _) => at,
                _ => text.iter().position(|&byte| byte == b'=').unwrap_or(text.len() / 4 * 4),
            };
            let mut places = given.iter().enumerate().filter(|(_, byte)| is_kept(byte));
            let at = places.nth(at).map_or(given.len(), |(at, _)| at);
            let hint = "pass raw=True for text with no = padding, and url=True for text with - and _";
            error(format!("illegal base64 data at input byte {at}")).hint(hint).into()
        })
    })
}
