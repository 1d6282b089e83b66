package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/foredrain/foredrain/internal/testing/synthetic"
	"github.com/foredrain/foredrain/internal/text"
)

var (
	shapeNames   = flag.String("shapes", "", "the shapes to measure, with commas between (default: all)")
	commandNames = flag.String("commands", "", "the commands to run on each shape, besides nodes (default: all)")
	shapeSizes   = flag.String("sizes", "500,5000", "the numbers of nodes of each shape")
	cpuLimit     = flag.Duration("cpu-limit", 5*time.Minute, "stop a run on a shape after this much CPU")
	shapesDir    = flag.String("keep", "", "a folder in which to keep the shapes' dumps")
)

type shapeCommand struct {
	name string
	args []string
	// target is the most CPU that it may take at 500 nodes, in multiples of the baseline's.
	target int
}

var (
	baseline      = shapeCommand{name: "nodes"}
	shapeCommands = []shapeCommand{
		{name: "survey", target: 15},
		{name: "fail", args: []string{"-l", corev1.LabelTopologyZone + "=" + synthetic.Zone}, target: 15},
		{name: "roll", target: 60},
		{name: "shrink", target: 60},
	}
)

// measureShapes prints a Markdown table of the CPU that each command takes on each shape.
func (b *bench) measureShapes(ctx context.Context) error {
	shapes, shapesErr := choose(*shapeNames, synthetic.Shapes(), func(s synthetic.Shape) string { return s.Name })
	commands, commandsErr := choose(*commandNames, slices.Concat([]shapeCommand{baseline}, shapeCommands),
		func(c shapeCommand) string { return c.name })
	sizes, sizesErr := parseSizes(*shapeSizes)
	if err := errors.Join(shapesErr, commandsErr, sizesErr); err != nil {
		return err
	}
	commands = slices.DeleteFunc(commands, func(c shapeCommand) bool { return c.name == baseline.name })
	printShapesHeading(sizes)
	for _, shape := range shapes {
		if err := b.measureShape(ctx, shape, sizes, commands); err != nil {
			return fmt.Errorf("%s: %w", shape.Name, err)
		}
	}
	return nil
}

// choose returns the items in a list of names, or all for an empty list.
func choose[T any](list string, all []T, nameOf func(T) string) (chosen []T, _ error) {
	if list == "" {
		return all, nil
	}
	var known []string
	for _, item := range all {
		known = append(known, nameOf(item))
	}
	for name := range strings.SplitSeq(list, ",") {
		index := slices.Index(known, name)
		if index < 0 {
			return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, all[index])
	}
	return chosen, nil
}

func parseSizes(list string) (sizes []int, _ error) {
	for word := range strings.SplitSeq(list, ",") {
		size, err := strconv.Atoi(word)
		if err != nil || size < 10 {
			return nil, fmt.Errorf("-sizes takes numbers of at least 10, not %q", word)
		}
		sizes = append(sizes, size)
	}
	return sizes, nil
}

func (b *bench) measureShape(ctx context.Context, shape synthetic.Shape, sizes []int, commands []shapeCommand) error {
	dumps := make([]string, len(sizes))
	for i, size := range sizes {
		dumps[i] = filepath.Join(cmp.Or(*shapesDir, b.dir), fmt.Sprintf("%d-%s.json.gz", size, shape.Name))
		if err := writeShape(dumps[i], shape, size); err != nil {
			return err
		}
	}
	loading, err := baseline.runOnEach(ctx, dumps)
	if err != nil {
		return err
	}
	printShapeRow(shape.Name, baseline, loading, loading)
	for _, command := range commands {
		costs, err := command.runOnEach(ctx, dumps)
		if err != nil {
			return err
		}
		printShapeRow(shape.Name, command, costs, loading)
	}
	return nil
}

func writeShape(path string, shape synthetic.Shape, size int) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	_, err := writeFile(path, func(out io.Writer) error {
		zipped := gzip.NewWriter(out)
		return errors.Join(writeList(zipped, shape.Objects(size), ""), zipped.Close())
	})
	return err
}

// cost is the CPU time of a run. If the run was stopped at the limit, the true cost is higher.
type cost struct {
	cpu     time.Duration
	stopped bool
}

func (c shapeCommand) runOnEach(ctx context.Context, dumps []string) (costs []cost, _ error) {
	for _, dump := range dumps {
		spent, err := c.measure(ctx, dump)
		if err != nil {
			return nil, fmt.Errorf("%s on %s: %w", c.name, filepath.Base(dump), err)
		}
		costs = append(costs, spent)
	}
	return costs, nil
}

// measure takes the median of three runs if they are short, since those vary most.
func (c shapeCommand) measure(ctx context.Context, dump string) (cost, error) {
	const short = time.Second
	var costs []cost
	for range 3 {
		spent, err := c.run(ctx, dump)
		if err != nil || spent.stopped || (len(costs) == 0 && spent.cpu > short) {
			return spent, err
		}
		costs = append(costs, spent)
	}
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.cpu, b.cpu) })
	return costs[1], nil
}

func (c shapeCommand) run(ctx context.Context, dump string) (cost, error) {
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	command := exec.CommandContext(running, *program, slices.Concat([]string{c.name, "--from", dump}, c.args)...)
	var complaints bytes.Buffer
	command.Stderr = &complaints
	if err := command.Start(); err != nil {
		return cost{}, err
	}
	go stopAtCPULimit(running, command.Process.Pid, stop)
	err := command.Wait()
	spent := cost{cpu: command.ProcessState.UserTime() + command.ProcessState.SystemTime()}
	const firstVerdictCode = 3 // risky, unsafe and unknown are answers too
	switch {
	case errors.Is(context.Cause(running), errCPULimit):
		return cost{cpu: *cpuLimit, stopped: true}, nil
	case err == nil, command.ProcessState.ExitCode() >= firstVerdictCode:
		return spent, ctx.Err()
	default:
		return spent, fmt.Errorf("%w: %s", err, &complaints)
	}
}

var errCPULimit = errors.New("the run has reached its limit of CPU")

func stopAtCPULimit(ctx context.Context, pid int, stop context.CancelCauseFunc) {
	for ctx.Err() == nil {
		if used, err := cpuTime(fmt.Sprint("/proc/", pid)); err == nil && used >= *cpuLimit {
			stop(errCPULimit)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func printShapesHeading(sizes []int) {
	cells := []string{"shape", "command"}
	for i, size := range sizes {
		cells = append(cells, "CPU s at "+text.Count(size, "node"), "times `nodes`")
		if i > 0 {
			cells = append(cells, "growth")
		}
	}
	fmt.Print("\nTargets: times `nodes` at 500 nodes")
	for _, command := range shapeCommands {
		fmt.Printf(", %d for %s", command.target, command.name)
	}
	fmt.Print("; a growth of 20 at ten times the size.\n\n")
	printRow(cells)
	fmt.Println(strings.Repeat("|---", len(cells)) + "|")
}

func printShapeRow(shape string, command shapeCommand, costs, loading []cost) {
	cells := []string{shape, "`" + command.name + "`"}
	for i, spent := range costs {
		cells = append(cells, spent.prefix()+fmt.Sprintf("%.2f", spent.cpu.Seconds()), spent.against(loading[i]))
		if i > 0 {
			cells = append(cells, spent.against(costs[i-1]))
		}
	}
	printRow(cells)
}

func printRow(cells []string) { fmt.Println("|", strings.Join(cells, " | "), "|") }

func (c cost) against(other cost) string {
	if other.stopped {
		return "unknown"
	}
	return c.prefix() + fmt.Sprintf("%.1f", c.cpu.Seconds()/other.cpu.Seconds())
}

func (c cost) prefix() string {
	if c.stopped {
		return "over "
	}
	return ""
}
