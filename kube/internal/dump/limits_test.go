package dump

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheLimitsThatTakeLongToReach(t *testing.T) {
	const secret = `{"apiVersion":"v1","kind":"Secret"}` + "\n"
	node := func(i int) string { return fmt.Sprintf(`{"kind":"Node","metadata":{"name":"n%d"}}`+"\n", i) }
	low := limits{files: 2, objects: 2, unusedInARow: 2, zipInMemory: 100}
	for name, c := range map[string]struct {
		streams []string
		want    string
	}{
		"just within all": {streams: []string{node(1), secret + secret + node(2) + secret + secret}},
		"files":           {streams: []string{node(1), node(1), node(1)}, want: "limit of 2 files"},
		"objects":         {streams: []string{node(1) + node(2) + node(3)}, want: "limit of 2 objects"},
		"other kinds":     {streams: []string{node(1) + secret + secret + secret}, want: "limit of 2 objects in a row"},
		"a piped zip":     {streams: []string{"PK\x03\x04" + strings.Repeat("x", 100)}, want: "save it as a file"},
	} {
		var inputs []Input
		for _, stream := range c.streams {
			inputs = append(inputs, Input{Name: "stdin", Data: strings.NewReader(stream)})
		}
		_, err := load(t.Context(), inputs, Options{}, low)
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
