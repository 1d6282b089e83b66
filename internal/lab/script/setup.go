package script

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/foredrain/foredrain/internal/cluster"
	"github.com/foredrain/foredrain/internal/lab"
	"github.com/foredrain/foredrain/sched/plan"
)

const namespaceFile = "lab-namespace.yaml"

// The service account is there so that a bare pod need not wait for a controller to make it.
const namespaceManifest = `apiVersion: v1
kind: Namespace
metadata:
  name: %[1]s
  labels: {%s: %q}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: default, namespace: %[1]s}
`

// Files returns the manifests that Setup's commands name.
func (t Target) Files() lab.Files {
	files := maps.Clone(t.Lab.Files)
	files[namespaceFile] = fmt.Sprintf(namespaceManifest, t.Lab.Namespace(), lab.NamespaceLabel, t.Lab.Name)
	return files
}

// Setup returns the script that sets the lab up, from Files in a folder.
func (t Target) Setup(dir string) (string, error) {
	s := &script{Target: t}
	s.section("Sets up the lab %s. Read it, then run it in sh or PowerShell.", t.Lab.Name)
	s.addCommand("cd", dir)
	s.startNodes()
	s.enableAddOns()
	if spare := t.Lab.Site.ExtraNodes; len(spare) > 0 {
		s.section("The lab is written for three nodes, so cordon the others.")
		s.kubectl(append([]string{"cordon"}, spare...)...)
	}
	s.section("Create the lab's objects.")
	s.kubectl("apply", "--server-side", "-f", namespaceFile)
	var started []cluster.Ref
	for _, step := range t.Lab.Setup.Plan() {
		if _, waits := step.Action.(plan.Wait); waits {
			s.waitUntilReady(started)
			// Wait for DaemonSets again next time, because an uncordon can give them more pods.
			started = slices.DeleteFunc(started, func(ref cluster.Ref) bool {
				return ref.Kind != cluster.KindDaemonSet
			})
		} else {
			s.addCommand(idempotent(step, t.Spell(step)[0])...)
			started = append(started, startedBy(step)...)
		}
	}
	return s.text()
}

func (s *script) enableAddOns() {
	if s.Lab.Site.Tool != lab.Minikube {
		return
	}
	if s.lacksMetrics() {
		s.section("The lab compares requests with use, which takes the metrics add-on.")
		s.addCommand(s.minikube("addons", "enable", "metrics-server")...)
	}
	if s.needs(lab.Provisioner) && s.LacksProvisioner() {
		s.section("The storage provisioner is missing, as after a forced drain.")
		s.addCommand(s.RestoreProvisionerCommand()...)
	}
}

// idempotent adds --overwrite to label and taint commands, so that the script can run twice.
func idempotent(step plan.Step, words []string) []string {
	switch step.Action.(type) {
	case plan.Label, plan.Taint:
		if !slices.Contains(words, "--overwrite") {
			return append(words, "--overwrite")
		}
	}
	return words
}

// startedBy returns the objects that a step applies or scales.
func startedBy(step plan.Step) (refs []cluster.Ref) {
	switch action := step.Action.(type) {
	case plan.Scale:
		return action.Targets
	case plan.Apply:
		for _, object := range action.Objects {
			refs = append(refs, cluster.RefOf(object))
		}
	}
	return refs
}

func (s *script) waitUntilReady(refs []cluster.Ref) {
	for _, ref := range refs {
		name := strings.ToLower(ref.Kind.String()) + "/" + ref.Name
		switch ref.Kind {
		case cluster.KindDeployment, cluster.KindStatefulSet, cluster.KindDaemonSet:
			s.kubectl("rollout", "status", name, "-n", ref.Namespace, waitTimeout)
		case cluster.KindPod:
			s.kubectl("wait", name, "-n", ref.Namespace, "--for=condition=Ready", waitTimeout)
		}
	}
}
