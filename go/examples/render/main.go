// Render compiles the project at a path once, and renders it for each KEY=VALUE that follows.
//
//	go run . PATH KEY=VALUE...
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"

	"ytt.local/ytt"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(arguments []string) error {
	if len(arguments) < 2 {
		return errors.New("usage: render PATH KEY=VALUE [KEY=VALUE]")
	}
	program, err := ytt.Compile(ytt.Options{}, ytt.Path(arguments[0]))
	if err != nil {
		return err
	}
	defer program.Close()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	for _, assignment := range arguments[1:] {
		key, value, ok := strings.Cut(assignment, "=")
		if !ok {
			return errors.New("expected KEY=VALUE")
		}
		output, err := program.Render(ctx, ytt.String(key, value))
		if err != nil {
			return err
		}
		fmt.Printf("---\n%s", output.Stream)
	}
	return nil
}
