package apiserver

import (
	"fmt"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/sched/internal/apiserver/admission"
	"github.com/foredrain/foredrain/sched/internal/engine/event"
)

// checkServiceAccount is the ServiceAccount plugin. A running pod outlives its account, but a new one needs it.
func (s *Server) checkServiceAccount(pod *cluster.Pod) error {
	state := s.engine.State()
	name := pod.Spec.ServiceAccountName
	usesDefault := name == admission.DefaultServiceAccount || (name == "" && !state.Origin.LacksHooks)
	if usesDefault || state.ServiceAccounts().Get(pod.Namespace, name) != nil {
		return nil
	}
	if s.engine.Missing(cluster.KindServiceAccount, event.Marginal) || name == "" {
		return nil
	}
	if !s.seesServiceAccountsOf(pod.Namespace) {
		s.engine.Record(event.ServiceAccountsUnseen{Namespace: pod.Namespace})
		return nil
	}
	return fmt.Errorf("error looking up service account %s/%s: serviceaccount %q not found", pod.Namespace, name, name)
}

// seesServiceAccountsOf distrusts data in which a namespace with pods has no account at all, or
// in which no namespace has the default one. Such accounts come from stray manifests.
func (s *Server) seesServiceAccountsOf(namespace string) bool {
	initial := s.engine.Initial()
	var anyDefault, anyInNamespace bool
	for account := range initial.ServiceAccounts().All() {
		anyDefault = anyDefault || account.Name == admission.DefaultServiceAccount
		anyInNamespace = anyInNamespace || account.Namespace == namespace
	}
	for range initial.Pods().In(namespace) {
		return anyDefault && anyInNamespace
	}
	return anyDefault
}
