//go:build !ytt_static

package ytt

// #cgo pkg-config: ytt
import "C"
