package ytt

// #include <ytt.h>
import "C"

import "unsafe"

// lend shows a string to the library, for the length of one call.
func lend(text string) C.ytt_bytes {
	return C.ytt_bytes{data: (*C.char)(unsafe.Pointer(unsafe.StringData(text))), len: C.size_t(len(text))}
}

// lendBytes shows bytes to the library, for the length of one call.
func lendBytes(content []byte) C.ytt_bytes {
	return lend(unsafe.String(unsafe.SliceData(content), len(content)))
}

// view is the library's own memory, which lasts only as long as its handle.
func view(bytes C.ytt_bytes) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(bytes.data)), bytes.len)
}
