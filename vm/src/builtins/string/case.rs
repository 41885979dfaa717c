//! Changing case, and testing what kind of characters a string has.

use bstr::ByteVec;

use super::{
    each_character_of,
    unicode::{self, TitleRole, chars},
};
use crate::{Args, Result, Value, Vm};

#[inline]
pub(super) fn convert<'v>(
    vm: &Vm<'v>,
    args: Args<'_, 'v>,
    ascii: impl Fn(&u8) -> u8,
    any: impl Fn(char) -> char,
) -> Result<Value<'v>> {
    let text = each_character_of(vm, args)?;
    if !text.is_ascii() {
        return map(vm, text, any);
    }
    if text.iter().all(|byte| ascii(byte) == *byte) {
        return Ok(args.receiver);
    }
    let copy = vm.slice_with(text.len(), |_| 0)?;
    copy.iter_mut().zip(text).for_each(|(to, from)| *to = ascii(from));
    Ok(Value::bytes(copy))
}

pub(super) fn capitalize<'v>(vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
    let mut is_first = true;
    map(vm, each_character_of(vm, args)?, |c| {
        if std::mem::take(&mut is_first) { unicode::title(c) } else { unicode::lower(c) }
    })
}

pub(super) fn title<'v>(vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
    let mut in_word = false;
    map(vm, each_character_of(vm, args)?, |c| {
        let changed = if in_word { unicode::lower(c) } else { unicode::title(c) };
        in_word = unicode::is_cased(changed);
        changed
    })
}

fn map<'v>(vm: &Vm<'v>, text: &[u8], mut change: impl FnMut(char) -> char) -> Result<Value<'v>> {
    if text.is_ascii() {
        return Ok(Value::bytes(vm.slice_with(text.len(), |at| change((text[at] & 0x7f).into()) as u8)?));
    }
    vm.string_with(|out| {
        chars(text).for_each(|(c, _)| out.push_char(change(c)));
        Ok(())
    })
}

#[inline]
pub(super) fn is_all<'v>(vm: &Vm<'v>, args: Args<'_, 'v>, test: impl Fn(char) -> bool) -> Result<Value<'v>> {
    let text = each_character_of(vm, args)?;
    Ok(Value::Bool(!text.is_empty() && chars(text).all(|(c, _)| test(c))))
}

/// Whether the string has a letter with case, and `convert` would leave it as it is.
pub(super) fn is_in_case<'v>(vm: &Vm<'v>, args: Args<'_, 'v>, convert: fn(char) -> char) -> Result<Value<'v>> {
    let text = each_character_of(vm, args)?;
    let is_unchanged = chars(text).all(|(c, bytes)| convert(c) == c && c.len_utf8() == bytes.len());
    Ok(Value::Bool(is_unchanged && chars(text).any(|(c, _)| unicode::is_cased(c))))
}

pub(super) fn istitle<'v>(vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
    let (mut in_word, mut has_word) = (false, false);
    let fits = chars(each_character_of(vm, args)?).all(|(c, _)| {
        let wanted = if in_word { TitleRole::Continues } else { TitleRole::Starts };
        let role = unicode::title_role(c);
        in_word = role.is_some();
        has_word |= in_word;
        role.is_none_or(|role| role == wanted)
    });
    Ok(Value::Bool(fits && has_word))
}
