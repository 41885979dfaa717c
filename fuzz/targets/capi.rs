//! Any sequence of calls to the C ABI, with any handle NULL: none reports a bug, and each keeps the header's promises.
//!
//! Calls are separated by `\n-- `. Each is a line that holds its name argument, and then its content. A name that starts
//! with a byte below [`CALLS`] picks a call, and the next byte gives that call its number; any other adds a file. So a
//! case of the engine's tests is a project, which is rendered at the end.

#![no_main]

use std::{ffi::c_void, ptr::null_mut, slice};

use libytt as _;

type Handle = *mut c_void;
type Next = extern "C" fn(&mut Jobs, Handle) -> bool;
type Deliver = extern "C" fn(Handle, u32, Handle, Handle) -> bool;

#[repr(C)]
#[derive(Clone, Copy)]
struct Bytes(*const u8, usize);

unsafe extern "C" {
    fn ytt_project_new() -> Handle;
    fn ytt_project_free(project: Handle);
    fn ytt_project_add_file(project: Handle, path: Bytes, content: Bytes, report: &mut Handle) -> u32;
    fn ytt_project_add_mark(project: Handle, mark: Bytes, report: &mut Handle) -> u32;
    fn ytt_project_set(project: Handle, option: u32, on: bool, report: &mut Handle) -> u32;
    fn ytt_program_compile(project: Handle, program: &mut Handle, report: &mut Handle) -> u32;
    fn ytt_program_free(program: Handle);
    fn ytt_program_render(
        program: Handle,
        request: Handle,
        values: Handle,
        out: &mut Handle,
        report: &mut Handle,
    ) -> u32;
    fn ytt_program_path(program: Handle, index: usize) -> Bytes;
    fn ytt_program_batch(
        program: Handle,
        request: Handle,
        shared: Handle,
        threads: usize,
        next: Next,
        deliver: Deliver,
        context: &mut Jobs,
        report: &mut Handle,
    ) -> u32;
    fn ytt_request_new() -> Handle;
    fn ytt_request_free(request: Handle);
    fn ytt_request_set(request: Handle, setting: u32, value: u64, report: &mut Handle) -> u32;
    fn ytt_request_set_cancel(request: Handle, cancel: Handle, report: &mut Handle) -> u32;
    fn ytt_cancel_new() -> Handle;
    fn ytt_cancel_free(cancel: Handle);
    fn ytt_cancel_trigger(cancel: Handle);
    fn ytt_values_new() -> Handle;
    fn ytt_values_free(values: Handle);
    fn ytt_values_add(values: Handle, form: u32, name: Bytes, content: Bytes, report: &mut Handle) -> u32;
    fn ytt_format(name: Bytes, content: Bytes, strict: bool, output: &mut Handle, report: &mut Handle) -> u32;
    fn ytt_output_free(output: Handle);
    fn ytt_output_stream(output: Handle) -> Bytes;
    fn ytt_output_document(output: Handle, index: usize) -> Bytes;
    fn ytt_output_file_path(output: Handle, index: usize) -> Bytes;
    fn ytt_output_file_content(output: Handle, index: usize) -> Bytes;
    fn ytt_report_free(report: Handle);
    fn ytt_report_text(report: Handle) -> Bytes;
    fn ytt_report_json(report: Handle) -> Bytes;
    fn ytt_report_printed(report: Handle) -> Bytes;
    fn ytt_diagnostic_message(report: Handle, index: usize) -> Bytes;
    fn ytt_diagnostic_file(report: Handle, index: usize) -> Bytes;
    fn ytt_diagnostic_value_path(report: Handle, index: usize) -> Bytes;
}

const CALLS: u8 = 10;
const INTERNAL_ERROR: u32 = 2;
const MAX_STEPS: u32 = 4;
const MAX_MEMORY: u32 = 5;

struct Handles {
    project: Handle,
    request: Handle,
    values: Handle,
    cancel: Handle,
}

/// The JSON objects of a batch, and how many have been given.
#[repr(C)]
struct Jobs([Bytes; 3], usize);

libfuzzer_sys::fuzz_target!(|input: &[u8]| unsafe {
    let (project, request, values, cancel) = (ytt_project_new(), ytt_request_new(), ytt_values_new(), ytt_cancel_new());
    let handles = Handles { project, request, values, cancel };
    checked(|report| ytt_request_set(request, MAX_STEPS, 20_000, report));
    for call in bstr::ByteSlice::split_str(input, "\n-- ").skip(1).take(16) {
        let mut parts = call.splitn(2, |&byte| byte == b'\n');
        handles.call(parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    }
    handles.render(values);
    ytt_cancel_free(cancel);
    ytt_values_free(values);
    ytt_request_free(request);
    ytt_project_free(project);
});

impl Handles {
    unsafe fn call(&self, name: &[u8], content: &[u8]) {
        let [call @ ..CALLS, number, rest @ ..] = name else {
            return unsafe {
                checked(|report| ytt_project_add_file(self.project, bytes(name), bytes(content), report))
            };
        };
        let or_null = |handle| if number & 0x80 == 0 { handle } else { null_mut() };
        let (project, request, values) = (or_null(self.project), or_null(self.request), or_null(self.values));
        let (choice, value) = (u32::from(number & 7), u64::from(number >> 3 & 7));
        let name = if number & 0x40 == 0 { bytes(rest) } else { Bytes(null_mut(), rest.len()) };
        unsafe {
            match call {
                0 => checked(|report| ytt_project_add_file(project, name, bytes(content), report)),
                1 => checked(|report| ytt_project_add_mark(project, name, report)),
                2 => checked(|report| ytt_project_set(project, choice, value != 0, report)),
                3 if choice == MAX_STEPS || choice == MAX_MEMORY => {
                    checked(|report| ytt_request_set(request, choice, value << (2 * value), report));
                }
                3 => checked(|report| ytt_request_set(request, choice, value, report)),
                4 => checked(|report| ytt_request_set_cancel(self.request, or_null(self.cancel), report)),
                5 => ytt_cancel_trigger(or_null(self.cancel)),
                6 => checked(|report| ytt_values_add(values, choice, name, bytes(content), report)),
                7 => produced(|output, report| ytt_format(name, bytes(content), value != 0, output, report)),
                8 => self.render(values),
                _ => self.with_program(|program| {
                    let mut lines = content.split(|&byte| byte == b'\n');
                    let jobs = &mut Jobs([(); 3].map(|()| bytes(lines.next().unwrap_or(b"{}"))), 0);
                    let threads = 1 + choice as usize % 2;
                    checked(|report| {
                        ytt_program_batch(program, self.request, values, threads, next, deliver, jobs, report)
                    });
                }),
            }
        }
    }

    unsafe fn render(&self, values: Handle) {
        unsafe {
            self.with_program(|program| {
                produced(|output, report| ytt_program_render(program, self.request, values, output, report));
            });
        }
    }

    /// A project that does not compile gives `work` a NULL.
    unsafe fn with_program(&self, work: impl FnOnce(Handle)) {
        let mut program = null_mut();
        unsafe {
            checked(|report| ytt_program_compile(self.project, &mut program, report));
            str::from_utf8(read(ytt_program_path(program, 1))).unwrap();
            work(program);
            ytt_program_free(program);
        }
    }
}

extern "C" fn next(jobs: &mut Jobs, values: Handle) -> bool {
    let add = |job| unsafe { checked(|report| ytt_values_add(values, 1, bytes(b"job"), job, report)) };
    jobs.1 += 1;
    jobs.0.get(jobs.1 - 1).copied().map(add).is_some()
}

extern "C" fn deliver(_: Handle, status: u32, output: Handle, report: Handle) -> bool {
    unsafe {
        check_report(status, report);
        check_output(status, output);
    }
    true
}

unsafe fn checked(call: impl FnOnce(&mut Handle) -> u32) {
    let mut report = null_mut();
    let status = call(&mut report);
    unsafe {
        check_report(status, report);
        ytt_report_free(report);
    }
}

unsafe fn produced(call: impl FnOnce(&mut Handle, &mut Handle) -> u32) {
    let mut output = null_mut();
    unsafe {
        checked(|report| {
            let status = call(&mut output, report);
            check_output(status, output);
            status
        });
        ytt_output_free(output);
    }
}

unsafe fn check_report(status: u32, report: Handle) {
    unsafe {
        let text = str::from_utf8(read(ytt_report_text(report))).unwrap();
        assert!(status != INTERNAL_ERROR && (status == 0 || !text.is_empty()), "{status}: {text}");
        assert!(!text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')), "{text:?}");
        str::from_utf8(read(ytt_report_json(report))).unwrap();
        read(ytt_report_printed(report));
        for field in [ytt_diagnostic_message, ytt_diagnostic_file, ytt_diagnostic_value_path] {
            (0..2).for_each(|index| _ = str::from_utf8(read(field(report, index))).unwrap());
        }
    }
}

unsafe fn check_output(status: u32, output: Handle) {
    assert_eq!(status == 0, !output.is_null());
    unsafe {
        let stream = read(ytt_output_stream(output)).as_ptr_range();
        for index in 0..3 {
            let document = read(ytt_output_document(output, index));
            assert!(document.is_empty() || stream.contains(&document.as_ptr()));
            str::from_utf8(read(ytt_output_file_path(output, index))).unwrap();
            read(ytt_output_file_content(output, index));
        }
    }
}

fn bytes(slice: &[u8]) -> Bytes {
    Bytes(slice.as_ptr(), slice.len())
}

/// A debug build checks that the pointer is not NULL.
unsafe fn read<'a>(Bytes(data, len): Bytes) -> &'a [u8] {
    unsafe { slice::from_raw_parts(data, len) }
}
