package results_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/foredrain/foredrain/internal/lab/results"
)

// Windows PowerShell writes a redirected file as UTF-16, with CRLF.
func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	want := results.NewStudent("Étudiant 1")
	data, err := json.MarshalIndent(want, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	crlf := strings.ReplaceAll(string(data), "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for _, saved := range []string{string(data), "\ufeff" + crlf, utf16} {
		if got, err := results.Parse([]byte(saved)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
	for cause, damaged := range map[string]string{
		"unexpected end": string(data[:len(data)-1]),
		"labs":           strings.Replace(string(data), "[]", `"none"`, 1),
	} {
		if _, err := results.Parse([]byte(damaged)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error that says %q", err, cause)
		}
	}
}
