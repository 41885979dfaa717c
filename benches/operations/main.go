// Command operations times single operations of the language in this ytt and in Carvel's.
//
//	go run benches/operations/main.go [-only REGEXP]
//
// Each line of operations.txt is run many times in a loop, after setup.star. It exits 1 if the two disagree on a result,
// or if an operation is not as fast as -at-least asks.
package main

import (
	"bytes"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"
)

// A turn of the loop has this many copies of the operation, so that the loop itself is of little account.
const copies = 8

var (
	//go:embed setup.star
	setup string
	//go:embed operations.txt
	operations string

	ours      = flag.String("ytt", "target/release/ytt", "this ytt")
	reference = flag.String("reference", "target/reference/ytt", "Carvel's ytt, which 'make reference' installs")
	only      = flag.String("only", "", "time only the operations that match this `regexp`")
	duration  = flag.Duration("time", 40*time.Millisecond, "the least processor time for each measurement")
	atLeast   = flag.Float64("at-least", 0, "the speed-up that every operation must have")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	wanted, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal(err)
	}

	fmt.Printf("%12s %12s %9s  %s\n", "reference ns", "ytt ns", "speed-up", "operation")
	count, sumOfLogs, worst := 0, 0.0, math.Inf(1)
	for line := range strings.Lines(operations) {
		operation := strings.TrimSpace(line)
		if operation == "" || strings.HasPrefix(operation, "#") || !wanted.MatchString(operation) {
			continue
		}
		theirTime, theirResult := measure(*reference, operation)
		ourTime, ourResult := measure(*ours, operation)
		if !bytes.Equal(theirResult, ourResult) {
			log.Fatalf("%s: the results differ:\n%.500s\n%.500s", operation, theirResult, ourResult)
		}
		speedUp := theirTime / ourTime
		fmt.Printf("%12.1f %12.1f %8.1fx  %s\n", theirTime, ourTime, speedUp, operation)
		count, sumOfLogs, worst = count+1, sumOfLogs+math.Log(speedUp), min(worst, speedUp)
	}
	if count == 0 {
		log.Fatalf("no operation matches %q", *only)
	}
	fmt.Printf("geometric mean %.1fx over %d operations, worst %.1fx\n", math.Exp(sumOfLogs/float64(count)), count, worst)
	if worst < *atLeast {
		os.Exit(1)
	}
}

// measure returns the nanoseconds that one run of an operation takes, and the result of the first turn.
func measure(command, operation string) (float64, []byte) {
	oneTurn, result := run(command, operation, 1)
	for turns := 100; ; {
		total, _ := run(command, operation, 1+turns)
		spent := total - oneTurn
		if spent >= *duration {
			return float64(spent) / float64(turns*copies), result
		}
		// A very short time is mostly the noise of starting, and says only that far more turns are needed.
		turns = int(1.25 * float64(turns) * float64(*duration) / float64(max(spent, *duration/30)))
	}
}

// run returns the processor time and the output of one process.
func run(command, operation string, turns int) (time.Duration, []byte) {
	process := exec.Command(command, "-f", "-")
	var messages bytes.Buffer
	process.Stdin, process.Stderr = strings.NewReader(template(operation, turns)), &messages
	// On more threads, the reference's collector would count for more than it makes anyone wait.
	process.Env = append(os.Environ(), "GOMAXPROCS=1")
	output, err := process.Output()
	if err != nil {
		log.Fatalf("%s: %s: %v\n%s", command, operation, err, &messages)
	}
	return process.ProcessState.UserTime() + process.ProcessState.SystemTime(), output
}

// template has the loads at its top, and all else in a function, where variables are quickest in both.
func template(operation string, turns int) string {
	loads, variables, _ := strings.Cut(setup, "\n\n")
	if !strings.Contains(operation, " = ") {
		operation = "result = " + operation
	}
	body := strings.Repeat(operation+"\n", copies)
	code := fmt.Sprintf("%s\ndef main():\n%sfor _ in range(%d):\n%send\nreturn result\nend", loads, variables, turns, body)
	return "#@ " + strings.ReplaceAll(code, "\n", "\n#@ ") + "\nresult: #@ repr(main())\n"
}
