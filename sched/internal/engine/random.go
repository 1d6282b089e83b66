package engine

import (
	"fmt"
	"strconv"

	"github.com/cespare/xxhash/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/tiebreak"
)

// Everything that is random in Kubernetes is decided here, so that the same input gives the same answer.

// TieBreaker returns the caller's tie-breaker, or nil if the seed decides.
func (e *Engine) TieBreaker() tiebreak.TieBreaker { return e.options.TieBreaker }

// ChooseNode breaks a tie between nodes, for the pod or PVC with this name.
func (e *Engine) ChooseNode(choice tiebreak.Choice, name string) string {
	if breaker := e.TieBreaker(); breaker != nil {
		if node := breaker.Choose(e.State(), choice); choice.Possible.Has(node) {
			return node
		}
	}
	return choice.Best.At(int(e.hash(name) % uint64(choice.Best.Len())))
}

// OrderRace lets the tie-breaker rearrange pods that compete in no fixed order.
func (e *Engine) OrderRace(race tiebreak.Race, pods []*cluster.Pod) {
	if breaker := e.TieBreaker(); breaker != nil && len(pods) > 0 {
		breaker.Order(e.State(), race, pods)
	}
}

// GenerateName returns an unused name for a pod, as metadata.generateName does.
func (e *Engine) GenerateName(namespace, prefix string) string {
	const longestPrefix, suffixLength = 58, 5
	// Simulations that follow one another, as a roll's waves do, would each go through all the names of those before.
	for salt := ""; ; salt = e.lastWritten {
		e.generatedNames++
		suffix := encodeHash(e.hash(prefix, strconv.Itoa(e.generatedNames), salt), suffixLength)
		name := prefix[:min(len(prefix), longestPrefix)] + suffix
		if e.State().Pods().Get(namespace, name) == nil && e.initial.Pods().Get(namespace, name) == nil {
			return name
		}
	}
}

// TemplateHash returns a value for a label such as pod-template-hash.
func (e *Engine) TemplateHash(template *corev1.PodTemplateSpec) string {
	const length = 10
	encoded, _ := template.Marshal() // generated code that cannot fail
	return encodeHash(e.hash(string(encoded)), length)
}

// NewUID returns a UID that also differs from those of earlier simulations, from whose outcome this one may start.
func (e *Engine) NewUID(key cluster.Key) types.UID {
	var previous types.UID
	if pod := e.initial.Pods().Get(key.Namespace, key.Name); pod != nil {
		previous = pod.UID
	} else if pvc := e.initial.PVCs().Get(key.Namespace, key.Name); pvc != nil {
		previous = pvc.UID
	}
	hash := e.hash(key.Namespace, key.Name, string(previous)) + uint64(e.start.Unix())
	return types.UID(fmt.Sprintf("%016x-%x", hash, e.writes))
}

// NewObjectMeta returns the metadata of an object that is created now.
func (e *Engine) NewObjectMeta(key cluster.Key) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace:         key.Namespace,
		Name:              key.Name,
		UID:               e.NewUID(key),
		CreationTimestamp: metav1.NewTime(e.Now()),
	}
}

func (e *Engine) hash(words ...string) uint64 {
	digest := xxhash.NewWithSeed(e.options.Seed)
	for _, word := range words {
		_, _ = digest.WriteString(word) // a hash cannot fail
	}
	return digest.Sum64()
}

// nameLetters are those of generated names, chosen upstream to spell no words.
const nameLetters = "bcdfghjklmnpqrstvwxz2456789"

func encodeHash(hash uint64, length int) string {
	const base = uint64(len(nameLetters))
	letters := make([]byte, length)
	for i := range letters {
		letters[i] = nameLetters[hash%base]
		hash /= base
	}
	return string(letters)
}
