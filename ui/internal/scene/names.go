package scene

import (
	"cmp"
	"strings"

	"github.com/foredrain/foredrain/internal/text"
)

const (
	ellipsis   = "…"
	tailLength = 6
)

// names shortens node names without making two alike. First it drops what all of them
// share. If that is not enough, a cut in the middle suits GKE, whose names end in a hash.
// But EKS's names end in a domain, and AKS's pools number their nodes alike.
type names struct {
	affixes text.Affixes
	// hostsDiffer is set if the part before the first dot tells all nodes apart.
	hostsDiffer bool
	// sameTail holds the names that end alike, by that ending.
	sameTail map[string]similarNames
}

type similarNames struct {
	first string
	// differAt is the first index at which any two of them differ.
	differAt int
}

// newNames takes the columns in order of name.
func newNames(columns []*Column) *names {
	n := &names{hostsDiffer: true, sameTail: make(map[string]similarNames, len(columns))}
	var existing []string
	previousHost := ""
	for _, column := range columns {
		host, _, _ := strings.Cut(column.Name, ".")
		n.hostsDiffer = n.hostsDiffer && host != previousHost
		previousHost = host
		if column.Before != nil { // a node that a plan adds must not rename the others
			existing = append(existing, column.Name)
		}
	}
	n.affixes = text.SharedAffixes(existing)
	for _, column := range columns {
		stem := n.stem(n.affixes.Trim(column.Name))
		similar, seen := n.sameTail[tail(stem)]
		if !seen {
			similar = similarNames{first: stem, differAt: len(stem)}
		}
		similar.differAt = min(similar.differAt, text.CommonPrefix(similar.first, stem))
		n.sameTail[tail(stem)] = similar
	}
	return n
}

// stem drops a name's domain, if that makes no two names alike.
func (n *names) stem(name string) string {
	if host, _, dotted := strings.Cut(name, "."); dotted && n.hostsDiffer {
		return host
	}
	return name
}

// shorten keeps a name's tail, and the place where it differs from the others with that tail.
func (n *names) shorten(name string, width int) string {
	name = n.affixes.Trim(name)
	if text.Width(name) <= width {
		return name
	}
	stem := n.stem(name)
	if text.Width(stem) < width {
		return stem + ellipsis
	}
	at := n.sameTail[tail(stem)].differAt
	room := width - tailLength - 2
	if at >= len(stem)-tailLength || room < 4 || text.Width(stem) != len(stem) || len(stem) == width {
		return text.Middle(stem, width, ellipsis)
	}
	if at+room/2 <= room {
		return stem[:room+1] + ellipsis + tail(stem)
	}
	if start := at - room/2; start+room < len(stem)-tailLength {
		return ellipsis + stem[start:start+room] + ellipsis + tail(stem)
	}
	return ellipsis + stem[len(stem)-width+1:]
}

func tail(name string) string { return name[max(len(name)-tailLength, 0):] }

// compareNames puts node-2 before node-10. Only a number that ends a name
// counts as one, since digits elsewhere are mostly part of a hash.
func compareNames(a, b string) int {
	stemA, stemB := strings.TrimRightFunc(a, isDigit), strings.TrimRightFunc(b, isDigit)
	if stemA != stemB {
		return strings.Compare(stemA, stemB)
	}
	return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
