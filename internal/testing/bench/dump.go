package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/testing/synthetic"
	"github.com/foredrain/foredrain/internal/text"
)

func (b *bench) measureDump(ctx context.Context) error {
	path := filepath.Join(b.dir, "dump.json")
	size, err := writeFile(path, func(out io.Writer) error {
		return writeList(out, synthetic.Objects(*dumpNodes), "    ") // as kubectl get -o json indents
	})
	if err != nil {
		return err
	}
	command := exec.CommandContext(ctx, *program, "nodes", "--from", path)
	command.Stderr = os.Stderr
	began := time.Now()
	peak, err := runAndReadPeakMemory(command, text.Count(*dumpNodes*synthetic.PodsPerNode, "pod"))
	if err != nil {
		return err
	}
	cpu := command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	report(fmt.Sprintf("foredrain: reading a dump of %s (%s)", text.Count(*dumpNodes, "node"), megabytes(size)),
		"%s (%s of CPU), peak memory %s", seconds(time.Since(began)), seconds(cpu), megabytes(peak))
	return nil
}

// runAndReadPeakMemory reads the peak while the program is blocked writing its long output.
// After the program exits, the figure that Linux reports includes the parent's memory.
func runAndReadPeakMemory(command *exec.Cmd, wanted string) (int64, error) {
	pipe, err := command.StdoutPipe()
	if err != nil {
		return 0, err
	}
	if err := command.Start(); err != nil {
		return 0, err
	}
	output := bufio.NewReader(pipe)
	_, _ = output.Peek(1) // Wait reports a failure
	peak, peakErr := peakMemory(fmt.Sprint("/proc/", command.Process.Pid))
	if answer, _ := io.ReadAll(output); !bytes.Contains(answer, []byte(wanted)) {
		peakErr = fmt.Errorf("the answer does not count %s", wanted)
	}
	return peak, errors.Join(command.Wait(), peakErr)
}

// writeFile returns the file's size.
func writeFile(path string, write func(io.Writer) error) (int64, error) {
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if err := write(file); err != nil {
		return 0, err
	}
	return file.Seek(0, io.SeekCurrent)
}

// writeList writes a List as JSON, without ever holding all of it. With no indent, each item takes one line.
func writeList(to io.Writer, objects iter.Seq[cluster.APIObject], indent string) error {
	out := bufio.NewWriter(to)
	items := json.NewEncoder(out)
	items.SetIndent(indent+indent, indent)
	separator := ""
	fmt.Fprintln(out, `{"apiVersion": "v1", "items": [`)
	for object := range objects {
		fmt.Fprint(out, separator)
		if err := items.Encode(object); err != nil {
			return err
		}
		separator = ","
	}
	fmt.Fprintln(out, `], "kind": "List"}`)
	return out.Flush()
}
