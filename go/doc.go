// Package ytt compiles ytt projects once and renders them many times, in the calling process.
//
// [Compile] makes a [Program], which any number of goroutines may render at once. A render gives the same bytes as the
// ytt command, stays within its limits, and stops when its context ends. Failures are of type [*Error].
//
// The package needs cgo, and finds libytt through pkg-config. The build tag ytt_static links the library into the
// executable.
package ytt
