package decode

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/kube/internal/document"
)

// ErrSnakeCase is the error for an object that would read as nearly empty.
var ErrSnakeCase = errors.New("the fields are in snake_case, as the Python client's to_dict() writes them; " +
	"use kubectl get -o json, or the client's sanitize_for_serialization()")

// CheckSpelling fails if data, which was decoded into object, spells one of its fields in snake_case.
func CheckSpelling(object cluster.APIObject, data []byte) error {
	// A server gives every object a creationTimestamp, so real dumps cost nothing here.
	if created := object.GetCreationTimestamp(); !created.IsZero() || !bytes.ContainsRune(data, '_') {
		return nil
	}
	if name := snakeCaseField(reflect.TypeOf(object), data); name != "" {
		return fmt.Errorf("%s is no field of Kubernetes: %w", name, ErrSnakeCase)
	}
	return nil
}

// snakeCaseField returns a member of data that is a field of goType but for its underscores, or "".
func snakeCaseField(goType reflect.Type, data jsontext.Value) string {
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	var members map[string]jsontext.Value
	if goType.Kind() != reflect.Struct || json.Unmarshal(data, &members, document.Lenient) != nil {
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		goName := strings.ReplaceAll(name, "_", "")
		if name == "metadata" {
			goName = "ObjectMeta"
		}
		field, known := goType.FieldByNameFunc(func(other string) bool { return strings.EqualFold(other, goName) })
		switch {
		case !known:
		case strings.Contains(strings.Trim(name, "_"), "_"):
			return name
		default:
			if inner := snakeCaseField(field.Type, members[name]); inner != "" {
				return inner
			}
		}
	}
	return ""
}

// ErrMisspeltKind is the error for an object that would be skipped as being of some other kind.
var ErrMisspeltKind = errors.New("a kind must be spelt exactly")

// CheckKind fails for a kind that is a built-in one but for its case, width or punctuation, such as "pod".
func CheckKind(meta metav1.TypeMeta) error {
	letters := strings.TrimFunc(norm.NFKC.String(meta.Kind), func(r rune) bool { return !unicode.IsLetter(r) })
	for kind := range cluster.AllKinds() {
		misspelt := strings.EqualFold(letters, kind.String()) && meta.Kind != kind.String()
		if misspelt && meta.APIVersion == kind.GroupVersionKind().GroupVersion().String() {
			return fmt.Errorf("%w: write %s, not %q", ErrMisspeltKind, kind, meta.Kind)
		}
	}
	return nil
}
