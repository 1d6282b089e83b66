package plan

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// naming is a parser whose manifests are one pod, with a name that says what was read.
func naming() Parser {
	pod := func(name string) (Apply, error) {
		return Apply{Objects: []Object{&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}}}}, nil
	}
	return Parser{
		Manifests: func(path string, _ bool) (Apply, error) { return pod("file " + path) },
		Kustomize: func(folder string) (Apply, error) { return pod("folder " + folder) },
		Decode:    func(_ string, data []byte) (Apply, error) { return pod(string(data)) },
	}
}

// outline writes a plan on one line. "&&" marks a step that needs the one before, and "!" one that ends the plan.
func outline(steps Plan) string {
	var parts []string
	for _, step := range steps {
		part := step.Command
		if apply, ok := step.Action.(Apply); ok {
			part += fmt.Sprintf(" <%s>", apply.Objects[0].GetName())
		}
		if step.AfterSuccess {
			part = "&& " + part
		}
		if step.EndsOnFailure {
			part += "!"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

func wantOutlines(t *testing.T, parser Parser, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		steps, err := parser.Runbook("r.sh", []byte(c[0]))
		if got := outline(steps); err != nil || got != c[1] {
			t.Errorf("%s\n got %q, %v\nwant %q", c[0], got, err, c[1])
		}
	}
}

func TestTranscripts(t *testing.T) {
	wantOutlines(t, naming(), [][2]string{
		{"$ kubectl drain n1 \\\n>   n2 --force", "drain n1 n2 --force"},
		{"kubectl drain n1 \\\n> n2", "drain n1 n2"},
		{"    $ kubectl drain n1 \\\n    > n2", "drain n1 n2"},
		{"ann@jump:~/ops$ for n in n1 n2; do\n> kubectl cordon $n\n> done", "cordon n1; cordon n2"},
		{"ann@mac ops % for n in n1; do\nfor> kubectl cordon $n\nfor> done", "cordon n1"},
		{"[root@jump ~]# kubectl drain n1\nnode/n1 cordoned\nevicting pod a/b\n[root@jump ~]#", "drain n1"},
		{"$ kubectl get no\nNAME   STATUS   AGE\nn1     Ready    2d\n$ kubectl cordon n1", "cordon n1"},
		{"$ kubectl apply -f - <<EOF\n> a: b\n> EOF\n$ kubectl cordon n1", "apply -f - <a: b\n>; cordon n1"},
		{"kubectl drain n1 \\\n  > n2 --force", "drain n1 n2 --force"},
		{"$ kubectl drain n1 \\\n >n2", "drain n1 n2"},
		{"$ kubectl get no\nNAME   STATUS\nn1     Ready\nkubectl   cordon   n1", "cordon n1"},
		{"echo 'a <<B' $((1 << N))\n# foredrain: fail n1", "fail n1"},
		// These are redirects.
		{"kubectl drain n1 \\\n> drain.log 2>&1", "drain n1"},
		{"$ kubectl drain n1 \\\n    > ./log", "drain n1"},
		{"LOG=a\nkubectl drain n1 \\\n  > \"$LOG\" 2>&1 || true", "drain n1"},
		{"kubectl drain n1 \\\n  >> log", "drain n1"},
	})
}

func TestWhatFollowsAFailure(t *testing.T) {
	wantOutlines(t, naming(), [][2]string{
		{"drain n1; drain n2", "drain n1; drain n2"},
		{"drain n1 && echo ok && drain n2; drain n3", "drain n1; && drain n2; drain n3"},
		{"drain n1; echo ok && drain n2", "drain n1; drain n2"},
		{"set -eu; drain n1; set +e; drain n2", "drain n1!; drain n2"},
		{"set -o errexit; drain n1 && drain n2", "drain n1; && drain n2!"},
		{"set -e; drain n1 || true", "drain n1"},
		{"drain n1 || true && drain n2", "drain n1; drain n2"},
		{"drain n1 && drain n2 || { echo no; exit 1; }", "drain n1!; && drain n2!"},
		{`die() { echo "$1"; exit 1; }; drain n1 || die no`, "drain n1!"},
		{"set -e; drain n1 | tee log", "drain n1"},
		{"set -eo pipefail; drain n1 | tee log", "drain n1!"},
		{"#!/bin/bash -eu\ndrain n1", "drain n1!"},
		{"echo | exit; drain n1", "drain n1"},
		{"cordon n1\nexit 0\ndrain n1", "cordon n1"},
		{`[ -n "$1" ] && exit 1; drain n1`, "drain n1"},
	})
}

func TestWaysToRunKubectl(t *testing.T) {
	wantOutlines(t, naming(), [][2]string{
		{"kubectl --context prod -n db drain n1", "drain n1 --context prod -n db"},
		{"sudo -E -u ops /usr/bin/kubectl cordon n1", "cordon n1"},
		{"oc adm drain n1; k3s kubectl cordon n2; minikube kubectl -- cordon n3", "drain n1; cordon n2; cordon n3"},
		{"alias kd='kubectl drain --force'; kd n1", "drain --force n1"},
		{"time env A=b kubectl cordon n1", "cordon n1"},
		{"timeout -k 5 300 kubectl drain n1", "drain n1 --timeout=5m0s"},
		{"timeout 5m kubectl drain n1 --timeout 1h", "drain n1 --timeout=5m0s"},
		{"timeout 5m kubectl drain n1 --timeout 1m", "drain n1 --timeout 1m"},
		{"bash -ec 'kubectl drain n1'; drain n2", "drain n1!; drain n2"},
		{"ssh jump kubectl cordon n1", "cordon n1"},
		{"kubectl config use-context prod; cordon n1", "cordon n1 --context=prod"},
		{"wait --for=create --for=condition=Ready pod/a", "wait --for=create --for=condition=Ready pod/a"},
	})
}

func TestManifestsInARunbook(t *testing.T) {
	wantOutlines(t, naming(), [][2]string{
		{"N=3; kubectl apply -f - <<EOF\nreplicas: $N\nEOF", "apply -f - <replicas: 3\n>"},
		{"cat <<'EOF' | kubectl apply -f -\n$ N\n# foredrain: x\nEOF", "apply -f - <$ N\n# foredrain: x\n>"},
		{"kubectl apply -f - <<-EOF\n\ta:\n\t  b: c\n\tEOF", "apply -f - <a:\n  b: c\n>"},
		{"cat > a.yaml <<EOF\na: b\nEOF\nkubectl apply -f ./a.yaml", "apply -f - <a: b\n>"},
		{"kubectl apply -f - < a.yaml", "apply -f a.yaml <file a.yaml>"},
		{"cat a.yaml | kubectl apply -f -", "apply -f a.yaml <file a.yaml>"},
		{"cd ops; apply -f a.yaml; apply -k .", "apply -f ops/a.yaml <file ops/a.yaml>; apply -k ops <folder ops>"},
		{"kustomize build prod | kubectl apply -f -", "apply -k prod <folder prod>"},
		{"kubectl get pods > a.txt; apply -f .", "apply -f . <file .>"},
	})
}

func TestAManifestInARunbookIsExportedWithItsStep(t *testing.T) {
	steps, err := naming().Runbook("r.sh", []byte("kubectl apply -n a -f - <<'EOF'\nit's: $(x)\n  b: \x1b\nEOF"))
	if err != nil {
		t.Fatal(err)
	}
	exported, _ := steps[0].Kubectl("")
	if strings.ContainsAny(exported, "\n\x1b") {
		t.Errorf("%q has a control character", exported)
	}
	wantOutlines(t, naming(), [][2]string{{exported, outline(steps)}})
}

func TestSSH(t *testing.T) {
	wantOutlines(t, naming(), [][2]string{
		{"ssh -i key -o A=b root@n1 sudo reboot || true", "reboot n1"},
		{"ssh n1 'sudo apt-get -y upgrade && sudo shutdown -r now'", "reboot n1"},
		{"ssh n1 sudo bash <<EOF\nuptime\n[ -f /run/reboot-required ] && systemctl reboot\nEOF", "reboot n1"},
		{"ssh n1 sudo poweroff", "fail n1"},
		{"for n in n1 n2; do ssh $n reboot; sleep 10; done", "reboot n1 n2; sleep 10; sleep 10"},
		{"ssh n1 reboot; sleep 10m; ssh n2 reboot", "reboot n1; sleep 10m; reboot n2"},
		{"ssh n1 reboot; kubectl wait --for=condition=Ready node/n1; ssh n2 reboot", "reboot n1; reboot n2"},
		{"ssh n1 reboot; until ssh n1 true; do sleep 5; done; ssh n2 reboot", "reboot n1; reboot n2"},
	})
}

func TestSkippedCommandsAreListed(t *testing.T) {
	const script = `cd /srv
START=$(date +%s)
for n in n1 n2; do
  kubectl annotate node $n note=patched
  kubectl cordon $n
  ssh $n sudo systemctl restart containerd
done
echo done
./notify.sh  # foredrain: skip
# foredrain: skip
ansible-playbook \
  patch.yml
if [ -f x ]; then
  helm list
fi
kubectl create secret generic s --from-literal=a=b
# foredrain: skip
(
  export NODE
  ./patch.sh
)
`
	steps, err := naming().Runbook("r.sh", []byte(script))
	const want = "[{4 kubectl annotate node $n note=patched} {6 ssh $n sudo systemctl restart containerd} " +
		"{9 ./notify.sh} {11 ansible-playbook patch.yml} {13 if [ -f x ]; then ...} " +
		"{16 kubectl create secret generic s --from-literal...} {18 (export NODE; ./patch.sh)}]"
	if got := fmt.Sprint(steps.Notes().Skipped); err != nil || got != want || len(steps) != 2 {
		t.Errorf("got %s, %v, %v", got, steps.Commands(), err)
	}
}

func TestASkipMarkHidesNoStepBesideIt(t *testing.T) {
	wantOutlines(t, naming(), [][2]string{
		{"drain n1 && ./notify.sh # foredrain: skip", "drain n1"},
		{"drain n1; ./notify.sh # foredrain: skip", "drain n1"},
		{"# foredrain: skip\nfor n in n1; do ./patch.sh; drain $n; done", "drain n1"},
		{"helm template a | kubectl apply -f - # foredrain: skip\ndrain n1", "drain n1"},
		{"cordon n2 # foredrain: skip\ndrain n1", "drain n1"},
	})
}

func TestTheUsualPreambleOfAScriptIsSkipped(t *testing.T) {
	const script = `exec > >(tee -a run.log) 2>&1
trap 'echo failed' ERR
HERE="$(cd "$(dirname "$0")" && pwd)"
K="kubectl -n shop"
log() { echo "[$(date)] $*" >&2; }
log start
until $K get pods | grep -q Running; do sleep 2; done
$K drain n1`
	wantOutlines(t, naming(), [][2]string{{script, "drain n1 -n shop"}})
}

func TestWhatMayTouchPodsIsRefused(t *testing.T) {
	for _, line := range []string{
		"helm upgrade web chart",
		"./patch.sh",
		"bash patch.sh",
		"ssh n1",
		"ssh n1 sudo systemctl stop kubelet",
		"ssh n1 sudo systemctl restart docker",
		"ssh n1 'uptime; crictl rm -a'",
		"ssh $NODE reboot",
		"ssh n1 $COMMAND",
		"ssh jump kubectl apply -f a.yaml",
		"sudo reboot",
		"ssh n1 'echo b > /proc/sysrq-trigger'",
		"trap 'kubectl uncordon n1' EXIT",
		"exec kubectl drain n1",
		"V=get; while read V; do kubectl $V pod a; done",
		"mv /etc/kubernetes/manifests/etcd.yaml .",
		"curl -sX POST https://example.com/evict",
		"cat nodes | sh",
		"kubectl exec db-0 -- kill 1",
		"kubectl annotate node n1 karpenter.sh/do-not-disrupt=true",
		"kubectl delete cm/a pod/b",
		"kubectl delete cm,pod a",
		"helm template chart | kubectl apply -f -",
		"sed -i s/2/3/ a.yaml; kubectl apply -f a.yaml",
		"kubectl get deploy -o yaml > old/a.yaml; kubectl apply -f old",
		"kubectl apply -f - <<EOF\na: $UNSET\nEOF",
		"cat <<EOF\n$(kubectl delete node n1)\nEOF",
		"X=$(kubectl drain n1)",
		"N=n1; if true; then N=n2; fi; drain $N",
		"[ -f x ] && drain n1",
		"f() { kubectl drain n1; }",
		"C=echo; for C in $(cat a); do $C; done",
	} {
		_, err := naming().Runbook("r.sh", []byte("cordon n1\n"+line))
		got := fmt.Sprint(err)
		if !strings.HasPrefix(got, "r.sh: line 2: ") || !strings.Contains(got, "foredrain: skip") {
			t.Errorf("%s\n got %v", line, err)
		}
	}
}

func TestARunbookIsForOneCluster(t *testing.T) {
	for script, want := range map[string]string{
		"drain n1 --context a\ndrain n2 --context b":                 "line 2: the steps use two contexts, a and b",
		"drain n1\nkubectl config use-context b\ndrain n2":           "two contexts, the current one and b",
		"kubectx a\ndrain n1\nkubectl --context b drain n2":          "line 3: the steps use two contexts, a and b",
		"export KUBECONFIG=a\ndrain n1\nKUBECONFIG=b k drain n2":     "line 3: the steps use two kubeconfigs, a and b",
		"kubectx a\nwait\nfail n1 --context a\nk get no --context b": "<nil>",
	} {
		if _, err := naming().Runbook("r.sh", []byte(script)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s\n got %v\nwant %s", script, err, want)
		}
	}
}

func TestKubercAppliesToARunbook(t *testing.T) {
	parser := Parser{Kuberc: []byte(`apiVersion: kubectl.config.k8s.io/v1beta1
kind: Preference
defaults:
- {command: drain, options: [{name: force, default: "true"}]}
- {command: rollout status, options: [{name: timeout, default: 1m}]}
- {command: delete, options: [{name: interactive, default: "true"}]}
aliases:
- {name: empty, command: drain, options: [{name: timeout, default: 2m}], appendArgs: [n9]}
- {name: cordon, command: drain}
`)}
	wantOutlines(t, parser, [][2]string{
		{"drain n1; drain n2 --force=false", "drain n1 --force; drain n2 --force=false"},
		{"rollout status ds/a; rollout restart ds/a", "rollout status ds/a --timeout=1m; rollout restart ds/a"},
		{"kubectl empty n1", "drain n1 n9 --timeout=2m"},
		{"cordon n1; delete pod a", "cordon n1; delete pod a"},
		{"KUBERC=off kubectl drain n1", "drain n1"},
	})
	step, err := parser.Step("drain n1")
	if got := fmt.Sprint(Plan{step}.Notes().Assumptions); err != nil || got != "[Your kuberc adds --force to drain.]" {
		t.Errorf("got %s, %v", got, err)
	}
}
