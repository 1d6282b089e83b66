package kube_test

import (
	"bufio"
	"compress/gzip"
	"io"
	"strings"
	"testing"

	"github.com/foredrain/foredrain/internal/testing/synthetic"
	"github.com/foredrain/foredrain/kube"
)

// endless repeats a text for ever, as yes does.
type endless struct {
	text string
	read int
}

func (e *endless) Read(buffer []byte) (int, error) {
	n := copy(buffer, e.text[e.read%len(e.text):])
	e.read += n
	return n, nil
}

func repeating(text string) *endless { return &endless{text: strings.Repeat(text, 1000)} }

func TestEndlessInputIsRefusedEarly(t *testing.T) {
	const (
		noObject = "no object within the limit of 1,000,000 lines or 128 MiB"
		inList   = `{"kind":"List","items":[`
	)
	recorded, _ := record(t, synthetic.Snapshot(10))
	expanded, err := gzip.NewReader(strings.NewReader(recorded))
	check(t, err)
	header, err := bufio.NewReader(expanded).ReadString('\n')
	check(t, err)
	for name, c := range map[string]struct{ start, repeated, want string }{
		"zeros":               {"", "\x00", "not JSON or YAML"},
		"blank lines":         {"", "\n", noObject},
		"spaces":              {"", " ", noObject},
		"separators":          {"", "---\n", noObject},
		"one comment":         {"#", "comment ", noObject},
		"empty lists":         {"", "[]\n\n\n\n", noObject},
		"blanks in a list":    {inList, "\n", noObject},
		"one value":           {inList + `{"a":"`, "x", "larger than the limit of 16 MiB"},
		"a recording's lines": {header, "\n", "limit of 20,000,000 lines"},
		"a recording's line":  {header, strings.Repeat("x", 1000), "longer than the limit of 128 MiB"},
		"one object, again":   {"", `{"kind":"Namespace","metadata":{"name":"a"}}` + "\n", "10 repeats of each object"},
	} {
		t.Run(name, func(t *testing.T) {
			rest := repeating(c.repeated)
			stream := io.MultiReader(strings.NewReader(c.start), rest)
			wantError(t, loadError(t, kube.Input{Name: "stdin", Data: stream}), "stdin: ", c.want)
			if rest.read > 130<<20 {
				t.Errorf("it read %d MiB first", rest.read>>20)
			}
		})
	}
}

func TestEndlessManifestsAreRefused(t *testing.T) {
	_, err := kube.DecodeManifests("stdin", repeating("# nothing yet\n"))
	wantError(t, err, "stdin is larger than the limit of 256 MiB")
}

func TestLongInputThatEndsIsRead(t *testing.T) {
	whole := asJSON(asList(sampleItems())) + "\n"
	manyLines := strings.Repeat("\n", 600_000)
	log := "==== START logs for container a ====\n" + manyLines + manyLines + "==== END logs for container a ====\n"
	for name, input := range map[string]kube.Input{
		"a long log":          piped(whole + log + whole),
		"gaps between lists":  piped(whole + manyLines + whole + manyLines + whole),
		"a dump, many times":  piped(strings.Repeat(whole, 100)),
		"a long file, beside": nodesAndPods().with(files{"kubelet.txt": manyLines + manyLines}).folder(t),
	} {
		if err := loadError(t, input); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
