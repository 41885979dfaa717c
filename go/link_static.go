//go:build ytt_static

package ytt

// #cgo pkg-config: ytt-static
import "C"
