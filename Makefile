# Installs, packages and tests what Cargo alone cannot: libytt, the Go package and the release archives.

PREFIX ?= /usr/local
PROFILE ?= release
CARGO_TARGET_DIR ?= target
# A Rust target, such as aarch64-apple-darwin, to build for as a release does; see docs/releasing.md.
TARGET :=
# The path to publish the Go module under.
MODULE := ytt.local/ytt

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
REFERENCE := 0.52.0
HOST := $(shell rustc -vV | sed -n 's/^host: //p')
OUT := $(abspath $(CARGO_TARGET_DIR))
STAGE := $(OUT)/stage
ROOT = $(DESTDIR)$(PREFIX)

ifdef TARGET
BUILT := $(OUT)/built/$(TARGET)
BUILD_COMMAND := PROFILE=$(PROFILE) release/build command $(TARGET)
BUILD_LIBRARY := PROFILE=$(PROFILE) release/build library $(TARGET)
else
BUILT := $(OUT)/$(PROFILE:dev=debug)
BUILD_COMMAND := cargo build --profile $(PROFILE)
BUILD_LIBRARY := cargo build --profile $(PROFILE) -p ytt-capi
endif
# A command that runs here, to write its own man pages and completions.
YTT := $(if $(filter-out $(HOST),$(TARGET)),cargo run --quiet --,"$(BUILT)/ytt")

# What differs between systems. SHARED has the name that the shared library is built under, and where it is installed.
SYSTEM := $(or $(TARGET),$(HOST))
SHARED_LIBS := -L$${libdir} -Wl,-rpath,$${libdir} -lytt
STATIC_LIBS = $${libdir}/libytt.a $(SYSTEM_LIBS)
ifneq ($(findstring -windows,$(SYSTEM)),)
EXE := .exe
SHARED := ytt.dll bin/ytt.dll
SHARED_LIBS := $${libdir}/libytt.dll.a
SYSTEM_LIBS := -lntdll -luserenv -lws2_32 -ldbghelp
else ifneq ($(findstring -darwin,$(SYSTEM)),)
SHARED := libytt.dylib lib/libytt.1.dylib
SYSTEM_LIBS := -liconv
else ifneq ($(findstring -musl,$(SYSTEM)),)
SHARED_LIBS = $(STATIC_LIBS)
else
SHARED := libytt.so lib/libytt.so.1
SYSTEM_LIBS := -lpthread -ldl -lm
endif

PC = sed -e 's/@VERSION@/$(VERSION)/' -e 's/@SYSTEM_LIBS@/$(SYSTEM_LIBS)/' capi/ytt.pc.in
STAGED = PKG_CONFIG_PATH="$(STAGE)/lib/pkgconfig"
C_TEST = -g -Wall -Wextra -pedantic -Werror -pthread capi/tests/*.c
HEADER = cargo run -q -p ytt-capi --example header
VALGRIND = valgrind -q --error-exitcode=1
EXPORTS = nm -D --defined-only -j "$(BUILT)/libytt.so" | LC_ALL=C sort

.PHONY: all command library install install-command install-library dist go-module stage reference figures header \
	check-abi test-c test-go test-go-module test-dist test-static test-arm64 test-windows test-valgrind test-sanitizer

all: command library

command:
	$(BUILD_COMMAND)

library:
	$(BUILD_LIBRARY)

install: install-command install-library
	release/manual "$(ROOT)/share/doc/ytt"
	cp -R examples "$(ROOT)/share/ytt"

install-command: command
	for folder in bin share/man/man1 share/bash-completion/completions share/zsh/site-functions \
		share/fish/vendor_completions.d; do mkdir -p "$(ROOT)/$$folder" || exit; done
	install -m755 "$(BUILT)/ytt$(EXE)" "$(ROOT)/bin"
	$(YTT) help --man "$(ROOT)/share/man/man1"
	$(YTT) completion bash > "$(ROOT)/share/bash-completion/completions/ytt"
	$(YTT) completion zsh > "$(ROOT)/share/zsh/site-functions/_ytt"
	$(YTT) completion fish > "$(ROOT)/share/fish/vendor_completions.d/ytt.fish"

install-library: library
	mkdir -p "$(ROOT)/include" "$(ROOT)/lib/pkgconfig" "$(ROOT)/share/ytt" $(if $(EXE),"$(ROOT)/bin")
	install -m644 include/ytt.h "$(ROOT)/include"
	install -m644 "$(BUILT)/libytt.a" $(if $(EXE),"$(BUILT)/libytt.dll.a") "$(ROOT)/lib"
ifdef SHARED
	install -m755 "$(BUILT)/$(firstword $(SHARED))" "$(ROOT)/$(lastword $(SHARED))"
	$(if $(EXE),,ln -sf $(notdir $(lastword $(SHARED))) "$(ROOT)/lib/$(firstword $(SHARED))")
endif
	$(PC) -e 's|@LIBS@|$(SHARED_LIBS)|' > "$(ROOT)/lib/pkgconfig/ytt.pc"
	$(PC) -e 's|@LIBS@|$(STATIC_LIBS)|' > "$(ROOT)/lib/pkgconfig/ytt-static.pc"
	rm -rf "$(ROOT)/share/ytt/go"
	cp -R go "$(ROOT)/share/ytt"

dist:
	PROFILE=$(PROFILE) release/archive $(SYSTEM)

go-module:
	release/go-module $(MODULE)

# An installed copy for tests and benchmarks.
stage:
	$(MAKE) install-library DESTDIR= PREFIX="$(STAGE)"

# Carvel's ytt, for tests and benchmarks to compare with. Silent unless it fails.
reference:
	@"$(OUT)/reference/ytt" version 2>/dev/null | grep -qxF 'ytt version $(REFERENCE)' || \
	log=$$(GOBIN="$(OUT)/reference" go install -ldflags "-X carvel.dev/ytt/pkg/version.Version=$(REFERENCE)" \
		carvel.dev/ytt/cmd/ytt@v$(REFERENCE) 2>&1) || { echo "$$log" >&2; exit 1; }

# Measures again for docs/performance.md. PROJECTS, VENDORED and KERNELS are folders of cases from outside the repository.
figures:
	$(if $(PROJECTS),benches/compare -record "Production projects" "$(PROJECTS)")
	$(if $(VENDORED),benches/compare -measure fleet -record "Fleets over vendored manifests" $(VENDORED))
	$(if $(KERNELS),benches/compare -record "Starlark kernels" "$(KERNELS)")
	benches/compare -record "This project's workloads"
	benches/tools/compare -record tools
	benches/compare -measure request -only rebase-rule -time 2s -record "One rule for many resources, as in kapp"
	rm -rf "$(OUT)/criterion"
	cargo bench -p ytt-benches
	benches/compare -record-stages "$(OUT)/criterion"

# After an addition to the ABI.
header: library
	$(HEADER) > include/ytt.h
	$(EXPORTS) > capi/exports.txt

check-abi: library
	$(HEADER) | diff -u include/ytt.h -
	$(EXPORTS) | diff -u capi/exports.txt -
	! grep -v '^ytt_' capi/exports.txt
	readelf -d "$(BUILT)/libytt.so" | grep -q 'SONAME.*\[libytt\.so\.1\]'

test-c: stage
	$(CC) -std=c99 $(C_TEST) $$($(STAGED) pkg-config --cflags --libs ytt) -o "$(STAGE)/test-c"
	$(CXX) -std=c++11 -x c++ $(C_TEST) -x none $$($(STAGED) pkg-config --cflags --libs ytt-static) -o "$(STAGE)/test-c++"
	capi/tests/run.sh "$(STAGE)/test-c" "$(STAGE)/test-c++"
	CC="$(CC)" CXX="$(CXX)" capi/tests/constants.sh

test-go: stage command
	! gofmt -l go benches release | grep .
	go vet benches/operations/main.go
	for module in go benches/go; do \
		(cd $$module && export $(STAGED) YTT_COMMAND="$(BUILT)/ytt" && go vet ./... && go test -race -count=1 ./...) || exit; \
	done

# The published module, and so the portable engine.
test-go-module: command
	cd release/lighten && go vet && go test
	YTT_COMMAND="$(BUILT)/ytt" release/tests/go-get
	YTT_COMMAND="$(BUILT)/ytt" release/tests/portable -race

test-dist: dist
	release/tests/archive $(SYSTEM)
ifeq ($(SYSTEM),$(HOST))
	capi/tests/dist.sh "$(OUT)/dist/ytt-$(VERSION)-linux-$(shell uname -m).tar.gz"
endif

test-static:
	release/tests/old-and-static

test-arm64 test-windows: test-%: go-module
	release/tests/$*

# The tests that reach every `unsafe` block outside capi/, which test-c covers.
test-valgrind:
	INSTA_GLOB_FILTER='starlark/collections.case;limits/projects.case' cargo test -p ytt-engine --test engine \
		--config 'target."cfg(all())".runner="$(VALGRIND)"' -- cases::cases joining memory_is_counted memory::a_variable
	cargo build
	$(VALGRIND) "$(OUT)/debug/ytt" -f examples/storefront/config > /dev/null

# The collector's tests under AddressSanitizer, which is told what the heap has freed. It needs a nightly toolchain.
# Leaks are not looked for: the engine's stacks are its own, so the sanitizer cannot see what they refer to.
test-sanitizer:
	RUSTFLAGS=-Zsanitizer=address ASAN_OPTIONS=detect_leaks=0:detect_stack_use_after_return=0 \
		cargo +nightly test --target "$$(rustc --print host-tuple)" -p ytt-vm -p ytt-engine \
		--features ytt-vm/address-sanitizer --test heap --test engine --test reuse -- $(or $(ONLY),--skip limits:: --skip growth::)
