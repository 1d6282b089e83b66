package dump

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/text"
	"github.com/foredrain/foredrain/kube/internal/decode"
	"github.com/foredrain/foredrain/kube/internal/document"
)

// textFile is one file of JSON or YAML, while it is read.
type textFile struct {
	file
	*collection
	// optional lists the optional kinds that the file holds.
	optional []cluster.Kind
	// hint is the type that the file's name suggests, if any.
	hint metav1.TypeMeta
	// objects counts the objects of any kind. useful is set once one is of a kind that is not optional.
	objects int
	useful  bool
	// nonObjects counts the documents of other sorts that came before any object.
	nonObjects int
	// unusedInARow counts the latest objects, of which none has been of use.
	unusedInARow int
	// saysNone is set by an empty list that names no kind, or by kubectl saying so.
	saysNone bool
	// kubectlError is the first of kubectl's error messages in the file.
	kubectlError string
}

var errOnlyKubectlError = errors.New("fix that, and run the command again")

// errNotKubernetes ends the reading of a file that proves to be a log or the like.
var errNotKubernetes = errors.New("not Kubernetes' data")

func (l *loader) text(f file, head []byte) error {
	if kind, ok := kindThatFailed(f.name); ok && !f.required {
		if bytes.ContainsRune(head, '"') { // there is a message
			l.markFailed(kind, cluster.Failed)
		}
		return nil
	}
	t := &textFile{file: f, collection: l.collection}
	hinted, hasHint := kindNamedBy(f.name)
	if hasHint {
		t.hint.APIVersion, t.hint.Kind = hinted.GroupVersionKind().ToAPIVersionAndKind()
	}
	handler := document.Handler[item]{Decode: t.decode, Use: t.use, List: t.list, Diagnostic: t.diagnostic}
	err := document.Read(f.data, handler)
	limitErr := l.check()
	switch {
	case limitErr != nil:
		return document.InFile(f.name, limitErr)
	case hasHint && t.saysNone && t.objects == 0 && (err == nil || errors.Is(err, document.ErrEmpty)):
		l.collected[hinted] = true
		return nil
	case err == nil || errors.Is(err, errNotKubernetes):
		return nil
	case errors.Is(err, document.ErrEmpty) && t.kubectlError != "":
		err = fmt.Errorf("%s holds only an error, %.200q: %w", f.name, t.kubectlError, errOnlyKubectlError)
		return t.handleError(err, nil)
	default:
		return t.handleError(document.InFile(f.name, err), []byte(text.Decode(head)))
	}
}

func (t *textFile) decode(object document.Object) (item, error) {
	if object.Kind == "" && decode.NameOf(object.JSON) != "" {
		if bytes.Contains(object.JSON, []byte(`"api_version"`)) { // to_dict() gives a list's items no kind
			return item{}, decode.ErrSnakeCase
		}
		if t.hint.Kind == "" && t.required {
			return item{}, errors.New("the object has no kind, nor has a list around it; " +
				"name the file for its kind, such as pods.json")
		}
		object.TypeMeta = t.hint
	}
	return decodeItem(object)
}

func (t *textFile) use(it item) error {
	if it.notAnObject && t.objects == 0 && !t.required && t.hint.Kind == "" {
		// Manifests can follow a document or two of something else, such as a chart's values.
		const maxNonObjects = 8
		t.nonObjects++
		if t.nonObjects > maxNonObjects || isLog(t.name) {
			return errNotKubernetes
		}
		return nil
	}
	t.objects++
	t.unusedInARow++
	if it.object != nil || it.reading != nil {
		t.unusedInARow = 0
	}
	if t.required && t.unusedInARow > t.most.unusedInARow { // in a bundle, it may be an audit log
		return overLimit("%s objects in a row that do not affect scheduling; leave them out",
			text.Number(t.most.unusedInARow))
	}
	if it.object != nil {
		t.found(cluster.RefOf(it.object).Kind)
	}
	return t.add(it)
}

// found notes that the file holds a kind. An optional kind does not make its damage end the load.
func (t *textFile) found(kind cluster.Kind) {
	if !kind.Optional() {
		t.useful = true
	} else if !slices.Contains(t.optional, kind) {
		t.optional = append(t.optional, kind)
	}
}

func (t *textFile) list(list document.List) {
	itemType := list.ItemType()
	if list.Kind == "" {
		itemType = t.hint
	}
	t.saysNone = t.saysNone || itemType.Kind == ""
	if kind, ok := decode.KindOf(itemType); ok {
		t.found(kind)
		t.collected[kind] = true
		t.hasOwnList[kind] = true
		t.paged = t.paged || list.Metadata.Continue != ""
	}
}

// serverError is how kubectl says that it left a kind out of its output.
var serverError = regexp.MustCompile(`^Error from server \((\w+)\):.*?(?:cannot list resource "|\(get )([\w.]+)`)

func (t *textFile) diagnostic(line string) {
	t.saysNone = t.saysNone || strings.HasPrefix(line, "No resources found")
	if strings.HasPrefix(strings.ToLower(line), "error") {
		t.kubectlError = cmp.Or(t.kubectlError, line)
	}
	match := serverError.FindStringSubmatch(line)
	if match == nil || (!t.required && t.hint.Kind == "") { // a log can quote one
		return
	}
	if kind, ok := cluster.ParseKind(match[2]); ok && match[1] == "Forbidden" {
		t.markFailed(kind, cluster.Forbidden)
	} else if ok {
		t.markFailed(kind, cluster.Failed)
	}
}

var (
	startsAsData  = regexp.MustCompile(`^(\s|---|[\[{]|#.*|Warning: .*)*"?(apiVersion|items|kind|metadata)"?\s*:`)
	kubectlFailed = regexp.MustCompile(`^(Unable to connect to the server|The connection to the server)`)
	firstKind     = regexp.MustCompile(`\bkind"?\s*:\s*"?(\w+)`)
)

// handleError returns err if it must end the load, and nil if the file can be skipped.
func (t *textFile) handleError(err error, head []byte) error {
	hinted, hasHint := decode.KindOf(t.hint)
	noData := errors.Is(err, document.ErrEmpty) || errors.Is(err, errOnlyKubectlError)
	for _, kind := range t.optional {
		t.markFailed(kind, cluster.Failed)
	}
	switch {
	case t.required || t.useful || errors.Is(err, errLimit):
		return err
	case errors.Is(err, decode.ErrSnakeCase) || errors.Is(err, decode.ErrMisspeltKind):
		return err
	case hasHint && hinted.Optional():
		t.markFailed(hinted, cluster.Failed)
	case hasHint && noData && hinted != cluster.KindNode && hinted != cluster.KindPod:
		// A failed command leaves such a file, so it does not show that there are no objects.
		t.markFailed(hinted, cluster.Failed)
	case hasHint:
		return err
	case errors.Is(err, document.ErrTable):
		// Bundles keep tables beside their data, so one matters only if its kind is nowhere else.
		if kind, needed := kindOfTable(t.name, head); needed {
			t.tableOnly[kind] = true
		}
		return nil
	case kubectlFailed.Match(head) || (errors.Is(err, errOnlyKubectlError) && !isLog(t.name)):
		// Whatever was asked for is missing, so the file is noted as skipped.
	case !startsAsData.Match(head):
		return nil
	case mayBeNeeded(t.name, head):
		return err
	}
	t.skipped = append(t.skipped, t.name)
	return nil
}

// mayBeNeeded guesses whether a damaged file matters, from the first kind that it mentions.
func mayBeNeeded(name string, head []byte) bool {
	match := firstKind.FindSubmatchIndex(head)
	if match == nil {
		return true
	}
	kind := strings.TrimSuffix(string(head[match[2]:match[3]]), "List")
	stored, isStored := decode.KindOf(metav1.TypeMeta{Kind: kind})
	needed := isStored && !stored.Optional()
	// A plain List can hold anything, and kubectl names it only after its items.
	mixed := kind == "" || (bytes.Contains(head[:match[0]], []byte("items")) && !isNamedFor(name, kind))
	isEvent := bytes.Contains(head, []byte("involvedObject")) // it names a pod's kind before its own
	return (needed || mixed) && !isEvent
}
