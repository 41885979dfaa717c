package ytt

// #include <ytt.h>
import "C"

// Version is that of the libytt in use.
func Version() string { return string(view(C.ytt_version())) }

// ReferenceVersion is that of Carvel's ytt whose output this one matches.
func ReferenceVersion() string { return string(view(C.ytt_reference_version())) }
