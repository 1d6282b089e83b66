package document

import (
	"fmt"
	"strings"
	"testing"
)

func TestItemsThatWaitForTheirKindAreLimited(t *testing.T) {
	nearlyFull := reader[Object]{heldSize: maxHeldSize - 1}
	err := nearlyFull.read(strings.NewReader(`{"items": [{"metadata": {"name": "a"}}], "kind": "PodList"}`), 1)
	if !strings.Contains(fmt.Sprint(err), "over 2 GiB of items have no kind") {
		t.Errorf("got %v", err)
	}
}
